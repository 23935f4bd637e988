"""Refusing new rows whose units are not those that a model was fitted in."""

import numpy as np

from soilcli.errors import TableError
from soilcli.folder.model import FittedModel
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
    for column in (column for column in model.inputs if column.name in model.box):
        low, high = model.box[column.name]
        if (table.unit(column.name) or "") + (column.unit or "") != "%":
            continue
        values = table.numbers(column.name)
        values = values[np.abs(values) > 0]
        converted = values * 100 if column.unit else values / 100
        inside = [np.isclose(v, v.clip(low, high), atol=0) for v in (values, converted)]
        if inside[1].any() and not inside[0].any():
            given, fitted = ("fractions", "percentages")[:: 1 if column.unit else -1]
            raise TableError(
                f"{table.path}: {table.find(column.name)!r} seems to hold {given}, and the model "
                f"was fitted to {fitted}, from {low:g} to {high:g}. Convert the column or, if it "
                f"is right, {'add (%) to its header' if column.unit else 'remove its % signs'}."
            )
