"""The default way of testing: every row in a fold, and the model for use fitted on all rows."""

import runpy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

import soilcli
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse

INPUTS = ["cement", "days", "water"]
BY_SITE = {"method": "cross_validation", "group": "site"}


def out_of_fold(run, model="linear"):
    return run.predictions.query("model == @model and part == 'test'")["predicted"].to_numpy()


@pytest.mark.usefixtures("all_digits")
def test_few_mixes_are_left_out_one_at_a_time_and_the_model_is_fitted_on_all(lab, fitted):
    table = lab.head(12)
    X, y = table[INPUTS], table["UCS"]
    run = fitted(table, split=None)
    expected = cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut())
    assert_allclose(out_of_fold(run), expected)
    assert_allclose(run.verdicts["rmse"], root_mean_squared_error(y, expected))
    assert_allclose(run.record.targets["UCS"].best_score["r2"], r2_score(y, expected))
    assert_allclose(
        run.predict(lab)["predicted"], LinearRegression().fit(X, y).predict(lab[INPUTS])
    )
    assert_allclose(fitted(table, split=None, seed=5).metrics["rmse"], run.metrics["rmse"])


@pytest.mark.usefixtures("all_digits")
def test_groups_are_left_out_whole_and_each_gets_its_error(lab, fitted):
    table = lab.assign(site=np.repeat(list("abcd"), 15))
    run = fitted(table, split=BY_SITE)
    expected = cross_val_predict(
        LinearRegression(), table[INPUTS], table["UCS"], groups=table["site"], cv=LeaveOneGroupOut()
    )
    assert_allclose(out_of_fold(run), expected)
    errors = ((expected - table["UCS"]) ** 2).groupby(table["site"]).mean() ** 0.5
    assert_allclose(run.groups.set_index("group")["rmse"], errors)
    assert set(run.summary["split"]) == {"new_group", "grouped"}
    (verdict,) = run.verdicts.itertuples()
    assert (verdict.verdict, "only 4 groups" in verdict.reason) == ("rough guide only", True)


@pytest.mark.parametrize(
    ("split", "method"),
    [({"seed": 3}, "cross_validation"), ({"repeats": 2}, "auto"), ({"test_size": 0.3}, "auto")],
)
def test_a_config_that_states_its_split_keeps_it(lab, fitted, tmp_path, split, method):
    config = fitted(lab, split=None).path.parent.parent / "lab.yaml"
    run = soilcli.run(config, out=tmp_path, jobs=1, set={"split": split})
    assert run.config["split"]["method"] == method
    assert run.rows().is_train.all() == (method == "cross_validation")
    again = soilcli.run(run.path / "config.yaml", out=tmp_path, jobs=1)
    assert_allclose(again.metrics["rmse"], run.metrics["rmse"])


def test_a_folds_own_results_change_nothing_that_predicts_it(lab, fitted):
    table = lab.assign(site=np.repeat(list("abcdef"), 10))
    table.loc[[13, 41], "water"] = np.nan
    changed = table.assign(UCS=table["UCS"].mask(table["site"] == "a", 5000.0))
    keys = {"split": BY_SITE, "models": {"linear": {}, "gbr": {"n_estimators": 10}}}
    first, second = (fitted(t, data={"missing": "fill"}, **keys) for t in (table, changed))
    for model in keys["models"]:
        assert_allclose(out_of_fold(first, model)[:10], out_of_fold(second, model)[:10])


def test_the_error_includes_the_cost_of_choosing(lab, fitted):
    """Of many constants one is the best by luck. Choosing it must not pass for accuracy."""
    table = lab.head(14).assign(UCS=np.random.default_rng(0).normal(100, 10, 14))
    y, constants = table["UCS"].to_numpy(), np.arange(90.0, 110.0)
    errors = (y[:, None] - constants) ** 2
    expected = constants[(errors.sum(axis=0) - errors).argmin(axis=1)]
    formulas = [f"{constant} + 0*cement" for constant in constants]
    swept = fitted(table, split=None, models={"formula": {"grid": {"expression": formulas}}})
    assert_allclose(out_of_fold(swept, "formula"), expected)
    rivals = fitted(
        table, split=None, models={f: {"type": "formula", "expression": f} for f in formulas}
    )
    assert_allclose(rivals.verdicts["rmse"], root_mean_squared_error(y, expected))
    assert rivals.verdicts["rmse"][0] > rivals.metrics["rmse"].min()


def test_noise_is_not_usable_and_a_good_fit_is_fit_to_design_with(lab, fitted):
    exact = {"type": "formula", "expression": "a + b*cement*log(days) + c*water", "fit": [*"abc"]}
    assert fitted(lab, split=None, models={"exact": exact}).verdicts["verdict"][0] == (
        "fit to design with"
    )
    noise = lab.assign(UCS=np.random.default_rng(1).normal(100, 10, len(lab)))
    run = fitted(noise, split=None, models={"linear": {}, "cart": {"max_depth": 1}})
    assert run.record.targets["UCS"].verdict == "not usable"
    assert not run.ranking["beats_the_mean"].any()


def test_one_wild_row_is_named_and_does_not_decide_the_choice(lab, fitted):
    truth = "200 + 30*cement*log(days) - 4*water"
    table = lab.assign(UCS=lab["UCS"].mask(lab.index == 20, 10 * lab["UCS"]))
    # The typing error pulls the mean of all errors towards the model that is too high everywhere.
    models = {"high": f"{truth} + 60", "true": truth}
    models = {name: {"type": "formula", "expression": text} for name, text in models.items()}
    run = fitted(table, split=None, models=models)
    assert run.ranking.set_index("model")["rmse"].idxmin() == "high"
    (verdict,) = run.verdicts.itertuples()
    assert (verdict.model, verdict.suspect_rows) == ("true", "21")
    assert "Check row 21" in verdict.next_step


@pytest.mark.parametrize(("step", "expected"), [(34, "linear"), (400, "cart")])
def test_a_stepped_model_must_be_clearly_better(fitted, step, expected):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"cement": np.tile([0, 2, 4], 50), "water": rng.uniform(10, 30, 150)})
    table["UCS"] = (
        100 + 20 * table["cement"] + step * (table["cement"] > 1) + rng.normal(0, 15, 150)
    )
    run = fitted(table, split=None, models={"linear": {}, "cart": {"max_leaf_nodes": 3}})
    assert run.ranking.set_index("model")["rmse"].idxmin() == "cart"
    assert run.record.targets["UCS"].recommended == expected


def test_a_target_that_spans_decades_is_fitted_in_logarithms_untold(lab, fitted):
    table = lab.assign(UCS=1e-9 * np.exp(lab["cement"]))
    run = fitted(table, split=None)
    assert_allclose(out_of_fold(run), table["UCS"], rtol=1e-6)
    assert run.config["transform"] == {"UCS": "log"}
    assert fitted(table, transform="none").ranking["transform"][0] == "none"


def test_the_recommended_model_is_never_negative_in_any_form(lab, fitted):
    run = fitted(lab, split=None)
    far, folder = lab.assign(water=lab["water"] + 150), run.model_path("UCS", "linear")
    text = (folder / "equation.txt").read_text(encoding="utf-8")
    plain = evaluate(parse(text), far)
    assert plain.min() < 0 < plain.max()
    assert "below 0 is taken as 0" in text
    assert_allclose(run.predict(far)["predicted"], np.maximum(plain, 0))
    assert_allclose(runpy.run_path(folder / "model.py")["predict"](far), np.maximum(plain, 0))
    assert "maximum(" in (folder / "model.c").read_text(encoding="utf-8")
    assert fitted(lab.assign(UCS=lab["UCS"] - 600)).predict(far)["predicted"].min() < 0
