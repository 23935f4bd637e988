"""How far a table's numbers may lie from the truth through rounding, and what that allows."""

from collections.abc import Mapping

import numpy as np

from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression

Columns = Mapping[str, np.ndarray]

_MAX_DIGITS = 9  # A value with more significant digits was not rounded by anyone.
_SAMPLE = 500


def half_steps(values: np.ndarray) -> np.ndarray:
    """Return half a unit of each value's last digit, for fixed decimals or significant digits."""
    sample = np.abs(values[values != 0][:_SAMPLE])
    leading = np.floor(np.log10(sample) + 1e-12)
    digits = np.arange(1, _MAX_DIGITS + 1)
    scaled = sample[:, None] / 10.0 ** (leading[:, None] + 1 - digits)
    whole = np.abs(scaled - np.round(scaled)) <= 1e-13 * scaled
    if not len(sample) or not whole[:, -1].all():
        return np.zeros(len(values))
    needed = digits[whole.argmax(axis=1)]
    decimal = 10.0 ** (leading + 1 - needed).min()
    with np.errstate(divide="ignore"):
        significant = 10.0 ** (np.floor(np.log10(np.abs(values)) + 1e-12) + 1 - needed.max())
    # Without the cap, 1000, 2000 and 3000 would pass for values rounded to thousands.
    return np.minimum(np.maximum(decimal, significant) / 2, 0.05 * sample.max())


def input_half_steps(values: np.ndarray) -> np.ndarray:
    """Like `half_steps`, but zero for the levels of a design: 7, 14 and 28 days are exact."""
    half = half_steps(values)
    levels, step = np.unique(values), 2 * np.median(half)
    repeated = len(levels) <= len(values) / 2
    sparse = len(levels) <= 6 or np.median(np.diff(levels)) > 1.5 * step
    coarse = step > 0.01 * np.median(np.abs(levels))
    return np.zeros(len(values)) if repeated and sparse and coarse else half


def propagated(formula: Expression, columns: Columns, half: Columns) -> np.ndarray:
    """Return how far rounding of its inputs can move the formula in each row, to first order."""
    names = formula.columns
    cases = {
        name: np.concatenate(
            [columns[name] + half[name] * (name == moved) for moved in [None, *names]]
        )
        for name in names
    }
    unmoved, *moved = evaluate(formula, cases).reshape(len(names) + 1, -1)
    return np.abs(np.array(moved) - unmoved).sum(axis=0)
