from itertools import product

import numpy as np
import pytest

from soilcli.expression.evaluate import evaluate
from soilcli.models.symbolic.proof import is_safe
from soilcli.models.symbolic.writing import to_expression

N = 15


def on_grid(tree, problem):
    points = np.array(list(product(*(np.linspace(*ends, N) for ends in problem.box.values()))))
    columns = dict(zip(problem.box, points.T, strict=True))
    return evaluate(to_expression(tree, problem.features), columns).reshape(N, N, N)


@pytest.mark.parametrize(("feature", "sign"), list(product(range(3), [1, -1])))
def test_a_proven_direction_holds_on_a_grid_and_most_true_ones_are_proven(
    trees, problem, task, feature, sign
):
    constraints = task.constraints._replace(directions=sign * np.eye(3)[feature])
    proven = np.array([is_safe(tree, constraints, True) for tree in trees])
    steps = [sign * np.diff(on_grid(tree, problem), axis=feature) for tree in trees]
    true = np.array([step.min() >= -1e-12 for step in steps])
    assert true[proven].all()
    assert proven[true].mean() > 0.7


def test_a_proven_sign_holds_on_a_grid(trees, problem, task):
    constraints = task.constraints._replace(positive=True)
    proven = [tree for tree in trees if is_safe(tree, constraints, True)]
    assert 0 < len(proven) < len(trees)
    assert all(on_grid(tree, problem).min() > 0 for tree in proven)
