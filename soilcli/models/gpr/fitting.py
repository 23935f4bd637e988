"""Fitting one Gaussian process: arrays in, a predictor out."""

from dataclasses import dataclass, replace

import numpy as np

from soilcli.models.gpr.features import feature_precision, starting_features, target_warp
from soilcli.models.gpr.forward import (
    JITTER,
    coordinates,
    feature_values,
    noise_of,
    unwarped,
    warped,
)
from soilcli.models.gpr.mixes import MergedReplicates, Specimens
from soilcli.models.gpr.predictor import Centres, Process
from soilcli.models.gpr.search import MAX_SEARCH_ROWS, Objective, Prior, most_probable
from soilcli.models.gpr.settings import MAX_ROWS, MAX_STEPS
from soilcli.models.gpr.weights import exact_inverse, sparse_weights


@dataclass(frozen=True)
class ProcessFit:
    process: Process
    left_out: np.ndarray
    """Each row as predicted from all others, its replicates and its group included."""
    surprise: np.ndarray
    """Student's t of that prediction's error. Both are NaN where the fit is approximate."""
    n_evaluations: int


def fit_process(
    specimens: Specimens,
    power: float = 1.0,
    prior: Prior | None = None,
    max_steps: int = MAX_STEPS,
    max_rows: int = MAX_ROWS,
    seed: int = 0,
) -> ProcessFit:
    """Fit the target's `power`, or for 0 its logarithm. Only a large table needs the seed."""
    rng, prior = np.random.default_rng(seed), prior or Prior()
    target = target_warp(specimens.y, power)
    specimens = replace(specimens, y=warped(specimens.y, target))
    mixes = MergedReplicates.of(specimens)
    rows = mixes.rows
    features = starting_features(rows.columns, curved=prior.warp_deviation is not None)
    objective = Objective(mixes, features, prior, rng)
    vector, n_evaluations = most_probable(objective, max_steps)
    kernel, features = objective.kernel(vector), objective.features(vector)

    shuffled = rng.permutation(len(rows.y))
    precision = feature_precision(rows.take(np.sort(shuffled[:MAX_SEARCH_ROWS])).columns, features)
    values = feature_values(rows.columns, features)
    points = coordinates(values, features, precision)
    # Very many rows get fewer centres, since each row costs the square of their number.
    kept = np.sort(shuffled[: max_rows if len(points) <= 10 * max_rows else max_rows // 2])
    if len(kept) == len(points):
        inverse = exact_inverse(kernel, points, rows)
        weights = inverse @ rows.y
        errors, surprise = _left_out(specimens, mixes, weights, inverse, kernel.specimen_noise)
    else:
        weights = sparse_weights(kernel, points, rows, kept)
        errors = surprise = np.full(len(specimens.y), np.nan)
    centres = Centres(points[kept], rows.labels[kept], noise_of(kernel, rows.counts[kept]), weights)
    complete = 1 - np.isnan(values).mean(axis=0)
    process = Process(tuple(features), precision, complete, target, kernel, centres)
    return ProcessFit(process, unwarped(specimens.y - errors, target), surprise, n_evaluations)


def _left_out(
    specimens: Specimens,
    mixes: MergedReplicates,
    weights: np.ndarray,
    inverse: np.ndarray,
    noise: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each specimen's error when it is left out, and Student's t of that error.

    These follow from the inverse covariance of all specimens, which is that of the mixes plus a
    part within each mix. See Rasmussen and Williams (2006), equation 5.12.
    """
    rows, owner, within = mixes.rows, mixes.owner, specimens.counts / (noise + JITTER)
    share = specimens.counts / rows.counts[owner]
    pull = within * (specimens.y - rows.y[owner]) + share * weights[owner]
    precision = within * (1 - share) + share**2 * inverse.diagonal()[owner]
    squares = pull**2 / precision
    total = rows.y @ weights + mixes.scatter / (noise + JITTER)
    others = np.maximum(total - squares, 1e-12) / max(len(owner) - 1, 1)
    return pull / precision, np.sqrt(squares / others)
