"""The `shap` method: the mean size of each input's Shapley values."""

import math

import numpy as np

from soilcli.analysis.sensitivity.importance import Importance, ModelAndRows, pole_note


def mean_absolute_values(subject: ModelAndRows) -> list[Importance]:
    """A mixed row that lands on a pole spoils the values of every input."""
    model, found = subject.model, subject.shapley
    values = found.values.to_numpy()
    pole = next((pole for pole in model.predictor.poles(model.box) if pole.certain), None)
    if not np.isfinite(values).all() or (pole and not subject.stays_near(found.extremes)):
        return [Importance(column.name, math.nan, pole_note(pole)) for column in model.inputs]
    note = f"No mixed row lands on the pole. {pole.message}" if pole else ""
    sizes = np.abs(values).mean(axis=0)
    sizes[sizes <= subject.rounding_noise] = 0.0
    return [Importance(c.name, size, note) for c, size in zip(model.inputs, sizes, strict=True)]
