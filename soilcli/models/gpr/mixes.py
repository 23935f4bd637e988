"""Training rows with replicates merged, which loses nothing and makes the matrices smaller."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from soilcli.models.folds import mix_numbers
from soilcli.models.gpr.predictor import labels_of
from soilcli.models.predictor import GROUP, Columns


@dataclass(frozen=True)
class Specimens:
    """Training rows as they were measured."""

    columns: Columns
    labels: np.ndarray
    """Each row's group, or "" for none."""
    y: np.ndarray
    counts: np.ndarray
    """How many specimens each row is the mean of."""

    @classmethod
    def of(cls, columns: Columns, y: np.ndarray, counts: np.ndarray | None = None) -> Self:
        """`columns` may hold the groups under `GROUP`."""
        inputs = {name: column for name, column in columns.items() if name != GROUP}
        counts = np.ones(len(y)) if counts is None else counts
        return cls(inputs, labels_of(columns), y, counts)

    def take(self, rows: np.ndarray) -> Self:
        columns = {name: column[rows] for name, column in self.columns.items()}
        return type(self)(columns, self.labels[rows], self.y[rows], self.counts[rows])


@dataclass(frozen=True)
class MergedReplicates:
    rows: Specimens
    """One for each distinct set of inputs and group, with its mean target and its total count."""
    owner: np.ndarray
    """The position in `rows` of each specimen's mix."""
    scatter: float
    """The specimens' weighted sum of squares about the means of their mixes."""

    @classmethod
    def of(cls, specimens: Specimens) -> Self:
        owner = mix_numbers(pd.DataFrame({**specimens.columns, GROUP: specimens.labels}))
        first = specimens.take(np.unique(owner, return_index=True)[1])
        counts = np.bincount(owner, specimens.counts)
        means = np.bincount(owner, specimens.counts * specimens.y) / counts
        scatter = float(specimens.counts @ (specimens.y - means[owner]) ** 2)
        return cls(Specimens(first.columns, first.labels, means, counts), owner, scatter)

    @property
    def n_replicates(self) -> int:
        """The degrees of freedom of `scatter`."""
        return len(self.owner) - len(self.rows.y)
