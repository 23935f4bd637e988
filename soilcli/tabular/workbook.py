"""Choose a sheet of a workbook and take its cells."""

import datetime
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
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
from soilcli.tabular import ods, xls, xlsx
from soilcli.tabular.archive import check_archive
from soilcli.tabular.cells import is_number
from soilcli.tabular.formats import Formatting, number_text
from soilcli.tabular.grid import BLOCK_ROWS, Block, Grid, Origin, collect
from soilcli.tabular.headings import HEAD_ROWS
from soilcli.tabular.names import count_found, matches
from soilcli.tabular.options import ReadOptions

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
            formatting = _formatting(path, name)
            rows = _rows(sheet, merged, formatting.texts)
            grid = collect(Origin(str(path), sheet=name), _blocks(rows))
            return replace(grid, hidden_lines=[row + 1 for row in formatting.hidden_rows])
    except (CalamineError, BadZipFile, ExpatError, zlib.error) as error:
        raise TableError(
            f"{path} cannot be opened as a workbook ({error}). Save it again from the spreadsheet "
            "without a password or, if it is a text file, give it the ending .csv."
        ) from None


def _formatting(path: Path, sheet: str) -> Formatting:
    readers = {".xls": xls.read_formatting, ".ods": ods.read_formatting}
    try:
        return readers.get(path.suffix.lower(), xlsx.read_formatting)(path, sheet)
    except Exception as error:  # On a damaged file the libraries raise errors of any class.
        raise TableError(
            f"{path}: its number formats cannot be read ({error}), so 5% cannot be told from 0.05. "
            "Save it again from the spreadsheet, or as a CSV file."
        ) from None


def _with_merges(path: Path, book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, Merges]:
    if path.suffix.lower() == ".ods":  # The workbook library does not tell its merged cells.
        ranges = (cells for cells in ods.filled_ranges(path) if cells.sheet == name)
        merged = [(cells.merged_rows, cells.columns.start) for cells in ranges if cells.merged_rows]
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
    scores = {
        name: _sheet_score(book.get_sheet_by_name(name, load_merged_cells=False), expect)
        for name in names
    }
    best = [name for name in names if scores[name] == max(scores.values())]
    if len(best) == 1 or (best and not any(scores[best[0]])):
        return best[0]
    cause = "more than one sheet could hold the table"
    if expect and best and not scores[best[0]][0]:
        cause = f"no sheet has a column {expect[0]!r}"
    raise TableError(f"{path}: {cause}. Set `sheet` to one of {', '.join(map(repr, best))}.")


def _sheet_score(sheet: CalamineSheet, expect: Sequence[str]) -> tuple[int, bool, bool]:
    """Return how many expected names share a row, if numbers are under them, and if any cell is."""
    rows = list(islice(filter(any, _rows(sheet, merged=[], texts={})), HEAD_ROWS))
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
    sheet: CalamineSheet, merged: Merges, texts: Mapping[int, Mapping[int, str]]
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
        for column, text in texts.get(row, {}).items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        for column in merged_down.get(row, []):
            if column < len(above):
                cells[column] = above[column]
        yield cells
        above = cells


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return number_text(value)
    if isinstance(value, datetime.timedelta):
        return number_text(value / datetime.timedelta(hours=1), " h")
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
