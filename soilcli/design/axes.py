"""The values that a varied input may take."""

import math

import numpy as np
import pandas as pd

from soilcli.design.basis import Basis
from soilcli.errors import InputError
from soilcli.models.inputs import Input
from soilcli.tabular.vocabulary import words

_MAX_VALUES = 100_000
_TIME_WORDS = {"day", "days", "age", "curing", "time", "cycle", "cycles", "blows", "layers"}


def limits(basis: Basis, name: str) -> tuple[float, float]:
    """Return a numeric input's tested range, narrowed by --range."""
    column = basis.inputs[name]
    assert column.low is not None and column.high is not None
    least, most = basis.request.range.get(name, (None, None))
    low = column.low if least is None else max(least, column.low)
    high = column.high if most is None else min(most, column.high)
    if low > high:
        raise InputError(
            f"--range {name}: keep to the tested range, {column.low:g} to {column.high:g}."
        )
    return low, high


def axis(basis: Basis, name: str, tested_only: bool, weighable: bool) -> np.ndarray:
    """Return an input's values in rising order: multiples of its --step, or round values."""
    low, high = limits(basis, name)
    step, tested = basis.request.step.get(name), basis.training[name].dropna()
    if tested_only:
        values = np.unique(tested[tested.between(low, high)])
        values = values[on_steps(values, step)] if step else values
    elif step:
        if (high - low) / step > _MAX_VALUES:
            raise InputError(f"--step {name}={step:g} gives over {_MAX_VALUES:,} values. Raise it.")
        values = _multiples(step, low, high)
    elif low == high:
        values = np.array([low])
    elif weighable:
        values = _multiples(_weighable_step(basis.inputs[name], high - low, tested), low, high)
        values = values if len(values) else np.array([low, high])
    else:
        fine = 10.0 ** math.floor(math.log10((high - low) / 200))
        values = np.unique([low, *_multiples(fine, low, high), high])
    if not len(values):
        kind = "tested value" if tested_only else "value"
        rule = f" is a multiple of {step:g}" if step else " exists"
        advice = " A stepped model proposes tested values only." * tested_only
        raise InputError(
            f"No {kind} of {name} from {low:g} to {high:g}{rule}.{advice} Change --range or --step."
        )
    return values


def on_steps(values: np.ndarray, step: float) -> np.ndarray:
    return np.isclose(values / step, np.round(values / step), rtol=0, atol=1e-7)


def _multiples(step: float, low: float, high: float) -> np.ndarray:
    counts = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return np.clip([float(f"{value:.12g}") for value in counts * step], low, high)


def _weighable_step(column: Input, width: float, tested: pd.Series) -> float:
    """Return 1, 2 or 5 times a power of ten, for 20 to 50 steps. Days and counts stay whole."""
    power = 10.0 ** math.floor(math.log10(width / 20))
    step = max(factor * power for factor in (1, 2, 5) if factor * power <= width / 20 * 1.000001)
    counted = column.unit == "days" or _TIME_WORDS.intersection(words(column.name))
    is_flag = set(tested) <= {0, 1}
    return max(step, 1.0) if (counted or is_flag) and (tested % 1 == 0).all() else step
