"""Find the cells that a sheet shows as percentages, and stores as fractions.

The workbook library gives no number formats, so each kind of file has a second reader here. They
are imported on demand, being slow to import.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from io import StringIO
from itertools import product
from pathlib import Path
from zipfile import ZipFile

from soilcli.errors import TableError
from soilcli.tabular.opendocument import filled_runs

_STYLES = "xl/styles.xml"
_PERCENT_STYLE = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
# In `0"%"` the sign is shown, and nothing is scaled. After `_` or `*` a character is padding.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')

Cells = Iterator[tuple[int, int]]  # Rows and columns, from 0.


def percent_cells(path: Path, sheet: str) -> dict[int, list[int]]:
    """Return, by row, the columns that have a percentage format."""
    find = {".xls": _in_xls, ".ods": _in_ods}.get(path.suffix.lower(), _in_xlsx)
    columns = defaultdict(list)
    try:
        for row, column in find(path, sheet):
            columns[row].append(column)
    except Exception as error:  # On a damaged file these libraries raise errors of any class.
        raise TableError(
            f"{path}: its number formats cannot be read ({error}), so 5% cannot be told from 0.05. "
            "Save it again from the spreadsheet, or as a CSV file."
        ) from None
    return columns


@cache
def _scales(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _in_xlsx(path: Path, sheet: str) -> Cells:
    with ZipFile(path) as archive:
        if _STYLES not in archive.namelist() or not _PERCENT_STYLE.search(archive.read(_STYLES)):
            return
    from openpyxl import load_workbook

    # Its warnings are about what it would lose in saving.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        book[sheet].reset_dimensions()
        for row in book[sheet].iter_rows():
            for cell in row:
                if cell.value is not None and _scales(cell.number_format):
                    yield cell.row - 1, cell.column - 1


def _in_xls(path: Path, sheet: str) -> Cells:
    from xlrd import open_workbook

    with open_workbook(
        str(path),
        logfile=StringIO(),  # By default it prints.
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,  # A fault of the container, which exporters often make.
    ) as book:
        codes = {key: own.format_str or "" for key, own in book.format_map.items()}
        if not any(scaled := [_scales(codes.get(style.format_key, "")) for style in book.xf_list]):
            return
        for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
            for column, cell in enumerate(cells):
                if cell.value != "" and scaled[cell.xf_index]:
                    yield row, column


def _in_ods(path: Path, sheet: str) -> Cells:
    for run in filled_runs(path):
        if run.sheet == sheet and run.value_type == "percentage":
            yield from product(run.rows, run.columns)
