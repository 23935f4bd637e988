"""The digits that a typeset equation needs."""

import numpy as np

from soilcli.expression.evaluate import evaluate
from soilcli.models.fitted import FittedModel

MAX_EXACT = 8
"""An equation whose constants have no more digits is printed exactly."""


def digits_needed(model: FittedModel) -> int:
    """Return the fewest digits, from 4, to which an equation's constants can be rounded.

    Rounding may move the prediction by 0.1 % of its spread, at 19 of 20 points in the tested range.
    """
    equation = model.predictor.equation
    assert equation
    if equation.rounded(MAX_EXACT) is equation:
        return next(digits for digits in range(4, 17) if equation.rounded(digits) is equation)
    rng = np.random.default_rng(0)
    points = {
        c.name: rng.choice(c.levels, 200) if c.levels else rng.uniform(*model.box[c.name], 200)
        for c in model.inputs
    }
    exact = evaluate(equation, points)
    defined = np.isfinite(exact)
    if not defined.any():
        return 17
    # Quartiles, because a pole makes the full spread meaningless.
    allowed = 1e-3 * (np.ptp(np.percentile(exact[defined], [25, 75])) or abs(exact[defined][0]))
    for digits in range(4, 17):
        values = evaluate(equation.rounded(digits), points)
        if np.mean(np.abs(values[defined] - exact[defined]) <= allowed) >= 0.95:
            return digits
    return 17
