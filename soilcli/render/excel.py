"""All tables in one Excel workbook: a list of contents, then a sheet for each."""

import re
from pathlib import Path
from typing import Any

from openpyxl import Workbook

from soilcli.exports.cells import put_row, set_widths
from soilcli.folder.storage import replacing
from soilcli.render.table import AsPrinted, ShownTable
from soilcli.render.words import STAND_IN, one_line

_MAX_NAME = 31


def write_workbook(tables: list[ShownTable], path: Path) -> None:
    book: Any = Workbook()
    contents = book.active
    contents.title = "Contents"
    stand_in = any(STAND_IN in table.notes for table in tables)
    if stand_in:
        put_row(contents, 1, [STAND_IN])
    put_row(contents, 1 + stand_in, ["Sheet", "Table"], bold=True)
    set_widths(contents, [_MAX_NAME + 2, 72])
    for entry, table in enumerate(tables, 2 + stand_in):
        sheet = book.create_sheet(_sheet_name(table, book.sheetnames))
        put_row(contents, entry, [sheet.title, table.caption])
        put_row(sheet, 1, [table.caption], bold=True)
        put_row(sheet, 2, [one_line(" ".join(table.notes)) or None])
        put_row(sheet, 3, table.header, bold=True)
        for number, row in enumerate(table.rows, 4):
            put_row(sheet, number, row)
            for column, value in enumerate(row, 1):
                if isinstance(value, AsPrinted) and re.fullmatch(r"-?\d+\.\d+", value.text):
                    decimals = len(value.text.partition(".")[2])
                    sheet.cell(number, column).number_format = "0." + "0" * decimals
        set_widths(sheet, (min(80, max(10, width + 2)) for width in table.widths))
        sheet.freeze_panes = "A4"
    with replacing(path) as partial:
        book.save(partial)


def _sheet_name(table: ShownTable, taken: list[str]) -> str:
    words = f"Table {table.number} {table.key}" if table.number else table.key
    name = re.sub(r"[\W_]+", " ", words).strip()
    if len(name) > _MAX_NAME or name.casefold() in map(str.casefold, taken):
        name = f"{name[: _MAX_NAME - 7]} ({len(taken)})"
    return name
