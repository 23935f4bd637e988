"""A candidate equation as an array of nodes: a sum of terms, each a weight times its factors.

A factor is a function of an input, or of another such sum. Node 0 is the factor that holds the
outermost sum. Every term has a weight, so a change of units changes constants and never a shape.
Edits only append nodes or change their `parent`; `arrange` then restores the order.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from soilcli.expression.compiled import CODES
from soilcli.models.symbolic.compiling import entry, inner
from soilcli.models.symbolic.settings import FUNCTIONS

NODE = np.dtype(
    [
        ("value", np.float64),  # A term's weight, or a power's exponent.
        ("parent", np.int64),
        ("kind", np.int64),
        ("feature", np.int64),  # A factor's input, or NONE if its argument is a sum.
        ("first", np.int64),  # Its children are the nodes from `first` up to `stop`.
        ("stop", np.int64),
        ("length", np.int64),  # In node 0: the number of nodes in use.
        ("label", np.int16),  # Its position in the user's form, or 0 if the search made it.
        ("divides", np.bool_),  # The factor stands in its term's denominator.
        ("pinned", np.bool_),  # The user's form fixes `value`.
        ("free", np.bool_),  # `value` is fitted.
        ("varies", np.bool_),  # Its value changes with a fitted constant in it.
        ("open", np.bool_),  # The term is about to be multiplied by an atom.
    ],
    align=True,
)
Tree = Any

# NumPy integers, since numba compiles a kernel anew for each Python integer that it is passed.
_whole: Any = np.int64
ROOT, NONE, TERM, PLAIN = map(_whole, (0, -1, -2, -1))
DIV, SQUARE, SQRT, POW, LOG, EXP, TANH, ABS, TAN = (
    _whole(CODES[name]) for name in ("div", *FUNCTIONS)
)


def blank(*shape: int) -> Tree:
    """Return empty sums. The last dimension is the number of nodes that each has room for."""
    trees = np.zeros(shape, NODE)
    for name, value in (("parent", NONE), ("kind", PLAIN), ("feature", NONE), ("length", 1)):
        trees[name][..., 0] = value
    return trees


def resized(trees: Sequence[Tree], capacity: int) -> Tree:
    """Return the trees as one array, each with room for so many nodes."""
    result = blank(len(trees), capacity)
    for tree, row in zip(trees, result, strict=True):
        n_nodes = min(len(tree), capacity)
        row[:n_nodes] = tree[:n_nodes]
    return result


@entry
def append(tree: Tree, parent: int, kind: int, feature: int, value: float) -> int:
    i = tree[0].length
    tree[0].length += 1
    node = tree[i]
    node.parent, node.kind, node.feature, node.value = parent, kind, feature, value
    node.divides = node.open = node.pinned = False
    node.label = 0
    return i


@inner
def copy(source: Tree, target: Tree) -> None:
    for i in range(source[0].length):
        target[i] = source[i]


@entry
def graft(tree: Tree, parent: int, donor: Tree, top: int) -> None:
    """Append a copy of a node of an arranged donor, and of all below it, under `parent`."""
    i = tree[0].length
    tree[i] = donor[top]
    tree[i].parent = parent
    end = i + 1
    while i < end:
        tree[i].label, tree[i].pinned = 0, False
        for child in range(tree[i].first, tree[i].stop):
            tree[end] = donor[child]
            tree[end].parent = i
            end += 1
        i += 1
    tree[0].length = end


@entry
def arrange(tree: Tree, spare: Tree) -> None:
    """Put the nodes in breadth-first order, without those that are cut off from node 0."""
    copy(tree, spare)
    # In the spare, `first` becomes a node's first child and `stop` its next sibling.
    for old in range(spare[0].length):
        spare[old].first = NONE
    for old in range(spare[0].length - 1, 0, -1):
        if spare[old].parent != NONE:
            holder = spare[spare[old].parent]
            spare[old].stop, holder.first = holder.first, old
    tree[0].first = 0  # Until a node is visited, `first` is its old position.
    i, end = 0, 1
    while i < end:
        child, tree[i].first = spare[tree[i].first].first, end
        while child != NONE:
            tree[end] = spare[child]
            tree[end].parent, tree[end].first = i, child
            child, end = spare[child].stop, end + 1
        tree[i].stop = end
        i += 1
    tree[0].length = end
    _mark_constants(tree)


@inner
def _mark_constants(tree: Tree) -> None:
    for i in range(tree[0].length - 1, -1, -1):
        node = tree[i]
        node.varies = node.kind == POW and not node.pinned
        node.free = (node.kind == TERM and not node.pinned) or node.varies
        if has_spare_weight(tree, i):
            largest = node.first
            for child in range(node.first, node.stop):
                if abs(tree[child].value) > abs(tree[largest].value):
                    largest = child
            tree[largest].free = False
        for child in range(node.first, node.stop):
            node.varies |= tree[child].free or tree[child].varies


@entry
def has_spare_weight(tree: Tree, i: int) -> bool:
    """Return whether one weight in a factor's sum can be 1, as constants outside make up for it."""
    node = tree[i]
    if i == 0 or node.first == node.stop:
        return False
    if node.kind == LOG:
        term = tree[node.parent]
        alone = term.stop - term.first == 1 and not node.divides
        return alone and offset_of(tree, term.parent) != NONE
    return node.kind in (PLAIN, ABS, SQUARE, SQRT, POW)


@entry
def offset_of(tree: Tree, factor: int) -> int:
    """Return the term of a factor's sum that is only a constant, or NONE."""
    for term in range(tree[factor].first, tree[factor].stop):
        if tree[term].first == tree[term].stop:
            return term
    return NONE


@entry
def power_of(tree: Tree, i: int) -> float:
    """Return the signed power to which a factor raises its argument; NaN for other functions."""
    node = tree[i]
    power = np.nan
    if node.kind in (PLAIN, ABS):
        power = 1.0
    elif node.kind == SQUARE:
        power = 2.0
    elif node.kind == SQRT:
        power = 0.5
    elif node.kind == POW:
        power = node.value
    return -power if node.divides else power


@entry
def printed_size(tree: Tree) -> int:
    size = -1
    for i in range(1, tree[0].length):
        node = tree[i]
        if node.kind == TERM:
            size += 2
            continue
        size += (2 if node.feature != NONE else 0) + (node.kind != PLAIN) + (node.kind == POW)
        if has_spare_weight(tree, i):
            multiplies = False
            for factor in range(tree[node.first].first, tree[node.stop - 1].stop):
                multiplies |= not tree[factor].divides
            size -= 2 * multiplies
    return size


@inner
def nesting_cost(tree: Tree) -> int:
    """Return, in units of size, the penalty for functions that are hard to read.

    A function or denominator costs 1 if it holds a fitted constant, and 2 for each one around it.
    """
    total = 0
    for i in range(1, tree[0].length):
        if tree[i].kind != TERM and (tree[i].kind != PLAIN or tree[i].divides):
            total += tree[i].varies
            outer = tree[tree[i].parent].parent
            while outer != ROOT:
                total += 2 * (tree[outer].kind != PLAIN or tree[outer].divides)
                outer = tree[tree[outer].parent].parent
    return total


@entry
def shape_hash(tree: Tree, hashes: np.ndarray) -> int:
    """Return a hash that ignores constants and the order of nodes, but not which term is open."""
    for i in range(tree[0].length - 1, -1, -1):
        node = tree[i]
        mixed = ((node.feature + 2) * 64 + node.kind + 3) * 4 + node.divides + 2 * node.open
        for child in range(node.first, node.stop):
            mixed += hashes[child]
        mixed *= 0x2545F4914F6CDD1D
        hashes[i] = (mixed ^ (mixed >> 29)) * 0x3C79AC492BA7B653
    return hashes[0] >> 20
