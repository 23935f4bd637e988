import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.utils.estimator_checks import check_estimator

import soilcli
from soilcli import (
    BoostingRegressor,
    CartRegressor,
    EnsembleRegressor,
    FormulaRegressor,
    InputError,
)
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.registry import MODEL_TYPES

RNG = np.random.default_rng(0)
Y = RNG.normal(50, 10, 200)
MEMBERS = Y[:, None] + RNG.normal(0, [1, 2, 4], (200, 3))


def test_weights_are_inverse_to_the_validation_error():
    inverse = 1 / ((MEMBERS - Y[:, None]) ** 2).mean(axis=0)
    assert_allclose(EnsembleSettings().weights(MEMBERS, Y), inverse / inverse.sum())


def test_stacking_finds_the_constrained_least_squares_weights():
    members = np.c_[MEMBERS, 2 * MEMBERS[:, 0] - Y]  # The last would get a negative weight.
    best = minimize(
        lambda w: np.mean((members @ w - Y) ** 2),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    assert_allclose(EnsembleSettings(weighting="stacking").weights(members, Y), best.x, atol=1e-5)


def test_an_exact_member_takes_all_weight_and_an_undefined_one_none():
    members = np.c_[Y, MEMBERS[:, 0], np.where(Y > 60, np.nan, Y)]
    for weighting in ("inverse_mse", "stacking"):
        weights = EnsembleSettings(weighting=weighting).weights(members, Y)
        assert_allclose(weights, [1, 0, 0], atol=1e-9)


def test_it_is_a_scikit_learn_estimator():
    check_estimator(EnsembleRegressor(members=("linear", "cart"), folds=2), on_skip=None)


def test_every_model_type_is_exported_as_an_estimator():
    for kind in (entry.estimator_class for entry in MODEL_TYPES.values()):
        assert getattr(soilcli, kind.__name__) is kind


def test_equal_weights_give_the_mean_of_the_members(lab):
    X, y = lab.drop(columns="UCS").assign(soil=["CL", "CH"] * 30), lab["UCS"]
    members = [CartRegressor(random_state=1), BoostingRegressor(n_estimators=5, random_state=1)]
    blend = EnsembleRegressor(members=members, weighting="equal").fit(X, y)
    assert_allclose(blend.predict(X), sum(m.fit(X, y).predict(X) for m in members) / 2)


def test_a_member_gains_no_weight_by_remembering_replicates():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 10, (40, 3)).repeat(4, axis=0), columns=list("abc"))
    y = X.sum(axis=1) + rng.normal(0, 0.2, 40).repeat(4)
    blend = EnsembleRegressor(members=("linear", "cart"), random_state=0).fit(X, y)
    new = X + 0.5
    # Folds that parted the replicates would find the tree exact, and give it all the weight.
    assert_allclose(blend.predict(new), new.sum(axis=1), atol=0.3)


def test_an_unknown_member_is_named(lab):
    with pytest.raises(InputError, match="Did you mean 'linear'"):
        EnsembleRegressor(members=["liner"]).fit(lab[["days"]], lab["UCS"])


@pytest.mark.parametrize("transform", ["none", "log"])
@pytest.mark.parametrize("weighting", ["inverse_mse", "stacking"])
def test_a_config_and_the_estimator_give_the_same_model(lab, fitted, weighting, transform):
    law = {"expression": "a + b*cement*log(days)", "constants": ["a", "b"]}
    models = {
        "linear": {},
        "svr": {},
        "law": {"type": "formula", "expression": law["expression"], "fit": law["constants"]},
        "blend": {"type": "ensemble", "members": ["linear", "svr", "law"], "weighting": weighting},
    }
    split = {"method": "cross_validation", "seed": 3}
    run = fitted(lab, models=models, split=split, transform=transform)
    members = ["linear", "svr", FormulaRegressor(**law)]
    blend = EnsembleRegressor(
        members=members, weighting=weighting, transform_target=transform, random_state=3
    )
    X = lab.drop(columns="UCS")
    blend.fit(X, lab["UCS"])
    assert (run.weights["weight"] > 0.01).sum() > 1
    assert_allclose(blend.predict(X + 1), run.predict(X + 1, model="blend")["predicted"], rtol=1e-9)
