"""The kernels that fit a tree's constants by least squares, and estimate its error on new rows.

The outermost weights are solved exactly after each Levenberg-Marquardt step of the others, which
is Kaufman's form of variable projection.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from soilcli.models.symbolic.compiling import entry, inner, row_loop
from soilcli.models.symbolic.evaluation import (
    RowVectors,
    differentiate,
    evaluate_tree,
    product_at,
    set_residual,
)
from soilcli.models.symbolic.tree import NONE, ROOT, Tree
from soilcli.models.symbolic.vector_ops import (
    GROUP,
    add_scaled,
    dots,
    eliminate,
    fill,
    sum_of_squares,
    width,
)

RIDGE = 1e-12
"""The share that is added to the normal equations' diagonal, so that equal columns do no harm."""
MIN_INFORMATION = 1e-4
"""Rows cannot be predicted if the others hold a smaller share of what is known of a constant."""


class Solver(NamedTuple):
    """Room for the normal equations of `RowVectors.columns`. The residual comes last."""

    gram: np.ndarray
    lower: np.ndarray
    """The Cholesky factor."""
    step: np.ndarray
    start: np.ndarray


def make_solver(capacity: int) -> Solver:
    n = capacity + GROUP
    return Solver(*np.zeros((2, n, n)), *np.zeros((2, n)))


@inner
def _fill_gram(columns: np.ndarray, gram: np.ndarray, p: int) -> None:
    for i in range(p + 1):
        dots(columns[i], columns, i + 1, gram[i])


@inner
def _solve(solver: Solver, p: int, n_linear: int, damping: float) -> float:
    """Find the step, damped past the first columns. Return the squared error that it forecasts."""
    gram, lower, step = solver.gram, solver.lower, solver.step
    forecast = gram[p, p]
    for j in range(p):
        floor = gram[j, j] * (RIDGE if j < n_linear else RIDGE + damping) + 1e-300
        for i in range(j, p + 1):
            total = gram[i, j]
            for k in range(j):
                total -= lower[i, k] * lower[j, k]
            lower[i, j] = np.sqrt(max(total, 0.0) + floor) if i == j else total / lower[j, j]
        forecast -= lower[p, j] ** 2
    for j in range(p - 1, -1, -1):
        total = lower[p, j]
        for k in range(j + 1, p):
            total -= lower[k, j] * step[k]
        step[j] = total / lower[j, j]
    return forecast


@inner
def orthonormalise(columns: np.ndarray, solver: Solver, p: int) -> None:
    """Turn the columns into an orthonormal basis, and the residual into what that leaves of it."""
    _fill_gram(columns, solver.gram, p)
    _solve(solver, p, p, 0.0)
    lower = solver.lower
    for i in range(p + 1):
        eliminate(columns, i, lower[i], 1 / lower[i, i] if i < p else 1.0)


@inner
def _project(tree: Tree, rows: RowVectors, solver: Solver, n_known: int) -> float:
    """Evaluate, solve the outermost weights, and return the squared error."""
    evaluate_tree(tree, rows.values, n_known)
    p = differentiate(tree, rows, tree[0].stop)
    _fill_gram(rows.columns, solver.gram, p)
    _solve(solver, p, p, 0.0)
    residual = rows.columns[p]
    for j in range(p):
        term = rows.nodes[j]
        tree[term].value += solver.step[j]
        add_scaled(rows.values[0], rows.values[product_at(tree, term, rows.values)], solver.step[j])
        add_scaled(residual, rows.columns[j], -solver.step[j])
    return sum_of_squares(residual)


@entry
def fit(
    tree: Tree, rows: RowVectors, solver: Solver, threshold: float, max_steps: int, tolerance: float
) -> float:
    """Fit the constants and return the squared error, which may be NaN.

    It stops once a step is forecast to gain under `tolerance` of the error or to miss `threshold`.
    """
    error = _project(tree, rows, solver, ROOT)
    n_linear = n_inner = p = np.int64(0)
    for i in range(1, tree[0].length):
        n_linear += tree[i].free and i < tree[0].stop
        n_inner += tree[i].free and i >= tree[0].stop
    moved, damping = True, 1e-7
    for _ in range(max_steps if n_inner and np.isfinite(error) else 0):
        if moved:
            p = differentiate(tree, rows, tree[0].length)
            _fill_gram(rows.columns, solver.gram, p)
            for j in range(p):
                solver.start[j] = tree[rows.nodes[j]].value
        forecast = _solve(solver, p, n_linear, damping)
        if not forecast < min(threshold, error * (1 - tolerance)):
            break
        for j in range(p):
            tree[rows.nodes[j]].value += solver.step[j]
        trial = _project(tree, rows, solver, tree[0].length)
        moved = trial < error
        if moved:
            error, damping = trial, damping / 10
        else:
            damping = max(30 * damping, 1e-4)
            for j in range(p):
                tree[rows.nodes[j]].value = solver.start[j]
    return error


@entry
def left_out_error(tree: Tree, rows: RowVectors, solver: Solver) -> float:
    """Return the squared error of predicting each row from the others, to first order (PRESS).

    Rows that have folds are predicted from the other folds.
    """
    evaluate_tree(tree, rows.values, ROOT)
    p = differentiate(tree, rows, tree[0].length)
    orthonormalise(rows.columns, solver, p)
    if len(rows.folds):
        return _left_out_folds(rows, solver, p)
    set_residual(rows.columns[p], rows.y, rows.values[0], rows.weight)
    return _left_out_rows(rows.columns, p)


@partial(row_loop, reordered=True)
def _left_out_rows(columns: np.ndarray, p: int) -> float:
    residual, room = columns[p], columns[p + 1]
    fill(room, 1.0)
    for j in range(p):
        column = columns[j]
        for k in range(width(room)):
            room[k] -= column[k] * column[k]
    total = 0.0
    for k in range(width(room)):
        total += (residual[k] / room[k]) ** 2 if room[k] > MIN_INFORMATION else np.inf
    return total


@inner
def _left_out_folds(rows: RowVectors, solver: Solver, p: int) -> float:
    """With a fold's basis rows Q and residual r, its errors are r + Qs, where (I - Q'Q)s = Q'r."""
    gram, step, total = solver.gram, solver.step, 0.0
    for fold in range(len(rows.folds)):
        for i in range(p + 1):
            for j in range(i + 1):
                gram[i, j] = i == j < p
        for k in rows.folds[fold]:
            if k == NONE:
                break
            for i in range(p + 1):
                step[i] = rows.columns[i, k]
                signed = step[i] if i == p else -step[i]
                for j in range(i + 1):
                    gram[i, j] += signed * step[j]
        _solve(solver, p, p, 0.0)
        total += gram[p, p]
        for j in range(p):
            if not solver.lower[j, j] ** 2 > MIN_INFORMATION:
                return np.inf
            total += step[j] * (gram[p, j] + step[j])
    return total
