"""The order among the runs of a search, and among models: safety first, then the error."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression
from soilcli.expression.poles import is_finite
from soilcli.models.problem import box_of


class Standing(NamedTuple):
    """Of the runs of one search, that with the least standing is kept."""

    unproven: bool
    """Whether the equation is not proven finite over the box of the training inputs."""
    train_mse: float


def standing(
    expression: Expression, columns: Mapping[str, np.ndarray], measured: np.ndarray
) -> Standing:
    """Judge an equation in the table's units on its training rows."""
    error = mean_squared_error(measured, evaluate(expression, columns))
    return Standing(not is_finite(expression, box_of(columns)), error)


class Merit(NamedTuple):
    """Of a target's models, that with the least of these is recommended."""

    undefined: bool
    unvalidated: bool
    has_poles: bool
    mse: float
    """Out of fold or, for a model without validation, on the training rows."""


def merit(mse: float, validated: bool, has_poles: bool) -> Merit:
    return Merit(bool(np.isinf(mse)), not validated, has_poles, mse)


def mean_squared_error(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return the error by which fits are ordered: infinite, not NaN, where a fit is undefined."""
    with np.errstate(all="ignore"):
        error = float(np.mean((measured - predicted) ** 2))
    return np.inf if np.isnan(error) else error
