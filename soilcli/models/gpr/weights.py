"""The weights of a process's centres: exact for a small table, approximate for a large one."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dsyrk

from soilcli.models.gpr.forward import (
    JITTER,
    Kernel,
    covariance,
    noise_of,
    own_variance,
    same_labels,
)
from soilcli.models.gpr.likelihood import inverted
from soilcli.models.gpr.mixes import Specimens
from soilcli.models.gpr.predictor import own_covariance

_BATCH_ROWS = 250


def exact_inverse(kernel: Kernel, points: np.ndarray, rows: Specimens) -> np.ndarray:
    """Return the inverse of the rows' covariance. Its product with their target is the weights."""
    return inverted(own_covariance(kernel, points, rows.labels, noise_of(kernel, rows.counts)))[0]


def sparse_weights(
    kernel: Kernel, points: np.ndarray, rows: Specimens, centres: np.ndarray
) -> np.ndarray:
    """Fit all rows with the centres at these positions, in time and memory linear in the rows.

    What the centres cannot express of a row counts as its noise. This is the approximation FITC,
    of Snelson and Ghahramani (2006).
    """
    at, labels = points[centres], rows.labels[centres]
    among = own_covariance(kernel, at, labels, np.full(len(at), JITTER))
    factor = cholesky(among.T, lower=True, overwrite_a=True)
    noise = noise_of(kernel, rows.counts) + own_variance(kernel, points)
    precision, moments = np.eye(len(centres), order="F"), np.zeros(len(centres))
    for start in range(0, len(points), _BATCH_ROWS):
        batch = slice(start, start + _BATCH_ROWS)
        cross = covariance(kernel, points[batch], at, same_labels(rows.labels[batch], labels))
        basis = solve_triangular(factor, cross.T, lower=True, overwrite_b=True, check_finite=False)
        trust = np.maximum(noise[batch] - (basis * basis).sum(axis=0), JITTER) ** -0.5
        basis *= trust
        precision = dsyrk(1.0, basis, 1.0, precision, overwrite_c=True)  # Adds basis @ basis.T.
        moments += basis @ (trust * rows.y[batch])
    return solve_triangular(factor.T, cho_solve(cho_factor(precision, overwrite_a=True), moments))
