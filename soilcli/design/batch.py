"""Choosing tests that are made together, so that they do not all ask the same question.

A stored model gives each mix's uncertainty, but not how far two mixes share theirs. That is taken
from a plain Gaussian process on the inputs, given the mixes that were tested.
"""

from statistics import NormalDist

import numpy as np

from soilcli.analysis.budget import affordable
from soilcli.analysis.curves import predict_changed
from soilcli.models.fitted import FittedModel
from soilcli.models.predictor import Columns
from soilcli.tabular.gaps import is_text

_NOISE = 0.02  # A specimen's scatter, as a share of the variance over all mixes.
_MAX_TESTED = 600
_MIN_WEIGHT = 0.3  # An input that seems to do nothing may only not have shown it yet.
_SPACING = 0.1  # The distance that is kept between two tests, while good ones are left.
_DRAWS = 2000


def positions(model: FittedModel, mixes: Columns, tested: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Return the mixes and the tested ones as points. An input counts by its effect."""
    count, rng = len(next(iter(mixes.values()))), np.random.default_rng(0)
    names = [column.name for column in model.inputs]
    most = affordable(model.predictor, len(names), seconds=1.0, fewest=10, most=200)
    sample = model.for_predictor(model.read({n: column[:most] for n, column in mixes.items()}))
    changes = [{name: rng.choice(mixes[name], min(most, count))} for name in names]
    predicted, *changed = predict_changed(model, sample, [sample, *changes])
    blocks, effects = [], []
    for name, moved in zip(names, changed, strict=True):
        both = np.concatenate([mixes[name], tested[name]])
        effects.append(np.mean(np.nan_to_num(np.abs(moved - predicted), posinf=0)))
        if is_text(both):
            blocks.append((both[:, None] == np.unique(mixes[name])) / np.sqrt(2))
        else:
            span = np.ptp(mixes[name]) or np.nanmax(both) - np.nanmin(both) or 1.0
            blocks.append(np.nan_to_num((both[:, None] - np.mean(mixes[name])) / span))
    weights = np.maximum(np.sqrt(np.array(effects) / (max(effects) or 1.0)), _MIN_WEIGHT)
    points = np.hstack([weight * block for weight, block in zip(weights, blocks, strict=True)])
    return points[:count], points[count:]


def shared_uncertainty(points: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Return the covariance that is left between the points, given results at the tested ones."""
    length = 2 * np.sqrt(points.var(axis=0).sum()) or 1.0
    tested = np.unique(tested, axis=0)
    tested = tested[np.argsort(((tested - points.mean(axis=0)) ** 2).sum(axis=1))[:_MAX_TESTED]]

    def matern(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        r = np.sqrt(5) * _distances(first, second) / length
        return (1 + r + r**2 / 3) * np.exp(-r)

    cross = matern(tested, points)
    among = matern(tested, tested) + _NOISE * np.eye(len(tested))
    return matern(points, points) - cross.T @ np.linalg.solve(among, cross)


def most_saving(
    points: np.ndarray, covariance: np.ndarray, chances: np.ndarray, savings: np.ndarray, count: int
) -> list[int]:
    """Add, one at a time, the test that most raises the expected saving of the best that passes.

    `savings` is (n_weightings, n_mixes): a row for each weighting of the costs. Outcomes are drawn
    with the given chances, and correlated by the covariance.
    """
    rng, total = np.random.default_rng(0), covariance + _NOISE * np.eye(len(points))
    errors = rng.normal(size=(_DRAWS, len(points))) @ np.linalg.cholesky(total).T
    limits = np.array([NormalDist().inv_cdf(p) for p in chances.clip(1e-12, 1 - 1e-12)])
    passes = errors < limits * np.sqrt(total.diagonal())
    gains = passes * savings[np.arange(_DRAWS) % len(savings)]
    # This ranks the mixes that pass in too few draws.
    alone = 0.01 * np.maximum(chances, 1e-9) * savings.mean(axis=0)
    best, chosen = np.zeros((_DRAWS, 1)), list[int]()
    while len(chosen) < min(count, np.sum(alone > 0)):
        scores = np.maximum(gains - best, 0).mean(axis=0) + alone
        chosen.append(_best_apart(points, scores, chosen))
        best = np.maximum(best, gains[:, chosen[-1:]])
    return chosen


def most_informative(
    points: np.ndarray, covariance: np.ndarray, widths: np.ndarray, count: int, chosen: list[int]
) -> list[int]:
    """Add to `chosen`, one at a time, the test that most lowers the variance over all the points.

    This is Cohn's criterion for active learning. `widths` are the model's own intervals there.
    """
    chosen, weights = list(chosen), widths**2 / (covariance.diagonal() + _NOISE)
    for number in range(min(count, len(points))):
        if number == len(chosen):
            scores = weights @ covariance**2 / (covariance.diagonal() + _NOISE)
            chosen.append(_best_apart(points, scores, chosen))
        column = covariance[chosen[number]]
        covariance = covariance - np.outer(column, column) / (column[chosen[number]] + _NOISE)
    return chosen


def _best_apart(points: np.ndarray, scores: np.ndarray, chosen: list[int]) -> int:
    """Return the best point that is not chosen. One that is close to a chosen one counts less."""
    nearest = _distances(points, points[chosen]).min(axis=1, initial=np.inf)
    scores = scores * np.minimum(nearest / _SPACING, 1) ** 4
    scores[chosen] = -1
    return int(scores.argmax())


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = (first**2).sum(axis=1)[:, None] - 2 * first @ second.T + (second**2).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0))
