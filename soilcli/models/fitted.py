"""A fitted model as `model.json` holds it: enough to predict from, without any estimator."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from soilcli.errors import InputError
from soilcli.expression.evaluate import Box
from soilcli.models.domain import Domain, RangeCheck
from soilcli.models.forecast import Forecast
from soilcli.models.inputs import Input, Place, by_row_number
from soilcli.models.interval import Interval, Signs, signs_of
from soilcli.models.predictor import GROUP, Columns, Predictor, load, save
from soilcli.models.threads import predict_in_threads
from soilcli.tabular.gaps import as_text, is_missing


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
    domain: Domain = field(default_factory=Domain)

    @property
    def box(self) -> Box:
        return {
            i.name: (i.low, i.high) for i in self.inputs if i.low is not None and i.high is not None
        }

    @property
    def groups(self) -> list[str]:
        """The groups of the training rows, as far as the model knows them by name."""
        with_constants = (c.level for c in self.predictor.constants if self.predictor.uses_groups)
        calibrated = self.interval.groups if self.interval else []
        return list(dict.fromkeys([*calibrated, *filter(None, with_constants)]))

    def predict(self, columns: Columns, place: Place = by_row_number) -> dict[str, np.ndarray]:
        """Return `predicted`, `lower`, `upper` and `in_range` for each row.

        A row that lacks an input gets NaN, unless the model fills that input. `place` names a
        cell for the error about an unknown level.
        """
        return self.forecast(columns, place).columns()

    def predicted(self, columns: Columns) -> np.ndarray:
        """Return the predictions alone, which is quicker."""
        rows = self.for_predictor(given := self.read(columns))
        return np.where(self.lacks_input(given), np.nan, self.predictor.predict(rows))

    def judge(self, columns: Columns) -> RangeCheck:
        """Return whether each row is in range, why not, and its nearest tested mix."""
        return self.domain.judge(self.inputs, self.read(columns))

    def forecast(self, columns: Columns, place: Place = by_row_number) -> Forecast:
        given = self.read(columns, place)
        check = self.domain.judge(self.inputs, given)
        interval, rows = self.interval, self.for_predictor(given)
        predicted, spread = predict_in_threads(
            self.predictor, rows, with_spread=bool(interval and interval.uses_spread)
        )
        predicted = np.where(self.lacks_input(given), np.nan, predicted)
        if interval is None:
            return Forecast(predicted, check, None, np.full(len(predicted), np.nan))
        signs = signs_of(predicted, check.distance, spread, given, interval.log)
        margins = self._margins(interval, signs, given, predicted)
        return Forecast(predicted, check, interval, margins)

    def read(self, columns: Columns, place: Place = by_row_number) -> dict[str, np.ndarray]:
        """Return the inputs with their gaps, and under `GROUP` the group if it is given."""
        may_be_new = self.predictor.open_columns
        given = {c.name: c.read(columns, place, c.name in may_be_new) for c in self.inputs}
        if self.group is not None and self.group in columns:
            given[GROUP] = as_text(np.asarray(columns[self.group]))
        return given

    def for_predictor(self, given: Columns) -> dict[str, np.ndarray]:
        return dict(given) | {
            column.name: column.filled(given[column.name]) for column in self.inputs
        }

    def _margins(
        self, interval: Interval, signs: Signs, given: Columns, predicted: np.ndarray
    ) -> np.ndarray:
        return interval.margins(signs, given, self.domain.mixes)

    def lacks_input(self, given: Columns) -> np.ndarray:
        """Return whether each row, as `read` gives it, has a gap that nothing may fill."""
        lacking = np.zeros(len(given[self.inputs[0].name]), dtype=bool)
        for column in self.inputs:
            if column.fill is None:
                lacking |= is_missing(given[column.name])
        return lacking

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
            "domain": self.domain.to_data(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "FittedModel":
        predictor, interval = _point(data)
        inputs = [Input(**column) for column in data["inputs"]]
        front = [_point(point) for point in data["front"]]
        names = data["target"], data["name"], data["type"]
        domain = Domain.from_data(data["domain"])
        return cls(*names, predictor, inputs, data["unit"], interval, front, data["group"], domain)


def _point_data(predictor: Predictor, interval: Interval | None) -> dict[str, Any]:
    return {"interval": interval and asdict(interval), "predictor": save(predictor)}


def _point(data: dict[str, Any]) -> tuple[Predictor, Interval | None]:
    return load(data["predictor"]), data["interval"] and Interval.from_data(data["interval"])
