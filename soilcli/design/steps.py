"""Design with a stepped model, such as a tree.

A tree jumps halfway between two tested values, although no specimen shows where the strength
really rises. So its prediction is trusted only at values that were tested.
"""

from itertools import product

import numpy as np
import pandas as pd

from soilcli.models.fitted import FittedModel

_INPUTS_AT_ONCE = 5  # Every combination of neighbours is tried for so many inputs: 32 in all.


def stepped_inputs(model: FittedModel) -> list[str]:
    """Return the inputs along which the model's prediction may jump."""
    return [name for name in model.box if name in model.predictor.stepped_columns]


def weakest_neighbours(
    model: FittedModel, mixes: pd.DataFrame, tested: pd.DataFrame
) -> pd.DataFrame:
    """Move each stepped input to the tested value below or above it, whichever is weaker.

    A mix stays as it is where that does not lower its prediction.
    """
    neighbours = {name: _neighbours(mixes[name], tested[name]) for name in stepped_inputs(model)}
    between = [name for name, (below, above) in neighbours.items() if (below != above).any()]
    weakest, lowest = mixes.copy(), _predicted(model, mixes)
    for start in range(0, len(between), _INPUTS_AT_ONCE):
        names = between[start : start + _INPUTS_AT_ONCE]
        for values in product(*(neighbours[name] for name in names)):
            moved = weakest.assign(**dict(zip(names, values, strict=True)))
            predicted = _predicted(model, moved)
            weaker = predicted < lowest
            weakest.loc[weaker, names] = moved.loc[weaker, names]
            lowest[weaker] = predicted[weaker]
    return weakest


def _neighbours(values: pd.Series, tested: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return the tested values just below and just above. Both are the value, if tested."""
    levels = np.unique(tested)
    rounding = 1e-9 * np.ptp(levels)  # A derived value can miss its level by this much.
    below = np.searchsorted(levels, values + rounding, side="right") - 1
    above = np.searchsorted(levels, values - rounding, side="left")
    return levels.take(below, mode="clip"), levels.take(above, mode="clip")


def _predicted(model: FittedModel, mixes: pd.DataFrame) -> np.ndarray:
    return model.predicted({name: mixes[name].to_numpy() for name in mixes.columns})
