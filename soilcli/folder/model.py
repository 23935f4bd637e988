"""A fitted model as `model.json` holds it: enough to predict from, with numpy alone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from soilcli.errors import InputError
from soilcli.expression.evaluate import Box, evaluate
from soilcli.expression.graph import Expression, from_data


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
    expression: Expression
    inputs: list[Input]
    unit: str | None = None
    interval: Interval | None = None
    front: list[tuple[Expression, Interval | None]] = field(default_factory=list)
    """The equations of the accuracy-size front, smallest first."""

    @property
    def box(self) -> Box:
        return {
            i.name: (i.low, i.high) for i in self.inputs if i.low is not None and i.high is not None
        }

    def predict(self, columns: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return `predicted`, `lower`, `upper` and `in_range` for rows that have every input."""
        predicted = evaluate(self.expression, columns)
        blank = np.full(len(predicted), np.nan)
        lower, upper = self.interval.around(predicted) if self.interval else (blank, blank)
        in_range = np.ones(len(predicted), dtype=bool)
        for name, (low, high) in self.box.items():
            values = np.asarray(columns[name])
            in_range &= (low <= values) & (values <= high)
        return {"predicted": predicted, "lower": lower, "upper": upper, "in_range": in_range}

    def at_point(self, point: int) -> "FittedModel":
        """Return the model that is this point of the front, counted from 1."""
        if not 1 <= point <= len(self.front):
            have = f"points 1 to {len(self.front)}" if self.front else "no accuracy-size front"
            raise InputError(f"There is no point {point}: the model {self.name!r} has {have}.")
        expression, interval = self.front[point - 1]
        return replace(self, expression=expression, interval=interval)

    def to_data(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "name": self.name,
            "type": self.type,
            "unit": self.unit,
            "inputs": [asdict(column) for column in self.inputs],
            **_point_data(self.expression, self.interval),
            "front": [_point_data(*point) for point in self.front],
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "FittedModel":
        expression, interval = _point(data)
        inputs = [Input(**column) for column in data["inputs"]]
        front = [_point(point) for point in data["front"]]
        names = data["target"], data["name"], data["type"]
        return cls(*names, expression, inputs, data["unit"], interval, front)


def _point_data(expression: Expression, interval: Interval | None) -> dict[str, Any]:
    return {"interval": interval and asdict(interval), "expression": expression.to_data()}


def _point(data: dict[str, Any]) -> tuple[Expression, Interval | None]:
    return from_data(data["expression"]), data["interval"] and Interval(**data["interval"])
