"""The way from any library's trees to an expression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from soilcli.expression.graph import Expression, tree_sum
from soilcli.expression.trees import Trees


@dataclass(frozen=True, kw_only=True)
class Nodes:
    """The fields of `Trees` as libraries give them, one tree after another.

    `left` and `right` count from the tree's own root. A leaf has a negative `left`, and its other
    fields of a split may hold anything.
    """

    sizes: np.ndarray
    """The number of nodes in each tree."""
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    count: np.ndarray
    gaps_left: np.ndarray | None

    def expression(self, features: Sequence[Expression], weight: float, start: float) -> Expression:
        """Return `start` plus `weight` times the sum of the trees, on the features they split."""
        roots = np.cumsum(self.sizes) - self.sizes
        leaf, shift = self.left < 0, roots.repeat(self.sizes)
        split_features = self.feature[~leaf]
        used = np.flatnonzero(np.bincount(split_features))
        feature = np.full(len(leaf), -1)
        feature[~leaf] = np.searchsorted(used, split_features)
        value = self.value * weight
        value[: self.sizes[0]] += start
        trees = Trees(
            roots,
            feature,
            np.where(leaf, 0.0, self.threshold),
            np.where(leaf, -1, self.left + shift),
            np.where(leaf, -1, self.right + shift),
            value,
            np.rint(self.count).astype(np.intp),
            None if self.gaps_left is None else np.where(leaf, 0, self.gaps_left).astype(np.int8),
        )
        return tree_sum(trees, [features[i] for i in used.tolist()] or features[:1])
