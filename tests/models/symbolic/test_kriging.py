import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from soilcli.models.symbolic.kriging import Surface

RNG = np.random.default_rng(0)
X, FRESH = RNG.normal(size=(2, 40, 3))
COUNTS = RNG.integers(1, 4, 40).astype(float)
Y = 50 + 10 * np.sin(X[:, 0]) + 3 * X[:, 1] + RNG.normal(0, COUNTS**-0.5)


@pytest.fixture(scope="module")
def surface():
    return Surface(X, Y, COUNTS)


def scikit_learns(surface, rows, at):
    *closeness, variance, noise = np.exp(surface.logs)
    covariance = variance * Matern(np.power(closeness, -0.5), nu=2.5)
    alpha = noise * COUNTS.max() / COUNTS[rows]
    process = GaussianProcessRegressor(covariance, alpha=alpha, optimizer=None)
    return Y.mean() + process.fit(X[rows], Y[rows] - Y.mean()).predict(at)


def test_it_predicts_as_scikit_learn_does_with_the_same_parameters(surface):
    assert_allclose(surface.predict(FRESH), scikit_learns(surface, np.arange(40), FRESH))


def test_a_left_out_row_is_predicted_as_by_refitting_without_it(surface):
    refitted = [scikit_learns(surface, np.arange(40) != i, X[[i]])[0] for i in range(40)]
    assert_allclose(surface.left_out, refitted)


def test_the_gradient_matches_differences(surface):
    logs = np.array([-1.0, -2.0, 0.5, 0.3, -2.0])
    expected = approx_fprime(logs, lambda logs: surface.cost(logs)[0])
    assert_allclose(surface.cost(logs)[1], expected, rtol=1e-4)
