"""A run folder of format 1, made from the fly-ash stand-in, which every release must open.

Its figures, tables and exports are left out: they are drawn from the rest.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import soilcli
from soilcli.api import resume
from soilcli.expression.graph import constant
from soilcli.folder.layout import FORMAT
from soilcli.folder.record import RunRecord
from soilcli.models.ranking import RunSortKey
from soilcli.results.definition import result_table
from soilcli.results.tables import TABLES
from soilcli.runner.experiment import prepare
from soilcli.runner.fit import FitResult
from soilcli.runner.observer import Observer
from soilcli.runner.plan import plan
from soilcli.runner.store import TaskStore
from soilcli.spec.check import checked_spec

TARGET = "UCS_BC"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "old")


def test_every_table_opens_and_every_model_predicts_what_it_did(folder):
    run = soilcli.load_run(folder)
    assert run.stand_in
    run.check_files()
    assert all(set(run.table(name)) >= set(table.columns) for name, table in TABLES.items())
    for path in folder.glob("*.csv"):
        written = pd.read_csv(path)
        assert_frame_equal(run.table(path.stem)[list(written)], written, check_dtype=False)
    assert run.models() == ["linear", "tree", "boost", "blend", "gp", "symbolic"]
    table = pd.read_csv(folder / "data" / "flyash.csv", dtype={"alkali": str})
    columns = ["predicted", "lower", "upper"]
    for name, stored in pd.read_csv(folder / "predictions.csv").groupby("model"):
        assert_allclose(run.predict(table, TARGET, name)[columns], stored[columns], rtol=1e-12)
    assert run.model(model="linear", final=True).predictor != run.model(model="linear").predictor
    assert len(run.model(model="symbolic").front) == len(run.front)


def test_every_command_takes_it(folder, command):
    assert "STAND-IN" in command("show", folder).stdout
    assert '"complete"' in command("runs", folder.parent, "--json").stdout
    assert "No difference in config" in command("compare", folder, folder).stdout
    assert (
        len(command("predict", folder, folder / "data" / "flyash.csv").stdout.splitlines()) == 385
    )
    assert "fly_ash" in command("design", folder, "--at-least", 300, "--minimise", "fly_ash").stdout
    assert "tasks" in command("run", folder / "config.yaml", "--dry-run").stdout
    command("report", folder)
    assert "STAND-IN" in (folder / "report.html").read_text(encoding="utf-8")
    assert (folder / "figures" / "box-plots.png").is_file()


@pytest.mark.parametrize("name", ["show", "report", "resume", "compare"])
def test_a_newer_format_is_refused(folder, command, name):
    (folder / "run.json").write_text(json.dumps({"format": FORMAT + 1, "new": 1}), encoding="utf-8")
    assert "upgrade to open it" in command(name, folder, status=2).stderr


def test_a_record_cannot_lead_outside_its_folder(folder):
    record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    record["targets"][TARGET]["folder"] = "../../elsewhere"
    (folder / "run.json").write_text(json.dumps(record), encoding="utf-8")
    with pytest.raises(soilcli.InputError, match="outside the run folder"):
        soilcli.load_run(folder).model()


@pytest.mark.usefixtures("all_digits")
def test_it_resumes_without_the_fits_of_the_release_that_began_it(folder):
    record = RunRecord.read(folder)
    record.status = "interrupted"
    record.write(folder)
    before = pd.read_csv(folder / "metrics.csv").query("model == 'linear'")
    zero = {"kind": "expression", "data": constant(0).to_data()}
    for task in plan(prepare(checked_spec(folder / "config.yaml"))):
        rows = task.training_part.size if task.held_out is None else task.held_out.sum()
        stale = FitResult(np.zeros(rows), RunSortKey(False, 0.0), 0.0, [], predictor=zero)
        TaskStore(folder).put(task.id, stale)
    run = resume(folder, 1, None, Observer())
    assert (run.status, run.record.versions["soilcli"]) == ("complete", soilcli.__version__)
    assert_allclose(run.metrics.query("model == 'linear'")["rmse"], before["rmse"])
    assert run.record.format == FORMAT


def test_the_tables_that_format_1_lacks_are_worked_out(folder):
    run = soilcli.load_run(folder)
    ranked = run.ranking.sort_values("rank").set_index("model")
    assert ranked.index[0] == run.record.targets[TARGET].recommended
    assert_allclose(ranked.loc["linear", "rmse"], 50.21445627888625)
    assert run.settings_of(TARGET, "tree")["max_leaf_nodes"] == 6
    assert list(run.settings.query("swept")["setting"]) == ["max_leaf_nodes"]
    with (folder / "audit.csv").open("a", encoding="utf-8") as audit:
        audit.write(f"pole,{TARGET},,gp: The divisor is zero: the equation has a pole there.\n")
    (pole,) = soilcli.load_run(folder).poles.itertuples()
    assert (pole.model, pole.certain, pole.message[:11]) == ("gp", True, "The divisor")


def test_a_table_that_its_format_lacks_reads_as_empty(folder, monkeypatch):
    new = result_table({"model": str, "cost": float}, since=FORMAT)(lambda results: [])
    monkeypatch.setitem(TABLES, "costs", new)
    table = soilcli.load_run(folder).costs
    assert (list(table), len(table)) == (["target", "model", "cost"], 0)


def test_half_a_table_is_noticed_without_checksums(folder):
    lines = (folder / "predictions.csv").read_bytes().splitlines(keepends=True)
    (folder / "predictions.csv").write_bytes(b"".join(lines[:1000]))
    with pytest.raises(soilcli.InputError, match=r"predictions\.csv is damaged"):
        soilcli.load_run(folder).check_files()
