"""A run folder of format 2, with every kind of predictor, which every later release must open.

Its table is made up. Its figures, report and exports are left out: they are drawn from the rest.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import soilcli


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_2"), tmp_path / "old")


def test_every_table_opens_and_every_model_predicts_what_it_did(folder):
    run = soilcli.load_run(folder)
    run.check_files()
    for path in folder.glob("*.csv"):
        written = pd.read_csv(path).select_dtypes("number").dropna(axis="columns", how="all")
        assert_frame_equal(run.table(path.stem)[list(written)], written, check_dtype=False)
    table, columns = pd.read_csv(folder / "data" / "lab.csv"), ["predicted", "lower", "upper"]
    fitted = pd.read_csv(folder / "predictions.csv").query("part == 'train'")
    assert fitted["model"].nunique() == 9
    for name, stored in fitted.groupby("model"):
        assert_allclose(run.predict(table, model=name)[columns], stored[columns], rtol=1e-7)


def test_it_is_shown_and_reported(folder, command):
    assert "Rough guide only" in command("show", folder).stdout
    command("report", folder)
    assert "Rough guide only" in (folder / "report.html").read_text(encoding="utf-8")
