"""Inputs as scikit-learn's trees can take them, and their thresholds back in the table's units.

scikit-learn rounds inputs to float32 and does not split values that are less than 1e-7 apart.
Each input is therefore recoded as its distance from its lowest value, counted in small steps. A
tree depends only on the proportions of these codes, and so is the same in any unit.
"""

import numpy as np

from soilcli.models.trees.steps import MAX_STEPS, Steps, in_steps

_MOST_DECIMALS = 22  # Larger powers of ten are not exact.
_LARGEST_COUNT = 2.0**40  # Leaves the digits that tell a threshold from its neighbours.


class Coding:
    """The float32 `codes` of a matrix. Short decimals, the usual case, are coded all at once."""

    def __init__(self, X: np.ndarray) -> None:
        gaps = np.isnan(X)
        if gaps.any():  # A copy of the lowest value changes no other code.
            X = np.where(gaps, np.nan_to_num(np.fmin.reduce(X, axis=0)), X)
        low, high = X.min(axis=0), X.max(axis=0)
        with np.errstate(all="ignore"):
            room = np.minimum(MAX_STEPS / (high - low), _LARGEST_COUNT / np.maximum(high, -low))
            self._per_unit = 10.0 ** np.clip(np.floor(np.log10(room)), 0, _MOST_DECIMALS)
            self._first = np.rint(low * self._per_unit)
            counts = np.rint(X * self._per_unit)
            decimal = (counts / self._per_unit == X).all(axis=0) & (room >= 1)
            self.codes = (counts - self._first).astype(np.float32, order="F")
        self._others: dict[int, Steps] = {}
        for i in np.flatnonzero(~decimal).tolist():
            self.codes[:, i], self._others[i] = in_steps(X[:, i])
        self.codes[gaps] = np.nan

    def decoded(self, feature: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Return thresholds in the table's units that split the rows as these split their codes."""
        # A random threshold just below a code must not be rounded up to it.
        clear = np.minimum(thresholds, np.floor(thresholds) + 0.999)
        result = (self._first[feature] + clear) / self._per_unit[feature]
        for i, steps in self._others.items():
            if len(splits := np.flatnonzero(feature == i)):
                # A split of the gaps from all values has its threshold at or above the last code.
                inner = thresholds[splits] < steps.codes[-1]
                result[splits] = np.where(np.isinf(thresholds[splits]), np.inf, steps.values[-1])
                result[splits[inner]] = steps.decoded(thresholds[splits[inner]])
        return result
