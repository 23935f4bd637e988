"""Calibrating a prediction interval on out-of-fold errors.

A small regression says how the size of an error follows the signs of `models/interval.py`. The
margin is then a quantile of the errors over that size, as in normalised conformal prediction.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from soilcli.analysis.uncertainty import t_multiple
from soilcli.models.interval import Factor, Interval, Sign, Signs

MIN_ROWS = 6
_SHIFT = 0.2  # Predictions below this share of the median are all about equally uncertain.
_WILD = 4.0  # An error above so many times the expected one has no further pull on the powers.


class _Prior(NamedTuple):
    """What a power is expected to be before any error is seen, and its limits."""

    mean: float
    sd: float
    low: float
    high: float


_PRIORS: dict[Sign, _Prior] = {
    "size": _Prior(0.5, 0.25, 0.0, 1.2),
    "distance": _Prior(0.5, 0.2, 0.3, 1.2),
    "gaps": _Prior(0.6, 0.6, 0.15, 4.0),
}
_PRIORS_WITH_SPREAD: dict[Sign, _Prior] = _PRIORS | {
    "size": _Prior(0.2, 0.25, -0.5, 1.2),
    "distance": _Prior(0.17, 0.2, 0.05, 1.2),
    "spread": _Prior(0.7, 0.15, 0.3, 1.2),
}


@dataclass(frozen=True)
class WithheldRows:
    """Rows, each with what a model that had not seen its unit said about it."""

    measured: np.ndarray
    predicted: np.ndarray
    signs: Signs
    units: np.ndarray
    """Equal numbers mark the rows that were withheld together: one mix, or one group."""

    def take(self, rows: np.ndarray) -> Self:
        signs = {name: values[rows] for name, values in self.signs.items()}
        return type(self)(self.measured[rows], self.predicted[rows], signs, self.units[rows])


def calibrate(rows: WithheldRows, level: float, log: bool) -> Interval | None:
    """Return no interval if the rows are too few, or too many predictions are undefined."""
    units = pd.factorize(rows.units)[0]
    if len(units) < MIN_ROWS or units.max() == 0:
        return None
    y = rows.measured
    usual = float(np.median(np.abs(y[y != 0]))) if y.any() else 1.0
    interval = Interval(level, 1.0, log, None if log or y.min() < 0 else _SHIFT * usual)
    errors = interval.errors(rows.predicted, y)
    defined = np.isfinite(errors) & np.isfinite([*rows.signs.values()]).all(axis=0)
    weights = 1 / np.bincount(units)[units]  # Each unit counts once.
    if weights[defined].sum() < level * weights.sum():
        return None
    factors, fitted = _factors(
        interval, rows.take(defined), np.abs(errors[defined]), weights[defined], usual
    )
    interval = replace(interval, factors=factors)
    with np.errstate(all="ignore"):
        scores = np.where(defined, errors / interval.calibrated(rows.signs), np.inf)
    margins = _margins(scores, weights, units, interval, fitted)
    margin = float(margins[interval.levels.index(level)])
    multiples = (margins / margin).tolist() if margin else []
    correlation = _correlation(_tamed(scores), units)
    return replace(interval, margin=margin, multiples=multiples, correlation=correlation)


def _factors(
    interval: Interval, rows: WithheldRows, errors: np.ndarray, weights: np.ndarray, usual: float
) -> tuple[list[Factor], float]:
    """Return the factors, and how many of their powers the errors decide more than the priors."""
    priors = dict(_PRIORS_WITH_SPREAD if "spread" in rows.signs else _PRIORS)
    if interval.log:  # Errors of logarithms grow with the prediction as it is.
        priors["size"] = _Prior(0.0, 0.1, -0.5, 0.3)
    elif interval.shift is None:
        priors["size"] = priors["size"]._replace(mean=0.0)
    # One wild prediction must not decide a power.
    signs = {**rows.signs, "size": np.minimum(rows.signs["size"], np.abs(rows.measured).max())}
    factors = [_factor(sign, signs[sign], usual) for sign in priors]
    logs = np.column_stack([np.log(factor.ratio(signs[factor.sign])) for factor in factors])
    powers = _powers(logs, errors, weights, list(priors.values()))
    centred = logs - np.average(logs, axis=0, weights=weights)
    information = (weights @ centred**2) * np.array([prior.sd for prior in priors.values()]) ** 2
    fitted = float(np.sum(information / (1 + information)))
    return [replace(f, power=power) for f, power in zip(factors, powers, strict=True)], fitted


def _factor(sign: Sign, values: np.ndarray, usual: float) -> Factor:
    median = float(np.median(values))
    offsets = {"size": _SHIFT * usual, "distance": max(median / 2, 1e-3), "gaps": 1.0}
    offset = offsets.get(sign, 0.01 * median or 1.0)
    # No withheld row shows how small the error is at a tested mix, so that earns no narrower bound.
    least = float(np.quantile(values, 0.25)) if sign == "distance" else 0.0
    return Factor(sign, 1.0, math.hypot(median, offset), offset, least)


def _powers(
    logs: np.ndarray, errors: np.ndarray, weights: np.ndarray, priors: list[_Prior]
) -> list[float]:
    """Return the most probable powers, for Laplace errors of scale exp(c + logs @ powers)."""
    from scipy.optimize import minimize

    mean, sd, low, high = np.array(priors).T
    if not errors.any():
        return mean.tolist()
    logs = logs - np.average(logs, axis=0, weights=weights)
    errors = errors / np.median(errors[errors > 0])

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        log_scales, pull = values[0] + logs @ values[1:], (values[1:] - mean) / sd
        ratios = errors * np.exp(-log_scales)
        capped = np.minimum(ratios, _WILD)
        losses = log_scales + capped + _WILD * np.log(np.maximum(ratios / _WILD, 1.0))
        slopes = weights * (1 - capped)
        gradient = np.array([slopes.sum(), *(slopes @ logs + pull / sd)])
        return (weights @ losses + pull @ pull / 2) / weights.sum(), gradient / weights.sum()

    bounds = [(-50.0, 50.0), *zip(low, high, strict=True)]
    return minimize(cost, [0.0, *mean], jac=True, method="L-BFGS-B", bounds=bounds).x[1:].tolist()


def _margins(
    scores: np.ndarray, weights: np.ndarray, units: np.ndarray, interval: Interval, fitted: float
) -> np.ndarray:
    """Return the margin for each level. Of n single rows it is the (n + 1)·level-th smallest score.

    The powers were fitted to these same errors, which makes the scores look more alike than new
    ones will. Each `fitted` power therefore counts as one more row that may lie outside.
    Student's t supplies what a quantile cannot: a level that so few rows do not reach, and the
    doubt that is left when many rows come from few units.
    """
    n, wanted = len(scores), np.array(interval.levels)
    order = np.argsort(np.abs(scores))
    sizes = np.abs(scores[order])
    shares = np.cumsum(weights[order]) / weights.sum() * n / (n + 1 + fitted)
    sizes, shares = sizes[np.isfinite(sizes)], shares[np.isfinite(sizes)]
    reached = np.clip(wanted, 1e-3, shares[-1])
    margins = np.interp(reached, [0.0, *shares], [0.0, *sizes])
    # A rank between two scores is rounded up at the interval's own level. The others follow it.
    stated = interval.levels.index(interval.level)
    margins *= sizes[np.searchsorted(shares, reached[stated] - 1e-12)] / (margins[stated] or 1.0)
    freedom = _degrees_of_freedom(scores, units)
    return margins * t_multiple(freedom, wanted) / t_multiple(n - 1, reached)


def _degrees_of_freedom(scores: np.ndarray, units: np.ndarray) -> float:
    """Return Satterthwaite's figure: one less than the units if the rows of a unit share their
    error, and up to one less than the rows if they do not."""
    n, counts = len(scores), np.bincount(units)
    if len(counts) == n:
        return n - 1
    scores = _tamed(scores)
    means = np.bincount(units, scores) / counts
    between, total = np.mean(means**2), np.mean(np.bincount(units, scores**2) / counts)
    # Few units can agree by chance, so the share that is seen is drawn toward 1.
    share = math.sqrt(between / total) if total else 1.0
    return min(n - 1, 1 / (share**2 / (len(counts) - 1) + (1 - share) ** 2 / (n - len(counts))))


def _correlation(scores: np.ndarray, units: np.ndarray) -> float | None:
    """Return the mean product of two scores of one unit, over their mean square."""
    counts, sums, squares = (np.bincount(units, values) for values in (None, scores, scores**2))
    several = counts > 1
    if not squares[several].any():
        return None
    products = (sums**2 - squares)[several] / (counts * (counts - 1))[several]
    return float(np.clip(products.sum() / (squares / counts)[several].sum(), 0.0, 1.0))


def _tamed(scores: np.ndarray) -> np.ndarray:
    most = np.quantile(np.abs(scores[np.isfinite(scores)]), 0.95)
    return scores.clip(-most, most)
