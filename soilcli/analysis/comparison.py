"""Whether one model really predicts better than another, by paired t-tests on their errors."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

CONFIDENCE = 0.95
_ROUND_OFF = 1e-9  # Errors that agree to this share are those of one model.


@dataclass(frozen=True)
class Comparison:
    """Model a against model b. What too few pairs or undefined errors leave open is NaN."""

    difference: float
    """The RMSE of a minus that of b."""
    low: float
    high: float
    p_value: float
    n: int
    """The number of pairs: splits, or groups of rows."""

    @property
    def verdict(self) -> Literal["better", "worse", "no clear difference"]:
        if self.high < 0:
            return "better"
        return "worse" if self.low > 0 else "no clear difference"


def paired_splits(errors_a: ArrayLike, errors_b: ArrayLike, test_share: float) -> Comparison:
    """Compare the RMSEs of the same splits by the corrected resampled t-test.

    Splits share training rows, so the variance of the mean falls only to test rows / training
    rows of one split's variance, however many splits there are (Nadeau and Bengio, 2003).
    """
    a, b = np.asarray(errors_a, dtype=float), np.asarray(errors_b, dtype=float)
    with np.errstate(all="ignore"):
        differences, n = _differences(a, b), len(a)
        mean = differences.sum() / np.float64(n)
        variance = np.sum((differences - mean) ** 2) / np.float64(n - 1)
        return _t_test(mean, np.sqrt(variance * (1 / max(n, 1) + test_share / (1 - test_share))), n)


def paired_rows(
    measured: ArrayLike,
    predicted_a: ArrayLike,
    predicted_b: ArrayLike,
    groups: ArrayLike | None = None,
) -> Comparison:
    """Compare the squared errors on one split's test rows. A group is one piece of evidence."""
    y = np.asarray(measured, dtype=float)
    labels = np.arange(len(y)) if groups is None else np.asarray(groups)
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    with np.errstate(all="ignore"):
        a, b = (np.asarray(predicted_a) - y) ** 2, (np.asarray(predicted_b) - y) ** 2
        # MSE a - MSE b = (RMSE a - RMSE b)(RMSE a + RMSE b), so these average to the difference.
        differences = _differences(a, b) / (np.sqrt(a.mean()) + np.sqrt(b.mean()) or 1.0)
        mean, n = differences.mean(), len(distinct)
        sums = np.bincount(codes, differences - mean)
        return _t_test(mean, np.sqrt(np.sum(sums**2) * n / np.float64(n - 1)) / len(y), n)


def _differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(np.isclose(a, b, rtol=_ROUND_OFF, atol=0), 0.0, a - b)


def _t_test(mean: float, standard_error: float, n: int) -> Comparison:
    if n < 2 or not math.isfinite(standard_error):
        return Comparison(float(mean), math.nan, math.nan, math.nan, n)
    margin = stdtrit(n - 1, (1 + CONFIDENCE) / 2) * standard_error
    p_value = 2 * stdtr(n - 1, -abs(mean) / standard_error) if mean else 1.0
    return Comparison(float(mean), float(mean - margin), float(mean + margin), float(p_value), n)
