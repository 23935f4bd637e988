"""The marginal likelihood of a kernel, with its exact gradient.

See Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), equations 5.8 and 5.9.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from soilcli.models.gpr.forward import Kernel, distances, noise_of


class Likelihood(NamedTuple):
    cost: float
    """The negative logarithm of the likelihood, less a constant."""
    by_kernel: Kernel
    """The cost's derivative by the logarithm of each of the kernel's numbers."""
    by_points: np.ndarray


def inverted(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """Return a covariance matrix's inverse and half its log determinant. It is overwritten."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite")
    half_log_determinant = float(np.log(factor.diagonal()).sum())
    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = np.add(lower, lower.T, order="C")
    inverse.flat[:: len(inverse) + 1] /= 2
    return inverse, half_log_determinant


def likelihood(
    kernel: Kernel,
    points: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    pairs: tuple[np.ndarray, ...],
) -> Likelihood:
    """`pairs` are the positions, in the covariance matrix, of the rows that share a group.

    The matrix is that of `forward.covariance`. It is built here from parts, in place, because the
    gradient needs the parts and a fit spends most of its time on them.
    """
    smooth_points, rough_points = points * 3**0.5 * kernel.smooth_rates, points * kernel.rough_rates
    smooth = distances(smooth_points, smooth_points)
    smooth_slope = np.exp(-smooth)
    smooth += 1
    smooth *= smooth_slope
    rough_distance = distances(rough_points, rough_points)
    rough = np.exp(np.log(kernel.rough) - rough_distance)

    matrix = points * kernel.slopes @ points.T
    paired_trend = kernel.group_trend * matrix[pairs]
    paired_smooth = kernel.group_smooth * smooth[pairs]
    smooth *= kernel.smooth
    for term in (1, smooth, rough):
        matrix += term
    matrix[pairs] += kernel.group_offset + paired_trend + paired_smooth
    matrix.flat[:: len(y) + 1] += noise_of(kernel, counts)

    pull, half_log_determinant = inverted(matrix)
    weights = pull @ y
    pull -= np.outer(weights, weights)  # Twice the cost's derivative by the matrix.
    paired_pull = pull[pairs]
    variances = [
        np.vdot(pull, smooth),
        np.vdot(pull, rough),
        kernel.group_offset * paired_pull.sum(),
        paired_pull @ paired_trend,
        paired_pull @ paired_smooth,
        kernel.mix_noise * pull.trace(),
        kernel.specimen_noise * (pull.diagonal() @ (1 / counts)),
    ]

    smooth_slope *= pull
    smooth_slope[pairs] *= 1 + kernel.group_smooth / kernel.smooth
    by_smooth = _by_points(smooth_slope, points) * 3 * kernel.smooth * kernel.smooth_rates**2
    rough *= pull
    rough /= rough_distance
    by_rough = _by_points(rough, points) * kernel.rough_rates**2
    pull[pairs] *= 1 + kernel.group_trend
    by_trend = pull @ points * kernel.slopes

    by_arrays = ((by * points).sum(axis=0) for by in (by_trend / 2, by_smooth, by_rough))
    by_kernel = Kernel._make([*by_arrays, *(variance / 2 for variance in variances)])
    cost = float(y @ weights) / 2 + half_log_determinant
    return Likelihood(cost, by_kernel, by_trend + by_smooth + by_rough)


def _by_points(slopes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return, for each point, the sum over the others of the slope times the way to them."""
    return slopes @ points - slopes.sum(axis=1)[:, None] * points
