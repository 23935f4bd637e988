"""What is asked of a design, checked against the model and its training rows."""

import math
from collections.abc import Mapping
from typing import Literal

import pandas as pd

from soilcli.errors import InputError, suggest
from soilcli.models.fitted import FittedModel, Input

Bound = Literal["lower", "predicted"]


def input_named(model: FittedModel, name: str) -> Input:
    inputs = {column.name: column for column in model.inputs}
    if name not in inputs:
        raise InputError(
            f"The model of {model.target} has no input {name!r}. {suggest(name, inputs)}"
        )
    return inputs[name]


def checked_request(
    model: FittedModel, at_least: float, minimise: str, fixed: Mapping[str, object], bound: Bound
) -> Input:
    """Return the input to minimise, or raise `InputError` if the request cannot be answered."""
    dose = input_named(model, minimise)
    if not math.isfinite(at_least):
        raise InputError(f"--at-least must be a finite number, not {at_least}.")
    if dose.low == dose.high:
        reason = "is text" if dose.levels else "has one value in every training row"
        raise InputError(f"{minimise!r} {reason}, so it cannot be minimised. Name a dose.")
    if minimise in fixed:
        raise InputError(f"{minimise!r} cannot be both minimised and fixed. Leave it out of --fix.")
    if bound == "lower" and model.interval is None:
        raise InputError(
            f"The model {model.name!r} has no prediction interval, and so no lower bound. Choose a "
            "validated model with --model, or design without a margin by --bound predicted."
        )
    return dose


def checked_value(column: Input, value: float | str) -> float | str:
    """Return a value of --fix as a number in the tested range, or as a level of a text input."""
    place = f"--fix {column.name}={value}"
    if column.low is None or column.high is None:
        if value not in (levels := column.levels or []):
            raise InputError(f"{place}: no row has that {column.name}. {suggest(value, levels)}")
        if value in column.pooled:
            raise InputError(f"{place}: too few training rows have it for the model to know it.")
        return value
    try:
        number = float(value)
    except ValueError:
        raise InputError(f"{place}: that is not a number. Use a point for decimals.") from None
    if not column.low <= number <= column.high:
        raise InputError(f"{place}: keep to the tested range, {column.low:g} to {column.high:g}.")
    return number


def rows_of_levels(
    model: FittedModel, rows: pd.DataFrame, given: Mapping[str, float | str]
) -> tuple[dict[str, str], pd.DataFrame]:
    """Return a level for each text input, and the rows that have all these levels.

    An input that is not given gets its most frequent level.
    """
    names = [column.name for column in model.inputs if column.levels is not None]
    texts = {}
    for name in sorted(names, key=lambda name: name not in given):
        texts[name] = str(given.get(name) or rows[name].mode()[0])
        rows = rows[rows[name] == texts[name]]
        if rows.empty:
            both = " with ".join(f"{name} = {text}" for name, text in texts.items())
            raise InputError(f"No training row has {both}. Fix a combination that was tested.")
    return texts, rows
