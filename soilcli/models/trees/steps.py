"""The codes of an input that is not a column of short decimals: converted, computed or very wide.

Its steps are found from its values, so that a measured input has the same codes in any unit.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

_EPSILON = float(np.finfo(np.float64).eps)
MAX_STEPS = 2**22  # Well inside the whole numbers that float32 holds.


@dataclass(frozen=True)
class Steps:
    """The distinct values of one input in rising order, and the code of each."""

    values: np.ndarray
    codes: np.ndarray
    whole: bool
    """Whether the codes are whole numbers, in exact proportion to the values."""

    def decoded(self, thresholds: np.ndarray) -> np.ndarray:
        """Return thresholds in the table's units that split the values as these split the codes."""
        values = self.values
        gap = np.searchsorted(self.codes, thresholds, side="right").clip(1, len(values) - 1)
        low, high = values[gap - 1], values[gap]
        below, above = self.codes[gap - 1], self.codes[gap]
        exact = low + (high - low) * ((thresholds - below) / (above - below))
        short = self._shortened(exact)
        usable = (low <= short) & (short < high)
        return np.where(usable, short, np.minimum(exact, np.nextafter(high, low)))

    def _shortened(self, thresholds: np.ndarray) -> np.ndarray:
        """Drop the digits that are rounding error."""
        if not self.whole:
            error = 2.0**-23 * (thresholds - self.values[0]) + _EPSILON * np.abs(thresholds)
            return _rounded(thresholds, _decimals(error))
        decimals = _decimals(8 * _EPSILON * np.abs(self.values[[0, -1]]).max())
        sample = self.values[:: 1 + len(self.values) // 64]
        if (_rounded(sample, decimals) == sample).all():
            return _rounded(thresholds, decimals)
        # Computed values have stray last digits. One that sits on the threshold still goes left.
        return _rounded(thresholds + 10.0**-decimals, decimals)


def in_steps(column: np.ndarray) -> tuple[np.ndarray, Steps]:
    """Return the code of each row, and the `Steps` that decode thresholds."""
    values, position = np.unique(column, return_inverse=True)
    offsets, gaps = values - values[0], np.diff(values)
    if steps := _count_steps(values):
        codes = np.rint(offsets * (steps / (offsets[-1] or 1.0)))
    else:
        apart = gaps > np.minimum(256 * _EPSILON * np.abs(values[1:]), 1e-9 * offsets[-1])
        firsts = offsets[np.append(True, apart)] / max(gaps[apart].min(), 1e-30 * offsets[-1])
        codes = _distinct_float32(firsts)[np.append(0, np.cumsum(apart))]
    return codes[position], Steps(values, codes, steps > 0)


def _count_steps(values: np.ndarray) -> int:
    """Return the fewest equal steps from first to last value that land on every value, or 0."""
    span = values[-1] - values[0]
    if span == 0:
        return 1
    shares = (values - values[0]) / span
    error = 8 * _EPSILON * max(-values[0], values[-1]) / span
    most = max(1, min(MAX_STEPS, int(error**-0.5)))
    steps = 1
    while (missed := np.abs(shares * steps - np.rint(shares * steps)) > error * steps).any():
        finer = Fraction(shares[missed.argmax()]).limit_denominator(most).denominator
        if steps % finer == 0 or (steps := math.lcm(steps, finer)) > most:
            return 0
    # Values many decades below the largest are closer than `error`, and still differ.
    merged = np.diff(np.rint(shares * steps)) == 0
    return 0 if (np.diff(values) > 1e-9 * np.abs(values[1:]))[merged].any() else steps


def _distinct_float32(rising: np.ndarray) -> np.ndarray:
    """Return float32 numbers in proportion to these, moved up where they would become equal.

    The first is 0. From 16 on, neighbouring float32 numbers are well over 1e-7 apart.
    """
    rounded = np.append(0.0, 16 * np.maximum(rising[1:], 1.0)).astype(np.float32)
    order = np.arange(len(rising), dtype=np.int32)
    bits = np.maximum.accumulate(rounded.view(np.int32) - order) + order
    return bits.view(np.float32).astype(np.float64)


def _decimals(error: np.ndarray) -> np.ndarray:
    return np.floor(-np.log10(np.maximum(error, 1e-300)))


def _rounded(numbers: np.ndarray, decimals: np.ndarray) -> np.ndarray:
    """Round as Python's `round` does. Powers of ten are exact up to 1e22, which is the fast way."""
    decimals = np.broadcast_to(decimals, numbers.shape)
    up, down = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)
    result = np.rint(numbers * up / down) * down / up
    for i in np.flatnonzero(np.abs(decimals) > 22):
        result[i] = round(float(numbers[i]), int(decimals[i]))
    return result
