import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilcli.models.symbolic.guide import N_NEAR_ROWS
from soilcli.models.symbolic.search import Budget
from soilcli.models.symbolic.settings import SymbolicSettings
from soilcli.models.symbolic.stages import search_in_stages
from soilcli.models.symbolic.task import make_task
from soilcli.models.training import encode

NOISE = 0.1
NEAR = slice(80, 80 + N_NEAR_ROWS)


def truth(X):
    return np.log(X[:, 0]) * X[:, 1] + X[:, 3]


def last_task(n_rows, noise, together=False):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 3, (2, n_rows))
    b = 4 - a if together else b
    X = np.column_stack([a, b, a + b, rng.integers(0, 2, n_rows)])
    y = truth(X) + rng.normal(0, noise, n_rows)
    problem = encode(dict(zip("abcd", X.T, strict=True)), y, "y", "none", False)
    _, stages, task = search_in_stages(make_task(SymbolicSettings(), problem), Budget(5000), rng)
    assert sum(stage.n_evaluations for stage in stages) == 5000
    return task


@pytest.fixture(scope="module")
def guided():
    return last_task(80, NOISE)


def test_rows_near_the_measured_ones_are_closer_to_the_truth_than_those(guided):
    assert np.std(guided.y[NEAR] - truth(guided.X[NEAR])) < NOISE * 2 / 3


def test_guiding_rows_are_new_and_keep_the_relations_among_the_inputs(guided):
    measured, near, made = guided.coarsened().X[:80], guided.X[NEAR], guided.X[80:]
    assert_array_equal(np.unique(made[:, 3]), [0, 1])
    assert (near.min(axis=0) >= measured.min(axis=0)).all()
    assert (near.max(axis=0) <= measured.max(axis=0)).all()
    assert_allclose(near[:, 2], near[:, 0] + near[:, 1], rtol=0.1)
    assert (made[:, :3].max(axis=0) > 1.2 * measured[:, :3].max(axis=0)).all()
    assert np.mean([(row == measured).all(axis=1).any() for row in made]) < 0.1


def test_inputs_that_move_together_do_so_beyond_the_tested_range_too():
    far = last_task(80, NOISE, together=True).X[NEAR.stop :]
    a, b = far[far[:, 0] > 3, :2].T
    assert len(a) > 10 and (b < 1.1).all()


@pytest.mark.parametrize(("n_rows", "noise"), [(80, 0.0), (7, NOISE), (1100, NOISE)])
def test_an_exact_a_tiny_or_a_large_table_gets_no_guide(n_rows, noise):
    assert len(last_task(n_rows, noise).y) == n_rows
