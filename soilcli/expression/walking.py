"""Walking rows down trees. This source is also written into model.py, so it stands alone."""

from base64 import b64decode
from collections.abc import Sequence

import numpy as np


def unpacked(dtype: str, text: str) -> np.ndarray:
    array = np.frombuffer(b64decode(text), dtype)
    return array.astype(np.intp if array.dtype.kind == "i" else np.float64)


def sum_of_leaves(
    features: Sequence[np.ndarray],
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    value: np.ndarray,
    gaps_left: np.ndarray | None = None,
) -> np.ndarray:
    """Walk each row down every tree, and add up the values of the leaves that it reaches.

    Node i leads to `children[2*i + 1]` if the row's value of `feature[i]` is at most
    `threshold[i]`, and otherwise to `children[2*i]`. A leaf leads to itself.
    A missing value counts as the lowest of all if `gaps_left[i]` is 1, and else as the highest.
    """

    def descend(cells: np.ndarray, row: np.ndarray, node: np.ndarray) -> np.ndarray:
        for _ in range(3):
            left = cells.take(row + feature.take(node)) <= threshold.take(node)
            node = children.take(node + node + left)
        return node

    X = np.column_stack(np.broadcast_arrays(*features))
    if gaps_left is not None and np.isnan(X).any():
        feature = feature + X.shape[1] * gaps_left
        X = np.hstack([X, np.where(np.isnan(X), -np.inf, X)])
    total = np.zeros(len(X))
    block = 8192  # So many walks go side by side: their arrays stay in the processor's cache.
    group = max(1, block // max(1, len(X)))
    for start in range(0, len(X), block):
        rows, sums = X[start : start + block], total[start : start + block]
        cells, starts = rows.ravel(), np.tile(np.arange(0, rows.size, X.shape[1]), group)
        for first in range(0, len(roots), group):
            node = roots[first : first + group].repeat(len(rows))
            node = descend(cells, starts[: len(node)], node)
            walking = np.flatnonzero(children.take(node + node) != node)
            while len(walking):
                node[walking] = reached = descend(cells, starts.take(walking), node.take(walking))
                walking = walking[children.take(reached + reached) != reached]
            for leaves in value.take(node).reshape(-1, len(rows)):
                sums += leaves
    return total
