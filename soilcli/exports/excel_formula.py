"""An equation as the formula of one spreadsheet cell, to be pasted beside a row of inputs."""

from collections.abc import Sequence
from itertools import accumulate

from openpyxl.utils import get_column_letter

from soilcli.expression.excel import ExcelNotation
from soilcli.expression.graph import Expression
from soilcli.expression.program import Program
from soilcli.models.inputs import Input

_MAX_CHARACTERS = 8192
_MAX_LEVELS = 64


class _OneCell(ExcelNotation):
    def add_step(self, name: str, formula: str) -> str:
        if len(formula) >= _MAX_CHARACTERS:
            raise OverflowError
        return f"({formula})"


def input_cells(inputs: Sequence[Input]) -> dict[str, str]:
    """Return the cell of each input: A2, B2 and so on, under a row of headers."""
    return {column.name: f"{get_column_letter(at)}2" for at, column in enumerate(inputs, 1)}


def to_formula(equation: Expression, inputs: Sequence[Input]) -> str | None:
    """Return the formula, or nothing if it is more than Excel allows in one cell."""
    program = Program.of(equation, [column.name for column in inputs])
    cells = {program.names[name]: cell for name, cell in input_cells(inputs).items()}
    levels = {
        (program.names[column.name], text): '"' + text.replace('"', '""') + '"'
        for column in inputs
        for text in column.levels or []
    }
    try:
        formula = _OneCell(cells, levels).add_program(program)[1:-1]
    except OverflowError:
        return None
    depth = max(accumulate((sign == "(") - (sign == ")") for sign in formula))
    return f"={formula}" if depth <= _MAX_LEVELS else None
