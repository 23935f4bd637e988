"""Rounding a tree's constants to the fewest digits that keep its accuracy."""

import math
from collections.abc import Iterator

import numpy as np

from soilcli.models.symbolic.evaluation import evaluate_tree
from soilcli.models.symbolic.fitting import fit, make_solver
from soilcli.models.symbolic.proof import is_safe
from soilcli.models.symbolic.task import SearchTask
from soilcli.models.symbolic.tidy import tidy
from soilcli.models.symbolic.tree import POW, ROOT, TERM, Tree, blank


class Rounder:
    """Rounds one constant at a time, and lets those not yet rounded make up for it."""

    def __init__(self, task: SearchTask, n_rows: int) -> None:
        """Each step keeps the constraints, on the curves through so many rows."""
        self._rows, self._solver = task.rows(), make_solver(task.capacity)
        self._constraints, self._spread = task.constraints.through_rows(n_rows), task.spread
        self._allowed = task.allowed

    def round_exponents(self, tree: Tree, share: float, exact: bool) -> Tree:
        tree = self._round(tree, POW, share, exact)
        tidy(tree, blank(len(tree)), self._allowed)
        tree["free"][tree["kind"] == POW] = False
        return tree

    def round_weights(self, tree: Tree, share: float, exact: bool) -> Tree:
        return self._round(tree, TERM, share, exact)

    def _round(self, tree: Tree, kind: int, share: float, exact: bool) -> Tree:
        """Round the free constants of one kind of node: the nearly round, then inner to outer.

        The tree's values move by a squared error of at most `share` of that of the mean.
        """
        evaluate_tree(tree, self._rows.values, ROOT)
        self._rows.y[:] = self._rows.values[0]
        nodes = tree[: tree["length"][0]]
        constants = np.flatnonzero(nodes["free"] & (nodes["kind"] == kind))[::-1]
        for done, i in enumerate(sorted(constants, key=lambda i: _has_many_digits(tree[i])), 1):
            tree = self._round_one(tree, i, share * self._spread * done / len(constants), exact)
        return tree

    def _round_one(self, tree: Tree, i: int, allowance: float, exact: bool) -> Tree:
        for value in _roundings(tree[i]):
            trial = tree.copy()
            trial["value"][i], trial["free"][i] = value, False
            error = fit(trial, self._rows, self._solver, allowance, 6, 0.01)
            if error <= allowance and is_safe(trial, self._constraints, exact):
                return trial
        tree["free"][i] = False
        return tree


def _roundings(node: np.void) -> Iterator[float]:
    """Yield ever more digits. A term may vanish, unless that could leave a function of nothing."""
    if node["kind"] == TERM and (node["parent"] == ROOT or node["first"] == node["stop"]):
        yield 0.0
    yield from (float(f"{node['value']:.{digits}g}") for digits in range(1, 18))


def _has_many_digits(node: np.void) -> bool:
    return not math.isclose(node["value"], float(f"{node['value']:.4g}"), rel_tol=1e-7)
