"""Made-up rows between and beyond the measured ones, which keep a search from fitting the noise.

Among thousands of equations some fit a table by chance, and go astray where it has no rows. A
blend of Gaussian processes and many equations does so less. Its values stand in for those rows.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from soilcli.models.gpr.estimator import BOLD, CAUTIOUS
from soilcli.models.gpr.fitting import fit_process
from soilcli.models.gpr.mixes import Specimens
from soilcli.models.predictor import GROUP
from soilcli.models.symbolic.evaluation import values_of
from soilcli.models.symbolic.rules import MAX_LEVELS
from soilcli.models.symbolic.search import SearchResult
from soilcli.models.symbolic.task import SearchTask
from soilcli.models.symbolic.tree import Tree

N_NEAR_ROWS, N_FAR_ROWS, FAR_SHARE = 64, 72, 0.3
"""A large table gets more far rows: this share of its own."""
NEAR_WEIGHT, FAR_WEIGHT = 0.8, 1.1
"""The weight of all near rows, and of all far ones, as a multiple of that of the measured rows."""
SERIES_SHARE = 4
"""An input with a few set levels, such as an age, is moved this many times as often as another."""
N_NEIGHBOURS, N_DRAWN = 6, 10
INSIDE, ABOVE = 0.3, 0.6
"""The shares of the far rows that lie in a gap of a range, and above it. The rest lie below."""
MIN_CORRELATION = 0.7
"""An input follows the one that is moved if they are this strongly correlated."""
N_BLENDED = 24
"""The best equations of the pilot search that enter the blend."""
NEAR_PENALTY, FAR_PENALTY = 0.5, 2.0
"""How fast a row loses weight as the blend's members differ on it, or are unsure of a far row."""
PROCESS_STEPS = 16


def guided(task: SearchTask, pilot: SearchResult, rng: np.random.Generator) -> SearchTask:
    """Return the task, which is free of units, with guiding rows after the measured ones."""
    coarse, n_far = task.coarsened(), max(N_FAR_ROWS, int(FAR_SHARE * len(task.y)))
    near, near_bases = _near_rows(coarse.X, N_NEAR_ROWS, rng)
    far, far_bases = _far_rows(coarse, n_far, rng)
    X, bases = np.r_[near, far], np.r_[near_bases, far_bases]
    is_far = np.arange(len(X)) >= len(near)

    values = values_of(pilot.kept[:N_BLENDED], near)
    # Equations stray far from the rows, so there they have no share in the blend.
    blended = np.pad(values.mean(axis=0), (0, len(far)))
    equations = blended, np.zeros(len(X)), pilot.loss
    members = zip(equations, *_processes(coarse, X), strict=True)
    means, spreads, losses = map(np.array, members)
    shares = np.where(is_far, [[0.0], [1.0], [1.0]], 1 / losses[:, None])
    y = np.average(means, axis=0, weights=shares)
    y = y.clip(*coarse.constraints.curves.limits[[0, 2]])  # No equation may follow them further.
    doubt = np.average((means - y) ** 2 + is_far * spreads**2, axis=0, weights=shares)

    noise = np.sqrt(losses[0] / task.counts.sum())
    trust = 1 / (1 + np.where(is_far, FAR_PENALTY, NEAR_PENALTY) * doubt / noise**2)
    # The last digits depend on BLAS's threads, and would send the search elsewhere.
    y, trust = np.round(y / noise, 2) * noise, np.exp(np.log(trust).round(1))
    shares = np.where(is_far, FAR_WEIGHT / n_far, NEAR_WEIGHT / N_NEAR_ROWS)
    return replace(
        task,
        X=np.r_[task.X, X],
        y=np.r_[task.y, y],
        counts=np.r_[task.counts, trust * shares * task.counts.sum()],
        groups=None if task.groups is None else np.r_[task.groups, task.groups[bases]],
        guide_band=np.sort(means[1:], axis=0),
    )


def guide_errors(tree: Tree, task: SearchTask) -> tuple[float, float]:
    """Return the squared error on the guiding rows, and that outside the two processes' values."""
    guiding = slice(len(task.y) - task.n_guiding, None)
    values, weights = values_of(tree[None], task.X[guiding])[0], task.counts[guiding]
    straying = values - values.clip(*task.guide_band)
    return float(weights @ (values - task.y[guiding]) ** 2), float(weights @ straying**2)


def _near_rows(X: np.ndarray, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Shift rows along the lines that join their neighbours, so that collinear inputs stay so.

    Return the new rows, and the position of the row that each was made from.
    """
    bases = np.resize(rng.permutation(len(X)), n)
    standard = X / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)
    nearest = np.argsort(cdist(standard[bases], standard), kind="stable")
    a, b = nearest[np.arange(n), rng.integers(1, min(N_NEIGHBOURS + 1, len(X)), (2, n))]
    shifted = X[bases] + (X[a] - X[b]) / 2 + (X[b] - X[bases]) / 4
    has_two_values = [len(np.unique(column)) <= 2 for column in X.T]  # As an indicator has.
    return np.where(has_two_values, X[bases], shifted.clip(X.min(axis=0), X.max(axis=0))), bases


def _far_rows(task: SearchTask, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Move one input of a row to an untested value. Those that go with it in the table follow."""
    X, trained, used = task.X, task.constraints.trained, task.constraints.used
    numeric = np.ptp(task.constraints.curves.points, axis=1) > 0
    if not numeric.any():
        return X[:0], np.arange(0)
    is_series = np.array([len(np.unique(column)) <= MAX_LEVELS for column in X.T])
    turns = np.repeat(np.arange(X.shape[1]), numeric * np.where(is_series, SERIES_SHARE, 1))
    moved, place = np.resize(rng.permutation(turns), n), rng.random(n)
    # A series such as 1, 7 and 28 days goes on by factors, so it is followed further.
    ratios = np.divide(trained[:, 1], trained[:, 0], np.ones(len(trained)), where=trained[:, 0] > 0)
    box = 0.9 * used + 0.1 * trained
    box[:, 1] = np.maximum(box[:, 1], np.where(is_series, trained[:, 1] * ratios**0.5, -np.inf))
    (low, high), (lowest, highest) = trained[moved].T, box[moved].T
    # Any other input is seldom used far above its range, so most of its rows are close to it.
    reach = rng.random(n) ** np.where(is_series[moved], 1, 2)
    below = (place > INSIDE + ABOVE) & (lowest < low)
    goal = np.where(below, low - reach * (low - lowest) / 2, high + reach * (highest - high))
    inside = place < INSIDE
    moved[inside], goal[inside] = _in_gaps(X, np.flatnonzero(numeric), inside.sum(), rng)
    # Any mix may be given another level of a series. Otherwise the nearest of a few rows is moved.
    drawn = rng.integers(len(X), size=(N_DRAWN, n))
    nearest = np.abs(X[drawn, moved] - goal).argmin(axis=0)
    bases = drawn[np.where(is_series[moved], 0, nearest), np.arange(n)]
    centred = X - X.mean(axis=0)
    products = centred.T @ centred
    squares = products.diagonal()
    follows = numeric & (
        products[moved] ** 2 > MIN_CORRELATION**2 * np.outer(squares[moved], squares)
    )
    slopes = follows * products[moved] / squares[moved, None]
    shifted = X[bases] + (goal - X[bases, moved])[:, None] * slopes
    return shifted.clip(*box.T), bases


def _in_gaps(
    X: np.ndarray, features: np.ndarray, n: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return features and untested values of them: mostly in wide gaps, with rows on both sides."""
    gaps = []
    for j in features:
        levels, counts = np.unique(X[:, j], return_counts=True)
        scale = np.log(levels) if levels[0] > 0 else levels
        below = counts.cumsum()[:-1] / len(X)
        chance = (np.diff(scale) / np.ptp(scale)) ** 2 * below * (1 - below)
        gaps.append(np.column_stack([np.full(len(chance), j), levels[:-1], levels[1:], chance]))
    table = np.concatenate(gaps)
    moved, low, high, _ = rng.choice(table, n, p=table[:, 3] / table[:, 3].sum()).T
    return moved, low + rng.uniform(0.15, 0.85, n) * (high - low)


def _processes(task: SearchTask, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Yield for two processes the mean and spread at `X`, and the left-out squared error.

    They are those of the `gpr` model: beyond the rows, one follows a trend and one levels off.
    """
    y, counts, names = task.y, task.counts, list(map(str, range(X.shape[1])))
    columns = dict(zip(names, task.X.T, strict=True))
    if task.groups is not None:
        columns[GROUP] = task.groups.astype(str)
    for prior, power in ((BOLD, 0.5 if y.min() >= 0 else 1.0), (CAUTIOUS, 1.0)):
        fit = fit_process(Specimens.of(columns, y, counts), power, prior, PROCESS_STEPS)
        loss = counts @ (fit.left_out - y) ** 2
        rows = dict(zip(names, X.T, strict=True))
        yield fit.process.predict(rows), np.asarray(fit.process.spread(rows)), loss
