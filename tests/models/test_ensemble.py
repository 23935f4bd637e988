import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from soilcli.models.ensemble import EnsembleSettings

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
