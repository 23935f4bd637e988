"""Refuse rows that may be totals or means of the rows above them, and not specimens."""

import decimal
from collections.abc import Iterator

import numpy as np

from soilcli.errors import TableError
from soilcli.tabular.cells import is_number, is_word, label_pattern
from soilcli.tabular.grid import Grid, distinct
from soilcli.tabular.names import fold
from soilcli.tabular.notes import AVERAGE
from soilcli.tabular.numbers import DecimalHints, parse_column

_MOST_ROWS = 6  # Of statistics under one table.
_FEWEST_SPECIMENS = 3
_ROUNDING = 0.005  # Of a typed average that is called one, relative to it.


def check_last_rows(grid: Grid, body: slice, hints: DecimalHints) -> None:
    """Ask about last rows that hold only statistics of the rows above, and no specimen's label."""
    count = body.stop - body.start
    # For each place where the statistics could begin: which rows below it are totals or means.
    cuts = range(max(_FEWEST_SPECIMENS, count // 2 + 1, count - _MOST_ROWS), count)
    summing = {cut: np.ones(count - cut, bool) for cut in cuts}
    telling = {cut: np.zeros(count - cut, bool) for cut in cuts}
    for values in _columns(grid, body, hints):
        for cut in list(summing):
            above, below = values[:cut][np.isfinite(values[:cut])], values[cut:]
            agrees = _agreement(above, below)
            if not agrees.any(axis=0).all():
                del summing[cut]
                continue
            summing[cut] &= agrees[:2].any(axis=0)
            telling[cut] |= _is_new(above, below)
        if not summing:
            return
    for cut, rows in summing.items():
        first = body.start + cut
        if (rows & telling[cut]).any() and not _has_specimen_label(grid, body, first):
            raise TableError(
                f"{grid.origin.place(grid.lines[first])} may be a specimen, or a statistic of the "
                "rows above it, such as their total or mean. Set `last_row` to the last row of "
                f"data: {grid.lines[first - 1]} to leave it out, or {grid.lines[body.stop - 1]} to "
                "keep it."
            )


def _columns(grid: Grid, rows: slice, hints: DecimalHints) -> Iterator[np.ndarray]:
    """Yield each column's numbers, with NaN for any other cell."""
    for column, stored in zip(grid.columns, grid.stored, strict=True):
        if any(map(is_number, column[rows][-_MOST_ROWS:].tolist())):
            yield parse_column(column[rows], stored[rows], None, hints).values


@np.errstate(all="ignore")
def _agreement(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Say which statistics (rows; total and mean first) each value equals, to its last digit."""
    if len(above) < 2:
        return np.isnan(below)[None]
    statistics = [above.sum(), above.mean(), np.median(above), above.min(), above.max()]
    statistics += [above.std(), above.std(ddof=1), len(above)]
    rounding = [_rounding(value) if np.isfinite(value) else 0 for value in below.tolist()]
    return np.isnan(below) | (np.abs(np.array(statistics)[:, None] - below) <= rounding)


def _is_new(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Say which values neither repeat one above nor continue a series, as a specimen's would."""
    following = 2 * above[-1:] - above[-2:-1] if len(above) > 1 else []
    return ~np.isnan(below) & ~np.isin(below, above) & ~np.isin(below, following)


def _rounding(value: float) -> float:
    """Return half a unit of the number's last digit, or the error of floats if that is more."""
    exponent = int(decimal.Decimal(repr(value)).normalize().as_tuple().exponent)
    return max(10.0 ** min(exponent, 0) / 2, 1e-11 * abs(value))


def _has_specimen_label(grid: Grid, body: slice, row: int) -> bool:
    """Say whether the row has a label like those above it: `M9` under `M8`, or a soil's name."""
    return any(
        is_word(label := column[row])
        and label_pattern(label) in map(label_pattern, set(column[body.start : row].tolist()))
        for column in grid.columns
    )


def check_no_averages_inside(grid: Grid, body: slice, hints: DecimalHints) -> None:
    """Refuse a row called `Average` or `Total` that is indeed that of the rows above it."""
    at = _first_average(grid, body)
    if at < body.start + 2:
        return
    numbers = _columns(grid, slice(body.start, at + 1), hints)
    values = np.array([column for column in numbers if np.isfinite(column[[0, -1]]).all()])
    if not len(values):
        return
    above, last = values[:, :-1], values[:, -1]
    statistics = [np.nanmean(above, axis=1), np.nansum(above, axis=1)]
    summed_up = np.isclose(statistics, last, rtol=_ROUNDING, atol=0).all(axis=1).any()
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
        starts = np.flatnonzero(unlabelled & (column >= "A"))  # Digits sort before letters.
        codes, cells = distinct(column[starts])
        is_average = np.array([AVERAGE.fullmatch(fold(cell)) is not None for cell in cells], bool)
        first = int((body.start + starts[is_average[codes]]).min(initial=first))
        unlabelled &= column == ""
        if not unlabelled.any():
            break
    return first if first < body.stop else 0
