"""A table as every format takes it: values at full precision, and how they are printed."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

from soilcli.render.words import EMPTY, number, one_line, plain

Cell = str | int | float | None

PROSE = 32
"""A column with a longer text than this holds prose, which wraps."""


class AsPrinted(float):
    """A number that keeps the digits with which it was published, such as 0.990."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


@dataclass
class ShownTable:
    title: str
    header: list[str]
    rows: list[list[Any]]
    """Text, numbers or booleans. None and NaN are empty cells."""
    _: KW_ONLY
    notes: list[str] = field(default_factory=list)
    name_columns: int = 1
    """How many of the first columns name a row. They are repeated when a table is split."""
    marked: int | None = None
    """The row to highlight."""
    given: tuple[str, ...] = ()
    """The columns whose numbers were given rather than computed, and so are not padded."""
    key: str = ""
    """What `paper.tables` calls it, such as `metrics/UCS`."""
    section: str = ""
    """The section of the page that shows it."""
    target: str | None = None
    folded: bool = False
    """Whether the page shows it only on request."""
    number: str | None = None
    """The paper's number for it."""
    stem: str = ""
    """Its file name without the ending."""

    def __post_init__(self) -> None:
        self.header = [one_line(name) for name in self.header]
        self.rows = [[_cell(value) for value in row] for row in self.rows]

    @property
    def caption(self) -> str:
        return one_line(f"Table {self.number}. {self.title}" if self.number else self.title)

    @cached_property
    def printed(self) -> list[list[str]]:
        given = [name in self.given for name in self.header]
        return [list(map(_print, row, given)) for row in self.rows]

    @cached_property
    def numeric(self) -> list[bool]:
        """Whether each column holds numbers, which are aligned on the right."""
        columns = zip(*self.rows, strict=True)
        return [any(isinstance(cell, int | float) for cell in column) for column in columns]

    @cached_property
    def headings(self) -> list[list[str]]:
        """Each column's name, in lines that do not make the column much wider than its cells."""
        columns = zip(self.header, zip(*self.printed, strict=True), strict=True)
        return [_heading(name, max(7, *map(len, cells))) for name, cells in columns]

    @cached_property
    def widths(self) -> list[int]:
        """The characters in each column's longest line."""
        columns = zip(self.headings, zip(*self.printed, strict=True), strict=True)
        return [max(map(len, [*heading, *cells])) for heading, cells in columns]

    def without_empty_columns(self) -> "ShownTable":
        kept = [i for i in range(len(self.header)) if any(row[i] is not None for row in self.rows)]
        rows = [[row[i] for i in kept] for row in self.rows]
        return replace(self, header=[self.header[i] for i in kept], rows=rows)

    def without_empty_rows(self) -> "ShownTable":
        filled = (row for row in self.rows if any(c is not None for c in row[self.name_columns :]))
        return replace(self, rows=list(filled))

    def pieces(self, width: int, lines: int | None = None) -> Iterator["ShownTable"]:
        """Split the table into parts that fit a page of so many characters and lines."""
        groups = self._column_groups(width)
        # The narrowest page that needs no more parts shares the columns out evenly.
        narrower = (self._column_groups(characters) for characters in range(width // 2, width + 1))
        for columns in (
            groups if len(groups) == 1 else next(r for r in narrower if len(r) == len(groups))
        ):
            header = [self.header[i] for i in columns]
            for rows in _row_groups(self.rows, width, lines):
                yield replace(self, header=header, rows=[[row[i] for i in columns] for row in rows])

    def _column_groups(self, width: int) -> list[list[int]]:
        needs = [min(characters, PROSE) + 2 for characters in self.widths]
        groups = [list(range(self.name_columns))]
        for column in range(self.name_columns, len(self.header)):
            if (
                len(groups[-1]) > self.name_columns
                and sum(needs[i] for i in groups[-1]) + needs[column] > width
            ):
                groups.append(list(range(self.name_columns)))
            groups[-1].append(column)
        return groups


def whole(value: Any) -> Any:
    """Return a count or a rank as an integer, also where its column holds floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _heading(name: str, width: int) -> list[str]:
    """Break a name into two lines at most, unless those would be very wide."""
    width = max([width, *(min(len(word), 16) for word in name.split())])
    while len(lines := textwrap.wrap(name, width, break_on_hyphens=False)) > 2 and width < 16:
        width += 1
    return lines


def _row_groups(rows: list[list[Cell]], width: int, lines: int | None) -> list[list[list[Cell]]]:
    groups: list[list[list[Cell]]] = [[]]
    used = 0
    for row in rows:
        longest = max(len(cell) if isinstance(cell, str) else 0 for cell in row)
        need = 1 + 2 * longest // width
        if lines and groups[-1] and used + need > lines:
            groups.append([])
            used = 0
        groups[-1].append(row)
        used += need
    return groups


def _cell(value: Any) -> Cell:
    # NumPy's and pandas' values are told without importing them, to keep `soilcli runs` quick.
    value = value.item() if hasattr(value, "item") else value
    if type(value).__name__ == "NAType":
        return None
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else one_line(value)


def _print(cell: Cell, given: bool) -> str:
    if isinstance(cell, AsPrinted):
        return cell.text.replace("-", "−")
    if isinstance(cell, float):
        return plain(cell) if given else number(cell)
    return EMPTY if cell is None else str(cell)
