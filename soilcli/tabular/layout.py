"""Find the table in a grid: its header, a row of units, and where the notes under it begin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from soilcli.errors import TableError
from soilcli.phrases import numbered_rows
from soilcli.tabular.cells import is_number, is_word
from soilcli.tabular.grid import Grid, letters
from soilcli.tabular.headings import HEAD_ROWS, cleaned_rows, is_unit_cell, read_headings
from soilcli.tabular.inner_rows import plain_rows
from soilcli.tabular.names import count_found
from soilcli.tabular.notes import end_of_data, passed_over
from soilcli.tabular.numbers import DecimalHints, decimal_hints
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.totals import check_last_rows, check_no_averages_inside


@dataclass(frozen=True)
class Layout:
    """The table's place in its grid."""

    header_line: int
    body: slice
    names: dict[int, str]  # By the grid's column. A column without name or values is not in it.
    units: dict[int, str]
    notes: list[str]  # What was passed over, for the user to check.
    hints: DecimalHints
    origins: dict[int, list[tuple[int | None, str]]] = field(default_factory=dict)
    """For a column made by stacking others: the file's column and header of each row in turn."""


def find_layout(grid: Grid, options: ReadOptions, expect: Sequence[str]) -> tuple[Grid, Layout]:
    """Return the grid without headings among its data, and the layout of its table."""
    if not len(grid):
        raise TableError(f"{grid.origin} is empty. It needs a header row and rows of data.")
    header = _header(grid, options.header_row, expect)
    names, units, top, start = read_headings(grid, header)
    written = len(names)
    grid, names, notes = plain_rows(grid, top, start, names)
    if options.last_row is None:
        stop = end_of_data(grid, start, sum(map(bool, names)))
    else:
        stop = int(np.searchsorted(grid.lines, options.last_row, side="right"))
    if stop <= start:
        raise TableError(
            f"{grid.origin.place(grid.lines[header])}: there are no rows of data under the header."
            " Add them or, if this is not the header, set `header_row` or `last_row`."
        )
    body = slice(start, stop)
    hints = decimal_hints(grid, body, options.decimal)
    if options.last_row is None:
        check_last_rows(grid, body, hints)
    check_no_averages_inside(grid, body, hints)
    if grid.origin.sheet is None:
        _check_widths(grid, header, body, written)
    named = {
        at: name or _unnamed(at)
        for at, name in enumerate(names)
        if name or (grid.columns[at][body] != "").any()
    }
    notes += passed_over(grid, stop) if options.last_row is None else []
    if len(hidden := np.intersect1d(grid.hidden_lines, grid.lines[body])):
        notes.append(
            f"{grid.origin}: hidden rows are read like any other ({numbered_rows(hidden)}). "
            "Delete them if they are not to be used."
        )
    return grid, Layout(int(grid.lines[header]), body, named, units, notes, hints)


def _header(grid: Grid, header_row: int | None, expect: Sequence[str]) -> int:
    if header_row is None:
        return _likely_header(grid, expect)
    if header_row not in grid.lines:
        raise TableError(
            f"{grid.origin.place(header_row)} is empty. "
            "Set `header_row` to the row that holds the columns' names, counted from 1."
        )
    return int(np.searchsorted(grid.lines, header_row))


def _unnamed(column: int) -> str:
    """Return the name given to a column that has values and no header."""
    return f"unnamed {letters(column)}"


def _likely_header(grid: Grid, expect: Sequence[str]) -> int:
    """Return the row with most of the expected names, and then most words above numbers."""
    rows = cleaned_rows(grid, 0, HEAD_ROWS)
    # `7 days` above plain numbers is a heading.
    with_unit = [[is_number(cell) and cell[-1].isalpha() for cell in row] for row in rows]
    is_heading = np.array(with_unit) & (np.sum(with_unit, axis=0) == 1) & (len(rows) > 2)
    counts = [sum(map(is_number, row)) - int(is_heading[at].sum()) for at, row in enumerate(rows)]
    data = [at for at, count in enumerate(counts) if 2 * count > max(counts)]
    used = {column for at in data for column, cell in enumerate(rows[at]) if cell}

    def score(at: int) -> tuple[int, int, int, int]:
        row = rows[at]
        words = {
            cell
            for column, cell in enumerate(row)
            if (is_word(cell) or is_heading[at, column]) and (column in used or not data)
        }
        is_title = sum(map(bool, row)) == 1 and len(used) > 2
        found = count_found(expect, row) if words and not is_title else 0
        if at and 2 * sum(is_unit_cell(word) for word in words) > len(words):
            return found, 0, 0, 0
        # A title such as `Test, UCS` can score as well as the header, so the lower row wins.
        lower = at if found and data and at < data[0] else 0
        return found, len(words), -abs(sum(map(bool, row)) - len(used)), lower

    header = max(range(max(data[-1], 1) if data else len(rows)), key=score)
    found, words, *_ = score(header)
    if not found and (not words or (header in data and counts[header] > words + 1)):
        raise TableError(
            f"{grid.origin}: no row of column names was found above the numbers. "
            "Add one, or set `header_row` to the row that holds them."
        )
    if len(above := [at for at in data if at < header and counts[at] > 1]) > 2:
        raise TableError(
            f"{grid.origin.place(grid.lines[header])} looks like the header, but there are rows of "
            f"numbers above it, from row {grid.lines[above[0]]}. Set `header_row` to the header of "
            "the table that is meant."
        )
    return header


def _check_widths(grid: Grid, header: int, body: slice, n_columns: int) -> None:
    """Refuse a line of a text file whose cells may have slipped into other columns."""
    width, widths = grid.widths[header : body.start].max(), grid.widths[body]
    wrong = np.zeros(len(widths), bool)
    for at, column in enumerate(grid.columns[:n_columns]):
        if at >= width:
            wrong |= column[body] != ""
        elif at >= widths.min() and _has_numbers(column[body], widths > at):
            wrong |= widths <= at
    if wrong.any():
        row = int(wrong.argmax())
        raise TableError(
            f"{grid.origin.place(grid.lines[body][row])} has {widths[row]} cells, and the header "
            f"on line {grid.lines[header]} has {width}. Give every row one cell a column, with "
            f"quotes around a cell that holds {grid.origin.separator!r}, or set `separator` or "
            "`header_row`."
        )


def _has_numbers(column: np.ndarray, rows: np.ndarray) -> bool:
    return any(map(is_number, column[rows][:HEAD_ROWS]))
