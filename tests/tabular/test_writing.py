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


def test_a_gap_in_a_lone_column_keeps_its_row(path):
    write_csv(pd.DataFrame({"x": [1.0, None, 2.0]}), path)
    assert read_csv(path).x.isna().tolist() == [False, True, False]


def test_a_frame_without_rows_keeps_its_header(path):
    write_csv(pd.DataFrame(columns=["check", "message"]), path)
    assert read_csv(path).to_dict("list") == {"check": [], "message": []}


def test_a_member_named_like_a_number_stays_text(path):
    write_csv(pd.DataFrame({"member": ["010"], "weight": [0.5]}), path)
    assert read_csv(path, ["member"]).member.tolist() == ["010"]
