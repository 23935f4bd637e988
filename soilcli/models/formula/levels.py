"""The levels of text inputs that a formula tests for."""

from collections.abc import Collection, Mapping

import numpy as np

from soilcli.errors import SettingError
from soilcli.expression.graph import Expression, constant
from soilcli.expression.simplify import simplify
from soilcli.models.training import frequent_levels


def check_spelling(expression: Expression, columns: Mapping[str, np.ndarray]) -> None:
    """Refuse a level that differs from one of the table's only in letter case or spaces.

    Any other level may be absent: a published equation can cover more soils than one table has.
    """
    tested = [node.value for node in expression.nodes() if node.op == "level"]
    for name, text in tested:
        present = np.unique(columns[name]).tolist()
        for other in present if text not in present else ():
            if other.casefold().split() == text.casefold().split() and (name, other) not in tested:
                cause = f"expression: {name} has no level {text!r}. Did you mean {other!r}?"
                raise SettingError(cause, "expression")


def without_pooled_terms(
    expression: Expression, constants: Collection[str], columns: Mapping[str, np.ndarray]
) -> Expression:
    """Leave out each term whose constant would be fitted to the few rows of a pooled level.

    A term with given numbers stays, and so does one that shares its constant with other levels.
    """
    for node in expression.nodes():
        if node.op == "level" and node.value[1] not in frequent_levels(columns[node.value[0]]):
            shorter = simplify(expression.substitute({node: constant(0)}), assume_defined=True)
            if (set(expression.columns) - set(shorter.columns)).intersection(constants):
                expression = shorter
    return expression
