"""From the trees that a search found to the front of finished equations, and the one to use."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from soilcli.expression.evaluate import evaluate, interval
from soilcli.expression.graph import Expression
from soilcli.expression.text import size
from soilcli.models.symbolic.fitting import fit, left_out_error, make_solver
from soilcli.models.symbolic.proof import is_safe
from soilcli.models.symbolic.rounding import Rounder
from soilcli.models.symbolic.search import EXACT
from soilcli.models.symbolic.task import SearchTask, Units
from soilcli.models.symbolic.tree import Tree
from soilcli.models.symbolic.writing import in_table_units, to_expression
from soilcli.models.training import TrainingData

ROUNDING_LOSS = 0.002
"""The share by which rounding the exponents, and then the weights, may raise the squared error."""


class FrontPoint(NamedTuple):
    size: int
    error: float
    """The squared error on the training rows."""
    loss: float
    """The left-out squared error, as a share of that of the mean."""
    expression: Expression


@np.errstate(over="ignore", invalid="ignore")  # An equation that overflows fails its proof.
def finish(
    trees: list[Tree],
    data: TrainingData,
    task: SearchTask,
    fitted: SearchTask,
    sample: SearchTask,
    units: Units,
) -> list[FrontPoint]:
    """Fit to the rows of `fitted`, round, and return the safe equations that no smaller beats."""
    free_rounder, table_rounder = Rounder(units.removed_from(sample)), Rounder(sample)
    box = {
        f.value: tuple(ends) for f, ends in zip(data.features, task.constraints.stated, strict=True)
    }
    points = []
    for tree, error, loss in _refitted(trees, fitted):
        share, exact = max(ROUNDING_LOSS * error, 1e-22), error <= EXACT
        # Exponents go first and without units, where they hardly disturb the weights.
        tree = in_table_units(free_rounder.round_exponents(tree, share, exact), units)
        tree = table_rounder.round_weights(tree, share, exact)
        expression = to_expression(tree, data.features)
        proven = is_safe(tree, task.constraints, True) and np.isfinite(interval(expression, box)[0])
        if proven and size(expression) <= task.max_size:
            error = float(np.sum((evaluate(expression, data.columns) - data.y) ** 2))
            points.append(FrontPoint(size(expression), error, loss, expression))
    front: list[FrontPoint] = []
    for point in sorted(points, key=lambda point: point[:2]):
        if not front or point.error < front[-1].error:
            front.append(point)
    return front


def choose(front: list[FrontPoint], task: SearchTask) -> FrontPoint:
    """Return the point with the best balance of left-out error and size."""
    n_rows, price = len(task.y), task.price

    def criterion(point: FrontPoint) -> float:
        # As in AICc, size costs more as the constants, a third of the nodes, use up the rows.
        crowding = n_rows / max(n_rows - point.size / 3 - 2, 0.5)
        return np.log(point.loss) + price * crowding * point.size

    return min(front, key=criterion)


def _refitted(trees: list[Tree], task: SearchTask) -> Iterator[tuple[Tree, float, float]]:
    """Yield each tree fitted to the task, with its error and loss as shares of the mean's."""
    rows, solver, spread = task.rows(), make_solver(task.capacity), task.spread
    for found in trees:
        for max_steps in (12, 0):
            tree = found.copy()
            error = fit(tree, rows, solver, np.inf, max_steps, 1e-4) / spread
            if is_safe(tree, task.constraints, error <= EXACT):
                break
        else:
            tree = found
        if tree["length"][0] == 2:  # A constant is the measured mean, whatever the guide says.
            tree["value"][1] = task.average(task.y)
        yield tree, error, max(left_out_error(tree, rows, solver) / spread, EXACT)
