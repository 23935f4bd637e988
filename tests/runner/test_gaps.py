"""Gaps cost neither rows nor inputs: a model that can use them does, and the others fill them."""

import json
import runpy
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline

from tests import tools

INPUTS = ["cement", "days", "water"]
MODELS = {
    "linear": {},
    "extra_trees": {"n_estimators": 10},
    "blend": {"type": "ensemble", "members": ["linear", "extra_trees"]},
}


@pytest.fixture
def gapped(lab):
    """The water was not recorded for the specimens that were much stronger."""
    unrecorded = lab.index % 4 == 0
    return lab.assign(
        water=lab["water"].mask(unrecorded),
        UCS=lab["UCS"] + 2000 * unrecorded,
        site=np.repeat(list("abcde"), 12),
    )


@pytest.mark.usefixtures("all_digits")
def test_trees_learn_from_a_gap_and_a_line_fills_it_inside_each_fold(gapped, fitted):
    run = fitted(gapped, models=MODELS, split={"method": "cross_validation", "group": "site"})
    assert set(run.metrics["n"]) == {60}
    line = make_pipeline(SimpleImputer(strategy="median"), LinearRegression())
    X, y = gapped[INPUTS], gapped["UCS"]
    expected = cross_val_predict(line, X, y, groups=gapped["site"], cv=LeaveOneGroupOut())
    tested = run.predictions.query("model == 'linear' and part == 'test'")
    assert_allclose(tested["predicted"], expected)
    errors = run.ranking.set_index("model")["rmse"]
    assert errors["extra_trees"] < errors["linear"] / 2


def test_every_form_of_a_mixed_ensemble_treats_a_gap_alike(gapped, fitted):
    run = fitted(gapped, models=MODELS)
    predicted = {name: run.predict(gapped, model=name)["predicted"] for name in MODELS}
    weights = run.weights.set_index("member")["weight"]
    assert_allclose(predicted["blend"], sum(w * predicted[name] for name, w in weights.items()))
    for name, expected in predicted.items():
        assert_allclose(run.predictions.query("model == @name")["predicted"], expected)
        module = runpy.run_path(run.model_path("UCS", name) / "model.py")
        assert_allclose(module["predict"](gapped), expected)
    function = run.model(model="blend").predictor.to_javascript()
    rows = json.dumps(gapped[INPUTS].to_dict("records"))  # JavaScript reads JSON's NaN.
    script = f"console.log(JSON.stringify({rows}.map({function})))"
    done = subprocess.run([tools.program("node")], input=script, capture_output=True, text=True)
    assert_allclose(json.loads(done.stdout), predicted["blend"])


def test_trees_that_saw_no_gap_take_the_median_for_one(lab, fitted):
    run = fitted(lab, models={"extra_trees": {"n_estimators": 10}}, split=None)
    with_gap, at_median = (
        run.predict(lab.assign(water=w)) for w in (np.nan, lab["water"].median())
    )
    assert_allclose(with_gap["predicted"], at_median["predicted"])


def test_a_withheld_row_does_not_fill_its_own_gap_for_the_front(gapped, fitted):
    table = gapped.assign(UCS=900 - 20 * gapped["water"].fillna(25) + gapped["cement"])
    models = {"symbolic": {"max_evaluations": 300, "max_size": 5}}
    run = fitted(table, models=models, split={"method": "cross_validation", "group": "site"})
    # Each fold chose its equation of five nodes, so the point and the model are tested alike.
    tested = run.metrics.query("part == 'test'")["rmse"].item()
    assert run.front.query("chosen")["test_rmse"].item() == pytest.approx(tested)


def test_the_statistics_of_a_table_count_no_filled_value(gapped, fitted):
    run, water = fitted(gapped), gapped["water"].dropna()
    described = run.statistics.query("part == 'all' and column == 'water'")
    assert_allclose(described[["n", "mean", "sd"]].iloc[0], [45, water.mean(), water.std()])
    r = run.correlations.query("column == 'water' and other == 'UCS'")["r"].item()
    assert r == pytest.approx(np.corrcoef(water, gapped["UCS"][water.index])[0, 1])
    assert_allclose(run.rows().as_measured["water"], gapped["water"])
