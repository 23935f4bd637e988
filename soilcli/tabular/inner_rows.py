"""What people write among the rows of data: a repeated header, section titles and ditto marks."""

from dataclasses import replace

import numpy as np

from soilcli.phrases import counted, numbered_rows
from soilcli.tabular.cells import is_word, label_pattern
from soilcli.tabular.grid import TEXT, Grid
from soilcli.tabular.notation import rows_above

_MOST_ROWS = 50_000  # A longer table was written by a program.
_DITTOS = {'"', "”", "″", "〃", "''", ",,", "do", "do.", "-do-", "-Do-", "ditto", "Ditto", "ibid."}


def plain_rows(
    grid: Grid, top: int, start: int, names: list[str]
) -> tuple[Grid, list[str], list[str]]:
    """Return a grid with only specimens and notes from `start` on, its names, and what was done.

    The header is in the rows from `top` to `start`. Section titles become one more column.
    """
    if not start < len(grid) <= _MOST_ROWS:
        return grid, names, []
    notes = []
    is_header = np.zeros(len(grid), bool)
    for row in range(top, start):
        is_header |= np.all([column == column[row] for column in grid.columns], axis=0)
    is_header[:start] = False
    if is_header.any():
        notes.append(f"{grid.origin}: the header is repeated in {_rows(grid, is_header)}.")
    is_title = _section_titles(grid, top, start, is_header)
    if is_title.any():
        grid, name = _with_sections(grid, is_title, names)
        names = [*names, name]
        notes.append(
            f"{grid.origin}: the titles in {_rows(grid, is_title)} are read as the column {name!r}."
        )
    is_title[:start] = False
    grid, dittos = _without_dittos(grid.take(~(is_header | is_title)), start)
    if dittos:
        notes.append(
            f"{grid.origin}: a ditto mark is read as the value above it, in "
            f"{counted(dittos, 'cell')}."
        )
    return grid, names, notes


def _rows(grid: Grid, mask: np.ndarray) -> str:
    return numbered_rows(grid.lines[mask])


def _section_titles(grid: Grid, top: int, start: int, is_header: np.ndarray) -> np.ndarray:
    """Say which rows hold one word or phrase, and divide all the data into sections."""
    filled = np.array([column != "" for column in grid.columns])
    is_alone = filled.sum(axis=0) == 1
    first = start if is_alone[start] or not is_header.any() else top - 1
    is_title = np.zeros(len(grid), bool)
    if first < 0 or not is_alone[first] or len(filled) < 3:
        return is_title
    at = int(filled[:, first].argmax())
    is_title[first:-1] = (is_alone & filled[at])[first:-1] & (filled.sum(axis=0) > 2)[first + 1 :]
    titles, column = grid.columns[at][is_title].tolist(), grid.columns[at][start:]
    others = set(column[~(is_alone | is_header)[start:]].tolist()) - {""}
    # A specimen without values has a label like the others. A name with only blanks under it is
    # in a column of its own already.
    are_labels = not others or {*map(label_pattern, titles)} & {*map(label_pattern, others)}
    are_words = all(is_word(title) or title[-1].isalpha() for title in titles)  # `7 days` too.
    are_titles = is_title[first] and len(titles) > 1 and are_words
    return is_title & bool(are_titles and not are_labels)


def _with_sections(grid: Grid, is_title: np.ndarray, names: list[str]) -> tuple[Grid, str]:
    """Add a column that holds each row's title. `Soil A` and `Soil B` give it the name `Soil`."""
    titles = ["".join(grid.rows(row, row + 1)[0]) for row in np.flatnonzero(is_title).tolist()]
    first_words = {title.split()[0].rstrip(":") for title in titles}
    name = first_words.pop() if len(first_words) == 1 else "Section"
    column = np.array(["", *titles], TEXT)[np.cumsum(is_title)]
    column[np.sum([cells != "" for cells in grid.columns], axis=0) == 1] = ""  # Notes get none.
    added = replace(
        grid, columns=[*grid.columns, column], stored=[*grid.stored, np.zeros(len(grid), bool)]
    )
    return added, f"{name} section" if name in names else name


def _without_dittos(grid: Grid, start: int) -> tuple[Grid, int]:
    columns, stored, count = [], [], 0
    for column, marks in zip(grid.columns, grid.stored, strict=True):
        is_ditto = np.array([cell in _DITTOS for cell in column.tolist()])
        is_ditto[: start + 1] = False
        rows = rows_above(is_ditto)
        columns.append(column[rows])
        stored.append(marks[rows])
        count += int(is_ditto.sum())
    return replace(grid, columns=columns, stored=stored), count
