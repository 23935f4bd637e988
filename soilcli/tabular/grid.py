"""The cells of a file or sheet, held by column, before anything is known of their meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
from numpy.dtypes import StringDType

from soilcli.errors import TableError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000

# Few enough rows that their Python strings stay in the processor's cache.
_BLOCK = 2_000

Row = tuple[int, Sequence[str]]  # Its line, from 1, and its cells.


class Stored(str):
    """The text of a number that a workbook stores as a number: no decimal mark applies to it."""

    __slots__ = ()


@dataclass(frozen=True)
class Origin:
    """Where cells come from, for messages. A text file has a separator, a workbook a sheet."""

    file: str
    sheet: str | None = None
    separator: str | None = None

    def __str__(self) -> str:
        return self.file if self.sheet is None else f"{self.file}, sheet {self.sheet!r}"

    def place(self, line: int, column: int | None = None) -> str:
        """Name a line and, in a sheet, the cell in that column (counted from 0)."""
        if self.sheet is None:
            return f"{self}, line {line}"
        return f"{self}, row {line}" if column is None else f"{self}, cell {letters(column)}{line}"


@dataclass(frozen=True)
class Grid:
    """The rows that are not empty. Every array has one entry a row."""

    origin: Origin
    lines: np.ndarray
    widths: np.ndarray  # The number of cells that each row was written with.
    columns: list[np.ndarray]  # Stripped text.
    stored: list[np.ndarray]  # True where the text is `Stored`.

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, stop: int) -> list[list[str]]:
        """Return a few rows as lists."""
        parts = (column[start:stop].tolist() for column in self.columns)
        return [list(row) for row in zip(*parts, strict=True)]


def letters(column: int) -> str:
    """Return a spreadsheet's name for a column counted from 0."""
    quotient, remainder = divmod(column, 26)
    return (letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


def check_size(where: object, rows: int, columns: int, cells: int) -> None:
    """Refuse a table that is past a limit."""
    for count, limit, what in [
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells, MAX_CELLS, "cells"),
    ]:
        if count > limit:
            raise TableError(
                f"{where} has more than {limit:,} {what}, which is the limit. "
                f"Split the table, or delete the {what} that are not needed."
            )


def collect(origin: Origin, rows: Iterable[Row]) -> Grid:
    """Gather rows into a grid, a block at a time, so that few Python strings exist at once."""
    filled = (row for row in rows if "".join(row[1]).strip())
    lines: list[int] = []
    widths: list[int] = []
    texts: list[list[np.ndarray]] = []
    stored: list[list[np.ndarray]] = []
    while block := list(islice(filled, _BLOCK)):
        numbers, cells = zip(*block, strict=True)
        before = len(lines)
        lines.extend(numbers)
        widths.extend(map(len, cells))
        width = max(len(texts), *widths[before:])
        check_size(origin, len(lines), width, len(lines) * width)
        while len(texts) < width:
            texts.append([np.zeros(before, StringDType())])
            stored.append([np.zeros(before, bool)])
        columns = zip_longest(*cells, fillvalue="")
        for at in range(width):
            column = next(columns, ("",) * len(block))
            texts[at].append(np.fromiter(map(str.strip, column), StringDType(), len(block)))
            stored[at].append(_stored(column, origin))
    return Grid(origin, np.array(lines), np.array(widths), _joined(texts), _joined(stored))


def _stored(column: Sequence[str], origin: Origin) -> np.ndarray:
    if origin.sheet is None:
        return np.zeros(len(column), bool)
    return np.array([type(cell) is Stored for cell in column])


def _joined(columns: list[list[np.ndarray]]) -> list[np.ndarray]:
    """Join each column's blocks, letting go of them in turn to halve the peak memory."""
    return [np.concatenate(columns.pop(0)) for _ in range(len(columns))]
