"""A stored model, adjusted to the user's own soil by a few measured rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from soilcli.errors import TableError
from soilcli.models.domain import Domain, RangeCheck
from soilcli.models.ensemble.predictor import Ensemble
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input, Place, by_row_number
from soilcli.models.interval import Interval, Signs, normal_multiple
from soilcli.models.mixes import Mixes
from soilcli.models.new_rows import NewRows
from soilcli.models.not_negative import NotNegative
from soilcli.models.predictor import GROUP, Columns, Predictor
from soilcli.models.soil_error import SoilError
from soilcli.models.wrapper import Wrapper
from soilcli.phrases import counted
from soilcli.tabular.gaps import is_missing

MAX_TESTS = 1000
_UNNAMED = " "  # The soil of tests without a label. No label of a table is blank.
_WITH_SPREAD = 0.2
"""A spread narrows with the tests by itself, so only this power of the narrowing is added."""


def with_known(
    model: FittedModel, columns: Columns, measured: np.ndarray, place: Place = by_row_number
) -> FittedModel:
    """Return the model given these tests, or as it is if it is undefined at all of them.

    A row without a result is passed over, and so is one at which the model is undefined.
    Tests adjust the rows that have their label in the column `model.group`. If they are all of one
    soil, they also adjust rows without a label. Tests without a label adjust any new soil.
    """
    numbers = _usable_rows(model, columns, measured, place)
    if not len(numbers):
        return model
    columns, y = {name: np.asarray(c)[numbers] for name, c in columns.items()}, measured[numbers]
    given = model.read(columns)
    labels = given.get(GROUP, np.full(len(y), ""))
    given[GROUP] = labels = np.where(labels == "", _UNNAMED, labels)
    forecast, rows = model.forecast(columns), model.for_predictor(given)
    if interval := model.interval:
        deviations = forecast.margins / normal_multiple(interval.level)
        new_soil = model.group is not None and not np.isin(labels, interval.groups).all()
    else:  # Only the tests can say how large the errors are.
        interval = Interval(0.9, 1.0, shift=0.2 * float(np.median(y)) if y.min() > 0 else None)
        deviations, new_soil = np.abs(interval.errors(forecast.predicted, y)), True

    def error_of(predicted: np.ndarray) -> SoilError:
        spans = model.domain.mixes.spans
        return SoilError.of(rows, predicted, y, deviations, interval, spans, new_soil)

    inputs = {column.name: given[column.name] for column in model.inputs}
    joined: dict[str, Any] = vars(model.domain.with_rows(inputs, y, -1 - numbers))
    joined = joined | {"without_tests": model.domain}
    parts: dict[str, Any] = {part.name: getattr(model, part.name) for part in fields(FittedModel)}
    parts |= {
        "predictor": _adjusted(model.predictor, rows, y, error_of),
        "inputs": [_reaching(column, inputs[column.name]) for column in model.inputs],
        "domain": JoinedDomain(**joined),
        "front": [],
    }
    return AdjustedModel(**parts, error=error_of(forecast.predicted), fitted_to=model.domain.mixes)


def known_remark(model: FittedModel, known: NewRows) -> str:
    """Say how the tests compare with what the model predicted without them."""
    assert known.measured is not None
    before, tested = model.predict(known.columns), ~np.isnan(known.measured)
    undefined = tested & ~np.isfinite(before["predicted"])
    if not (tested := tested & ~undefined).any():
        return f"The model {model.name!r} is undefined at every known test, and is not adjusted."
    measured, predicted = known.measured[tested].mean(), before["predicted"][tested].mean()
    remark = (
        f"{model.target} is adjusted by {counted(tested.sum(), 'known test')}. The mean result is "
        f"{measured:.4g}, where {model.name} predicted {predicted:.4g}."
    )
    if outside := np.sum((known.measured < before["lower"]) | (known.measured > before["upper"])):
        remark += f" Outside its interval: {outside:,} of them. Check their values and units."
    if undefined.any():
        remark += f" It is undefined at {undefined.sum():,} more, which it cannot use."
    return remark


@dataclass(frozen=True)
class JoinedDomain(Domain):
    """Tests only add to the range. Without this rule a new tested value could shrink it."""

    without_tests: Domain = field(kw_only=True)

    def judge(self, inputs: Sequence[Input], columns: Columns) -> RangeCheck:
        check, before = super().judge(inputs, columns), self.without_tests.judge(inputs, columns)
        return replace(check, codes=np.where(before.in_range, 0, check.codes))


@dataclass(frozen=True)
class AdjustedModel(FittedModel):
    """Its range includes the tests, whose row numbers are negative. It is never stored."""

    error: SoilError = field(kw_only=True)
    fitted_to: Mixes = field(kw_only=True)
    """The mixes without the tests."""

    def read(self, columns: Columns, place: Place = by_row_number) -> dict[str, np.ndarray]:
        given, soils = super().read(columns, place), np.unique(self.error.tests.columns[GROUP])
        labels = given.get(GROUP, np.full(len(given[self.inputs[0].name]), ""))
        if soils.tolist() == [_UNNAMED]:
            labels = np.where(np.isin(labels, self.groups), labels, "")
        return given | {
            GROUP: np.where(labels == "", soils[0] if len(soils) == 1 else _UNNAMED, labels)
        }

    def adjusts(self, columns: Columns) -> np.ndarray:
        """Return whether each row is of a soil of the tests."""
        return self.error.applies_to(self.read(columns))

    def _margins(
        self, interval: Interval, signs: Signs, given: Columns, predicted: np.ndarray
    ) -> np.ndarray:
        # The nearness of a test is part of what remains, and must not count twice.
        signs = {**signs, "distance": self.fitted_to.nearest(given)[1]}
        margins = super()._margins(interval, signs, given, predicted)
        remaining = self.error.remaining(self.for_predictor(given), predicted)
        if interval.uses_spread:
            remaining = np.maximum(remaining, remaining**_WITH_SPREAD)
        return margins * remaining


@dataclass(frozen=True)
class Corrected(Wrapper):
    """A predictor plus a share of the error that is expected of `before`."""

    kind = "corrected"
    before: Predictor
    error: SoilError
    share: float = 1.0

    @property
    def uses_groups(self) -> bool:
        return True

    @property
    def equation(self) -> None:
        return None

    @property
    def tree(self) -> None:
        return None

    def predict(self, columns: Columns) -> np.ndarray:
        predicted = self.inner.predict(columns)
        before = predicted if self.before is self.inner else self.before.predict(columns)
        errors = self.share * self.error.expected(columns, before)
        moved = self.error.tests.interval.moved(predicted, errors)
        return np.where(self.error.applies_to(columns) & np.isfinite(predicted), moved, predicted)

    def to_data(self) -> Any:
        raise TypeError("An adjusted model is not stored. Keep the run and the tests.")

    @classmethod
    def from_data(cls, data: Any) -> Self:
        raise TypeError("An adjusted model is not stored.")


def _adjusted(
    predictor: Predictor, rows: Columns, y: np.ndarray, error_of: Callable[[np.ndarray], SoilError]
) -> Predictor:
    """Condition each part of a predictor that can be, and correct the others."""
    predicted = predictor.predict(rows)
    error = error_of(predicted)
    if exact := predictor.with_rows(rows, y):
        # A process with a term for the soil needs a correction only where that term is too small.
        share = error.surprise if predictor.uses_groups else 1.0
        if share < 0.05:
            return exact
        interval = error.tests.interval
        rest = interval.moved(y, -share * error.expected(rows, predicted))
        return Corrected(predictor.with_rows(rows, rest) or exact, predictor, error, share)
    if isinstance(predictor, NotNegative):
        return NotNegative(_adjusted(predictor.inner, rows, y, error_of))
    if isinstance(predictor, Ensemble):
        return Ensemble(tuple((w, _adjusted(m, rows, y, error_of)) for w, m in predictor.members))
    return Corrected(predictor, predictor, error)


def _usable_rows(
    model: FittedModel, columns: Columns, measured: np.ndarray, place: Place
) -> np.ndarray:
    """Return the positions of the rows that have a result, or refuse one that cannot be used."""
    has_result = ~np.isnan(measured)
    if not 1 <= (count := int(has_result.sum())) <= MAX_TESTS:
        fix = "Add them to the table and run again." if count else "Fill in the results."
        raise TableError(
            f"--known has {count:,} rows with a measured {model.target}, and takes 1 to "
            f"{MAX_TESTS:,}. {fix}"
        )
    given, interval = model.read(columns, place), model.interval
    impossible = ~np.isfinite(measured)
    if interval and (interval.log or interval.shift is not None):
        impossible |= measured <= 0 if interval.log else measured < 0
    faults = {
        f"the model's {model.target} cannot take this value": impossible,
        **{
            f"the row lacks {c.name}": is_missing(given[c.name])
            for c in model.inputs
            if c.fill is None
        },
    }
    for fault, rows in faults.items():
        if (rows := rows & has_result).any():
            where = place(int(rows.argmax()), model.target)
            raise TableError(f"{where}: {fault}. Correct the row, or remove it from --known.")
    return np.flatnonzero(has_result & np.isfinite(model.predicted(columns)))


def _reaching(column: Input, values: np.ndarray) -> Input:
    if column.low is None or column.high is None:
        return column
    ends = [column.low, column.high, *values]
    return replace(column, low=float(np.nanmin(ends)), high=float(np.nanmax(ends)))
