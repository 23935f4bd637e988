"""From a row to its prediction. `model.py` holds a copy of this code, so it needs only NumPy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

JITTER = 1e-6
"""The least noise, as a share of the target's variance. It keeps the covariance invertible."""


class Warp(NamedTuple):
    """Box and Cox's power of `(x + shift) / unit`, then standardised. Power 0 is the logarithm."""

    shift: float = 0.0
    unit: float = 1.0
    power: float = 1.0
    lowest: float = 1.0
    """Below this value of `(x + shift) / unit` the curve goes on as a straight line."""
    mean: float = 0.0
    deviation: float = 1.0


class Feature(NamedTuple):
    """A numeric column, or the indicator of one level of a text column."""

    column: str
    level: str | None
    warp: Warp
    flagged: bool
    """Whether a further coordinate marks the rows that lack it."""


class Kernel(NamedTuple):
    """The covariance of two rows. Arrays have an entry for each coordinate; others are variances.

    It is the sum of a constant, a linear trend, a smooth term (Matérn 3/2) and a rough term
    (Matérn 1/2). Rows of one group also share an offset, a trend and a smooth term of their own.
    """

    slopes: np.ndarray
    """The variance of the trend's slope."""
    smooth_rates: np.ndarray
    """1 / the length over which the smooth term changes."""
    rough_rates: np.ndarray
    smooth: float
    rough: float
    group_offset: float
    group_trend: float
    """As a multiple of the common trend's variance."""
    group_smooth: float
    mix_noise: float
    """Shared by replicates."""
    specimen_noise: float


def warped(x: np.ndarray, warp: Warp) -> np.ndarray:
    relative = (x + warp.shift) / warp.unit
    curved = np.maximum(relative, warp.lowest)
    value = np.expm1(warp.power * np.log(curved)) / warp.power if warp.power else np.log(curved)
    value += (relative - curved) * warp.lowest ** (warp.power - 1)
    return (value - warp.mean) / warp.deviation


def unwarped(z: np.ndarray, warp: Warp) -> np.ndarray:
    """Undo `warped`."""
    value = z * warp.deviation + warp.mean
    power, lowest = warp.power, warp.lowest
    curved = np.maximum(value, (lowest**power - 1) / power if power else np.log(lowest))
    relative = np.exp(np.log1p(power * curved) / power if power else curved)
    return (relative + (value - curved) * lowest ** (1 - power)) * warp.unit - warp.shift


def feature_values(columns: Mapping[str, np.ndarray], features: Sequence[Feature]) -> np.ndarray:
    """Return (n_rows, n_features), warped, with NaN for a gap."""
    values = np.empty((len(next(iter(columns.values()))), len(features)))
    for j, (name, level, warp, _) in enumerate(features):
        x = columns[name]
        x = x if level is None else np.where(x == "", np.nan, x == level)
        values[:, j] = warped(x, warp)
    return values


def filled(values: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and variance of each value, given the rest of its row.

    The features are taken as jointly normal about 0, with this inverse covariance.
    """
    gaps = np.isnan(values)
    means, variances = np.where(gaps, 0.0, values), np.zeros(values.shape)
    alike: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(gaps.any(axis=1)):
        alike.setdefault(gaps[row].tobytes(), []).append(int(row))
    for rows in map(np.array, alike.values()):
        lacking = np.flatnonzero(gaps[rows[0]])
        spread = np.linalg.inv(precision[np.ix_(lacking, lacking)])
        means[np.ix_(rows, lacking)] = -means[rows] @ precision[:, lacking] @ spread
        variances[np.ix_(rows, lacking)] = spread.diagonal()
    return means, variances


def coordinates(
    values: np.ndarray, features: Sequence[Feature], precision: np.ndarray
) -> np.ndarray:
    """Return the points between which the kernel measures: filled values, then the gap flags."""
    flagged = np.array([feature.flagged for feature in features], dtype=bool)
    return np.hstack([filled(values, precision)[0], np.isnan(values[:, flagged])])


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A small constant under the root rounds off the tip of the rough term's peak."""
    left = np.column_stack([a, (a * a).sum(axis=1) + 1e-6, np.ones(len(a))])
    right = np.column_stack([-2 * b, np.ones(len(b)), (b * b).sum(axis=1)])
    squares = left @ right.T
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def covariance(kernel: Kernel, a: np.ndarray, b: np.ndarray, same_group: np.ndarray) -> np.ndarray:
    """Return (len(a), len(b)), without the noise. `same_group` is a mask of that shape."""
    trend = a * kernel.slopes @ b.T
    rates = 3**0.5 * kernel.smooth_rates
    smooth = distances(a * rates, b * rates)
    decay = np.negative(smooth)  # In place from here on: a new array costs more than its sums.
    smooth += 1
    smooth *= np.exp(decay, out=decay)
    total = distances(a * kernel.rough_rates, b * kernel.rough_rates)
    np.exp(np.subtract(np.log(kernel.rough), total, out=total), out=total)
    for term in (1, trend, np.multiply(smooth, kernel.smooth, out=decay)):
        total += term
    if same_group.any():
        shared = kernel.group_offset + kernel.group_trend * trend + kernel.group_smooth * smooth
        total += same_group * shared
    return total


def own_variance(kernel: Kernel, points: np.ndarray) -> np.ndarray:
    """Return the covariance of each point with itself, before any row is seen and without noise."""
    origin = np.zeros((1, points.shape[1]))
    level = covariance(kernel, origin, origin, np.array([[True]]))[0, 0]
    return level + (1 + kernel.group_trend) * (points**2 @ kernel.slopes)


def noise_of(kernel: Kernel, counts: np.ndarray) -> np.ndarray:
    """Return the variance of the mean of this many replicates."""
    return JITTER + kernel.mix_noise + kernel.specimen_noise / counts


def same_labels(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return (len(a), len(b)): whether two rows name one group. A blank names none."""
    if (a == "").all():
        return np.zeros((len(a), len(b)), dtype=bool)
    codes = np.unique(np.concatenate([a, b]).astype(str), return_inverse=True)[1]
    return (codes[: len(a), None] == codes[len(a) :]) & (a != "")[:, None]


def process_mean(
    kernel: Kernel,
    points: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    centre_labels: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Return the warped target at the points. It works in batches that fit the cache."""
    mean, step = np.empty(len(points)), 16 + 2**16 // len(centres)
    for start in range(0, len(points), step):
        rows = slice(start, start + step)
        same_group = same_labels(labels[rows], centre_labels)
        mean[rows] = covariance(kernel, points[rows], centres, same_group) @ weights
    return mean
