"""Join the rows of a header into one name and one unit for each column."""

import re
from collections import Counter

from soilcli.tabular.apostrophes import restore
from soilcli.tabular.cells import is_number, is_word, numeric_columns
from soilcli.tabular.grid import Grid
from soilcli.tabular.names import fold, is_unit

HEAD_ROWS = 60  # The header is looked for in this many rows.

REPLICATE_WORDS = r"rep|repl|replicate|repeat|specimen|sample|test|trial|run|no|nr"
STATISTIC_WORDS = r"mean|average|avg|median|sd|std|stdev|cov|min|max"

# A heading such as `7 days` or `Trial 2` names nothing without the heading above it.
_LEVEL = re.compile(rf"[#\d].*|(?:day|{REPLICATE_WORDS})\W*\d+|(?:{STATISTIC_WORDS})\.?")


def cleaned_rows(grid: Grid, start: int, stop: int) -> list[list[str]]:
    return [[restore(cell.lstrip("\ufeff")) for cell in row] for row in grid.rows(start, stop)]


def is_unit_cell(cell: str) -> bool:
    """A capital `D` is no day, but the fourth of the replicates A, B, C and D."""
    return (is_unit(cell) and cell != "D") or cell[:1] + cell[-1:] in ("()", "[]")


def read_headings(grid: Grid, header: int) -> tuple[list[str], dict[int, str], int, int]:
    """Return the names, the units by column, the header's first row and that of the data."""
    first, *below = cleaned_rows(grid, header, header + HEAD_ROWS)
    rows, numeric = [*_rows_above(grid, header, first), first], numeric_columns(below)
    units: dict[int, str] = {}
    top, start = header + 1 - len(rows), header + 1
    for row in below[:3]:
        words = {at: row[at] for at in numeric if is_word(row[at])}
        if _numbers_the_columns(row, below[start - header :]):
            found = {}
        elif _continues_header(rows, row, numeric):
            found = {at: word for at, word in words.items() if is_unit_cell(word)}
            rows.append(["" if at in found else cell for at, cell in enumerate(row)])
        elif _lacks_units(units) and _is_units_row(row, list(words.values()), numeric):
            units = {}  # Those of the row before were symbols, such as LL and PI.
            found = {at: word for at, word in words.items() if word not in (r[at] for r in rows)}
        else:
            break
        bare = {at: re.sub(r"^[(\[](.*)[)\]]$", r"\1", word) for at, word in found.items()}
        units |= {at: unit for at, unit in bare.items() if is_word(unit)}
        start += 1
    return _joined(rows), units, top, start


def _lacks_units(units: dict[int, str]) -> bool:
    return 2 * sum(map(is_unit, units.values())) <= len(units)


def _numbers_the_columns(row: list[str], below: list[list[str]]) -> bool:
    """Say whether the row is 1, 2, 3, ... above a column in which such a number is out of place."""
    cells = [cell.strip("()") for cell in row if cell]
    if len(cells) < 4 or len(below) < 8 or cells != [str(n + 1) for n in range(len(cells))]:
        return False
    return any(all(len(cell) > 2 for cell in column) for column in zip(*below, strict=True))


def _is_level(heading: str) -> bool:
    return _LEVEL.fullmatch(fold(heading)) is not None


def _rows_above(grid: Grid, header: int, top: list[str]) -> list[list[str]]:
    """Return the rows of the header that stand above the row with most of its names."""
    rows: list[list[str]] = []
    for at in range(header - 1, max(header - 3, -1), -1):
        (row,) = cleaned_rows(grid, at, at + 1)
        filled = [column for column, cell in enumerate(row) if cell]
        # One cell alone is a title, unless it stands above a heading such as `7 days`.
        is_heading = (len(filled) > 1 and not rows) or any(_is_level(top[c]) for c in filled)
        if not is_heading or grid.lines[at] != grid.lines[at + 1] - 1:
            break
        rows.insert(0, top := row)
    return rows


def _continues_header(rows: list[list[str]], row: list[str], numeric: list[int]) -> bool:
    """Say whether the row divides a heading above it into several columns."""
    new = [at for at in numeric if row[at] and not rows[-1][at] and not is_unit_cell(row[at])]
    if not any(is_word(row[at]) or is_number(row[at]) for at in new):
        return False
    if not any(map(is_number, row)):
        return len({row[at] for at in numeric if is_word(row[at])}) > 1
    # Numbers are headings, as in `7, 14, 28`, only if no undivided column has data in this row.
    heads = [max((left for left in range(at) if rows[-1][left]), default=at) for at in new]
    divided = {*new, *heads}
    undivided = [at for at in range(len(row)) if at not in divided]
    is_data = (
        is_number(row[at]) or (at not in numeric and row[at] and rows[-1][at] not in ("", row[at]))
        for at in undivided
        if row[at] != rows[-1][at]
    )
    return all(row[at] for at in heads) and bool(undivided) and not any(is_data)


def _is_units_row(row: list[str], words: list[str], numeric: list[int]) -> bool:
    dashes = bool(numeric) and not "".join(row).strip("-–—")  # No column has a unit.
    has_units = dashes or any(map(is_unit_cell, words)) or len(set(words)) > 1
    return has_units and not any(map(is_number, row))


def _joined(rows: list[list[str]]) -> list[str]:
    """Name each column by its lowest heading, with those above it if that one is not enough."""
    columns: list[list[str]] = []
    for cells in zip(*rows, strict=True):
        # A merged heading is written in its first column only, and holds for those to its right.
        depth = next((at for at, cell in enumerate(cells) if cell), 0)
        columns.append([*(columns[-1][:depth] if columns else cells[:depth]), *cells[depth:]])
    paths = [list(dict.fromkeys(filter(None, cells))) or [""] for cells in columns]
    repeated = {name for name, count in Counter(path[-1] for path in paths).items() if count > 1}
    for replicates in (["I", "II", "III", "IV", "V", "VI"], "ABCDEF", "abcdef"):
        if {*replicates[:2]} <= {path[-1] for path in paths}:
            repeated.update(replicates)
    return [
        " ".join(path) if path[-1] in repeated or _is_level(path[-1]) else path[-1]
        for path in paths
    ]
