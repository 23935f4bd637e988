"""The training error of a tree model as it grows: its convergence curve."""

import heapq
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

from soilcli.models.trees.rows import EncodedRows
from soilcli.models.trees.settings import CartSettings

MAX_HISTORY_SPLITS = 200


def errors_by_split(tree: Any, rows: EncodedRows, settings: CartSettings) -> np.ndarray:
    """Return the training RMSE after each split, taking the most useful split on offer first."""
    value, count = tree.value.ravel(), tree.n_node_samples
    if settings.criterion == "squared_error" and not settings.monotonic_cst:
        squares = count * tree.impurity
    else:
        row, node = tree.decision_path(rows.X).nonzero()
        squares = np.bincount(node, (rows.y[row] - value[node]) ** 2)
    left, right = tree.children_left, tree.children_right
    change = squares[left] + squares[right] - squares
    offered = [(change[0], 0)] if left[0] >= 0 else []
    changes: list[float] = []
    while offered and len(changes) < MAX_HISTORY_SPLITS:
        best, parent = heapq.heappop(offered)
        changes.append(best)
        for child in (left.item(parent), right.item(parent)):
            if left.item(child) >= 0:
                heapq.heappush(offered, (change.item(child), child))
    return np.sqrt(np.maximum(squares[0] + np.cumsum(changes), 0.0) / count[0])


def errors_by_stage(boosted: GradientBoostingRegressor, rows: EncodedRows) -> np.ndarray:
    if boosted.loss == "squared_error" and boosted.subsample == 1 and not boosted.n_iter_no_change:
        return np.sqrt(boosted.train_score_)
    return np.sqrt([np.mean((stage - rows.y) ** 2) for stage in boosted.staged_predict(rows.X)])
