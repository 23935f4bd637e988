"""A tree in the table's units, and as an expression."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from soilcli.expression.compiled import COMPILED
from soilcli.expression.graph import Expression, apply, constant
from soilcli.models.symbolic.task import Units
from soilcli.models.symbolic.tree import (
    ABS,
    LOG,
    NONE,
    PLAIN,
    POW,
    ROOT,
    SQUARE,
    TAN,
    TANH,
    TERM,
    Tree,
    has_spare_weight,
    offset_of,
    power_of,
)

MAX_DECADES = 5.9
"""A weight is absurd if it is further than this many powers of ten from 1."""


def in_table_units(tree: Tree, units: Units) -> Tree:
    """Return the tree for unscaled features, with a fixed weight of 1 wherever a sum allows it."""
    original, tree = tree, tree.copy()
    values = tree["value"]
    for i in range(tree["length"][0] - 1, 0, -1):
        term, feature = tree["parent"][i], tree["feature"][i]
        if feature != NONE:
            values[term] /= units.x[feature] ** power_of(tree, i)
        elif has_spare_weight(tree, i):
            _remove_spare_weight(tree, i, _leading_term(original, i))
        elif tree["kind"][i] in (TAN, TANH) and (values[_children(tree, i)] < 0).all():
            values[[term, *_children(tree, i)]] *= -1
    values[_children(tree, ROOT)] *= units.y
    values[tree["pinned"]] = values[tree["pinned"]].round(14)  # Back to what the user wrote.
    if units.origin:
        values[offset_of(tree, ROOT)] += units.origin
    return tree


def handy_units(tree: Tree, units: Units, room: int) -> np.ndarray:
    """Return the power of ten to divide each feature by, so that no weight has an absurd size.

    It is 1 wherever that does as well, because `(x/100)^3` is longer than `x^3`. It adds no more
    than `room` to the size.
    """

    def excess(decades: np.ndarray) -> float:
        if added_size(tree, decades) > room:
            return np.inf
        scaled = in_table_units(tree, Units(units.x / decades, units.y, units.origin))
        return absurdity(scaled, decades)

    best, sizes = np.ones(len(units.x)), 10 ** np.log10(units.x).round()
    used = np.unique(tree["feature"][: tree["length"][0]])[1:]
    while (lowest := excess(best)) > 0 and len(used):
        trials = [np.where(np.arange(len(best)) == j, sizes, best) for j in used]
        if excess(trial := min(trials, key=excess)) >= lowest:
            break
        best = trial
    return best


def absurdity(tree: Tree, decades: np.ndarray) -> float:
    """Return by how many powers of ten, in all, the printed numbers are too large or too small."""
    nodes = tree[: tree["length"][0]]
    numbers = np.abs(np.r_[nodes["value"][nodes["kind"] == TERM], decades])
    return float(np.maximum(np.abs(np.log10(numbers[numbers > 0])) - MAX_DECADES, 0).sum())


def added_size(tree: Tree, decades: np.ndarray) -> int:
    return 2 * int(
        np.isin(tree["feature"][: tree["length"][0]], np.flatnonzero(decades != 1)).sum()
    )


def _children(tree: Tree, i: int) -> range:
    return range(tree["first"][i], tree["stop"][i])


def _leading_term(tree: Tree, factor: int) -> int:
    """Return the term of a sum that is best written without a weight."""

    def merit(term: int) -> tuple[bool, float]:
        return not tree["divides"][_children(tree, term)].all(), abs(tree["value"][term])

    return max(_children(tree, factor), key=merit)


def _remove_spare_weight(tree: Tree, factor: int, leading: int) -> None:
    values, kind, term = tree["value"], tree["kind"][factor], tree["parent"][factor]
    scale = (values[leading] if kind in (PLAIN, SQUARE, ABS) else abs(values[leading])) or 1.0
    values[_children(tree, factor)] /= scale
    tree["free"][_children(tree, factor)] = True
    tree["free"][leading] = False
    if (values[_children(tree, factor)] < 0).all():
        _move_sign_into_bracket(tree, leading)
    if kind == LOG:
        values[offset_of(tree, tree["parent"][term])] += values[term] * np.log(scale)
    else:
        values[term] *= (abs(scale) if kind == ABS else scale) ** power_of(tree, factor)


def _move_sign_into_bracket(tree: Tree, term: int) -> None:
    """Write `-x*(z - 2)` as `x*(2 - z)`, which is shorter."""
    for factor in _children(tree, term):
        inside = list(_children(tree, factor))
        if tree["kind"][factor] == PLAIN and (tree["value"][inside] < 0).any():
            tree["value"][[term, *inside]] *= -1
            return


def to_expression(tree: Tree, features: Sequence[Expression], i: int = 0) -> Expression:
    """Return a factor, by default the whole tree, without the weights that are 1."""
    kind, feature, value = tree["kind"][i], tree["feature"][i], tree["value"][i]
    argument = _sum(tree, features, i) if feature == NONE else features[feature]
    if kind == PLAIN:
        return argument
    return apply("pow", argument, value) if kind == POW else apply(COMPILED[kind].name, argument)


def _sum(tree: Tree, features: Sequence[Expression], factor: int) -> Expression:
    """Write a positive term first if there is one, and otherwise the constant last."""
    values = tree["value"]
    terms = [term for term in _children(tree, factor) if values[term]]
    if not terms:
        return constant(0)
    terms.sort(key=lambda term: (not _children(tree, term), values[term] < 0))
    first = min(terms, key=lambda term: (values[term] < 0, values[term] == -1))
    total = _term(tree, features, first, values[first])
    for term in terms:
        if term != first:
            part = _term(tree, features, term, abs(values[term]))
            total = total + part if values[term] > 0 else total - part
    return total


def _term(tree: Tree, features: Sequence[Expression], term: int, weight: float) -> Expression:
    def place(i: int) -> tuple[bool, bool, int]:
        return tree["feature"][i] == NONE, tree["kind"][i] != PLAIN, tree["feature"][i]

    factors = sorted(_children(tree, term), key=place)
    above = [to_expression(tree, features, i) for i in factors if not tree["divides"][i]]
    below = [to_expression(tree, features, i) for i in factors if tree["divides"][i]]
    if weight != 1 or not above:
        above.insert(0, constant(weight))
    product = reduce(Expression.__mul__, above)
    return product / reduce(Expression.__mul__, below) if below else product
