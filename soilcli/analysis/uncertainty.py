"""Confidence intervals from the repeats of an estimate: one for each fold, or for each resample.

Each `_errors` function takes (n_repeats, n_values) and returns `errors` of the same shape. The
length of a column is the half-width of that value's interval. The length of the difference of two
columns is the half-width for the difference of the two values.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from soilcli.models.predictor import CONFIDENCE


def t_multiple(freedom: Any, level: Any = CONFIDENCE) -> Any:
    """Return how many standard errors an interval reaches to each side, by Student's t."""
    from scipy.special import stdtrit  # Slow to import, and most commands need none.

    return stdtrit(freedom, (1 + level) / 2)


def resampling_errors(repeats: ArrayLike) -> np.ndarray:
    """For repeats that scatter as the estimate itself does. Undefined ones are left out."""
    repeats = np.asarray(repeats, dtype=float)
    defined = np.isfinite(repeats)
    counts = defined.sum(axis=0)
    with np.errstate(all="ignore"):
        means = np.where(defined, repeats, 0.0).sum(axis=0) / counts
        scale = t_multiple(counts - 1) / np.sqrt(counts - 1)
        return np.where(defined, repeats - means, 0.0) * scale


def jackknife_errors(repeats: ArrayLike, n_folds: int) -> np.ndarray:
    """For repeats that each leave out one fold. They share most rows, and so scatter too little."""
    return resampling_errors(repeats) * (n_folds - 1) / np.sqrt(n_folds)


def held_out_errors(repeats: ArrayLike, n_folds: int) -> np.ndarray:
    """For the mean of scores on held-out folds, with Nadeau and Bengio's correction."""
    return resampling_errors(repeats) * np.sqrt(1 / n_folds + 1 / (n_folds - 1))


def half_widths(errors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(errors, axis=0)
