import numpy as np
import pytest
from scipy.optimize import curve_fit
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

from soilcli.models.symbolic.evaluation import make_rows
from soilcli.models.symbolic.fitting import fit, left_out_error, make_solver
from soilcli.models.symbolic.tree import NONE, PLAIN, POW, ROOT, TERM, append, arrange, blank

RNG = np.random.default_rng(0)
X = RNG.uniform(0.5, 3, (40, 2))
Y = 2 * X[:, 0] ** 1.7 + X[:, 1] + 3 + RNG.normal(0, 0.1, 40)
COUNTS = RNG.integers(1, 4, 40).astype(float)


def sum_of(*factors):
    """Return a constant plus one term for each (kind, feature)."""
    tree = blank(16)
    append(tree, ROOT, TERM, NONE, 0.0)
    for kind, feature in factors:
        append(tree, append(tree, ROOT, TERM, NONE, 1.0), kind, np.int64(feature), 1.0)
    arrange(tree, blank(16))
    return tree


def test_the_fit_reaches_scipys_weighted_optimum():
    def curve(X, a, b, power, c):
        return a + b * X[:, 0] ** power + c * X[:, 1]

    best = curve_fit(curve, X, Y, sigma=COUNTS**-0.5)[0]
    tree, rows = sum_of((POW, 0), (PLAIN, 1)), make_rows(X, Y, COUNTS, 16)
    error = fit(tree, rows, make_solver(16), np.inf, 20, 1e-9)
    assert error == pytest.approx(COUNTS @ (curve(X, *best) - Y) ** 2)


def test_the_left_out_error_of_a_plane_is_that_of_refitting_without_each_row():
    weights = {"sample_weight": COUNTS}
    predicted = cross_val_predict(LinearRegression(), X, Y, cv=LeaveOneOut(), params=weights)
    tree, rows, solver = (
        sum_of((PLAIN, 0), (PLAIN, 1)),
        make_rows(X, Y, COUNTS, 16),
        make_solver(16),
    )
    fit(tree, rows, solver, np.inf, 0, 0.0)
    assert left_out_error(tree, rows, solver) == pytest.approx(COUNTS @ (predicted - Y) ** 2)


def test_with_groups_it_is_that_of_refitting_without_each_group():
    groups, weights = np.arange(40) % 7, {"sample_weight": COUNTS}
    predicted = cross_val_predict(
        LinearRegression(), X, Y, groups=groups, cv=LeaveOneGroupOut(), params=weights
    )
    tree, solver = sum_of((PLAIN, 0), (PLAIN, 1)), make_solver(16)
    rows = make_rows(X, Y, COUNTS, 16, groups)
    fit(tree, rows, solver, np.inf, 0, 0.0)
    assert left_out_error(tree, rows, solver) == pytest.approx(COUNTS @ (predicted - Y) ** 2)
