"""Made-up rows between the measured ones, which keep a search from fitting the noise.

Among thousands of equations some fit a small table by chance, and differ between its rows. A
blend of many models does so less, and its values there stand in for the rows that are missing.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from soilcli.models.symbolic.evaluation import values_of
from soilcli.models.symbolic.kriging import Surface
from soilcli.models.symbolic.search import SearchResult
from soilcli.models.symbolic.task import SearchTask

MAX_GUIDING_ROWS = 256
WEIGHT = 1.5
"""The weight of all guiding rows together, as a multiple of that of the measured rows."""
N_NEIGHBOURS = 6
N_BLENDED = 24
"""The best equations of each pilot search that enter the blend."""
DISAGREEMENT_PENALTY = 4.0
"""How fast a row loses weight as the blend's members differ on it."""


def guided(task: SearchTask, pilots: list[SearchResult], rng: np.random.Generator) -> SearchTask:
    """Return the task, which is free of units, with guiding rows after the measured ones."""
    coarse = task.coarsened()
    X = _between_rows(coarse.X, rng)
    trees = [tree for pilot in pilots for tree in pilot.kept[:N_BLENDED]]
    equations = values_of(trees, X).mean(axis=0), np.mean([pilot.loss for pilot in pilots])
    members, losses = map(np.array, zip(equations, *_surfaces(coarse, X), strict=True))
    y = np.average(members, axis=0, weights=1 / losses)
    disagreement = np.average((members - y) ** 2, axis=0, weights=1 / losses)
    total, noise = task.counts.sum(), np.sqrt(losses[0] / task.counts.sum())
    trust = 1 / (1 + DISAGREEMENT_PENALTY * disagreement / noise**2)
    # The last digits depend on BLAS's threads, and would send the search elsewhere.
    y, trust = np.round(y / noise, 2) * noise, np.round(trust, 2)
    counts = np.r_[task.counts, trust * WEIGHT * total / len(y)]
    return replace(task, X=np.r_[task.X, X], y=np.r_[task.y, y], counts=counts, n_guiding=len(y))


def _between_rows(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shift rows along the lines that join their neighbours, so collinear inputs stay so."""
    n = min(2 * len(X), MAX_GUIDING_ROWS)
    bases, standard = np.resize(rng.permutation(len(X)), n), _standardised(X, X)
    nearest = np.argsort(cdist(standard, standard), kind="stable")
    a, b = nearest[bases, rng.integers(1, N_NEIGHBOURS + 1, (2, n))]
    shifted = X[bases] + (X[a] - X[b]) / 2 + (X[b] - X[bases]) / 4
    # Only measured values occur, which keeps a row in the box and an indicator at 0 or 1.
    for measured, column in zip(X.T, shifted.T, strict=True):
        levels = np.unique(measured)
        column[:] = levels[np.abs(column[:, None] - levels).argmin(axis=1)]
    return shifted


def _surfaces(task: SearchTask, X: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the values at `X` and the left-out squared error of two unlike Gaussian processes."""
    back, y = (np.exp, np.log(task.y)) if task.y.min() > 0 else (np.positive, task.y)
    for inputs, undo, target in ((_standardised, np.positive, task.y), (_evened, back, y)):
        surface = Surface(inputs(task.X, task.X), target, task.counts)
        loss = task.counts @ (undo(surface.left_out) - task.y) ** 2
        yield undo(surface.predict(inputs(X, task.X))), loss


def _standardised(X: np.ndarray, measured: np.ndarray) -> np.ndarray:
    spread = np.where(np.ptp(measured, axis=0) > 0, measured.std(axis=0), 1.0)
    return (X - measured.mean(axis=0)) / spread


def _evened(X: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Go half way from values to ranks, which spreads out a series such as 3, 7, 28 and 90 days."""
    ordered = np.sort(measured, axis=0).T
    ranks = [np.interp(x, known, rankdata(known)) for x, known in zip(X.T, ordered, strict=True)]
    return (_standardised(X, measured) + 12**0.5 * (np.transpose(ranks) / len(measured) - 0.5)) / 2
