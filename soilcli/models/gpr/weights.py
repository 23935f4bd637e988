"""The weights of a process's centres: exact for a small table, approximate for a large one."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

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

_BATCH_ROWS = 1000


def exact_inverse(kernel: Kernel, points: np.ndarray, rows: Specimens) -> np.ndarray:
    """Return the inverse of the rows' covariance. Its product with their target is the weights."""
    matrix = covariance(kernel, points, points, same_labels(rows.labels, rows.labels))
    matrix.flat[:: len(points) + 1] += noise_of(kernel, rows.counts)
    return inverted(matrix)[0]


def sparse_weights(
    kernel: Kernel, points: np.ndarray, rows: Specimens, centres: np.ndarray
) -> np.ndarray:
    """Fit all rows with the centres at these positions, in time and memory linear in the rows.

    What the centres cannot express of a row counts as its noise. This is the approximation FITC,
    of Snelson and Ghahramani (2006).
    """
    at, labels, identity = points[centres], rows.labels[centres], np.eye(len(centres))
    among = covariance(kernel, at, at, same_labels(labels, labels))
    factor = cholesky(among + JITTER * identity, lower=True)
    noise = noise_of(kernel, rows.counts) + own_variance(kernel, points)
    precision, moments = identity, np.zeros(len(centres))
    for start in range(0, len(points), _BATCH_ROWS):
        batch = slice(start, start + _BATCH_ROWS)
        cross = covariance(kernel, points[batch], at, same_labels(rows.labels[batch], labels))
        basis = solve_triangular(factor, cross.T, lower=True, overwrite_b=True, check_finite=False)
        trust = np.maximum(noise[batch] - (basis * basis).sum(axis=0), JITTER) ** -0.5
        basis *= trust
        precision += basis @ basis.T
        moments += basis @ (trust * rows.y[batch])
    return solve_triangular(factor.T, cho_solve(cho_factor(precision), moments))
