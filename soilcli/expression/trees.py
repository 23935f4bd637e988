"""Regression trees as plain arrays: the sum of them is one node of an expression."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of one or more trees, side by side. Their value is the sum of the leaves reached.

    A row goes to `left` if its value of `feature` is at most `threshold`, compared as float64.
    A leaf has feature -1. `value` is given for every node and `count` is its training rows.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    count: np.ndarray

    def predict(self, features: Sequence[np.ndarray]) -> np.ndarray:
        X = np.column_stack(features)
        total = np.zeros(len(X))
        for root in self.roots:
            node = np.full(len(X), root)
            while (rows := np.flatnonzero(self.feature[node] >= 0)).size:
                at = node[rows]
                goes_left = X[rows, self.feature[at]] <= self.threshold[at]
                node[rows] = np.where(goes_left, self.left[at], self.right[at])
            total += self.value[node]
        return total

    def range(self) -> tuple[float, float]:
        """Return bounds that hold for any input."""
        low = np.minimum.reduceat(self.value, self.roots)
        return float(low.sum()), float(np.maximum.reduceat(self.value, self.roots).sum())

    def to_data(self) -> dict[str, Any]:
        return {column.name: getattr(self, column.name).tolist() for column in fields(self)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Trees":
        return cls(**{name: np.array(values) for name, values in data.items()})
