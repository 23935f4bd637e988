"""Refuse a zipped workbook that would take far more memory than its contents need.

The workbook library holds a sheet as a full rectangle, so one stray cell far from the table can
take gigabytes. Only a look at the XML beforehand can tell.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile

from soilcli.errors import TableError
from soilcli.tabular.grid import check_size, column_number, letters
from soilcli.tabular.ods import CONTENT, filled_ranges
from soilcli.tabular.xlsx import xml_blocks

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_PACKING = 100  # Spreadsheets pack 5 to 50 times.
MAX_UNWRITTEN_CELLS = 10_000_000

_HARMLESS_BYTES = 32 * 2**20
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,10})"[^<>/]*>(?!</)')

Extent = tuple[int, int, int]  # Rows and columns so far, and the cells written since the last.


def check_archive(path: Path) -> None:
    """Check an xlsx or ods file."""
    with ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        allowed = max(_HARMLESS_BYTES, MAX_PACKING * path.stat().st_size)
        if unpacked > min(allowed, MAX_UNPACKED_BYTES):
            raise TableError(
                f"{path} unpacks to {unpacked // 2**20:,} MB. The limit is {MAX_PACKING} times the "
                f"file's size, and {MAX_UNPACKED_BYTES // 2**30} GB. Save the table as a CSV file."
            )
        for name in archive.namelist():
            if name == CONTENT:
                _check_extents(path, _ods_extents(path))
            elif "worksheets/" in name:
                with archive.open(name) as file:
                    _check_extents(path, _xlsx_extents(xml_blocks(file)))


def _check_extents(path: Path, extents: Iterable[Extent]) -> None:
    written = 0
    for rows, columns, cells in extents:
        written += cells
        if rows * columns - written > MAX_UNWRITTEN_CELLS:
            raise TableError(
                f"{path} has a sheet that reaches to {letters(columns - 1)}{rows}, with more empty "
                f"or repeated cells than the limit of {MAX_UNWRITTEN_CELLS:,}. Delete the stray "
                "cells, or copy the table to a new workbook."
            )
        check_size(path, rows, columns, rows * columns)


def _xlsx_extents(blocks: Iterable[bytes]) -> Iterator[Extent]:
    rows = columns = 0
    for block in blocks:
        if cells := _XLSX_CELL.findall(block):
            names, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *(column_number(name.decode()) + 1 for name in names))
            yield rows, columns, len(cells)


def _ods_extents(path: Path) -> Iterator[Extent]:
    widths: dict[str, int] = {}
    for cells in filled_ranges(path):
        widths[cells.sheet] = max(widths.get(cells.sheet, 0), cells.columns.stop)
        yield cells.rows.stop, widths[cells.sheet], 1
