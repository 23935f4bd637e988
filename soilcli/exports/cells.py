"""Filling a workbook's cells so that a user's text stays text."""

import re
from collections.abc import Iterable
from typing import Any

from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

_BOLD = Font(name="Calibri", size=11, bold=True)
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def put_row(sheet: Any, row: int, values: Iterable[Any], bold: bool = False) -> None:
    for position, value in enumerate(values, 1):
        cell = sheet.cell(row, position)
        if isinstance(value, str):
            set_text(cell, value)
        elif value is not None:
            cell.value = value
        if bold:
            cell.font = _BOLD


def set_text(cell: Any, text: str) -> None:
    """Store text as text, also where it looks like a formula."""
    cell.value = _UNSTORABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if cell.data_type != "s":
        cell.data_type, cell.quotePrefix = "s", True


def set_widths(sheet: Any, widths: Iterable[int]) -> None:
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
