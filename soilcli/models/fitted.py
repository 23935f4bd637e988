"""A fitted model as `model.json` holds it: enough to predict from, without any estimator."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from soilcli.errors import InputError, TableError, suggest
from soilcli.expression.evaluate import Box
from soilcli.models.predictor import GROUP, Predictor, load, save
from soilcli.tabular.gaps import as_level, as_text, is_missing

Place = Callable[[int, str], str]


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

    def read(self, columns: Mapping[str, np.ndarray], place: Place) -> np.ndarray:
        """Return this input's values, filled if the model fills them."""
        if self.name not in columns:
            raise TableError(f"There is no column {self.name!r}. {suggest(self.name, columns)}")
        if self.levels is None:
            values = np.asarray(columns[self.name], dtype=np.float64)
        else:
            texts, codes = np.unique(as_text(np.asarray(columns[self.name])), return_inverse=True)
            values = np.array([as_level(text, self.levels) for text in texts], dtype=str)[codes]
            if (unknown := np.flatnonzero(~np.isin(values, ["", *self.levels]))).size:
                row, text = int(unknown[0]), str(values[unknown[0]])
                raise TableError(
                    f"{place(row, self.name)}: the run's table never had the {self.name} {text!r}. "
                    f"{suggest(text, self.levels)}"
                )
        return values if self.fill is None else np.where(is_missing(values), self.fill, values)


@dataclass(frozen=True)
class Interval:
    """A prediction interval: plus and minus `margin`, or times and over exp(margin) if `log`."""

    level: float
    margin: float
    log: bool = False

    def around(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.log:
            return predicted * np.exp(-self.margin), predicted * np.exp(self.margin)
        return predicted - self.margin, predicted + self.margin


@dataclass(frozen=True)
class FittedModel:
    target: str
    name: str
    type: str
    predictor: Predictor
    inputs: list[Input]
    unit: str | None = None
    interval: Interval | None = None
    front: list[tuple[Predictor, Interval | None]] = field(default_factory=list)
    """The equations of the accuracy-size front, smallest first."""
    group: str | None = None
    """The column that names a row's soil, site or source. A row need not have it."""

    @property
    def box(self) -> Box:
        return {
            i.name: (i.low, i.high) for i in self.inputs if i.low is not None and i.high is not None
        }

    def predict(
        self, columns: Mapping[str, np.ndarray], place: Place = lambda row, _: f"row {row + 1}"
    ) -> dict[str, np.ndarray]:
        """Return `predicted`, `lower`, `upper` and `in_range` for each row.

        A row that lacks an input gets NaN, unless the model fills that input. `place` names a
        cell, given its row from 0 and its column, for the error about an unknown level.
        """
        ready = {column.name: column.read(columns, place) for column in self.inputs}
        if self.group is not None and self.group in columns:
            ready[GROUP] = as_text(np.asarray(columns[self.group]))
        predicted = self.predictor.predict(ready)
        in_range = np.ones(len(predicted), dtype=bool)
        for column in self.inputs:
            values = ready[column.name]
            predicted[is_missing(values)] = np.nan
            if column.levels is None:
                in_range &= (column.low <= values) & (values <= column.high)
            else:
                in_range &= ~np.isin(values, ["", *column.pooled])
        blank = np.full(len(predicted), np.nan)
        lower, upper = self.interval.around(predicted) if self.interval else (blank, blank)
        return {"predicted": predicted, "lower": lower, "upper": upper, "in_range": in_range}

    def at_point(self, point: int) -> "FittedModel":
        """Return the model that is this point of the front, counted from 1."""
        if not 1 <= point <= len(self.front):
            have = f"points 1 to {len(self.front)}" if self.front else "no accuracy-size front"
            raise InputError(f"There is no point {point}: the model {self.name!r} has {have}.")
        predictor, interval = self.front[point - 1]
        return replace(self, predictor=predictor, interval=interval)

    def to_data(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "name": self.name,
            "type": self.type,
            "unit": self.unit,
            "group": self.group,
            "inputs": [asdict(column) for column in self.inputs],
            **_point_data(self.predictor, self.interval),
            "front": [_point_data(*point) for point in self.front],
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "FittedModel":
        predictor, interval = _point(data)
        inputs = [Input(**column) for column in data["inputs"]]
        front = [_point(point) for point in data["front"]]
        names = data["target"], data["name"], data["type"]
        return cls(*names, predictor, inputs, data["unit"], interval, front, data["group"])


def _point_data(predictor: Predictor, interval: Interval | None) -> dict[str, Any]:
    return {"interval": interval and asdict(interval), "predictor": save(predictor)}


def _point(data: dict[str, Any]) -> tuple[Predictor, Interval | None]:
    return load(data["predictor"]), data["interval"] and Interval(**data["interval"])
