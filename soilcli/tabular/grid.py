"""The cells of a file or sheet, held by column, before anything is known of their meaning."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, zip_longest

import numpy as np
import pandas as pd

from soilcli.errors import TableError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000

BLOCK_ROWS = 512  # Small blocks are faster: their Python strings stay in the processor's cache.

# This takes 16 bytes for a short cell. A pandas column of Python strings takes four times as much.
TEXT = np.dtypes.StringDType()

Block = tuple[Sequence[int], Sequence[Sequence[str]]]  # Lines, from 1, and their rows of cells.


class StoredNumber(str):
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
    columns: list[np.ndarray]  # Of `TEXT`, without the spaces around each cell.
    stored: list[np.ndarray]  # True where the text is `StoredNumber`.
    hidden_lines: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, stop: int) -> list[list[str]]:
        """Return a few rows as lists."""
        parts = (column[start:stop].tolist() for column in self.columns)
        return [list(row) for row in zip(*parts, strict=True)]

    def take(self, rows: np.ndarray) -> "Grid":
        """Return the rows at these positions, or under this mask."""
        return replace(
            self,
            lines=self.lines[rows],
            widths=self.widths[rows],
            columns=[column[rows] for column in self.columns],
            stored=[marks[rows] for marks in self.stored],
        )


def letters(column: int) -> str:
    """Return a spreadsheet's name for a column counted from 0."""
    quotient, remainder = divmod(column, 26)
    return (letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


@cache
def column_number(name: str) -> int:
    """Undo `letters`."""
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(name))) - 1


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


def collect(origin: Origin, blocks: Iterable[Block]) -> Grid:
    """Gather rows into a grid, a block at a time, so that few Python strings exist at once."""
    lines, widths = array("i"), array("i")
    texts: list[list[np.ndarray]] = []
    stored: list[bytearray] = []
    for numbers, rows in blocks:
        filled = list(map(str.strip, map("".join, rows)))
        if not (block := list(compress(rows, filled))):
            continue
        before, lengths = len(lines), list(map(len, block))
        lines.fromlist(list(compress(numbers, filled)))
        widths.fromlist(lengths)
        width = max(len(texts), max(lengths))
        check_size(origin, len(lines), width, len(lines) * width)
        while len(texts) < width:
            texts.append([np.zeros(before, TEXT)])
            stored.append(bytearray(before))
        columns = zip_longest(*block, fillvalue="")
        for at in range(width):
            column = next(columns, ("",) * len(block))
            texts[at].append(np.array(list(map(str.strip, column)), TEXT))
            stored[at] += _stored(column, origin)
    # Freeing the blocks of each column in turn halves the peak memory.
    joined = [np.concatenate(texts.pop(0)) for _ in range(len(texts))]
    marks = [np.frombuffer(column, bool) for column in stored]
    return Grid(origin, np.array(lines), np.array(widths), joined, marks)


def _stored(column: Sequence[str], origin: Origin) -> bytes:
    if origin.sheet is None:
        return bytes(len(column))
    return bytes([type(cell) is StoredNumber for cell in column])


def distinct(column: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return a code for each row, and the different cells in the order that they come in."""
    codes, cells = pd.factorize(column.astype(object))
    return codes, cells.tolist()
