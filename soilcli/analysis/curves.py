"""A model along one input at a time, with the other inputs at their typical values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.predictor import GROUP, Columns
from soilcli.tabular.gaps import is_text

_BATCH_CELLS = 2_000_000


def curves(model: FittedModel, points: int = 60) -> pd.DataFrame:
    """Return `input`, `value`, `predicted` and `pole`, which marks a whole curve that has one."""
    numeric = [column for column in model.inputs if column.low is not None]
    # A model that is finite over the whole box needs no search along each input.
    has_poles = bool(model.predictor.poles(model.box))
    rows = [
        (column.name, value, prediction, pole)
        for column, predicted in zip(numeric, along(model, numeric, points), strict=True)
        for pole in [has_poles and any(pole.certain for pole in poles_along(model, column))]
        for value, prediction in zip(values_of(column, points), predicted, strict=True)
    ]
    return pd.DataFrame(rows, columns=["input", "value", "predicted", "pole"])


def values_of(column: Input, points: int) -> np.ndarray:
    """Return evenly spaced values over an input's range, or a text input's levels."""
    if column.low is None or column.high is None:
        return np.array(column.levels, dtype=object)
    return np.linspace(column.low, column.high, points)


def along(model: FittedModel, columns: Sequence[Input], points: int) -> list[np.ndarray]:
    """Return the predictions at `values_of` each of these inputs."""
    typical = {column.name: np.array([column.typical]) for column in model.inputs}
    changes = [{column.name: values_of(column, points)} for column in columns]
    return predict_changed(model, typical, changes)


def poles_along(model: FittedModel, column: Input) -> list[Pole]:
    """Return the poles that an input runs across."""
    others = {other.name: other.typical for other in model.inputs if other is not column}
    texts = {name: value for name, value in others.items() if isinstance(value, str)}
    held = {
        name: (value, value) for name, value in others.items() if isinstance(value, int | float)
    }
    return model.predictor.poles({**model.box, **held}, texts)


def predict_changed(
    model: FittedModel, rows: Columns, changes: Sequence[Columns]
) -> list[np.ndarray]:
    """Return the predictions for each change, which gives new values to some inputs of the rows.

    The rows are repeated to a change's length. Many changes share one call of the predictor,
    since a call has a price for each tree and node.
    """
    names = model.predictor.columns or [model.inputs[0].name]
    names = [*names, GROUP] if GROUP in rows else names
    base = {n: rows[n].astype(object if is_text(rows[n]) else float) for n in names}
    lengths = [len(next(iter(change.values()))) for change in changes]
    step = max(1, _BATCH_CELLS // (len(names) * max(lengths, default=1)))
    predicted = []
    for first in range(0, len(changes), step):
        ends = np.cumsum(lengths[first : first + step])
        stacked = {name: np.tile(column, ends[-1] // len(column)) for name, column in base.items()}
        for change, end in zip(changes[first : first + step], ends, strict=True):
            for name in change.keys() & stacked.keys():
                stacked[name][end - len(change[name]) : end] = change[name]
        predicted += np.split(model.predictor.predict(stacked), ends[:-1])
    return predicted
