"""A model along one input at a time, with the other inputs at their typical values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel, Input
from soilcli.models.predictor import Columns


def curves(model: FittedModel, points: int = 60) -> pd.DataFrame:
    """Return `input`, `value`, `predicted` and `pole`, which marks a whole curve that has one."""
    numeric = [column for column in model.inputs if column.name in model.box]
    rows = [
        (column.name, value, prediction, pole)
        for column, predicted in zip(numeric, along(model, numeric, points), strict=True)
        for pole in [any(pole.certain for pole in poles_along(model, column))]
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
    cases = []
    for column in columns:
        values = values_of(column, points)
        typical = {other.name: np.full(len(values), other.typical) for other in model.inputs}
        cases.append({**typical, column.name: values})
    return predict_cases(model, cases)


def poles_along(model: FittedModel, column: Input) -> list[Pole]:
    """Return the poles that an input runs across."""
    others = {other.name: other.typical for other in model.inputs if other is not column}
    texts = {name: value for name, value in others.items() if isinstance(value, str)}
    held = {
        name: (value, value) for name, value in others.items() if isinstance(value, int | float)
    }
    return model.predictor.poles({**model.box, **held}, texts)


def predict_cases(model: FittedModel, cases: Sequence[Columns]) -> list[np.ndarray]:
    """Predict several sets of rows in one pass, since each pass has a price per tree and node."""
    if not cases:
        return []
    names = model.predictor.columns or [model.inputs[0].name]
    stacked = {name: np.concatenate([case[name] for case in cases]) for name in names}
    ends = np.cumsum([len(case[names[0]]) for case in cases])
    return np.split(model.predictor.predict(stacked), ends[:-1])
