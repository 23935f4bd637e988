"""Recognise, by their arithmetic, rows that sum up the rows above them."""

import decimal
import math
from collections.abc import Iterator

import numpy as np

from soilcli.errors import TableError
from soilcli.tabular.cells import is_number, is_word
from soilcli.tabular.grid import Grid
from soilcli.tabular.names import fold
from soilcli.tabular.notes import AVERAGE
from soilcli.tabular.numbers import Conventions, parse_column

MAX_CHANCE = 1e-4  # That a specimen would agree so closely with the totals or means above it.

_MOST_ROWS = 6  # Of statistics under one table.
_FEWEST_SPECIMENS = 3
_MANY_VALUES = 20  # More than a design gives a factor.
_ROUNDING = 0.005  # Of a typed average that is called one, relative to it.


def end_of_specimens(grid: Grid, body: slice, conventions: Conventions) -> int:
    """Return the row at which totals or means begin under the table, whatever their label.

    Every number from there on must be a statistic of its column, and the totals and means of one
    row must agree too closely for chance.
    """
    count = body.stop - body.start
    cuts = range(max(_FEWEST_SPECIMENS, count // 2 + 1, count - _MOST_ROWS), count)
    chances = {cut: np.ones(count - cut) for cut in cuts}
    telling: set[int] = set()
    for values in _columns(grid, body, conventions):
        for cut in list(chances):
            above = values[:cut][np.isfinite(values[:cut])]
            own = _chances(above, values[cut:])
            if own is None:
                del chances[cut]
            else:
                chances[cut] *= own
                if own.min() < 1 and _is_telling(above, values[cut:]):
                    telling.add(cut)
        if not chances:
            break
    for cut, chance in chances.items():
        rows = slice(body.start + cut, body.stop)
        if cut in telling and chance.min() < MAX_CHANCE and not _has_a_level(grid, body, rows):
            return rows.start
    return body.stop


def _columns(grid: Grid, rows: slice, conventions: Conventions) -> Iterator[np.ndarray]:
    """Yield each column's numbers, with NaN for any other cell."""
    for column, stored in zip(grid.columns, grid.stored, strict=True):
        if any(map(is_number, column[rows][-_MOST_ROWS:].tolist())):
            yield parse_column(column[rows], stored[rows], None, conventions).values


def _chances(above: np.ndarray, below: np.ndarray) -> np.ndarray | None:
    """Return `_chance` for each value below, or None if one of them is no statistic."""
    chances = []
    for value in below.tolist():
        if (chance := 1.0 if math.isnan(value) else _chance(above, value)) is None:
            return None
        chances.append(chance)
    return np.array(chances)


@np.errstate(all="ignore")
def _chance(above: np.ndarray, value: float) -> float | None:
    """Return about how likely a specimen is to lie as near to the total or mean as `value` does.

    That is 1 where the agreement proves nothing, and None for a value that is no statistic.
    """
    if len(above) < 2 or math.isinf(value):
        return None
    half, root = _half_step(value), math.sqrt(len(above))
    # The rows may be rounded as much as the statistic, and their errors add up.
    if abs(above.sum() - value) <= (slack := half * (1 + root)):
        by_design = abs(value) <= 2 * np.abs(above).max()  # As in a series that doubles.
    elif abs(above.mean() - value) <= (slack := slack / root):
        by_design = abs((above.min() + above.max()) / 2 - value) <= half  # A centre point.
    else:
        return 1.0 if _is_other_statistic(above, value, half) else None
    if by_design or not value:
        return 1.0
    median = np.median(above)
    spread = max(np.median(np.abs(above - median)), abs(value - median), slack)
    return float(max(slack / spread, np.mean(np.abs(above - value) <= slack)))


def _is_other_statistic(above: np.ndarray, value: float, half: float) -> bool:
    count, sd = len(above), above.std()
    others = np.array([above.min(), above.max(), sd, sd * math.sqrt(count / (count - 1)), count])
    is_median = 2 * max(np.sum(above < value - half), np.sum(above > value + half)) <= count
    return bool(is_median or (np.abs(others - value) <= half).any())


def _half_step(value: float) -> float:
    """Return half a unit of the last digit that is not a trailing zero, or the error of floats."""
    exponent = int(decimal.Decimal(repr(value)).normalize().as_tuple().exponent)
    return max(10.0**exponent / 2, 1e-11 * abs(value))


def _is_telling(above: np.ndarray, below: np.ndarray) -> bool:
    """Say whether a match in this column is more than the centroid of a design's few levels."""
    measured = len(np.unique(above)) > min(len(above) / 2, _MANY_VALUES)
    return bool(measured or (below / 2 > above.max()).any())


def _has_a_level(grid: Grid, body: slice, rows: slice) -> bool:
    """Say whether the rows hold a word, such as a soil's name, that the specimens hold too."""
    return any(
        not words.isdisjoint(column[body.start : rows.start].tolist())
        for column in grid.columns
        if (words := set(filter(is_word, column[rows].tolist())))
    )


def check_no_averages_inside(grid: Grid, body: slice, conventions: Conventions) -> None:
    """Refuse a row called `Average` or `Total` that is indeed that of the rows above it."""
    at = _first_average(grid, body)
    if at < body.start + 2:
        return
    numbers = _columns(grid, slice(body.start, at + 1), conventions)
    values = np.array([column for column in numbers if np.isfinite(column[[0, -1]]).all()])
    if not len(values):
        return
    above, own = values[:, :-1], values[:, -1]
    statistics = [np.nanmean(above, axis=1), np.nansum(above, axis=1)]
    summed_up = np.isclose(statistics, own, rtol=_ROUNDING, atol=0).all(axis=1).any()
    if summed_up and (np.nanmax(above, axis=1) > np.nanmin(above, axis=1)).any():
        raise TableError(
            f"{grid.origin.place(grid.lines[at])} sums up the rows above it, and would count as "
            "one more specimen. Delete such rows from inside the table."
        )


def _first_average(grid: Grid, body: slice) -> int:
    """Return the first row that starts with a word such as `Average`, or 0."""
    first = body.stop
    unlabelled = np.ones(body.stop - body.start, bool)
    for column in (column[body] for column in grid.columns):
        starts = unlabelled & (column.initials() >= ord("A"))
        if starts.any():
            codes, cells = column.only(starts).distinct()
            words = (code for code, cell in enumerate(cells) if AVERAGE.fullmatch(fold(cell)))
            if (code := next(words, None)) is not None:
                first = min(first, body.start + int((codes == code).argmax()))
        unlabelled &= ~column.filled()
    return first if first < body.stop else 0
