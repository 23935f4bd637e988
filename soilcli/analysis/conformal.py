"""Prediction intervals from the errors of out-of-fold predictions."""

import math

import numpy as np
from numpy.typing import ArrayLike

from soilcli.models.fitted import Interval


def conformal_interval(
    measured: ArrayLike, out_of_fold: ArrayLike, level: float, log: bool
) -> Interval | None:
    """Return the interval whose margin is the ⌈(n + 1)·level⌉-th smallest of the n errors.

    With `log` the errors are those of the logarithms. There is no interval if the rows are too
    few for the level, or if too many predictions are undefined.
    """
    y, p = np.asarray(measured, dtype=float), np.asarray(out_of_fold, dtype=float)
    with np.errstate(all="ignore"):
        errors = np.abs(np.log(y) - np.log(p) if log else y - p)
    rank = math.ceil(round((len(errors) + 1) * level, 9))
    if rank > len(errors):
        return None
    margin = float(np.sort(errors)[rank - 1])  # NaN sorts last, as the worst error.
    return Interval(level, margin, log) if math.isfinite(margin) else None
