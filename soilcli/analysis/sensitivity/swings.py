"""The `range` method: how far the prediction swings along each input."""

import math

import numpy as np

from soilcli.analysis.curves import along, poles_along
from soilcli.analysis.sensitivity.importance import Importance, ModelAndRows, pole_note


def swing_shares(subject: ModelAndRows) -> list[Importance]:
    """Return each input's share, in percent, of the summed swings of the parametric curves."""
    model, swings, notes = subject.model, {}, {}
    for column, predicted in zip(model.inputs, along(model, model.inputs, 201), strict=True):
        poles = poles_along(model, column)
        crossed = (poles and poles[0].certain) or not np.isfinite(predicted).all()
        swing = math.nan if crossed else float(np.ptp(predicted))
        swings[column.name] = 0.0 if swing <= subject.rounding_noise else swing
        notes[column.name] = poles[0].message if poles else ""
        if crossed:
            notes[column.name] = pole_note(poles[0] if poles else None)
    total = sum(swings.values())
    for name, swing in swings.items():
        if math.isnan(total) and not math.isnan(swing):
            notes[name] = (
                f"Not ranked: it moves the prediction by {swing:.4g}, but has no share of the "
                "total, because another input runs across a pole."
            )
    return [
        Importance(name, 100 * swing / (total or 1), notes[name]) for name, swing in swings.items()
    ]
