"""A stored model's input columns, and how new values of them are read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from soilcli.errors import TableError, suggest
from soilcli.tabular.gaps import as_level, as_text, is_missing

Place = Callable[[int, str], str]
"""Names a cell in a message, given its row from 0 and its column."""


def by_row_number(row: int, column: str) -> str:
    return f"row {row + 1}"


def as_levels(labels: np.ndarray, levels: list[str]) -> np.ndarray:
    """Return the level that each label stands for, or its own text if there is none."""
    texts, codes = np.unique(as_text(np.asarray(labels)), return_inverse=True)
    return np.array([as_level(text, levels) for text in texts], dtype=str)[codes]


@dataclass(frozen=True)
class Input:
    """An input column, as the training rows had it."""

    name: str
    unit: str | None = None
    low: float | None = None
    high: float | None = None
    typical: float | str | None = None
    """The mean, or the most frequent level."""
    fill: float | str | None = None
    """What stands in for a missing value, if the config asks for that."""
    levels: list[str] | None = None
    """Every level in the table, for a text column."""
    pooled: list[str] = field(default_factory=list)
    """The levels that had too few training rows to be told apart."""
    gap: Literal["filled", "kept", "none"] = "filled"
    """With a `fill`: whether the predictor gets that, or gets the gap itself. `none` marks a dose
    whose blank is no gap, but means `fill`."""

    def read(
        self, columns: Mapping[str, np.ndarray], place: Place, may_be_new: bool = False
    ) -> np.ndarray:
        """Return this input's values, with their gaps."""
        if self.name not in columns:
            raise TableError(f"There is no column {self.name!r}. {suggest(self.name, columns)}")
        if self.levels is None:
            values = np.asarray(columns[self.name], dtype=np.float64)
        else:
            values = as_levels(columns[self.name], self.levels)
            unknown = np.flatnonzero(~np.isin(values, ["", *self.levels]))
            if unknown.size and not may_be_new:
                row, text = int(unknown[0]), str(values[unknown[0]])
                raise TableError(
                    f"{place(row, self.name)}: the run's table never had the {self.name} {text!r}. "
                    f"{suggest(text, self.levels)}"
                )
        return self.filled(values) if self.gap == "none" else values

    def filled(self, values: np.ndarray) -> np.ndarray:
        """Return the values as the predictor takes them."""
        if self.fill is None or self.gap == "kept":
            return values
        return np.where(is_missing(values), self.fill, values)
