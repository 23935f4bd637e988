"""Tell rows of data from the notes and the rows of statistics that people add to a table."""

import re

from soilcli.tabular.cells import is_number, is_word, marks_a_gap, numeric_columns
from soilcli.tabular.grid import Grid
from soilcli.tabular.names import fold

_SEARCHED_ROWS = 60
AVERAGE = re.compile(r"(?:grand |sub ?)?totals?|sum|mean|average|avg|median")
_STATISTIC = re.compile(
    rf"(?:{AVERAGE.pattern}|min(?:imum)?|max(?:imum)?|range|count|n|variance|skewness|kurtosis"
    r"|co?v|s\.?d|std|st(?:d|andard)?\.? ?(?:dev(?:iation)?|error))(?: values?)?[.:]?(?: ?\(.*\))?"
)
_REMARK = re.compile(r"(?:notes?|sources?|remarks?)\b.*|[#*†]+ ?[^\W\d].*|.*:|[`=_*]{3,}")


def end_of_data(grid: Grid, start: int, width: int) -> int:
    """Return the row after the last one of data: notes and rows of statistics follow it."""
    top = max(start, len(grid) - _SEARCHED_ROWS)
    rows = grid.rows(top, len(grid))
    counts = [sum(map(is_number, row)) for row in rows]
    statistics = [_statistic(row) for row in rows]
    for at in reversed(range(len(rows))):
        apart = grid.lines[top + at] > grid.lines[top + at - 1] + 1
        if word := statistics[at]:
            # A single row called `CV` or `Max` is more likely named after a soil or a person.
            sure = AVERAGE.match(word) or sum(map(bool, statistics[max(at - 1, 0) : at + 2])) > 1
            no_data = sure and at > 0 and not _occurs(grid, slice(start, top + at), rows[at])
        elif counts[at]:
            no_data = 2 * counts[at] <= max(counts) and _is_remark(rows[at])
        else:
            no_data = _is_note(rows[at], width, apart, numeric=numeric_columns(rows))
        if not no_data:
            return top + at + 1
    return top


def _first(row: list[str]) -> str:
    return fold(next(filter(None, row)))


def _is_remark(row: list[str]) -> bool:
    return _REMARK.fullmatch(_first(row)) is not None


def _statistic(row: list[str]) -> str | None:
    return _first(row) if _STATISTIC.fullmatch(_first(row)) else None


def _occurs(grid: Grid, above: slice, row: list[str]) -> bool:
    """Say whether the row's first word, such as `Average`, is a label in the rows above."""
    column, word = next((at, cell) for at, cell in enumerate(row) if cell)
    return word in grid.columns[column][above].tolist()


def _is_note(row: list[str], width: int, apart: bool, numeric: list[int]) -> bool:
    """Say whether a last row without numbers is a note, and no specimen that lacks its values."""
    if all(map(marks_a_gap, row)):
        return False
    sparse = 2 * sum(map(bool, row)) <= width
    if not numeric:
        return apart and sparse
    words = len(_first(row).split())
    misplaced = sparse and (words > 1 or any(is_word(row[at]) for at in numeric))
    return apart or misplaced or words > 2 or _is_remark(row)


def passed_over(grid: Grid, start: int) -> list[str]:
    """Return a sentence for each row from `start` on, which is not read as data."""
    return [
        f"{grid.origin.place(line)} is read as a note, not as data: "
        f"{' '.join(filter(None, row))[:60]!r}."
        for line, row in zip(grid.lines[start:], grid.rows(start, len(grid)), strict=True)
    ]
