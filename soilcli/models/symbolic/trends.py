"""The inputs with which the rows of a table plainly rise or fall."""

import numpy as np

MIN_PAIRS = 6
MIN_AGREEMENT = 0.6
"""Kendall's tau of a plain trend: four of five pairs of rows agree with it."""
MAX_ROWS = 300
"""An input that no series varies alone is judged on the pairs among this many rows."""


def plain_trends(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return for each feature 1 if the rows plainly rise with it, -1 if they fall, or else 0.

    Rows that differ in that feature alone are compared, if enough do. Otherwise all rows are.
    """
    ranks = np.column_stack([np.unique(x, return_inverse=True)[1] for x in X.T])
    # Rows with equal hashes are equal. Taking a feature's part away leaves the hash of the others.
    parts = ranks * np.random.default_rng(0).integers(2**40, size=X.shape[1])
    trends = np.zeros(X.shape[1])
    for j, (level, series) in enumerate(zip(ranks.T, parts.sum(axis=1) - parts.T, strict=True)):
        lower, upper = np.nonzero((series[:, None] == series) & (level[:, None] < level))
        if len(lower) < max(MIN_PAIRS, len(y) / 10):
            stride = -(-len(y) // MAX_ROWS)
            lower, upper = stride * np.array(np.nonzero(level[::stride, None] < level[::stride]))
        if len(lower) >= MIN_PAIRS:
            trends[j] = _trend(level[lower], level[upper], np.sign(y[upper] - y[lower]))
    return trends


def _trend(lower: np.ndarray, upper: np.ndarray, rises: np.ndarray) -> float:
    """Judge pairs of rows, given as their two levels and the sign of the target's change."""
    tau, top = rises.mean(), upper.max()
    quarter = max(1, top // 4)
    # An optimum near an end leaves most pairs in agreement, but not the pairs at that end.
    for end in (rises[upper <= quarter], rises[lower >= top - quarter]):
        if len(end) and np.sign(tau) * end.mean() <= -MIN_AGREEMENT / 2:
            return 0.0
    return float(np.sign(tau)) if abs(tau) >= MIN_AGREEMENT else 0.0
