"""Whether an equation keeps the rules of docs/symbolic.md, judged by sampling its predictions.

Nothing here is shared with the model's own checks. The curves have many more points, spaced
evenly, and pass through other rows.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

N_POINTS, N_ROWS, N_RANDOM = 201, 60, 5000
TOLERANCE = 0.005
"""A smaller share of the target's range is no movement."""
SANE = 5
"""How many of the target's ranges a curve may leave that range by."""
Predict = Callable[[pd.DataFrame], np.ndarray]


def broken_rules(predict: Predict, X: pd.DataFrame, y: pd.Series, doses=()) -> set[str]:
    """Return the rules that are broken. `doses` names the inputs that can be zero."""
    rng, span = np.random.default_rng(1), np.ptp(y)
    low, high = X.min(), X.max()
    lowest = np.maximum(2 * low - high, low / 2).where(low >= 0, 2 * low - high)
    lowest[list(doses)] = 0.0
    highest = (2 * high - low).where(X.nunique() > 2, high)
    broken = set()
    if not np.isfinite(predict(_random_points(lowest, highest, rng))).all():
        broken.add("undefined")
    if y.min() >= 0 and predict(_random_points(low, high, rng)).min() < 0:
        broken.add("negative")
    rows = X.iloc[rng.permutation(len(X))[:N_ROWS]]
    for name in X.columns[X.nunique() > 2]:
        inside = np.linspace(low[name], high[name], N_POINTS)
        below = np.linspace(lowest[name], low[name], 21)[:-1]
        above = np.linspace(high[name], highest[name], 101)[1:]
        points = rows.loc[rows.index.repeat(N_POINTS + 120)].copy()
        points[name] = np.tile(np.r_[below, inside, above], len(rows))
        plain = abs(spearmanr(X[name], y).statistic) > 0.9
        for curve in predict(points).reshape(len(rows), -1):
            tested = curve[20:-100]
            turns = _turns(tested, TOLERANCE * span)
            faults = {
                "undefined": not np.isfinite(curve).all(),
                "stepped": _has_step(tested, span),
                "kinked": _has_kink(tested, span),
                "wavy": turns > (0 if plain else 2),
                "too large": curve.max() > y.max() + SANE * span
                or curve.min() < y.min() - SANE * span,
                "turns beyond": _turns(curve, TOLERANCE * span) > _turns(tested, 1e-9 * span),
            }
            broken.update(rule for rule, fault in faults.items() if fault)
    return broken


def _random_points(low: pd.Series, high: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    """Half of all values lie on a face of the box, where most faults are."""
    shares = rng.uniform(-0.5, 1.5, (N_RANDOM, len(low))).clip(0, 1)
    return pd.DataFrame(shares * (high - low).to_numpy() + low.to_numpy(), columns=low.index)


def _has_step(curve: np.ndarray, span: float) -> bool:
    """Return whether 0.5 % of an input's range moves the curve by a quarter of the span."""
    return bool(np.abs(np.diff(curve)).max() > span / 4)


def _has_kink(curve: np.ndarray, span: float) -> bool:
    """Return whether the slope changes much more at one place than just before and after it."""
    bends = np.abs(np.diff(curve, 2)) * N_POINTS / span
    return bool((bends[2:-2] > 0.05 + 4 * np.maximum(bends[:-4], bends[4:])).any())


def _turns(curve: np.ndarray, tolerance: float) -> int:
    """Count the changes of direction between stretches that each move by the tolerance."""
    steps = np.diff(curve)
    starts = np.flatnonzero(np.diff(np.sign(steps), prepend=np.nan))
    stretches = np.add.reduceat(steps, starts)
    return int(np.count_nonzero(np.diff(np.sign(stretches[np.abs(stretches) > tolerance]))))
