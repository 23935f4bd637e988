"""The distinct mixes that a model was fitted to, and the search for the nearest of them.

Distances are Euclidean. A numeric input counts as a share of its tested range, and another level
of a text input counts as 1. An input that a row lacks does not count.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from soilcli.models.folds import mix_numbers
from soilcli.models.predictor import Columns
from soilcli.tabular.gaps import fill_value, is_missing, is_text

MAX_MIXES = 2000
MAX_CELLS = 50_000
"""A model stores at most so many mixes, and so many of their values."""
_TIE = 1e-13  # Of equally near mixes the first is taken, whatever the rounding.
_BLOCK = 100_000  # Distances are computed in blocks of this many, which fit in the cache.


@dataclass(frozen=True, eq=False)
class Mixes:
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    spans: dict[str, float] = field(default_factory=dict)
    """What counts as a distance of 1, for each numeric input that varies."""
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """The number of each mix's first row in its table."""
    measured: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The mean result of each mix."""

    @classmethod
    def of(
        cls,
        columns: Columns,
        measured: np.ndarray,
        rows: np.ndarray,
        spans: Mapping[str, float] | None = None,
    ) -> Self:
        """Return the distinct mixes of these rows, all of them."""
        numbers = mix_numbers(pd.DataFrame(columns))
        first = np.unique(numbers, return_index=True)[1]
        means = np.bincount(numbers, measured) / np.bincount(numbers)
        spans = cls.spans_of(columns) if spans is None else spans
        return cls({name: c[first] for name, c in columns.items()}, dict(spans), rows[first], means)

    @staticmethod
    def spans_of(columns: Columns) -> dict[str, float]:
        numeric = {name: c[~np.isnan(c)] for name, c in columns.items() if not is_text(c)}
        return {name: float(np.ptp(c)) for name, c in numeric.items() if len(c) and np.ptp(c)}

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray) -> Self:
        columns = {name: column[which] for name, column in self.columns.items()}
        return type(self)(columns, self.spans, self.rows[which], self.measured[which])

    def joined(self, others: Self) -> Self:
        """Return both sets with these spans. The others come first, and so win a tie."""
        columns = {n: np.concatenate([others.columns[n], c]) for n, c in self.columns.items()}
        rows, measured = np.r_[others.rows, self.rows], np.r_[others.measured, self.measured]
        return type(self)(columns, self.spans, rows, measured) if len(self) else self

    def stored(self) -> Self:
        """Return the mixes that a model keeps: all, or a fixed random sample of very many."""
        count = min(MAX_MIXES, MAX_CELLS // len(self.columns))
        return self.take(np.sort(np.random.default_rng(0).permutation(len(self))[:count]))

    def mix(self, position: int) -> dict[str, float | str]:
        """Return a mix's inputs, without those that it lacks."""
        values = {name: column[position : position + 1] for name, column in self.columns.items()}
        return {name: value.item() for name, value in values.items() if not is_missing(value)[0]}

    def describe(self, position: int, target: str) -> str:
        values = ", ".join(
            f"{name} = {value if isinstance(value, str) else format(value, '.6g')}"
            for name, value in self.mix(position).items()
        )
        row = self.rows[position]
        place = f"row {row}" if row > 0 else f"known row {-row}"
        return f"{place}: {values}, with {target} = {self.measured[position]:.4g}"

    @cached_property
    def filled(self) -> dict[str, np.ndarray]:
        """The inputs that count in a distance. A mix's own gap is taken as the usual value."""
        return {
            name: np.where(is_missing(column), fill_value(column), column)
            for name, column in self.columns.items()
            if name in self.spans or is_text(column)
        }

    def nearest(
        self, columns: Columns, skip: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the position of each row's nearest mix, and the distance to it.

        `skip` holds, for each row, the position of a mix that must not be taken.
        """
        count = len(next(iter(columns.values())))
        positions = np.zeros(count, dtype=int)
        if not len(self):
            return positions, np.zeros(count)
        mixes = self._scaled(self.filled, len(self))
        points, codes = self._scaled(columns, count), self._level_codes(columns)
        order = _TIE * np.arange(len(self))
        # |a - b|² = |a|² - 2ab + |b|², and |a|² is the same for every mix b.
        if (present := np.isfinite(points)).all():
            points = np.column_stack([points, np.ones(count)])
            factors = np.vstack([-2 * mixes.T, (mixes**2).sum(axis=1) + order])
        else:
            points = np.column_stack([np.where(present, points, 0.0), present, np.ones(count)])
            factors = np.vstack([-2 * mixes.T, mixes.T**2, order])
        step = max(1, _BLOCK // len(self))
        with np.errstate(all="ignore"):
            for start in range(0, count, step):
                block = slice(start, start + step)
                squares = points[block] @ factors
                for of_rows, of_mixes in codes:
                    squares += of_rows[block, None] != of_mixes
                if skip is not None:
                    squares[np.arange(len(squares)), skip[block]] = np.inf
                positions[block] = squares.argmin(axis=1)
        return positions, self._distance(columns, positions)

    def beyond_levels(self, columns: Columns, distance: np.ndarray) -> np.ndarray:
        """Return the distance that is left if the way to each input's nearest tested value is free.

        A mix at 21 days is then as near as can be to the same mix at 14 or 28 days.
        """
        with np.errstate(all="ignore"):
            squares = distance**2
            for name, span in self.spans.items():
                squares -= np.nan_to_num(self.way_to_level(name, columns[name]) / span) ** 2
            return np.sqrt(np.maximum(squares, 0.0))

    def way_to_level(self, name: str, values: np.ndarray) -> np.ndarray:
        """Return how far each value of a numeric input is from the nearest tested value."""
        levels = np.unique(self.filled[name])
        return np.abs(values - levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)])

    def to_data(self) -> dict[str, Any]:
        return {
            "columns": {
                name: (c if is_text(c) else np.where(np.isnan(c), None, c)).tolist()  # type: ignore[call-overload]
                for name, c in self.columns.items()
            },
            "spans": self.spans,
            "rows": self.rows.tolist(),
            "measured": self.measured.tolist(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        columns = {
            name: np.array(values, dtype=str if isinstance(values[0], str) else float)
            for name, values in data["columns"].items()
        }
        rows = np.array(data["rows"], dtype=int)
        return cls(columns, data["spans"], rows, np.array(data["measured"]))

    def _scaled(self, columns: Columns, count: int) -> np.ndarray:
        scaled = np.empty((len(self.spans), count))
        with np.errstate(all="ignore"):
            for at, (name, span) in enumerate(self.spans.items()):
                scaled[at] = (columns[name] - self.filled[name][0]) / span
        return scaled.T

    def _level_codes(self, columns: Columns) -> list[tuple[np.ndarray, np.ndarray]]:
        """Number each text input's levels, in the rows and in the mixes. Others get -1."""
        codes = []
        for name, column in self.filled.items():
            if is_text(column):
                of_mixes, levels = pd.factorize(column)
                codes.append((pd.Index(levels).get_indexer(pd.Index(columns[name])), of_mixes))
        return codes

    def _distance(self, columns: Columns, positions: np.ndarray) -> np.ndarray:
        squares = np.zeros(len(positions))
        with np.errstate(all="ignore"):
            for name, column in self.filled.items():
                values, tested = columns[name], column[positions]
                apart = (
                    values != tested if is_text(column) else (values - tested) / self.spans[name]
                )
                squares += np.where(is_missing(values), 0.0, apart * apart)
        return np.sqrt(squares)
