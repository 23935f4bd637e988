"""The error metrics, one entry each. One that is undefined is NaN and comes with the reason."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class Residuals:
    """The measured values `y`, the predictions `p`, and the sums that several metrics share."""

    def __init__(self, y: np.ndarray, p: np.ndarray) -> None:
        self.y, self.p, self.error = y, p, p - y
        dy, dp = y - y.mean(), p - p.mean()
        self.mse, self.variance = np.mean(self.error**2), np.mean(dy**2)
        self.covariance = np.mean(dy * dp)
        self.msle = np.mean((np.log1p(p) - np.log1p(y)) ** 2)
        spreads = np.sqrt(self.variance) * np.sqrt(np.mean(dp**2))
        self.r = np.clip(self.covariance / spreads, -1, 1) if np.isfinite(spreads) else np.nan
        self.rrmse = np.sqrt(self.mse) / abs(y.mean())
        self.k = (y @ p) / (p @ p)

    def share_within(self, tolerance: float) -> float:
        # The 1e-12 keeps a ratio of exactly 0.8 or 1.2 inside, however the division rounds.
        return np.mean((self.y == self.p) | (abs(self.y / self.p - 1) <= tolerance + 1e-12))

    def agreement(self) -> float:
        """Return Willmott's index of agreement."""
        mean = self.y.mean()
        return 1 - self.mse / np.mean((abs(self.p - mean) + abs(self.y - mean)) ** 2)

    def rm(self) -> float:
        """Return Roy's index: R squared, lowered by what a line through the origin loses of it."""
        through_origin = 1 - np.mean((self.y - self.k * self.p) ** 2) / self.variance
        return self.r**2 * (1 - np.sqrt(abs(self.r**2 - through_origin)))


class Undefined(Enum):
    """Why a metric has no value, and the test for it. The first reason that holds is given."""

    ZERO = "a measured value is zero", lambda e: not e.y.all()
    ALL_ZERO = "the measured values are all zero", lambda e: not e.y.any()
    ZERO_PREDICTIONS = "the predictions are all zero", lambda e: not e.p.any()
    NEGATIVE = "a measured value is negative", lambda e: e.y.min() < 0
    NEGATIVE_PREDICTION = "a prediction is negative", lambda e: e.p.min() < 0
    ONE_ROW = "there is only one row", lambda e: len(e.y) == 1
    EQUAL = "the measured values are all equal", lambda e: _is_constant(e.y)
    ZERO_MEAN = "the measured mean is zero", lambda e: abs(e.y.mean()) <= 1e-12 * abs(e.y).max()
    EQUAL_PREDICTIONS = "the predictions are all equal", lambda e: _is_constant(e.p)
    OPPOSITE = "R is -1", lambda e: e.r <= -1 + 1e-12

    def __init__(self, reason: str, holds: Callable[[Residuals], bool]) -> None:
        self.reason, self.holds = reason, holds


@dataclass(frozen=True)
class ScoreColumn:
    """How the report shows a column of `metrics.csv`."""

    label: str
    _: KW_ONLY
    unit_power: int = 0
    """1 if it is in the target's unit, 2 if in its square."""
    main: bool = False
    """Whether the report's short table of errors shows it."""


@dataclass(frozen=True)
class Metric(ScoreColumn):
    compute: Callable[[Residuals], float]
    undefined: tuple[Undefined, ...] = ()


_NO_VARIANCE = Undefined.ONE_ROW, Undefined.EQUAL
_NO_R = *_NO_VARIANCE, Undefined.EQUAL_PREDICTIONS
_NO_RHO = *_NO_R, Undefined.ZERO_MEAN, Undefined.OPPOSITE
_NO_LOG = Undefined.NEGATIVE, Undefined.NEGATIVE_PREDICTION

METRICS = {
    "rmse": Metric("RMSE", lambda e: np.sqrt(e.mse), unit_power=1, main=True),
    "mae": Metric("MAE", lambda e: abs(e.error).mean(), unit_power=1, main=True),
    "mse": Metric("MSE", lambda e: e.mse, unit_power=2),
    "r2": Metric("R²", lambda e: 1 - e.mse / e.variance, _NO_VARIANCE, main=True),
    "msle": Metric("MSLE", lambda e: e.msle, _NO_LOG),
    "rmsle": Metric("RMSLE", lambda e: np.sqrt(e.msle), _NO_LOG),
    "r": Metric("R", lambda e: e.r, _NO_R, main=True),
    "rse": Metric("RSE", lambda e: e.mse / e.variance, _NO_VARIANCE),
    "rrmse": Metric("RRMSE", lambda e: e.rrmse, (Undefined.ZERO_MEAN,)),
    "nse": Metric("NSE", lambda e: 1 - e.mse / e.variance, _NO_VARIANCE),
    "rho": Metric("ρ", lambda e: e.rrmse / (1 + e.r), _NO_RHO),
    "slope": Metric("Slope", lambda e: e.covariance / e.variance, _NO_VARIANCE),
    "mape": Metric(
        "MAPE (%)", lambda e: 100 * abs(e.error / e.y).mean(), (Undefined.ZERO,), main=True
    ),
    "bias": Metric("Bias", lambda e: e.error.mean(), unit_power=1, main=True),
    "a20": Metric("a20", lambda e: e.share_within(0.2)),
    "a10": Metric("a10", lambda e: e.share_within(0.1)),
    "vaf": Metric("VAF (%)", lambda e: 100 * (1 - e.error.var() / e.variance), _NO_VARIANCE),
    "ia": Metric("Index of agreement", Residuals.agreement, _NO_VARIANCE),
    "k": Metric("k", lambda e: e.k, (Undefined.ZERO_PREDICTIONS,)),
    "k_prime": Metric("k′", lambda e: (e.y @ e.p) / (e.y @ e.y), (Undefined.ALL_ZERO,)),
    "rm": Metric("Rm", Residuals.rm, _NO_R),
}

SCORE_COLUMNS: dict[str, ScoreColumn] = {
    **METRICS,
    "obf": ScoreColumn("OBF"),
    "coverage": ScoreColumn("Coverage", main=True),
    "width": ScoreColumn("Interval width", unit_power=1),
}
"""The metrics, and the figures that also need the other part or the prediction interval."""


@dataclass(frozen=True)
class Scores:
    values: dict[str, float]
    """Every metric of `METRICS`, in its order."""
    reasons: dict[str, str]
    """Why, for each metric that is NaN."""


def score(measured: ArrayLike, predicted: ArrayLike) -> Scores:
    y, p = np.asarray(measured, dtype=float), np.asarray(predicted, dtype=float)
    if not len(y):
        return _unscored("there are no rows")
    if bad := np.count_nonzero(~np.isfinite(p)):
        return _unscored(f"{bad} of {len(p)} predictions are infinite or undefined")
    values, reasons = dict.fromkeys(METRICS, math.nan), {}
    with np.errstate(all="ignore"):
        residuals = Residuals(y, p)
        faults = [fault for fault in Undefined if fault.holds(residuals)]
        for name, metric in METRICS.items():
            if found := [fault.reason for fault in faults if fault in metric.undefined]:
                reasons[name] = found[0]
            elif math.isfinite(value := metric.compute(residuals)):
                values[name] = float(value)
            else:
                reasons[name] = "the errors are too large to be computed"
    return Scores(values, reasons)


def interval_scores(rows: pd.DataFrame) -> dict[str, float]:
    """Return `coverage` and `width`, from the columns `measured`, `lower` and `upper`."""
    inside = rows["measured"].between(rows["lower"], rows["upper"])
    coverage = inside.mean() if rows["lower"].notna().any() else math.nan
    return {"coverage": coverage, "width": (rows["upper"] - rows["lower"]).mean()}


def obf(rho_train: float, rho_test: float, n_train: int, n_test: int) -> float:
    """Return the objective function, which weighs the performance index ρ of both parts."""
    return ((n_train - n_test) * rho_train + 2 * n_test * rho_test) / (n_train + n_test)


def _unscored(reason: str) -> Scores:
    return Scores(dict.fromkeys(METRICS, math.nan), dict.fromkeys(METRICS, reason))


def _is_constant(values: np.ndarray) -> bool:
    low, high = float(values.min()), float(values.max())
    return high - low <= 1e-14 * max(abs(low), abs(high))
