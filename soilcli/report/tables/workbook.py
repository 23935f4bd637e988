"""All tables in one Excel workbook: a list of contents, then a sheet for each."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell as SheetCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from soilcli.folder.storage import replacing
from soilcli.report.tables.table import Cell, Table
from soilcli.report.words import STAND_IN, one_line

_BOLD = Font(name="Calibri", size=11, bold=True)
_MAX_NAME = 31


def write_workbook(tables: list[Table], path: Path) -> None:
    book: Any = Workbook()
    contents = book.active
    contents.title = "Contents"
    if any(STAND_IN in table.notes for table in tables):
        _append(contents, [STAND_IN])
    _append(contents, ["Sheet", "Table"], bold=True)
    _set_widths(contents, [_MAX_NAME, 70])
    for table in tables:
        sheet = book.create_sheet(_sheet_name(table, book.sheetnames))
        _append(contents, [sheet.title, table.caption])
        _append(sheet, [table.caption], bold=True)
        _append(sheet, [one_line(" ".join(table.notes)) or None])
        _append(sheet, table.header, bold=True)
        for row in table.rows:
            _append(sheet, row)
        _set_widths(sheet, table.widths)
        sheet.freeze_panes = "A4"
    with replacing(path) as partial:
        book.save(partial)


def _sheet_name(table: Table, taken: list[str]) -> str:
    words = f"Table {table.number} {table.key}" if table.number else table.key
    name = re.sub(r"[\W_]+", " ", words).strip()
    if len(name) > _MAX_NAME or name.casefold() in map(str.casefold, taken):
        name = f"{name[: _MAX_NAME - 7]} ({len(taken)})"
    return name


def _append(sheet: Worksheet, values: Sequence[Cell], bold: bool = False) -> None:
    cells = [SheetCell(sheet, value=value) for value in values]
    for cell in cells:
        if cell.data_type in "fe":  # Text that openpyxl took for a formula or an error code.
            cell.data_type, cell.quotePrefix = "s", True
        if bold:
            cell.font = _BOLD
    sheet.append(cells)


def _set_widths(sheet: Worksheet, characters: list[int]) -> None:
    for column, width in enumerate(characters, 1):
        sheet.column_dimensions[get_column_letter(column)].width = min(80, max(10, width + 2))
