"""Whether one model really predicts better than another, by paired t-tests on their errors."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from soilcli.analysis.metrics import score
from soilcli.analysis.uncertainty import t_multiple

_ROUND_OFF = 1e-9  # Errors that agree to this share are those of one model.
MIN_SOURCES = 5
"""The fewest groups of test rows that get a verdict, counted as groups of equal size."""

Verdict = Literal["better", "worse", "no clear difference", "too few sources to tell"]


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
    too_few: bool = False
    """Whether there are too few groups for a test, or a few of them hold most of the rows."""

    @property
    def verdict(self) -> Verdict:
        if self.too_few:
            return "too few sources to tell"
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
    """Compare the squared errors on one split's test rows. A group is one piece of evidence.

    The t-test is on each group's total difference. Large groups have totals of larger variance,
    which only makes a t-test at 5 % more cautious (Ibragimov and Müller, 2010). The usual
    cluster-robust variance is not used: it is far too small when one group is large.
    """
    y = np.asarray(measured, dtype=float)
    labels = np.arange(len(y)) if groups is None else np.asarray(groups)
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    with np.errstate(all="ignore"):
        a, b = (np.asarray(predicted_a) - y) ** 2, (np.asarray(predicted_b) - y) ** 2
        # MSE a - MSE b = (RMSE a - RMSE b)(RMSE a + RMSE b), so these average to the difference.
        differences = _differences(a, b) / (np.sqrt(a.mean()) + np.sqrt(b.mean()) or 1.0)
        mean, n = differences.mean(), len(distinct)
        # Kish's effective count, N² / Σ size², is n for equal groups and less for unequal ones.
        if len(y) ** 2 < MIN_SOURCES * np.sum(np.bincount(codes) ** 2):
            return Comparison(float(mean), math.nan, math.nan, math.nan, n, too_few=True)
        totals = np.bincount(codes, differences)
        return _t_test(mean, totals.std(ddof=1) * np.sqrt(n) / len(y), n)


def beats_the_mean(
    measured: np.ndarray, predicted: np.ndarray, out_of_fold: np.ndarray, is_train: np.ndarray
) -> bool:
    """Return whether a model predicts unseen rows better than their mean does (R² above 0).

    A few test rows can be matched by luck. So a model that fails in cross-validation must win
    on the test rows by a significant margin. `out_of_fold` is NaN without cross-validation.
    A model that is undefined on a test row has no R², and does not win.
    """
    y, tested = measured[~is_train], predicted[~is_train]
    if not np.isfinite(tested).all() or _loses_to_the_mean(y, tested):
        return False
    if _loses_to_the_mean(measured[is_train], out_of_fold[is_train]):
        return paired_rows(y, tested, np.full(len(y), y.mean())).verdict == "better"
    return True


def _loses_to_the_mean(measured: np.ndarray, predicted: np.ndarray) -> bool:
    return score(measured, predicted).values["r2"] <= 0


def _differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(np.isclose(a, b, rtol=_ROUND_OFF, atol=0), 0.0, a - b)


def _t_test(mean: float, standard_error: float, n: int) -> Comparison:
    from scipy.special import stdtr  # Slow to import, and most commands need none.

    if n < 2 or not math.isfinite(standard_error):
        return Comparison(float(mean), math.nan, math.nan, math.nan, n)
    margin = t_multiple(n - 1) * standard_error
    p_value = 2 * stdtr(n - 1, -abs(mean) / standard_error) if mean else 1.0
    return Comparison(float(mean), float(mean - margin), float(mean + margin), float(p_value), n)
