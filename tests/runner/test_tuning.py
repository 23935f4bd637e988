import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import soilcli
from soilcli.api import resume
from soilcli.runner.observer import Observer

DEPTH = {"max_depth": {"low": 1, "high": 9}, "min_samples_leaf": [1, 2, 4, 8]}
TREE = {"cart": {"tune": {"trials": 17, "space": DEPTH}}}


def trials(run):
    return run.trials.drop(columns="seconds")


def test_a_search_closes_in_on_the_best_setting(lab, fitted):
    """The error of a pruned tree grows with the cost of a leaf, so small costs must be favoured."""
    space = {"ccp_alpha": {"low": 1.0, "high": 1e6, "log": True}}
    run = fitted(lab, models={"cart": {"tune": {"trials": 30, "space": space}}})
    table = run.trials
    assert list(table["trial"]) == [*range(1, 31)]
    assert table["ccp_alpha"][0] == 0
    assert table["validation_rmse"][15:].median() < table["validation_rmse"][1:10].median()
    best = table.loc[table["validation_rmse"].idxmin()]
    assert best["chosen"]
    assert_allclose(run.settings_of("UCS", "cart")["ccp_alpha"], best["ccp_alpha"])
    grid = fitted(lab, models={"cart": {"ccp_alpha": float(best["ccp_alpha"])}})
    assert_allclose(grid.metrics["rmse"], run.metrics["rmse"])
    assert "Optuna" in (run.path / "report.html").read_text(encoding="utf-8")


def test_neither_jobs_nor_an_interruption_changes_a_search(lab, experiment, tmp_path):
    class Interrupting(Observer):
        done = 0

        def advance(self, estimate):
            self.done += 1
            if self.done == 85:
                raise KeyboardInterrupt

    from soilcli.api import checked_spec, plan, prepare, start

    config = experiment(lab, models=TREE, split=None)
    whole = soilcli.run(config, out=tmp_path / "whole", jobs=2)
    prepared = prepare(checked_spec(config))
    with pytest.raises(KeyboardInterrupt):
        start([(prepared, plan(prepared))], tmp_path / "cut", 1, None, Interrupting())
    resumed = resume(next((tmp_path / "cut").iterdir()), 1, None, Observer())
    assert_frame_equal(trials(resumed), trials(whole))
    assert_frame_equal(resumed.metrics, whole.metrics)


def test_test_rows_do_not_steer_a_search(lab, fitted):
    table = lab.assign(part=np.where(lab.index % 5, "train", "test"))
    changed = table.assign(UCS=table["UCS"].mask(table["part"] == "test", 9000.0))
    first, second = (fitted(t, models=TREE, split={"column": "part"}) for t in (table, changed))
    assert_frame_equal(trials(first), trials(second))


def test_the_built_in_space_leaves_stated_settings_alone_and_is_written_out(lab, fitted, tmp_path):
    models = {
        "linear": {"tune": {"trials": 3}},
        "gp": {"population": 10, "generations": 2, "constants": 2, "tune": {"trials": 3}},
        "blend": {"type": "ensemble", "members": ["linear", "gp"], "tune": {"trials": 4}},
    }
    run = fitted(lab, models=models)
    assert run.trials.groupby("model").size().to_dict() == {"linear": 1, "gp": 3, "blend": 4}
    assert "constants" not in run.trials
    again = soilcli.run(run.path / "config.yaml", out=tmp_path, jobs=1)
    assert_frame_equal(trials(again), trials(run), check_like=True)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"tune": {"space": {"max_dept": [1]}}}, "Did you mean 'max_depth'"),
        ({"tune": {"space": {"max_depth": {"low": 0, "high": 3}}}}, "max_depth: Input should"),
        ({"tune": {"space": {"max_depth": {"low": 3, "high": 2}}}}, "`low` below `high`"),
        ({"tune": {"trails": 3}}, "Did you mean 'trials'"),
        ({"tune": {}, "grid": {"max_depth": [1]}}, "not both"),
        ({"tune": {}, "validation": "none"}, "needs validation folds"),
    ],
)
def test_a_wrong_search_is_refused(lab, fitted, keys, words):
    with pytest.raises(soilcli.InputError, match=words):
        fitted(lab, models={"cart": keys})
