"""Choose a sheet of a workbook and take its cells."""

import datetime
import zlib
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from soilcli.errors import TableError, suggest
from soilcli.tabular.archive import check_archive
from soilcli.tabular.cells import is_number
from soilcli.tabular.grid import BLOCK_ROWS, Block, Grid, Origin, Stored, collect
from soilcli.tabular.layout import HEAD_ROWS
from soilcli.tabular.names import count_found, matches
from soilcli.tabular.opendocument import filled_runs
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.percentages import percent_cells

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

Merges = list[tuple[range, int]]  # The rows below each merged cell's first, and its column.


def read_workbook(path: Path, options: ReadOptions, expect: Sequence[str]) -> Grid:
    """Return the cells of the chosen sheet, or of the only one that holds the expected columns."""
    try:
        if is_zipfile(path):
            check_archive(path)
        with CalamineWorkbook.from_path(path) as book:
            if options.sheet is None:
                name = _likely_sheet(path, book, expect)
            else:
                name = _given_sheet(path, book.sheet_names, options.sheet)
            sheet, merged = _with_merges(path, book, name)
            rows = _rows(sheet, merged, percent_cells(path, name))
            return collect(Origin(str(path), sheet=name), _blocks(rows))
    except (CalamineError, BadZipFile, ExpatError, zlib.error) as error:
        raise TableError(
            f"{path} cannot be opened as a workbook ({error}). Save it again from the spreadsheet "
            "without a password or, if it is a text file, give it the ending .csv."
        ) from None


def _with_merges(path: Path, book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, Merges]:
    if path.suffix.lower() == ".ods":  # The workbook library does not tell its merged cells.
        runs = (run for run in filled_runs(path) if run.sheet == name and run.merged_rows)
        merged = [(run.merged_rows, run.columns.start) for run in runs]
        return book.get_sheet_by_name(name, load_merged_cells=False), merged
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    corners = sheet.merged_cell_ranges or []
    return sheet, [(range(top + 1, bottom + 1), left) for (top, left), (bottom, _) in corners]


def _given_sheet(path: Path, names: list[str], sheet: str | int) -> str:
    if len(found := matches(str(sheet), names)) == 1:
        return names[found[0]]
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise TableError(
        f"{path} has no sheet {sheet!r}. Set `sheet` to a name or to a number from 1 to "
        f"{len(names)}. {suggest(sheet, names)}"
    )


def _likely_sheet(path: Path, book: CalamineWorkbook, expect: Sequence[str]) -> str:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ] or book.sheet_names
    if len(names) == 1:
        return names[0]
    merits = {
        name: _merit(book.get_sheet_by_name(name, load_merged_cells=False), expect)
        for name in names
    }
    best = [name for name in names if merits[name] == max(merits.values())]
    if len(best) == 1 or (best and not any(merits[best[0]])):
        return best[0]
    cause = "more than one sheet could hold the table"
    if expect and best and not merits[best[0]][0]:
        cause = f"no sheet has a column {expect[0]!r}"
    raise TableError(f"{path}: {cause}. Set `sheet` to one of {', '.join(map(repr, best))}.")


def _merit(sheet: CalamineSheet, expect: Sequence[str]) -> tuple[int, bool, bool]:
    """Return how many expected names share a row, if numbers are under them, and if any cell is."""
    rows = list(islice(filter(any, _rows(sheet, merged=[], percent={})), HEAD_ROWS))
    best = (0, any(is_number(cell) for row in rows for cell in row))
    for at, row in enumerate(rows):
        if count_found(expect, row):
            found = [columns[0] for name in expect if (columns := matches(name, row))]
            numeric = any(is_number(below[column]) for below in rows[at + 1 :] for column in found)
            best = max(best, (len(found), numeric))
    return *best, bool(rows)


def _blocks(rows: Iterator[list[str]]) -> Iterator[Block]:
    first = 1
    while block := list(islice(rows, BLOCK_ROWS)):
        yield range(first, first + len(block)), block
        first += len(block)


def _rows(
    sheet: CalamineSheet, merged: Merges, percent: Mapping[int, list[int]]
) -> Iterator[list[str]]:
    """Yield the rows from A1 on. A cell merged down a column stands in each of its rows."""
    if sheet.start is None:
        return
    merged_down: dict[int, list[int]] = {}
    for below, left in merged:
        for row in range(below.start, min(below.stop, sheet.total_height + 1)):
            merged_down.setdefault(row, []).append(left)
    margin = [""] * sheet.start[1]
    above: list[str] = []
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        cells = margin + [value if type(value) is str else _text(value) for value in values]
        for column in percent.get(row, []):
            if column < len(cells) and type(cells[column]) is Stored:
                cells[column] = _percentage(cells[column])
        for column in merged_down.get(row, []):
            if column < len(above):
                cells[column] = above[column]
        yield cells
        above = cells


def _percentage(fraction: str) -> Stored:
    """Spell the cell as a CSV file would. In binary, 0.07 * 100 is not 7."""
    return Stored(f"{_text(float(Decimal(fraction).scaleb(2)))}%")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return Stored(repr(value).removesuffix(".0"))
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
