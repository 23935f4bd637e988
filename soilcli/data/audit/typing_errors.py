"""Find the errors that people make when they type a table, and name their cells."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from soilcli.data.audit.rounding import Columns
from soilcli.data.dataset import Dataset
from soilcli.phrases import counted
from soilcli.results.finding import Finding
from soilcli.tabular.gaps import is_text

Place = Callable[[int, str | None], str]  # Names a row of the data set, or one of its cells.

_FEWEST_ROWS = 10
_SAMPLE_ROWS = 200
_MOST_COLUMNS = 40  # For sums of two. Shares are sought among half as many.
_MOST_SHARES = 6
_KEPT_BY = 0.9  # The share of rows from which a relation is a rule.
_SHOWN = 5
_CHECK = "Check it against the laboratory's records. Nothing was changed."


def typing_errors(dataset: Dataset, place_in_table: Place) -> list[Finding]:
    """Look at the values as they were typed: gaps are not filled."""

    def place(row: int, name: str | None) -> str:
        return place_in_table(int(dataset.rows[row]) - 1, name)

    numeric = {name: values for name, values in dataset.columns.items() if not is_text(values)}
    columns = {**numeric, dataset.target: dataset.y}
    found = [*_broken_sums(columns, place), *_repeated_rows(dataset, place)]
    for name, values in columns.items():
        slips = list(_other_scale(name, values, place))
        if name == dataset.target and not slips:
            slips = list(_far_from_trend(name, values, numeric, place))
        found += slips
    return [Finding("typo", dataset.target, names, message) for names, message in found]


Found = tuple[tuple[str, ...], str]  # The columns, and the message.


def _broken_sums(columns: Columns, place: Place) -> Iterator[Found]:
    """Report the few rows that break `LL = PL + PI`, or whose shares do not total 100."""
    levels = {
        name: set(pd.Series(values).dropna().unique()[:3]) for name, values in columns.items()
    }
    names = [name for name in columns if len(levels[name]) > 1 and levels[name] != {0, 1}]
    names = names[:_MOST_COLUMNS]
    if len(names) < 2:
        return
    frame = pd.DataFrame({name: columns[name] for name in names})
    # Rows with the fewest gaps show most relations, and repeated rows show nothing more.
    sample = frame.iloc[:: 1 + len(frame) // (20 * _SAMPLE_ROWS)].drop_duplicates()
    sample = sample.sample(frac=1, random_state=0).sort_index(key=sample.count(axis=1).reindex)
    values = {name: column.to_numpy()[-_SAMPLE_ROWS:] for name, column in sample.items()}
    explained: list[set[str]] = []
    for parts, total in _possible_sums(frame):
        used = {*parts, *([total] if isinstance(total, str) else [])}
        if any(earlier <= used for earlier in explained) or _misses(values, parts, total) is None:
            continue
        if (rows := _misses(columns, parts, total)) is None:
            continue
        explained.append(used)
        if len(rows):
            sums = np.sum([columns[part] for part in parts], axis=0)
            cells = [f"{place(row, None)} (the sum is {sums[row]:.6g})" for row in rows[:_SHOWN]]
            more = f", and {len(rows) - _SHOWN:,} more" if len(rows) > _SHOWN else ""
            yield (
                tuple(name for name in names if name in used),
                f"{' + '.join(parts)} = {total} in all but {counted(len(rows), 'row')}: "
                f"{'; '.join(cells)}{more}. One of these cells may be mistyped. {_CHECK}",
            )


def _possible_sums(frame: pd.DataFrame) -> Iterator[tuple[tuple[str, ...], str | int]]:
    """Yield parts and their total, a column or a number, where the columns' means allow it."""
    means, slack = frame.mean().to_dict(), (frame.std() / 2 + frame.mean().abs() / 10).to_dict()
    for parts in combinations(means, 2):
        mean = sum(map(means.get, parts))
        fitting = (name for name in means if abs(means[name] - mean) <= slack[name])
        yield from ((parts, name) for name in fitting if name not in parts)
    for total in (100, 1):
        shares = [n for n in means if frame[n].min() >= 0 and frame[n].quantile(0.9) <= total]
        for count in range(2, _MOST_SHARES + 1):
            for parts in combinations(shares[: _MOST_COLUMNS // 2], count):
                if abs(sum(map(means.get, parts)) - total) <= total / 20:
                    yield parts, total


def _misses(columns: Columns, parts: tuple[str, ...], total: str | int) -> np.ndarray | None:
    """Return the rows that break the sum, or None if the sum is no rule of this table."""
    whole = columns[total] if isinstance(total, str) else total
    sums = np.sum([columns[part] for part in parts], axis=0)
    errors = np.where(sums == 0, np.nan, np.abs(sums - whole))  # Zeros often mean "not tested".
    known = np.flatnonzero(~np.isnan(errors))
    if len(known) < _FEWEST_ROWS:
        return None
    # Rounding to whole numbers, or to two decimals of a fraction, may be off by this much.
    tolerance = 0.015 * np.maximum(np.abs(whole), np.median(np.abs(whole + 0 * errors)[known]))
    holds = (errors <= tolerance)[known]
    if holds.mean() < _KEPT_BY:
        return None
    # A part that varies no more than the errors do would fit any sum.
    least_range = min(np.ptp(columns[part][known[holds]]) for part in parts)
    if least_range < max(15 * np.median(errors[known]), np.nanmedian(tolerance)):
        return None
    return np.flatnonzero(errors > 2 * tolerance)


def _other_scale(name: str, values: np.ndarray, place: Place) -> Iterator[Found]:
    """Report values that lie apart from the rest, and fit in once the decimal mark is moved."""
    rows = np.flatnonzero(values > 0)
    levels = np.log10(np.unique(values[rows]))
    if len(rows) < _FEWEST_ROWS or len(levels) < 4:
        return
    steps = np.diff(levels)
    widest = int(steps.argmax())
    if steps[widest] < max(np.log10(3), 3 * np.delete(steps, widest).max()):
        return
    is_low = np.log10(values[rows]) <= levels[widest]
    odd, usual = sorted([rows[is_low], rows[~is_low]], key=len)
    logs = np.log10(values[usual])
    power = round(float(np.median(np.log10(values[odd])) - np.median(logs)))
    moved = np.log10(values[odd]) - power
    fits = (moved >= logs.min() - 0.1) & (moved <= logs.max() + 0.1)
    is_one_level = len(odd) > 2 and len(np.unique(values[odd])) == 1  # As an age of 365 days.
    if not power or fits.mean() < 0.8 or is_one_level or (values == 0).any() > (power > 0):
        return
    factor = f"about {10 ** abs(power):,} times too {'large' if power > 0 else 'small'}"
    others = f"the other values, {values[usual].min():g} to {values[usual].max():g}"
    first = f"{place(odd[0], name)}: {values[odd[0]]:g}"
    if len(odd) == 1:
        yield (name,), f"{first} is {factor} for {others}. {_CHECK}"
    else:
        rest = f"and {len(odd) - 1:,} more of the column are {factor} for {others}"
        yield (name,), f"{first} {rest}. The column may hold two units. {_CHECK}"


def _far_from_trend(name: str, y: np.ndarray, inputs: Columns, place: Place) -> Iterator[Found]:
    """Report results that are about ten times, or a tenth of, what similar specimens gave."""
    complete = [x for x in inputs.values() if not np.isnan(x).any()][:_MOST_COLUMNS]
    if y.min() <= 0 or len(y) < max(_FEWEST_ROWS, 4 * len(complete)):
        return
    ranks = (pd.Series(x).rank(pct=True) for x in complete)
    design, logs = np.column_stack([np.ones(len(y)), *ranks]), np.log10(y)
    usual = np.ones(len(y), bool)
    for _ in range(3):  # Each fit leaves out the rows that the one before it missed most.
        errors = logs - design @ np.linalg.lstsq(design[usual], logs[usual])[0]
        scatter = 1.5 * np.median(np.abs(errors))
        usual = np.abs(errors) <= 4 * scatter + 1e-9
    odd = np.flatnonzero(np.abs(errors) > max(0.8, 6 * scatter))
    for row in odd.tolist() if len(odd) <= max(2, min(_SHOWN, len(y) // 50)) else ():
        expected = y[row] / 10 ** errors[row]
        yield (
            (name,),
            f"{place(row, name)}: {y[row]:g} is far from the trend of the other rows, which gives "
            f"about {expected:.3g}. A digit or the decimal mark may be wrong. {_CHECK}",
        )


def _repeated_rows(dataset: Dataset, place: Place) -> Iterator[Found]:
    frame = pd.DataFrame({**dataset.columns, dataset.target: dataset.y})
    if len(repeats := np.flatnonzero(frame.duplicated())):
        shown = [place(row, dataset.target) for row in repeats[:3]]
        yield (
            (),
            f"{counted(len(repeats), 'row')} repeat{'s' * (len(repeats) == 1)} an earlier row in "
            f"every input and in {dataset.target}: {'; '.join(shown)}{'; ...' * (len(repeats) > 3)}"
            ". If a specimen was entered twice, delete the copy: it counts double.",
        )
