"""The kernels that follow a tree along one input at a time, through rows of the table."""

from typing import NamedTuple

import numpy as np

from soilcli.models.symbolic.compiling import inner
from soilcli.models.symbolic.evaluation import evaluate_tree
from soilcli.models.symbolic.tree import ROOT, Tree
from soilcli.models.symbolic.vector_ops import fill, set_scaled

N_POINTS, FIRST, LAST = 32, 4, 24
"""The points of a curve. Those from FIRST to LAST span the tested range, the others lie beyond."""
NEAR_BELOW, NEAR_ABOVE = 1, 3
"""How many of the points beyond each end count as near it."""
BATCH = 4
"""The curves that are evaluated together."""
MAX_TURNS = 2
MAX_STEP = 0.4
"""The largest share of a curve's whole movement that may fall between two neighbouring points."""
SMALL_STEP, NOISE = 0.05, 2e-3
"""A smaller share of the target's range is no step, and no change of direction."""


class Curves(NamedTuple):
    """Where curves are drawn, and what they must keep to."""

    points: np.ndarray
    """(n_features, N_POINTS), rising. They are all equal for an indicator, which has no curve."""
    rows: np.ndarray
    """(n_features, n_rows): the rows that the curves pass through, the most unlike first."""
    trends: np.ndarray
    """By feature: 1 or -1 if the rows plainly rise or fall with it, and otherwise 0."""
    limits: np.ndarray
    """The lowest value in and near the tested range, the lowest further out, and the highest."""
    values: np.ndarray
    """Room to evaluate a batch, laid out as `RowVectors.values`."""


@inner
def has_sound_curves(tree: Tree, curves: Curves, span: float) -> bool:
    """Return whether every curve is sound. `span` is the width of the target's range."""
    values, last = curves.values, len(curves.values) - 1
    for start in range(0, curves.rows.shape[1], BATCH):
        for i in range(tree[0].length):
            if tree[i].feature >= 0:
                _hold(values[last - tree[i].feature], curves.rows[tree[i].feature], start)
        for feature in range(len(curves.points)):
            points, inputs = curves.points[feature], values[last - feature]
            if points[0] == points[N_POINTS - 1] or not count_uses(tree, feature):
                continue
            for k in range(0, BATCH * N_POINTS, N_POINTS):
                set_scaled(inputs[k : k + N_POINTS], points, 1.0)
            evaluate_tree(tree, values, ROOT)
            for k in range(0, BATCH * N_POINTS, N_POINTS):
                curve = values[0, k : k + N_POINTS]
                if not _is_sound(curve, curves.trends[feature], curves.limits, span):
                    return False
            _hold(inputs, curves.rows[feature], start)
    return True


@inner
def count_uses(tree: Tree, feature: int) -> int:
    count = 0
    for i in range(tree[0].length):
        count += tree[i].feature == feature
    return count


@inner
def _hold(inputs: np.ndarray, measured: np.ndarray, start: int) -> None:
    """Give each curve of a batch the value that its row has."""
    for curve in range(BATCH):
        value = measured[min(start + curve, len(measured) - 1)]
        fill(inputs[curve * N_POINTS : (curve + 1) * N_POINTS], value)


@inner
def _is_sound(curve: np.ndarray, trend: float, limits: np.ndarray, span: float) -> bool:
    """Return whether a curve has no step, stays in its limits, and turns only where it may."""
    direction, extreme, n_turns = 0.0, 0, 0
    movement = step = 0.0
    for k in range(N_POINTS):
        lowest = limits[0] if FIRST - NEAR_BELOW <= k <= LAST + NEAR_ABOVE else limits[1]
        if not lowest <= curve[k] <= limits[2]:
            return False
        if FIRST < k <= LAST:
            change = abs(curve[k] - curve[k - 1])
            movement, step = movement + change, max(step, change)
        # The curve has turned once it is clearly back from its extreme since the last turn.
        change = curve[k] - curve[extreme]
        if change * direction > 0:
            extreme = k
        elif abs(change) > NOISE * span:
            if change * trend < 0 or (direction and not FIRST < extreme < LAST):
                return False
            direction, extreme, n_turns = np.sign(change), k, n_turns + (direction != 0)
    return n_turns <= MAX_TURNS and step <= max(MAX_STEP * movement, SMALL_STEP * span)
