"""What a stored model says about some rows: predictions, bounds, chances and the range."""

from dataclasses import dataclass

import numpy as np

from soilcli.models.domain import RangeCheck
from soilcli.models.interval import Interval
from soilcli.models.mixes import Mixes


@dataclass(frozen=True)
class Forecast:
    """A model without an interval has NaN for every margin, bound and chance."""

    predicted: np.ndarray
    check: RangeCheck
    interval: Interval | None
    margins: np.ndarray
    """Half of each row's interval, on the scale of `Interval.errors`."""

    def bounds(self, level: float | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and upper bounds, by default at the model's own level."""
        if self.interval is None:
            return self.margins, self.margins
        multiple = 1.0 if level is None else self.interval.multiple_at(level)
        return self.interval.around(self.predicted, multiple * self.margins)

    def chance_above(self, value: float | np.ndarray) -> np.ndarray:
        """Return the chance that a specimen reaches a value: 95 % at a 90 % interval's `lower`."""
        if (interval := self.interval) is None:
            return self.margins
        errors = interval.errors(self.predicted, np.asarray(value, dtype=float))
        with np.errstate(all="ignore"):
            multiples = np.abs(errors) / np.maximum(self.margins, np.finfo(float).tiny)
        chances = 0.5 - 0.5 * np.sign(errors) * interval.level_at(multiples)
        is_certain = (interval.log or interval.shift is not None) & np.less_equal(value, 0)
        return np.where(is_certain & np.isfinite(self.predicted), 1.0, chances)

    def explanation(self, mixes: Mixes) -> dict[str, np.ndarray]:
        """Return why each row is out of range, and the row number of its nearest of the mixes."""
        return {"why_outside": self.check.reason, "nearest_row": mixes.rows[self.check.nearest]}

    def columns(self) -> dict[str, np.ndarray]:
        lower, upper = self.bounds()
        in_range = self.check.in_range
        return {"predicted": self.predicted, "lower": lower, "upper": upper, "in_range": in_range}
