"""Refusing new rows whose units are not those that a model was fitted in."""

import numpy as np

from soilcli.errors import TableError
from soilcli.models.fitted import FittedModel
from soilcli.tabular.names import same_unit
from soilcli.tabular.table import Table


def check_units(model: FittedModel, table: Table) -> None:
    for column in model.inputs:
        unit = table.unit(column.name)
        if unit and column.unit and not same_unit(unit, column.unit):
            raise TableError(
                f"{table.path}: {table.find(column.name)!r} is in {unit}, and the model was fitted "
                f"in {column.unit}. Convert the column, and name that unit or none in its header."
            )


def check_percentages(model: FittedModel, table: Table) -> None:
    """Refuse percentages for fractions, or the reverse, where only one side states its unit.

    The sign is a column that lies wholly outside the tested range, and reaches it once converted.
    """
    units = {column.name: column.unit or None for column in model.inputs}
    for name, (low, high) in model.box.items():
        if {table.unit(name), units[name]} != {"%", None}:
            continue
        if units[name]:
            given, fitted, fix = "fractions", "percentages", "add (%) to its header"
        else:
            given, fitted, fix = "percentages", "fractions", "remove its % signs"
        values = table.numbers(name)
        values = values[np.abs(values) > 0]
        converted = values * 100 if units[name] else values / 100
        if _any_within(converted, low, high) and not _any_within(values, low, high):
            raise TableError(
                f"{table.path}: {table.find(name)!r} seems to hold {given}, and the model was "
                f"fitted to {fitted}, from {low:g} to {high:g}. Convert the column or, if it is "
                f"right, {fix}."
            )


def _any_within(values: np.ndarray, low: float, high: float) -> bool:
    return bool(np.isclose(values, values.clip(low, high), atol=0).any())
