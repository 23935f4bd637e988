"""model.xlsx: an equation or a single tree as a workbook of live formulas."""

from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from soilcli.exports.cells import put_row, set_text, set_widths
from soilcli.exports.excel_interval import write_interval
from soilcli.exports.excel_range import number, write_range_test
from soilcli.expression.excel import ExcelNotation
from soilcli.expression.program import Program
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input

_FIRST_INPUT_ROW = 10
_YELLOW = PatternFill("solid", fgColor="FFF2CC")


def write_workbook(model: FittedModel, program: Program, path: Path) -> None:
    """Write the sheets Model (inputs and results), Steps, Range, Tested, Interval and Levels."""
    book = Workbook()
    sheet, steps = book.active, book.create_sheet("Steps")
    sheet.title = "Model"
    rows = dict(enumerate(model.inputs, _FIRST_INPUT_ROW))
    cells = {program.names[column.name]: f"Model!B{row}" for row, column in rows.items()}
    levels: dict[tuple[str, str], str] = {}
    put_row(sheet, _FIRST_INPUT_ROW - 1, ["Input", "Value", "Unit", "Lowest", "Highest"], bold=True)
    for row, column in rows.items():
        put_row(sheet, row, [column.name, column.typical, column.unit, column.low, column.high])
        sheet[f"B{row}"].fill = _YELLOW
        if column.name not in model.predictor.columns:
            sheet[f"H{row}"] = "Not used for the prediction"
        for text, cell in _list_levels(book, column, row).items():
            levels[program.names[column.name], text] = cell
    notation = ExcelNotation(cells, levels)
    result = notation.add_program(program)
    for step in notation.steps:
        steps.append(step)
    _write_results(sheet, model, f"Steps!{result}", rows)
    write_range_test(book, model, rows)
    write_interval(book, model, rows)
    if notation.exact_sums:
        put_row(sheet, 3, ["On the sheet Steps, FV(0,1,b,-a) is a - b without rounding to 0."])
    set_widths(sheet, (30, 16, 12, 12, 12))
    book.save(path)


def _write_results(sheet: Any, model: FittedModel, result: str, rows: dict[int, Input]) -> None:
    put_row(sheet, 1, [f"{model.target}: the model {model.name}"], bold=True)
    put_row(sheet, 2, ["Type the inputs into the yellow cells."])
    first, last = min(rows), max(rows)
    put_row(sheet, 4, ["Predicted", None, model.unit], bold=True)
    # A spreadsheet would read an empty input as 0.
    sheet["B4"] = f'=IF(COUNTIF(G{first}:G{last},FALSE)=0,{result},"check the inputs")'
    put_row(sheet, first - 1, [*[None] * 5, "In range", "Valid"], bold=True)
    for row, column in rows.items():
        if column.levels:
            known = len(column.levels) - len(column.pooled)
            test = f"SUMPRODUCT(--EXACT(B{row},{{}}))>0"
            valid = test.format(_level_range(row, len(column.levels)))
            inside = test.format(_level_range(row, known)) if known else "FALSE"
        else:
            low, high = map(number, model.domain.limits_of(column))
            valid, inside = f"ISNUMBER(B{row})", f"AND(G{row},{low}<=B{row},B{row}<={high})"
        sheet[f"F{row}"], sheet[f"G{row}"] = f"={inside}", f"={valid}"


def _list_levels(book: Workbook, column: Input, row: int) -> dict[str, str]:
    """Offer a text input's levels as a list, and return the cell of each."""
    if not column.levels:
        return {}
    sheet = book["Levels"] if "Levels" in book else book.create_sheet("Levels")
    letter = _level_column(row)
    pooled = set(column.pooled)
    levels = sorted(column.levels, key=pooled.__contains__)  # Those in range come first.
    for i, text in enumerate([column.name, *levels], 1):
        set_text(sheet[f"{letter}{i}"], text)
    choice = DataValidation(type="list", formula1=_level_range(row, len(levels)))
    choice.add(f"B{row}")
    book["Model"].add_data_validation(choice)
    book["Model"][f"B{row}"].number_format = "@"
    return {text: f"Levels!{letter}{i}" for i, text in enumerate(levels, 2)}


def _level_column(row: int) -> str:
    return get_column_letter(row - _FIRST_INPUT_ROW + 1)


def _level_range(row: int, n_levels: int) -> str:
    letter = _level_column(row)
    return f"Levels!${letter}$2:${letter}${n_levels + 1}"
