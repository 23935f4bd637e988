"""A limit on a target, and how well mixes keep it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilcli.design.request import Bound
from soilcli.design.steps import worst_neighbours
from soilcli.models.fitted import FittedModel
from soilcli.models.predictor import Columns
from soilcli.tabular.names import without_unit


@dataclass(frozen=True)
class Outcome:
    """What a model says of some mixes, for one requirement. Without an interval, much is NaN."""

    judged: Columns
    """The mixes as they were predicted. A stepped model moves them to tested values."""
    predicted: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    deciding: np.ndarray
    """The one of those three that must keep the limit."""
    chance: np.ndarray


@dataclass(frozen=True)
class Requirement:
    model: FittedModel
    value: float
    sign: int
    """1 for at least, and -1 for at most."""

    @property
    def target(self) -> str:
        return self.model.target

    @property
    def quantity(self) -> str:
        """The target's name before a value with its unit: `UCS` for `UCS (kPa)`."""
        return without_unit(self.target) if self.model.unit else self.target

    @property
    def limit(self) -> str:
        return f"at {'least' if self.sign > 0 else 'most'} {self.value:.8g}"

    def __str__(self) -> str:
        return f"{self.quantity} of {self.limit} {self.model.unit or ''}".rstrip()

    def margin(self, values: np.ndarray) -> np.ndarray:
        """Return by how much the values keep the limit, as a share of it."""
        return self.sign * (values - self.value) / (abs(self.value) or 1.0)

    def outcome(self, mixes: Columns, tested: pd.DataFrame, bound: Bound) -> Outcome:
        judged = worst_neighbours(self.model, mixes, tested, self.sign)
        forecast = self.model.forecast(judged)
        (lower, upper), above = forecast.bounds(), forecast.chance_above(self.value)
        end, chance = (lower, above) if self.sign > 0 else (upper, 1 - above)
        deciding = forecast.predicted if bound == "predicted" else end
        return Outcome(judged, forecast.predicted, lower, upper, deciding, chance)


def least_margin(requirements: Sequence[Requirement], outcomes: Sequence[Outcome]) -> np.ndarray:
    """Return each mix's worst margin, which is NaN where a model is undefined."""
    pairs = zip(requirements, outcomes, strict=True)
    margins = np.min([r.margin(outcome.deciding) for r, outcome in pairs], axis=0)
    return np.where(np.isfinite(margins), margins, np.nan)


def chance_of_all(requirements: Sequence[Requirement], outcomes: Sequence[Outcome]) -> np.ndarray:
    """Return the chance of meeting every requirement, if the targets scatter independently."""
    failing: dict[str, np.ndarray] = {}
    for requirement, outcome in zip(requirements, outcomes, strict=True):
        failing[requirement.target] = failing.get(requirement.target, 0.0) + 1 - outcome.chance
    return np.prod(np.clip(1 - np.array(list(failing.values())), 0, 1), axis=0)


def percent_chance(chance: float | None) -> str | None:
    """Round down to a whole per cent. No interval is sure enough for more than 99."""
    return None if chance is None else f"{min(int(100 * chance + 1e-6), 99)} %"
