import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from soilcli.tabular.reader import read_table
from soilcli.tabular.writing import read_csv, write_csv

RUNNABLE = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("writing") / "result.csv"


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", RUNNABLE)
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(path, text, dtype):
    write_csv(pd.DataFrame({text: pd.Series([text, "'tis"], dtype=dtype), "x": [-1.5, None]}), path)
    with path.open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [[f"'{text}", "x"], [f"'{text}", "-1.5"], ["'tis", ""]]
    assert read_csv(path)[text].tolist() == [text, "'tis"]
    assert read_table(path).labels(text).tolist() == [text, "'tis"]


@given(st.lists(st.text("'=-@ \t\r\n\",;NA1γ", min_size=1), min_size=1))
def test_any_name_comes_back_as_text(path, names):
    write_csv(pd.DataFrame({"target": names, "n": 1}), path)
    assert read_csv(path, ["target"]).target.tolist() == names


def test_floats_come_back_exactly(path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=60_000) * 10.0 ** rng.integers(-300, 300, 60_000)
    values[:3] = np.nan, np.inf, 0.1 + 0.2
    frame = pd.DataFrame({"value": values, "row": np.arange(60_000), "chosen": values > 0})
    write_csv(frame, path)
    assert_frame_equal(read_csv(path), frame, check_exact=True)


def test_a_long_table_is_written_as_pandas_writes_it(path):
    rng, count = np.random.default_rng(0), 50_100
    columns = {
        "small": rng.normal(size=count) * 10.0 ** rng.integers(-12, 1, count),
        "large": rng.uniform(1, 9, count) * 10.0 ** rng.integers(-4, 25, count),
        "special": np.resize([np.nan, np.inf, -np.inf, 0, -0.0, 192, 1e-4, 1e15, 1e16], count),
        "whole": pd.array(np.resize([1, None, -7], count), "Int64"),
        "row": np.arange(count),
        "chosen": rng.random(count) < 0.5,
        "γ, text": pd.array(np.resize(["a,b", 'a "b"', "a\nb", "", None, " é#"], count), "str"),
        "mixed": np.resize(np.array([1, 1.0, True, None, "a"], object), count),
    }
    frame = pd.DataFrame(columns).rename(columns={"row": "whole"})
    write_csv(frame, path, byte_order_mark=True)
    assert path.read_bytes() == frame.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def test_a_gap_in_a_lone_column_keeps_its_row(path):
    write_csv(pd.DataFrame({"x": [1.0, None, 2.0]}), path)
    assert read_csv(path).x.isna().tolist() == [False, True, False]


def test_a_frame_without_rows_keeps_its_header(path):
    write_csv(pd.DataFrame(columns=["check", "message"]), path)
    assert read_csv(path).to_dict("list") == {"check": [], "message": []}


def test_a_member_named_like_a_number_stays_text(path):
    write_csv(pd.DataFrame({"member": ["010"], "weight": [0.5]}), path)
    assert read_csv(path, ["member"]).member.tolist() == ["010"]
