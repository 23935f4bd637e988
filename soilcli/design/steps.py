"""Design with a stepped model, such as a tree.

A tree jumps halfway between two tested values, although no specimen shows where the strength
really rises. So its prediction is trusted only at values that were tested.
"""

from itertools import product

import numpy as np
import pandas as pd

from soilcli.design.tested import as_columns
from soilcli.models.fitted import FittedModel
from soilcli.models.mixes import Mixes
from soilcli.models.predictor import Columns

_INPUTS_AT_ONCE = 5  # Every combination of neighbours is tried for so many inputs: 32 in all.


def stepped_inputs(model: FittedModel) -> list[str]:
    """Return the inputs along which the model's prediction may jump."""
    stepped = model.predictor.stepped_columns
    return [name for name in model.box if name in stepped]


def worst_neighbours(
    model: FittedModel, mixes: Columns, tested: pd.DataFrame, sign: int
) -> Columns:
    """Move each stepped input to the tested value below or above it, whichever is worse.

    Worse is lower for a `sign` of 1, and higher for -1. A mix stays as it is where neither is.
    """
    neighbours = {name: _neighbours(mixes[name], tested[name]) for name in stepped_inputs(model)}
    between = [name for name, (below, above) in neighbours.items() if (below != above).any()]
    if not between:
        return mixes
    worst, lowest = dict(mixes), sign * model.predicted(mixes)
    for start in range(0, len(between), _INPUTS_AT_ONCE):
        names = between[start : start + _INPUTS_AT_ONCE]
        for values in product(*(neighbours[name] for name in names)):
            moved = dict(zip(names, values, strict=True))
            predicted = sign * model.predicted(worst | moved)
            worse = predicted < lowest
            worst |= {name: np.where(worse, moved[name], worst[name]) for name in names}
            lowest[worse] = predicted[worse]
    return worst


class TestedLevels:
    """Says whether a mix's value of one input was tested in a mix near it."""

    __test__ = False  # For pytest, which would take it for a class of tests.

    def __init__(self, model: FittedModel, name: str, tested: pd.DataFrame) -> None:
        self.name, self.radius = name, model.domain.radius
        rows = tested[tested[model.target].notna()]
        columns = self._as_level(as_columns(rows[[column.name for column in model.inputs]]))
        spans = {key: span for key, span in model.domain.mixes.spans.items() if key != name}
        self.mixes = Mixes.of(columns, np.zeros(len(rows)), np.arange(len(rows)), spans).stored()

    def hold(self, mixes: Columns) -> np.ndarray:
        points = self._as_level(mixes)
        nearest, distance = self.mixes.nearest(points)
        same = self.mixes.columns[self.name][nearest] == points[self.name]
        return same & (self.mixes.beyond_levels(points, distance) <= self.radius)

    def _as_level(self, mixes: Columns) -> Columns:
        return {**mixes, self.name: (mixes[self.name].round(9) + 0.0).astype(str)}


def _neighbours(values: np.ndarray, tested: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return the tested values just below and just above. Both are the value, if tested."""
    levels = np.unique(tested.dropna())
    rounding = 1e-9 * np.ptp(levels)  # A derived value can miss its level by this much.
    below = np.searchsorted(levels, values + rounding, side="right") - 1
    above = np.searchsorted(levels, values - rounding, side="left")
    return levels.take(below, mode="clip"), levels.take(above, mode="clip")
