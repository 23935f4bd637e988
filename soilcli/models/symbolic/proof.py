"""The kernels that prove, by interval arithmetic, what a tree does between the rows."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from soilcli.expression import interval_rules as rules
from soilcli.expression.interval_rules import Range
from soilcli.models.symbolic.compiling import entry, inner
from soilcli.models.symbolic.curves import Curves, count_uses, has_sound_curves
from soilcli.models.symbolic.functions import function_range
from soilcli.models.symbolic.tree import (
    EXP,
    LOG,
    NONE,
    PLAIN,
    POW,
    TANH,
    TERM,
    Tree,
    power_of,
)

MIN_EXPONENT, MAX_EXPONENT = 0.05, 5.0
"""Beyond these, a power is a logarithm or an exponential in disguise."""
MAX_WIDTH = 20.0
"""The widest range that the argument of `exp` or `tanh` may have over the tested box."""
MAX_RATIO, MAX_LINEAR_RATIO = 100.0, 1000.0
"""The largest ratio of the ends of a sum in a divisor, a root or a logarithm, over that box.

A linear sum is smallest in a corner of the box. Any other could make a spike or a kink inside it.
"""
MAX_PIECES = 256
MAX_CUTS = 16
"""A sign is proven piece by piece, within these limits on all pieces and on one piece's cuts."""
_OF_VALUE, _OF_SLOPE = np.False_, np.True_


class Constraints(NamedTuple):
    """What an equation must obey. A box is (n_features, 2): the low and high end of each.

    The fields up to `required` bind every equation. The others are the default rules, from which
    a formula that fits the rows exactly is exempt.
    """

    trained: np.ndarray
    """The box of the rows, over which the equation stays within `limits`."""
    limits: np.ndarray
    stated: np.ndarray
    """That box and the user's bounds, over which it is finite and has the required signs."""
    positive: bool
    directions: np.ndarray
    """By feature: the sign of the equation's slope, or 0 if that is free."""
    required: np.ndarray
    """(n_required, n_features): for each input that must appear, which features stand for it."""
    used: np.ndarray
    """The box in which the equation may be used, and is finite too."""
    not_negative: bool
    curves: Curves
    span: float
    """The width of the target's range."""
    ranges: np.ndarray
    """Room for each node's low and high value, its argument's, and its low and high slope."""
    pieces: np.ndarray
    """Room for a stack of boxes."""

    def converted(self, inputs: Callable[[Any], Any], target: Callable[[Any], Any]) -> Self:
        """Apply a function to all values of the features, by row, and another to the target's."""
        curves = self.curves._replace(
            points=inputs(self.curves.points),
            rows=inputs(self.curves.rows),
            limits=target(self.curves.limits),
        )
        return self._replace(
            trained=inputs(self.trained),
            stated=inputs(self.stated),
            used=inputs(self.used),
            limits=target(self.limits),
            span=float(target(self.span) - target(0.0)),
            curves=curves,
        )

    def through_rows(self, n_rows: int) -> Self:
        """Return the constraints with curves through the first rows only, which is quicker."""
        return self._replace(curves=self.curves._replace(rows=self.curves.rows[:, :n_rows].copy()))


@entry
def is_safe(tree: Tree, constraints: Constraints, exempt: bool) -> bool:
    """Return whether a tree obeys the constraints: without the default rules if it is exempt."""
    for i in range(tree[0].length):
        if tree[i].kind == POW and not MIN_EXPONENT <= abs(tree[i].value) <= MAX_EXPONENT:
            return False
    ranges, limits = constraints.ranges, constraints.limits
    low, high = _enclose(tree, constraints.trained, ranges)
    if not (limits[0] <= low and high <= limits[1] and _has_inputs(tree, constraints.required)):
        return False
    if not (exempt or _is_gentle(tree, ranges)):
        return False
    if np.isnan(_enclose(tree, constraints.stated if exempt else constraints.used, ranges)[0]):
        return False
    if not (exempt or has_sound_curves(tree, constraints.curves, constraints.span)):
        return False
    signed = constraints.positive or (constraints.not_negative and not exempt)
    for feature in range(-1 if signed else 0, len(constraints.directions)):
        has_sign = feature == NONE or constraints.directions[feature]
        if has_sign and not _holds(tree, constraints, feature):
            return False
    return True


@inner
def relative_range(tree: Tree, box: np.ndarray, constraints: Constraints) -> float:
    """Return how many target ranges a tree may span over a box: at least 1, or else NaN."""
    low, high = _enclose(tree, box, constraints.ranges)
    return 1.0 if high - low < constraints.span else (high - low) / constraints.span


@inner
def _has_inputs(tree: Tree, required: np.ndarray) -> bool:
    for k in range(len(required)):
        found = False
        for i in range(tree[0].length):
            if tree[i].feature != NONE and required[k, tree[i].feature]:
                above = i
                while above > 0 and (tree[above].kind != TERM or tree[above].value != 0):
                    above = tree[above].parent
                found |= above == 0  # No weight on the way up has been rounded to zero.
        if not found:
            return False
    return True


@inner
def _is_gentle(tree: Tree, ranges: np.ndarray) -> bool:
    """Return whether each function of a sum has a bounded steepness, over the box enclosed last."""
    for i in range(1, tree[0].length):
        node, low, high = tree[i], ranges[i, 2], ranges[i, 3]
        if node.kind == TERM or node.feature != NONE:
            continue
        power = power_of(tree, i)
        if node.kind in (EXP, TANH) and high - low > MAX_WIDTH:
            return False
        if node.kind == LOG or power < 1:
            linear = True
            for j in range(tree[node.first].first, tree[node.stop - 1].stop):
                linear &= tree[j].feature != NONE and power_of(tree, j) == 1
            low, high = rules.absolute(low, high)
            is_plain = linear and (node.stop - node.first == 1 or power >= 0.5)
            if not is_plain and high > low * (MAX_LINEAR_RATIO if linear else MAX_RATIO):
                return False
    return True


@inner
def _enclose(tree: Tree, box: np.ndarray, ranges: np.ndarray) -> Range:
    """Return the tree's range over the box, or NaNs, and leave each node's in `ranges`."""
    for i in range(tree[0].length - 1, -1, -1):
        node = tree[i]
        low = high = node.value if node.kind == TERM else 0.0
        if node.feature != NONE:
            low, high = box[node.feature, 0], box[node.feature, 1]
        for child in range(node.first, node.stop):
            a, b = ranges[child, 0], ranges[child, 1]
            if node.kind != TERM:
                low, high = rules.add(low, high, a, b)
            elif tree[child].divides:
                low, high = rules.div(low, high, a, b)
            else:
                low, high = rules.mul(low, high, a, b)
        ranges[i, 2], ranges[i, 3] = low, high
        if node.kind != TERM and node.kind != PLAIN:
            low, high = function_range(node.kind, node.value, low, high, _OF_VALUE)
        if not np.isfinite(high - low):
            return np.nan, np.nan
        ranges[i, 0], ranges[i, 1] = low, high
    return ranges[0, 0], ranges[0, 1]


@inner
def _enclose_slope(tree: Tree, feature: int, ranges: np.ndarray) -> Range:
    """Return the range of the derivative by a feature, over the box that was enclosed last."""
    for i in range(tree[0].length - 1, -1, -1):
        node = tree[i]
        low = high = 1.0 if node.feature == feature else 0.0
        a = b = node.value  # The range of a term's factors so far.
        for child in range(node.first, node.stop):
            c, d, e, f = ranges[child, 0], ranges[child, 1], ranges[child, 4], ranges[child, 5]
            if node.kind == TERM:
                if tree[child].divides:
                    c, d = 1 / d, 1 / c
                    e, f = rules.mul(-f, -e, min(c * c, d * d), max(c * c, d * d))
                low, high = rules.mul(low, high, c, d)
                e, f = rules.mul(a, b, e, f)
                a, b = rules.mul(a, b, c, d)
            low, high = low + e, high + f
        if node.kind != TERM and node.kind != PLAIN:
            c, d = function_range(node.kind, node.value, ranges[i, 2], ranges[i, 3], _OF_SLOPE)
            low, high = rules.mul(low, high, c, d)
        if not np.isfinite(high - low):
            return np.nan, np.nan
        ranges[i, 4], ranges[i, 5] = low, high
    return ranges[0, 4], ranges[0, 5]


@inner
def _holds(tree: Tree, constraints: Constraints, feature: int) -> bool:
    """Prove the sign of the slope by a feature or, for NONE, of the value."""
    pieces, top = constraints.pieces, 0
    for j in range(len(constraints.stated)):
        pieces[0, j, 0], pieces[0, j, 1] = constraints.stated[j, 0], constraints.stated[j, 1]
    for _ in range(MAX_PIECES):
        low, high = _enclose(tree, pieces[top], constraints.ranges)
        if feature != NONE:
            low, high = _enclose_slope(tree, feature, constraints.ranges)
            low, high = (low, high) if constraints.directions[feature] > 0 else (-high, -low)
        if low > 0 or (low == 0 and (feature != NONE or not constraints.positive)):
            if top == 0:
                return True
            top -= 1
        elif (
            high > 0
            and top < MAX_CUTS
            and _cut(tree, constraints.stated, pieces[top], pieces[top + 1])
        ):
            top += 1
        else:
            break
    return False


@inner
def _cut(tree: Tree, whole: np.ndarray, piece: np.ndarray, half: np.ndarray) -> bool:
    """Halve a piece along the widest feature that occurs twice: only those loosen the bounds."""
    chosen, widest = NONE, 0.0
    for j in range(len(piece)):
        half[j, 0], half[j, 1] = piece[j, 0], piece[j, 1]
        share = (piece[j, 1] - piece[j, 0]) / (whole[j, 1] - whole[j, 0])
        width = (count_uses(tree, j) - 1) * share
        if width > widest:
            chosen, widest = j, width
    if chosen != NONE:
        piece[chosen, 0] = half[chosen, 1] = (piece[chosen, 0] + piece[chosen, 1]) / 2
    return chosen != NONE
