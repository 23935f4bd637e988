"""The error metrics. One that is undefined is NaN and comes with the reason."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Metric:
    label: str
    direction: Literal["lower", "higher", "zero", "one"]
    """Where the better values lie: lower, higher, nearer zero or nearer one."""


METRICS = {
    "rmse": Metric("RMSE", "lower"),
    "mae": Metric("MAE", "lower"),
    "mse": Metric("MSE", "lower"),
    "r2": Metric("R²", "higher"),
    "msle": Metric("MSLE", "lower"),
    "rmsle": Metric("RMSLE", "lower"),
    "r": Metric("R", "higher"),
    "rse": Metric("RSE", "lower"),
    "rrmse": Metric("RRMSE", "lower"),
    "nse": Metric("NSE", "higher"),
    "rho": Metric("ρ", "lower"),
    "slope": Metric("Slope", "one"),
    "mape": Metric("MAPE (%)", "lower"),
    "bias": Metric("Bias", "zero"),
    "a20": Metric("a20", "higher"),
}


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
    with np.errstate(all="ignore"):
        values = _values(y, p)
    reasons = _reasons(y, p, values["r"])
    for name, value in values.items():
        if not math.isfinite(value):
            reasons.setdefault(name, "the errors are too large to be computed")
    return Scores({n: math.nan if n in reasons else float(values[n]) for n in METRICS}, reasons)


def obf(rho_train: float, rho_test: float, n_train: int, n_test: int) -> float:
    """Return the objective function, which weighs the performance index ρ of both parts."""
    return ((n_train - n_test) * rho_train + 2 * n_test * rho_test) / (n_train + n_test)


def _unscored(reason: str) -> Scores:
    return Scores(dict.fromkeys(METRICS, math.nan), dict.fromkeys(METRICS, reason))


def _values(y: np.ndarray, p: np.ndarray) -> dict[str, float]:
    error, dy, dp = p - y, y - y.mean(), p - p.mean()
    mse, variance, covariance = np.mean(error**2), np.mean(dy**2), np.mean(dy * dp)
    msle = np.mean((np.log1p(p) - np.log1p(y)) ** 2)
    spreads = np.sqrt(variance) * np.sqrt(np.mean(dp**2))
    r = np.clip(covariance / spreads, -1, 1) if np.isfinite(spreads) else np.nan
    rrmse = np.sqrt(mse) / abs(y.mean())
    relative = np.abs(error / y)
    return {
        "rmse": np.sqrt(mse),
        "mae": np.abs(error).mean(),
        "mse": mse,
        "r2": 1 - mse / variance,
        "msle": msle,
        "rmsle": np.sqrt(msle),
        "r": r,
        "rse": mse / variance,
        "rrmse": rrmse,
        "nse": 1 - mse / variance,
        "rho": rrmse / (1 + r),
        "slope": covariance / variance,
        "mape": 100 * relative.mean(),
        "bias": error.mean(),
        "a20": np.mean((y == p) | (np.abs(y / p - 1) <= 0.2 + 1e-12)),
    }


def _reasons(y: np.ndarray, p: np.ndarray, r: float) -> dict[str, str]:
    """Return the undefined metrics, each with the last of these faults that touches it."""
    faults = [
        (r <= -1 + 1e-12, "rho", "R is -1"),
        (_is_constant(p), "r rho", "the predictions are all equal"),
        (abs(y.mean()) <= 1e-12 * np.abs(y).max(), "rrmse rho", "the measured mean is zero"),
        (_is_constant(y), "r2 r rse nse rho slope", "the measured values are all equal"),
        (len(y) == 1, "r2 r rse nse rho slope", "there is only one row"),
        (p.min() < 0, "msle rmsle", "a prediction is negative"),
        (y.min() < 0, "msle rmsle", "a measured value is negative"),
        (not y.all(), "mape", "a measured value is zero"),
    ]
    return {name: reason for holds, names, reason in faults if holds for name in names.split()}


def _is_constant(values: np.ndarray) -> bool:
    low, high = float(values.min()), float(values.max())
    return high - low <= 1e-14 * max(abs(low), abs(high))
