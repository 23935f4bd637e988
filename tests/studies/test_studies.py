"""The built-in configs, on the stand-ins and on the measured HARHA table."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import soilcli
from soilcli.locations import builtin
from soilcli.spec.check import checked_spec
from soilcli.spec.models import spell_out

ADDED = ("linear", "symbolic", "gpr")
QUICK = {"figures": False, "models.symbolic.max_evaluations": 3000}
QUICK_HARHA = QUICK | {"models.gp.generations": 3, "models.gplearn.generations": 1}


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """No measured table is to be found, in the data folder or in the cache."""
    monkeypatch.setattr("soilcli.data.named.cache_dir", lambda: tmp_path)
    monkeypatch.delenv("SOILCLI_DATA_DIR", raising=False)


def test_harha_on_the_stand_in_says_so_and_gives_no_verdict(offline, tmp_path):
    changes = QUICK_HARHA | {"split.repeats": 5, "models.gplearn": None, "models.symbolic": None}
    run = soilcli.run("harha", out=tmp_path, jobs=1, set=changes)
    assert (run.status, run.record.provenance) == ("complete", "stand-in")
    assert "soilcli data fetch harha" in run.record.notices[0]
    assert list(run.record.targets) == ["CBR", "UCS", "Rvalue"]
    assert run.paper["verdict"].isna().all()
    assert soilcli.run(
        run.path / "config.yaml", out=tmp_path, jobs=1, set={"split.repeats": 1}
    ).stand_in


def test_harha_on_the_measured_table(data_dir, command, tmp_path):
    changes = [part for key, value in QUICK_HARHA.items() for part in ("--set", f"{key}={value}")]
    done = command("run", "harha", "--data", data_dir / "harha" / "harha.csv", *changes)
    run = soilcli.load_run(tmp_path / done.stdout.splitlines()[-1])
    assert "no column Rvalue: that target is skipped" in done.stderr
    assert "--set split.repeats=20" in done.stdout
    assert len((done.stdout + done.stderr).splitlines()) <= 90
    assert run.record.provenance == "measured"
    assert set(run.metrics["model"]) == {"cart", "gp", "gplearn", "published", *ADDED}
    assert len((done.stdout + done.stderr).splitlines()) <= 90
    assert set(run.metrics["n"]) == {97, 24}
    published = run.predictions.query("model == 'published'")
    errors = (published["predicted"] - published["measured"]).groupby(published["target"])
    assert_allclose(errors.agg(lambda e: np.sqrt(np.mean(e**2))), [1.6954, 2.9964], atol=5e-5)
    figures = run.paper.set_index(["target", "model", "part", "metric"])
    assert figures.loc[("CBR", "cart", "test", "rmse"), "published"] == 1.363
    assert figures.loc[("UCS", "final", "perturbation rank", "LL"), "published"] == 2
    assert "cluster" in set(run.sensitivity["method"])


def test_gpr_changes_no_figure_or_rank_sum_of_the_paper(offline, tmp_path):
    changes = QUICK_HARHA | {
        "data.targets": ["CBR"],
        "models.gplearn": None,
        "models.symbolic": None,
    }
    run, without = (
        soilcli.run("harha", out=tmp_path, jobs=1, set=changes | more)
        for more in ({}, {"models.gpr": None})
    )
    assert "gpr" in set(run.metrics["model"]) - set(without.metrics["model"])
    assert_frame_equal(run.paper, without.paper)
    assert_frame_equal(run.ranks, without.ranks)
    assert_frame_equal(run.metrics.query("model != 'gpr'").reset_index(drop=True), without.metrics)


def test_repeats_give_verdicts(data_dir, tmp_path):
    others = dict.fromkeys(f"models.{name}" for name in ("gp", "gplearn", "symbolic", "published"))
    others["models.gpr"] = None
    changes = {"figures": False, "split.repeats": 20, "paper.results.UCS.cart.test.mae": 9.9}
    run = soilcli.run("harha", out=tmp_path, jobs=1, set=others | changes)
    verdicts = run.paper.query("part == 'test'").set_index(["target", "metric"])["verdict"]
    assert verdicts["CBR", "rmse"] == verdicts["UCS", "rmse"] == "within"
    assert verdicts["UCS", "mae"] == "outside"


def test_flyash_finds_the_poles_and_scores_new_mixes_too(offline, tmp_path):
    changes = {"models.mep.runs": 2, "models.mep.subpopulations": 2, "models.mep.generations": 3}
    run = soilcli.run("flyash", out=tmp_path, jobs=1, set=QUICK | changes)
    assert (run.status, set(run.metrics["n"])) == ("complete", {269, 115})
    assert set(run.summary["split"]) == {"random", "grouped"}
    assert set(run.verdicts["verdict"]) == {"rough guide only"}
    assert run.verdicts["reason"].str.startswith("On a replicate of a tested mix").all()
    poles = run.audit[run.audit["message"].str.startswith("published")]
    assert set(zip(poles["check"], poles["target"], strict=True)) == {
        ("pole", "UCS_BC"),
        ("pole", "UCS_kaolin"),
    }
    assert run.sensitivity.query("model == 'published' and method == 'range'")["rank"].isna().all()
    point = pd.DataFrame({"fly_ash": [20.0], "alkali": [4.0], "days": [28.0]})
    values = [
        run.predict(point, target, "published")["predicted"][0] for target in run.record.targets
    ]
    assert_allclose(values, [729.952, 937.459], atol=1e-3)


def test_the_trials_end_in_the_settings_that_the_paper_chose():
    trials, chosen = (
        checked_spec(builtin("configs") / f"{n}.yaml") for n in ("flyash_trials", "flyash")
    )
    for target, number in (("UCS_BC", 18), ("UCS_kaolin", 14)):
        own = spell_out(trials, target)["mep"].trials
        assert (len(own), {trial.runs for trial in own}) == (18, {10})
        assert vars(own[number - 1].settings) == vars(
            spell_out(chosen, target)["mep"].trials[0].settings
        )


def test_borassus_runs_three_tables_and_finds_each_identity(offline, tmp_path):
    printed = builtin("datasets") / "printed" / "borassus_strength.csv"
    changes = QUICK | {"models.gbr.n_estimators": 10}
    run = soilcli.run("borassus", data=printed, out=tmp_path, jobs=1, set=changes)
    assert run.status == "complete"
    assert [table.rows for table in run.record.tables] == [72, 14, 72]
    assert set(run.metrics["model"]) == {"cart", "gbr", "ensemble", *ADDED}
    assert set(run.audit.query("check == 'identity'")["target"]) == set(run.record.targets)
    importance = run.paper.query("part == 'impurity' and metric == 'fibre'")
    assert list(importance["reproduced"]) == [0, 0, 0]
