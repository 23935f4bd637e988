"""Leaving out the few rows that nothing else in the table agrees with, such as typing errors."""

import math
from collections.abc import Callable

import numpy as np

from soilcli.models.gpr.fitting import ProcessFit
from soilcli.models.gpr.forward import warped
from soilcli.models.gpr.mixes import Specimens

MIN_SURPRISE = 6.0
"""Student's t of the row's error, when the other rows predict it."""
MIN_ERROR = 1.0
"""In standard deviations of the warped target, so that a precise table loses no sound row."""
MAX_SHARE = 0.02
MIN_ROWS = 10
_ROUNDS = 3


def fit_without_outliers(
    specimens: Specimens, fit: Callable[[Specimens], ProcessFit]
) -> tuple[ProcessFit, np.ndarray]:
    """Return the fit, and the positions of the rows that it rests on."""
    n_rows = len(specimens.y)
    kept, found = np.arange(n_rows), fit(specimens)
    fewest = max(n_rows - math.ceil(MAX_SHARE * n_rows), MIN_ROWS - 1)
    for _ in range(_ROUNDS):
        outliers = _outliers(found, specimens.y[kept])[: max(len(kept) - fewest, 0)]
        if not len(outliers):
            break
        kept = np.delete(kept, outliers)
        found = fit(specimens.take(kept))
    return found, kept


def _outliers(found: ProcessFit, y: np.ndarray) -> np.ndarray:
    """Return their positions, the worst first."""
    target = found.process.target
    errors = np.abs(warped(y, target) - warped(found.left_out, target))
    surprise = np.where(errors > MIN_ERROR, found.surprise, 0.0)
    # An outlier spoils the prediction of its neighbours, so lesser ones wait for the next round.
    limit = max(MIN_SURPRISE, 0.8 * surprise.max())
    return np.argsort(-surprise, kind="stable")[: np.sum(surprise >= limit)]
