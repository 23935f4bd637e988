"""Where an equation is infinite or undefined inside a box of inputs."""

import math

from soilcli.expression.evaluate import Box, interval
from soilcli.expression.graph import Expression


def is_finite(expression: Expression, box: Box) -> bool:
    """Return whether interval arithmetic proves the expression finite over the whole box."""
    return not math.isnan(interval(expression, box)[0])
