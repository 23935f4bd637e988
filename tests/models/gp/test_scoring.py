import numpy as np
import pytest
from numpy.testing import assert_allclose

from soilcli.models.gp import scoring
from soilcli.models.gp.population import Breeder
from soilcli.models.gp.recipes import first_recipes, next_recipes, select
from soilcli.models.gp.scoring import Scorer
from soilcli.models.gp.settings import GPSettings

CONSTANTS = np.array([0.25, 2.0])


def table(n_rows):
    """Inputs on a grid, so that rows repeat and some divisors are exactly zero."""
    rng = np.random.default_rng(n_rows)
    X = rng.integers(0, 9, (n_rows, 3)) / 8
    return X, X[:, 0] * X[:, 1] + rng.normal(0, 0.1, n_rows)


def second_pool(functions):
    settings = GPSettings(population=30, max_initial_level=3, max_operation_level=5)
    rng = np.random.default_rng(1)
    breeder = Breeder(functions, 5, rng)
    pool = breeder.breed(breeder.leaf_nodes, first_recipes(settings))
    selection = select(settings, len(pool), rng)
    parents = pool.gather(selection.ranks)
    return breeder.breed(parents.nodes, next_recipes(settings, selection, parents, rng))


def plain_misses(plain, pool, X, y):
    leaves = [*X.T, *(np.full(len(y), value) for value in CONSTANTS)]
    return np.array([plain.values(tree, leaves) - y for tree in plain.children(pool)])


@pytest.mark.parametrize("n_rows", [1, 17, 700])
@pytest.mark.parametrize("squared", [True, False])
@pytest.mark.parametrize(
    "functions", [["add", "sub", "mul", "div0"], ["sub", "div", "log0", "min"]]
)
def test_errors_match_numpy_on_whole_trees_and_all_rows(plain, n_rows, squared, functions):
    (X, y), pool = table(n_rows), second_pool(functions)
    misses = plain_misses(plain, pool, X, y)
    scorer = Scorer(X, y, CONSTANTS, squared)
    ranked, losses = scorer.best(pool, len(pool))
    rmse = [scorer.rmse(pool, *scored) for scored in zip(ranked, losses, strict=True)]
    expected = np.sqrt(np.mean(misses[ranked] ** 2, axis=1))
    assert_allclose(rmse, np.where(np.isnan(expected), np.inf, expected), rtol=1e-9)
    if not squared:
        expected = np.abs(misses[ranked]).sum(axis=1)
        assert_allclose(losses, np.where(np.isnan(expected), np.inf, expected), rtol=1e-9)
    assert (losses[:-1] <= losses[1:] * scoring.TIE).all()


@pytest.mark.parametrize("limit", [0, 3, 30, 1e9, np.inf])
@pytest.mark.parametrize("count", [1, 30, 170])
@pytest.mark.parametrize("functions", [["add", "sub", "mul", "div0"], ["sub", "div", "log"]])
def test_setting_children_aside_never_changes_who_survives(limit, count, functions):
    pool, scorer = second_pool(functions), Scorer(*table(700), CONSTANTS, squared=True)
    ranked, losses = scorer.best(pool, len(pool))
    whole_loss = losses[np.argsort(ranked)]
    best, best_losses = scorer.best(pool, count, limit)
    assert len(set(best)) == count
    assert_allclose(best_losses, losses[:count], rtol=1e-12)
    assert_allclose(whole_loss[best], best_losses, rtol=1e-12)


def test_most_rows_of_most_children_are_never_evaluated(monkeypatch):
    X = np.random.default_rng(0).random((3000, 3))
    pool = second_pool(["add", "sub", "mul", "div0"])
    scorer = Scorer(X, X[:, 0] * X[:, 1], CONSTANTS, squared=True)
    add_losses, work = scoring.kernels.add_losses, []

    def counted(nodes, genes, starts, children, values, *rest):
        work.append(len(children) * values.shape[1])
        add_losses(nodes, genes, starts, children, values, *rest)

    monkeypatch.setattr(scoring.kernels, "add_losses", counted)
    scorer.best(pool, 30)
    assert sum(work) < 0.5 * len(X) * len(pool)


def test_narrow_blocks_and_small_groups_give_the_same_losses(monkeypatch):
    pool, scorer = second_pool(["add", "div0"]), Scorer(*table(700), CONSTANTS, squared=True)
    expected = scorer.best(pool, 30)[1]
    monkeypatch.setattr(scoring, "_VALUES_PER_BLOCK", 1)
    monkeypatch.setattr(scoring, "_VALUES_PER_CALL", 1000)
    assert_allclose(scorer.best(pool, 30)[1], expected, rtol=1e-12)


def test_ties_keep_the_order_of_the_pool():
    pool, scorer = second_pool(["min"]), Scorer(*table(50), CONSTANTS, squared=True)
    best, losses = scorer.best(pool, 100)
    tied = np.diff(losses) == 0
    assert tied.any()
    assert (np.diff(best)[tied] > 0).all()
