"""Regression trees as plain arrays: the sum of them is one node of an expression."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

_OF_SPLITS = {"threshold": 0.0, "left": -1, "right": -1}  # What a leaf has in their place.


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of one or more trees, side by side. Their value is the sum of the leaves reached.

    A row goes to `left` if its value of `feature` is at most `threshold`, compared as float64.
    A leaf has feature -1. `value` is given for every node and `count` is its training rows.
    A node comes before its children.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    count: np.ndarray

    def predict(self, features: Sequence[np.ndarray]) -> np.ndarray:
        return sum_of_leaves(features, **self.routes)

    @cached_property
    def routes(self) -> dict[str, np.ndarray]:
        """The arguments of `sum_of_leaves`."""
        leaf = self.feature < 0
        children = np.column_stack([self.right, self.left]).astype(np.intp)
        children[leaf] = np.flatnonzero(leaf)[:, None]
        return {
            "roots": self.roots.astype(np.intp),
            "feature": np.maximum(self.feature, 0).astype(np.intp),
            "threshold": self.threshold,
            "children": children.ravel(),
            "value": self.value,
        }

    def range(self) -> tuple[float, float]:
        """Return bounds that hold for any input."""
        leaves = np.where(self.feature < 0, self.value, np.nan)
        low, high = (end.reduceat(leaves, self.roots).cumsum()[-1] for end in (np.fmin, np.fmax))
        return float(low), float(high)

    def to_data(self) -> dict[str, Any]:
        arrays = {column.name: getattr(self, column.name) for column in fields(self)}
        splits = self.feature >= 0
        return {n: packed(a[splits] if n in _OF_SPLITS else a) for n, a in arrays.items()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Trees":
        arrays = {name: unpacked(*array) for name, array in data.items()}
        splits = arrays["feature"] >= 0
        for name, blank in _OF_SPLITS.items():
            of_splits, arrays[name] = arrays[name], np.full(len(splits), blank)
            arrays[name][splits] = of_splits
        return cls(**arrays)


def packed(array: np.ndarray) -> list[str]:
    """Return the narrowest type that holds an array, and its bytes in base 64."""
    if array.dtype.kind == "i":
        array = array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))
    return [array.dtype.str, b64encode(array.tobytes()).decode("ascii")]


# The source of the next two functions is also written into model.py, so they stand alone.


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
) -> np.ndarray:
    """Walk each row down every tree, and add up the values of the leaves that it reaches.

    Node i leads to `children[2*i + 1]` if the row's value of `feature[i]` is at most
    `threshold[i]`, and otherwise to `children[2*i]`. A leaf leads to itself.
    """

    def descend(cells: np.ndarray, row: np.ndarray, node: np.ndarray) -> np.ndarray:
        for _ in range(3):
            left = cells.take(row + feature.take(node)) <= threshold.take(node)
            node = children.take(node + node + left)
        return node

    X = np.column_stack(np.broadcast_arrays(*features))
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
