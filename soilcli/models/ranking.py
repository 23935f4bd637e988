"""The order among the runs of a search: safety first, then the error."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from soilcli.expression.poles import is_finite
from soilcli.models.predictor import Columns, Predictor
from soilcli.models.training import box_of

T = TypeVar("T")


class RunSortKey(NamedTuple):
    unproven: bool
    """Whether the equation is not proven finite over the box of the training inputs."""
    train_mse: float


def run_sort_key(
    predictor: Predictor, columns: Columns, measured: np.ndarray, predicted: np.ndarray, runs: int
) -> RunSortKey:
    """Judge one of so many runs on its training rows. A run without rivals needs no proof."""
    equation = predictor.equation if runs > 1 else None
    unproven = equation is not None and not is_finite(equation, box_of(columns))
    return RunSortKey(unproven, mean_squared_error(measured, predicted))


def best_run(runs: Sequence[T], keys: Sequence[RunSortKey]) -> T:
    """Return the run that is kept: the first of those with the least key."""
    return runs[keys.index(min(keys))]


def mean_squared_error(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return the error by which fits are ordered: infinite, not NaN, where a fit is undefined."""
    with np.errstate(all="ignore"):
        error = float(np.mean((measured - predicted) ** 2))
    return np.inf if np.isnan(error) else error
