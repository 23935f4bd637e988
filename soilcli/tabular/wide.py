"""Stack columns that stand side by side, so that each specimen has a row of its own."""

from collections import Counter
from dataclasses import replace

import numpy as np

from soilcli.errors import TableError, suggest
from soilcli.tabular.grid import TEXT, Grid, check_size
from soilcli.tabular.layout import Layout
from soilcli.tabular.names import matches, unit_in
from soilcli.tabular.options import SideBySide

# The conditions of one specimen in a row of the file, and its number among their replicates.
Specimen = tuple[tuple[tuple[str, str], ...], int]


def stack(grid: Grid, layout: Layout, side_by_side: SideBySide) -> tuple[Grid, Layout]:
    """Return a grid of the data alone, in which each row of the file is one row per specimen."""
    sources = {name: _specimens(grid, layout, headers) for name, headers in side_by_side.items()}
    specimens = list(dict.fromkeys(key for found in sources.values() for key in found))
    count = layout.body.stop - layout.body.start
    length, width = count * len(specimens), len(layout.names)
    check_size(grid.origin, length, width, length * width)

    long = grid.take(np.repeat(np.arange(layout.body.start, layout.body.stop), len(specimens)))
    columns, stored = long.columns, long.stored
    stacked = {at for found in sources.values() for at in found.values()}
    names = {at: name for at, name in layout.names.items() if at not in stacked}
    units, origins = dict(layout.units), {}

    def add(name: str, cells: np.ndarray, marks: np.ndarray, came_from: list[int | None]) -> int:
        names[len(columns)] = name
        origins[len(columns)] = [(at, "" if at is None else layout.names[at]) for at in came_from]
        columns.append(cells)
        stored.append(marks)
        return len(columns) - 1

    for name in dict.fromkeys(name for conditions, _ in specimens for name, _ in conditions):
        values = np.array([dict(conditions).get(name, "") for conditions, _ in specimens], TEXT)
        add(name, np.tile(values, count), np.ones(length, bool), [None])
    for name, found in sources.items():
        cells, marks = np.zeros(length, TEXT), np.zeros(length, bool)
        for specimen, at in found.items():
            part = slice(specimens.index(specimen), None, len(specimens))
            cells[part], marks[part] = grid.columns[at][layout.body], grid.stored[at][layout.body]
        added = add(name, cells, marks, [found.get(specimen) for specimen in specimens])
        stated = {layout.units.get(at) or unit_in(layout.names[at]) for at in found.values()}
        if len(stated - {None}) == 1 and not unit_in(name):
            units[added] = "".join(filter(None, stated))
    return long, replace(layout, body=slice(0, length), names=names, units=units, origins=origins)


def _specimens(
    grid: Grid, layout: Layout, headers: dict[str, dict[str, str]]
) -> dict[Specimen, int]:
    """Return the grid's column for each specimen."""
    positions, names = list(layout.names), list(layout.names.values())
    replicates: Counter[object] = Counter()
    found = {}
    for header, conditions in headers.items():
        if not (columns := matches(header, names)):
            raise TableError(
                f"{grid.origin.place(layout.header_line)}: `side_by_side` names the column "
                f"{header!r}, which is not there. {suggest(header, names)}"
            )
        for column in columns:
            replicates[key := tuple(sorted(conditions.items()))] += 1
            found[key, replicates[key]] = positions[column]
    return found
