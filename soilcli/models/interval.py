"""A stored prediction interval: how wide it is for each row, and where its bounds lie.

`analysis/conformal.py` calibrates it. `report/templates/interval.js` and
`exports/excel_interval.py` follow this module.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any, Literal, Self

import numpy as np

from soilcli.models.mixes import Mixes
from soilcli.models.predictor import GROUP, Columns
from soilcli.tabular.gaps import is_missing

LEVELS = (0.0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.999, 0.9999, 0.999999)
"""An interval knows its width at these levels and at its own, and interpolates between them."""

Sign = Literal["size", "distance", "spread", "gaps"]
Signs = Mapping[Sign, np.ndarray]
"""For each row, the signs of a larger error. `signs_of` says what they are."""


def signs_of(
    predicted: np.ndarray,
    distance: np.ndarray,
    spread: np.ndarray | None,
    inputs: Columns,
    log: bool,
) -> Signs:
    """Return the size of the prediction, the distance to the nearest tested mix, the predictor's
    own spread if it has one, and 1 for a row that lacks an input."""
    gaps = np.zeros(len(predicted), dtype=bool)
    for name, column in inputs.items():
        if name != GROUP:
            gaps |= is_missing(column)
    signs: dict[Sign, np.ndarray] = {"size": np.abs(predicted), "distance": distance}
    signs["gaps"] = gaps.astype(float)
    if spread is not None:
        with np.errstate(all="ignore"):
            signs["spread"] = spread / predicted if log else spread
    return signs


def normal_multiple(level: float) -> float:
    """Return how many standard deviations a normal interval of this level reaches to each side."""
    return NormalDist().inv_cdf((1 + level) / 2)


@dataclass(frozen=True)
class Factor:
    """What one sign does to the margin. It is 1 for a typical row."""

    sign: Sign
    power: float
    typical: float
    offset: float = 0.0
    """Values far below this one count alike."""
    least: float = 0.0

    def of(self, values: np.ndarray) -> np.ndarray:
        return self.ratio(values) ** self.power

    def ratio(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(values, self.least) ** 2 + self.offset**2) / self.typical


@dataclass(frozen=True)
class InputEffect:
    """Errors along one input that cross-validation cannot see. They are standard deviations."""

    name: str
    if_missing: float = 0.0
    starts: list[float] = field(default_factory=list)
    slopes: list[float] = field(default_factory=list)
    """From each start on, the error per unit of the way to the nearest tested value."""

    def variance(self, values: np.ndarray, mixes: Mixes) -> np.ndarray:
        error: Any = 0.0
        if self.slopes:
            slopes = np.take(self.slopes, np.searchsorted(self.starts[1:], values, side="right"))
            error = slopes * mixes.way_to_level(self.name, values)
        return np.where(is_missing(values), self.if_missing, error) ** 2


@dataclass(frozen=True)
class Interval:
    level: float
    margin: float
    """Half of the width, for a typical row. With `log` it is that of the logarithm."""
    log: bool = False
    shift: float | None = None
    """For a target that is never negative: the bounds are symmetric in √(target + shift)."""
    factors: list[Factor] = field(default_factory=list)
    multiples: list[float] = field(default_factory=list)
    """The margin at each of `levels`, over that at `level`. If empty, errors are normal."""
    effects: list[InputEffect] = field(default_factory=list)
    known: "Interval | None" = None
    """The margin and factors for a row of one of `groups`. Any other row is of a new group."""
    groups: list[str] = field(default_factory=list)
    correlation: float | None = None
    """Of the errors of two rows that were withheld together, as the rows of one soil are."""

    @property
    def uses_spread(self) -> bool:
        factors = [*self.factors, *(self.known.factors if self.known else [])]
        return any(factor.sign == "spread" for factor in factors)

    def margins(self, signs: Signs, columns: Columns, mixes: Mixes) -> np.ndarray:
        """Return each row's margin."""
        with np.errstate(all="ignore"):
            margins = self.calibrated(signs)
            if self.known:
                known = self.known.calibrated(signs)
                is_known = np.isin(columns[GROUP], self.groups) if GROUP in columns else False
                margins = np.where(is_known, known, np.maximum(margins, known))
            if not self.effects:
                return margins
            unseen = sum(effect.variance(columns[effect.name], mixes) for effect in self.effects)
            return np.sqrt(margins**2 + normal_multiple(self.level) ** 2 * unseen)

    def calibrated(self, signs: Signs) -> np.ndarray:
        """Return the margin times the factor of each sign that is given."""
        margins = np.full(len(signs["size"]), self.margin)
        for factor in self.factors:
            if factor.sign in signs:
                margins *= factor.of(signs[factor.sign])
        return margins

    def around(
        self, predicted: np.ndarray, margins: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the bounds. Without `margins`, they are those of rows that are typical but for
        their size."""
        margins = self.calibrated({"size": np.abs(predicted)}) if margins is None else margins
        return self.moved(predicted, -margins), self.moved(predicted, margins)

    def moved(self, predicted: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Return the values that have these errors. It is the inverse of `errors`."""
        with np.errstate(all="ignore"):
            if self.log:
                return predicted * np.exp(errors)
            if self.shift is None:
                return predicted + errors
            centre = np.maximum(predicted, 0.0)
            errors = np.maximum(errors, -2 * (centre + self.shift))
            return np.maximum(centre + errors + errors**2 / (4 * (centre + self.shift)), 0.0)

    def errors(self, predicted: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Return measured less predicted, on the scale on which the bounds are symmetric."""
        with np.errstate(all="ignore"):
            if self.log:
                return np.log(np.maximum(measured, 0.0)) - np.log(predicted)
            if self.shift is None:
                return measured - predicted
            centre, value = np.maximum(predicted, 0.0), np.maximum(measured, 0.0)
            return (
                2 * (value - centre) / (1 + np.sqrt((value + self.shift) / (centre + self.shift)))
            )

    @property
    def levels(self) -> list[float]:
        return sorted({*LEVELS, self.level})

    def multiple_at(self, level: float) -> float:
        return float(np.interp(level, self.levels, self._multiples))

    def level_at(self, multiples: np.ndarray) -> np.ndarray:
        return np.interp(multiples, self._multiples, self.levels)

    @property
    def _multiples(self) -> list[float]:
        stated = normal_multiple(self.level)
        return self.multiples or [normal_multiple(level) / stated for level in self.levels]

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`. A field that is absent has its default."""
        parts: dict[str, Any] = {
            "factors": [Factor(**factor) for factor in data.get("factors", [])],
            "effects": [InputEffect(**effect) for effect in data.get("effects", [])],
            "known": data.get("known") and cls.from_data(data["known"]),
        }
        return cls(**data | parts)
