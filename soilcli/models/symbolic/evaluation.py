"""The kernels that give a tree's value, and its derivative by each constant, on every row."""

from typing import NamedTuple

import numpy as np

from soilcli.models.symbolic.compiling import entry, inner, row_loop
from soilcli.models.symbolic.functions import apply_chain_rule, apply_function, logarithms
from soilcli.models.symbolic.tree import (
    NONE,
    PLAIN,
    ROOT,
    TERM,
    Tree,
    offset_of,
)
from soilcli.models.symbolic.vector_ops import (
    BLOCK,
    GROUP,
    add_scaled,
    blank_vectors,
    fill,
    multiply,
    set_product,
    set_scaled,
    width,
)


class RowVectors(NamedTuple):
    """The rows to fit, and room for one tree's values on them. Padding rows have no weight."""

    values: np.ndarray
    """Two vectors per node, a factor's argument and its value; then the features in reverse."""
    y: np.ndarray
    weight: np.ndarray
    """The square root of the number of table rows that each row stands for."""
    slopes: np.ndarray
    """By factor: the weighted derivative of the tree by that factor's argument."""
    columns: np.ndarray
    """By fitted constant: the weighted derivative of the tree. Then the weighted residual."""
    nodes: np.ndarray
    """The node of each column."""
    folds: np.ndarray
    """(n_folds, room): the rows that are left out together, then NONE. Empty without groups."""


def make_rows(
    X: np.ndarray, y: np.ndarray, counts: np.ndarray, capacity: int, folds: np.ndarray | None = None
) -> RowVectors:
    members = [] if folds is None else [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    by_fold = np.full((len(members), len(y) + 1), NONE)
    for listed, rows in zip(by_fold, members, strict=True):
        listed[: len(rows)] = rows
    padding = (0, -len(y) % BLOCK)
    values = blank_vectors(2 * capacity + 1 + X.shape[1], len(y))
    values[2 * capacity + 1 :] = np.pad(X.T[::-1], ((0, 0), padding), "edge")
    slopes, columns = blank_vectors(capacity, len(y)), blank_vectors(capacity + GROUP, len(y))
    y, weight = np.pad(y, padding), np.pad(np.sqrt(counts), padding)
    return RowVectors(values, y, weight, slopes, columns, np.empty(capacity, np.int64), by_fold)


def values_of(trees: Tree, X: np.ndarray) -> np.ndarray:
    """Return (n_trees, n_rows)."""
    values = make_rows(X, np.zeros(len(X)), np.ones(len(X)), len(trees[0])).values
    results = np.empty((len(trees), len(X)))
    for tree, result in zip(trees, results, strict=True):
        evaluate_tree(tree, values, ROOT)
        result[:] = values[0, : len(X)]
    return results


@inner
def _argument_at(tree: Tree, i: int, values: np.ndarray) -> int:
    return 2 * i if tree[i].feature == NONE else len(values) - 1 - tree[i].feature


@inner
def _value_at(tree: Tree, i: int, values: np.ndarray) -> int:
    """Return the vector with a factor's value."""
    return _argument_at(tree, i, values) if tree[i].kind == PLAIN else 2 * i + 1


@inner
def product_at(tree: Tree, term: int, values: np.ndarray) -> int:
    """Return the vector with a term's value before its weight. A lone factor is not copied."""
    first = tree[term].first
    is_lone = tree[term].stop == first + 1 and not tree[first].divides
    return _value_at(tree, first, values) if is_lone else 2 * term + 1


@entry
def evaluate_tree(tree: Tree, values: np.ndarray, n_known: int) -> None:
    """Fill `values`; vector 0 is the result. Fixed nodes among the first `n_known` are skipped."""
    for i in range(tree[0].length - 1, -1, -1):
        node = tree[i]
        if i < n_known and i > 0 and not node.varies:
            continue
        if node.kind == TERM:
            if product_at(tree, i, values) == 2 * i + 1:
                _multiply_factors(tree, i, values)
            continue
        if node.feature == NONE:
            total, offset = values[2 * i], offset_of(tree, i)
            fill(total, 0.0 if offset == NONE else tree[offset].value)
            for term in range(node.first, node.stop):
                if term != offset:
                    add_scaled(total, values[product_at(tree, term, values)], tree[term].value)
        if node.kind != PLAIN:
            argument = values[_argument_at(tree, i, values)]
            apply_function(node.kind, node.value, argument, values[2 * i + 1])


@inner
def _multiply_factors(tree: Tree, term: int, values: np.ndarray) -> None:
    product, start, stop = values[2 * term + 1], tree[term].first, tree[term].stop
    if start + 1 < stop and not (tree[start].divides or tree[start + 1].divides):
        a, b = _value_at(tree, start, values), _value_at(tree, start + 1, values)
        set_product(product, values[a], values[b])
        start += 2
    else:
        fill(product, 1.0)
    for factor in range(start, stop):
        multiply(product, values[_value_at(tree, factor, values)], tree[factor].divides)


@inner
def differentiate(tree: Tree, rows: RowVectors, n_nodes: int) -> int:
    """Fill the columns of the fitted constants among the first nodes, and return their number.

    The tree must have been evaluated. The outermost weights come first, and the residual last.
    """
    values, slopes, columns = rows.values, rows.slopes, rows.columns
    set_scaled(slopes[0], rows.weight, 1.0)
    n_columns = 0
    for i in range(1, n_nodes):
        node = tree[i]
        if node.kind != TERM and node.varies:
            _pass_through_term(tree, i, values, slopes)
        if node.free:
            if node.kind == TERM:
                product = values[product_at(tree, i, values)]
                set_product(columns[n_columns], slopes[node.parent], product)
            else:
                base = values[_argument_at(tree, i, values)]
                _by_exponent(base, values[2 * i + 1], slopes[i], columns[n_columns])
            rows.nodes[n_columns] = i
            n_columns += 1
        if node.kind != TERM and node.kind != PLAIN and node.varies and node.feature == NONE:
            apply_chain_rule(node.kind, node.value, values[2 * i], values[2 * i + 1], slopes[i])
    set_residual(columns[n_columns], rows.y, values[0], rows.weight)
    return n_columns


@row_loop
def set_residual(
    residual: np.ndarray, y: np.ndarray, fitted: np.ndarray, weight: np.ndarray
) -> None:
    for k in range(width(residual)):
        residual[k] = weight[k] * (y[k] - fitted[k])


@row_loop
def _by_exponent(
    base: np.ndarray, power: np.ndarray, slope: np.ndarray, column: np.ndarray
) -> None:
    logarithms(base, column, 0.0)
    for k in range(width(column)):
        change = column[k] * power[k] * slope[k]
        column[k] = change if base[k] > 0 else 0.0


@inner
def _pass_through_term(tree: Tree, i: int, values: np.ndarray, slopes: np.ndarray) -> None:
    """Set a factor's slope to the derivative of the tree by the factor's value."""
    term, slope = tree[tree[i].parent], slopes[i]
    outer, weight = slopes[term.parent], term.value
    if tree[i].divides:
        product, divisor = values[2 * tree[i].parent + 1], values[_value_at(tree, i, values)]
        set_scaled(slope, outer, -weight)
        multiply(slope, product, np.False_)
        multiply(slope, divisor, np.True_)
        return
    set_scaled(slope, outer, weight)
    for other in range(term.first, term.stop):
        if other != i:
            multiply(slope, values[_value_at(tree, other, values)], tree[other].divides)
