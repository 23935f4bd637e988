import numpy as np
from numba import njit
from numpy.testing import assert_allclose

from soilcli.expression.evaluate import evaluate
from soilcli.models.symbolic.evaluation import differentiate, evaluate_tree
from soilcli.models.symbolic.settings import ARITHMETIC, FUNCTIONS
from soilcli.models.symbolic.tree import ROOT
from soilcli.models.symbolic.writing import to_expression


@njit
def differentiate_from_python(tree, rows, n_nodes):
    return differentiate(tree, rows, n_nodes)


def values_of(tree, problem, task):
    columns = dict(zip(problem.columns, task.X.T, strict=True))
    return evaluate(to_expression(tree, problem.features), columns)


def test_the_sample_of_trees_has_every_function(trees, problem):
    nodes = [node for tree in trees for node in to_expression(tree, problem.features).nodes()]
    assert {node.op for node in nodes if node.args} == {*ARITHMETIC, *FUNCTIONS}


def test_values_are_those_of_the_written_equation(trees, problem, task):
    rows = task.rows()
    for tree in trees:
        evaluate_tree(tree, rows.values, ROOT)
        assert_allclose(rows.values[0, : len(task.y)], values_of(tree, problem, task), atol=1e-9)


def test_derivatives_match_central_differences(trees, problem, task):
    rows = task.rows()
    for tree in trees:
        evaluate_tree(tree, rows.values, ROOT)
        n_columns = differentiate_from_python(tree, rows, tree["length"][0])
        for column, node in zip(
            rows.columns[:, : len(task.y)], rows.nodes[:n_columns], strict=False
        ):
            above, below, step = tree.copy(), tree.copy(), 1e-6 * abs(tree["value"][node]) or 1e-9
            above["value"][node] += step
            below["value"][node] -= step
            change = values_of(above, problem, task) - values_of(below, problem, task)
            assert_allclose(column, change / (2 * step), atol=1e-3 * np.abs(column).max())
