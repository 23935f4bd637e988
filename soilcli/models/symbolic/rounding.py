"""Rounding a tree's constants to the fewest digits that keep its accuracy."""

import numpy as np

from soilcli.models.symbolic.fitting import fit, make_solver
from soilcli.models.symbolic.proof import is_safe
from soilcli.models.symbolic.rows import evaluate_tree
from soilcli.models.symbolic.task import Task
from soilcli.models.symbolic.tree import ROOT, Tree


class Rounder:
    """Rounds one constant at a time, and lets those not yet rounded make up for it."""

    def __init__(self, task: Task) -> None:
        self._rows, self._solver = task.rows(), make_solver(task.capacity)
        self._demands, self._spread = task.demands, task.spread

    def round(self, tree: Tree, kind: int, share: float, exact: bool) -> Tree:
        """Round the free constants of one kind of node: the nearly round, then inner to outer.

        The tree's values move by a squared error of at most `share` of the target's own.
        """
        evaluate_tree(tree, self._rows.values, ROOT)
        self._rows.y[:] = self._rows.values[0]
        nodes = tree[: tree["length"][0]]
        constants = np.flatnonzero(nodes["free"] & (nodes["kind"] == kind))[::-1]
        for done, i in enumerate(sorted(constants, key=lambda i: _is_ragged(tree[i])), 1):
            tree = self._round_one(tree, i, share * self._spread * done / len(constants), exact)
        return tree

    def _round_one(self, tree: Tree, i: int, allowance: float, exact: bool) -> Tree:
        for digits in range(1, 18):
            trial = tree.copy()
            trial["value"][i], trial["free"][i] = float(f"{tree['value'][i]:.{digits}g}"), False
            error = fit(trial, self._rows, self._solver, allowance, 6, 0.01)
            if error <= allowance and is_safe(trial, self._demands, exact):
                return trial
        tree["free"][i] = False
        return tree


def _is_ragged(node: np.void) -> bool:
    return not np.isclose(node["value"], float(f"{node['value']:.4g}"), rtol=1e-7, atol=0)
