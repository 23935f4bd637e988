"""Regression trees as plain arrays: the sum of them is one node of an expression."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from soilcli.expression.leaf_masks import MAX_LEAVES, LeafMasks
from soilcli.expression.walking import sum_of_leaves, unpacked

_MANY_ROWS = 512
_MANY_TREES = 5
_TREES_PER_TABLE = 512
# What a leaf has in place of the fields of a split.
_OF_SPLITS = {"threshold": 0.0, "left": -1, "right": -1, "gaps_left": 0}


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of one or more trees, side by side. Their value is the sum of the leaves reached.

    A row goes to `left` if its value of `feature` is at most `threshold`, compared as float64.
    A leaf has feature -1. `count` is a node's training rows. A split's `value` is what it would
    give as a leaf, if the tree comes from scikit-learn, and otherwise means nothing.
    A tree's nodes follow its root, and a node comes before its children.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    count: np.ndarray
    gaps_left: np.ndarray | None = None
    """1 where a missing value goes to `left`, else 0. None if the trees take no gaps."""

    def predict(self, features: Sequence[np.ndarray]) -> np.ndarray:
        columns = np.broadcast_arrays(*features)
        # Building the masks takes about as long as one walk of a few hundred rows.
        is_worth_it = next(self._calls) > 0 or columns[0].size >= _MANY_ROWS
        if not (is_worth_it and self._masks):
            return sum_of_leaves(columns, **self.routes)
        total = np.zeros(len(columns[0]))
        for masks in self._masks:
            masks.add_leaves(columns, total)
        return total

    @property
    def seconds_per_row(self) -> float:
        depth = np.log2(len(self.feature) / len(self.roots))
        if not self._masks:
            return 1e-8 * float(depth) * len(self.roots)
        n_features = len(np.unique(self.feature)) - 1  # Each has a table of masks.
        return len(self.roots) * max(6e-9, 4e-10 * n_features)

    @cached_property
    def _calls(self) -> Iterator[int]:
        return count()

    @cached_property
    def _masks(self) -> list[LeafMasks]:
        """Tables that are quicker than a walk, if the trees are many and small."""
        splits = np.add.reduceat((self.feature >= 0).astype(np.intp), self.roots)
        if len(self.roots) < _MANY_TREES or splits.max() >= MAX_LEAVES:
            return []
        groups = np.array_split(self.roots, 1 + len(self.roots) // _TREES_PER_TABLE)
        return [LeafMasks(self, roots) for roots in groups]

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
            **({} if self.gaps_left is None else {"gaps_left": self.gaps_left.astype(np.intp)}),
        }

    def range(self) -> tuple[float, float]:
        """Return bounds that hold for any input."""
        leaves = np.where(self.feature < 0, self.value, np.nan)
        low, high = (end.reduceat(leaves, self.roots).cumsum()[-1] for end in (np.fmin, np.fmax))
        return float(low), float(high)

    def to_data(self) -> dict[str, Any]:
        arrays = {column.name: getattr(self, column.name) for column in fields(self)}
        splits = self.feature >= 0
        return {
            name: packed(array[splits] if name in _OF_SPLITS else array)
            for name, array in arrays.items()
            if array is not None
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Trees":
        arrays = {name: unpacked(*array) for name, array in data.items()}
        splits = arrays["feature"] >= 0
        for name in _OF_SPLITS.keys() & arrays.keys():
            of_splits, arrays[name] = arrays[name], np.full(len(splits), _OF_SPLITS[name])
            arrays[name][splits] = of_splits
        return cls(**arrays)


def packed(array: np.ndarray) -> list[str]:
    """Return the narrowest type that holds an array, and its bytes in base 64."""
    if array.dtype.kind == "i":
        array = array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))
    return [array.dtype.str, b64encode(array.tobytes()).decode("ascii")]
