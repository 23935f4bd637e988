"""One target's rows, taken from a table and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilcli.errors import TableError
from soilcli.models.training import frequent_levels
from soilcli.phrases import counted, numbered_rows
from soilcli.results.finding import Finding
from soilcli.spec.schema import Data, Split
from soilcli.tabular.gaps import as_text, fill_value, is_missing, is_text
from soilcli.tabular.table import Table
from soilcli.tabular.vocabulary import names_a_dose

MIN_ROWS = 8
MAX_INPUTS = 500
MAX_LEVELS = 200
MAX_TEXT = 200_000_000  # Rows times the longest label: each row takes the room of that one.
MAX_MAGNITUDE = 1e100  # Squared errors must not overflow.

_KEPT = {
    "fill": "filled from the training rows",
    "keep": "kept (for a model that needs the value, it is filled in from the training rows)",
}
_UNKNOWN_DOSE = ", because a dose is never guessed (if a blank means none, set data.blanks)"
_MOST_NOTES = 3  # The gaps of more inputs than these are reported together.
_PARTS = {"train": True, "training": True, "test": False, "testing": False}


@dataclass(frozen=True)
class Dataset:
    target: str
    y: np.ndarray
    columns: dict[str, np.ndarray]
    """The inputs: float64 with NaN for a missing value, or text with an empty string for one."""
    rows: np.ndarray
    """Each row's number in the table, from 1."""
    units: dict[str, str]
    levels: dict[str, list[str]]
    """Every level that the table has, by text input."""
    missing: str
    """`keep`: a model that can use gaps gets `columns`, and any other `filled`. `fill`: every model
    gets `filled`. `drop`: there are no gaps."""
    doses: dict[str, float | str | None]
    """The doses, which have no gaps, each with what a blank means in a new row: 0, "none" in
    a column of names, or None if that is not known."""
    correlation_filter: float | None
    groups: np.ndarray | None
    is_train: np.ndarray | None

    def frame(self, is_train: np.ndarray) -> pd.DataFrame:
        """Return the filled inputs and then the target, indexed by row number."""
        return pd.DataFrame({**self.filled(is_train), self.target: self.y}, index=self.rows)

    def pooled(self, name: str, is_train: np.ndarray) -> list[str]:
        """Return the levels of a text input that have too few training rows to stand alone."""
        frequent = set(frequent_levels(self._filled(name, is_train)[is_train]))
        return [level for level in self.levels[name] if level not in frequent]

    def filled(self, is_train: np.ndarray) -> dict[str, np.ndarray]:
        """Return the inputs of all rows, with any gaps filled from the training rows."""
        return {name: self._filled(name, is_train) for name in self.columns}

    def stand_in(self, name: str, is_train: np.ndarray) -> float | str | None:
        """Return what fills a gap in this input of a new row, or None if nothing may."""
        if name in self.doses:
            return self.doses[name]
        return None if self.missing == "drop" else fill_value(self.columns[name][is_train])

    def _filled(self, name: str, is_train: np.ndarray) -> np.ndarray:
        column = self.columns[name]
        if (gaps := is_missing(column)).any():
            return np.where(gaps, fill_value(column[is_train]), column)
        return column


def read_inputs(table: Table, data: Data) -> dict[str, np.ndarray]:
    names = data.inputs or []
    if len(names) > MAX_INPUTS:
        raise TableError(f"{table.path}: {len(names)} inputs exceed the limit of {MAX_INPUTS}.")
    categories = {table.find(name) for name in data.categories}
    columns = {}
    for name in names:
        column = table.labels(name) if table.find(name) in categories else table.column(name)
        columns[name] = column = _text(table, name, column) if is_text(column) else column
        if is_missing(column).all():
            raise TableError(f"{table.path}: the input {name!r} is empty. Leave it out.")
        if is_text(column) and len(frequent_levels(column)) > MAX_LEVELS:
            raise TableError(
                f"{table.path}: the text input {name!r} has more than the limit of {MAX_LEVELS} "
                "levels. Leave it out, or use it as split.group."
            )
    return columns


def _text(table: Table, name: str, labels: np.ndarray) -> np.ndarray:
    longest = max(filter(None, pd.unique(labels)), key=len, default="")
    if len(longest) > (limit := MAX_TEXT // len(labels)):
        raise TableError(
            f"{table.place(int((labels == longest).argmax()), name)}: the text has {len(longest):,}"
            f" characters, and the limit in {len(labels):,} rows is {limit:,}. Shorten it."
        )
    return as_text(labels)


def take(
    table: Table, columns: Mapping[str, np.ndarray], data: Data, target: str, split: Split
) -> tuple[Dataset, list[Finding]]:
    """Return the rows that can be used for a target, and an account of the others."""
    y = table.numbers(target)
    rows = np.arange(1, len(y) + 1)
    findings = []

    def note(check_columns: Sequence[str], mask: np.ndarray, text: str) -> None:
        if mask.any():
            message = f"{counted(mask.sum(), 'row')} {text}: {numbered_rows(rows[mask])}."
            if data.side_by_side:  # Row numbers count specimens there, not the rows of the file.
                message += (
                    f" The first is {table.short_place(int(mask.argmax()), check_columns[0])}."
                )
            findings.append(Finding("missing", target, tuple(check_columns), message))

    keep = ~np.isnan(y)
    note([target], ~keep, f"without {target} left out")
    gaps = {name: is_missing(column) & keep for name, column in columns.items()}
    doses = _doses(table, columns, data)
    for name in (name for name in gaps if data.missing == "drop" or name in doses):
        advice = _UNKNOWN_DOSE if name in doses else ""
        note([name], gaps[name], f"without {name} left out{advice}")
        keep &= ~gaps[name]
    kept = {name: gap & keep for name, gap in gaps.items() if (gap & keep).any()}
    if len(kept) > _MOST_NOTES:
        lacking = np.any(list(kept.values()), axis=0)
        note(
            list(kept),
            lacking,
            f"with a gap in one or more of {len(kept)} inputs {_KEPT[data.missing]}",
        )
    else:
        for name, gap in kept.items():
            note([name], gap, f"without {name} {_KEPT[data.missing]}")
    groups = _text(table, split.group, table.group_labels(split.group)) if split.group else None
    if split.group and groups is not None:
        note([split.group], (groups == "") & keep, f"without {split.group} taken as one group")
    _check_rows(table, {**columns, target: y}, keep, target, gaps)

    units = {name: data.units.get(name) or table.unit(name) for name in (*columns, target)}
    dataset = Dataset(
        target=target,
        y=y[keep],
        columns={name: column[keep] for name, column in columns.items()},
        rows=rows[keep],
        units={name: unit for name, unit in units.items() if unit},
        levels={n: sorted(set(c.tolist()) - {""}) for n, c in columns.items() if is_text(c)},
        missing=data.missing,
        doses=doses,
        correlation_filter=data.correlation_filter,
        groups=None if groups is None else groups[keep],
        is_train=_read_parts(table, split.column, keep) if split.column else None,
    )
    return dataset, findings


def _doses(
    table: Table, columns: Mapping[str, np.ndarray], data: Data
) -> dict[str, float | str | None]:
    zero = {table.find(n) for n, blank in data.blanks.items() if blank == "zero" and table.has(n)}
    return {
        name: ("none" if is_text(column) else 0.0) if table.find(name) in zero else None
        for name, column in columns.items()
        if table.find(name) in zero or (names_a_dose(name) and not is_text(column))
    }


def _check_rows(
    table: Table,
    columns: Mapping[str, np.ndarray],
    keep: np.ndarray,
    target: str,
    gaps: Mapping[str, np.ndarray],
) -> None:
    if keep.sum() < MIN_ROWS:
        worst = max(gaps, key=lambda name: gaps[name].sum())
        fix = "Add rows."
        if gaps[worst].any():
            fix = f"{worst!r} has most gaps: leave it out, or see data.missing and data.blanks."
        raise TableError(
            f"{table.path}: too few rows. {counted(keep.sum(), 'row')} can be used for "
            f"{target!r}, and a fit needs at least {MIN_ROWS}. {fix}"
        )
    varies = {name: len(pd.unique(c[keep & ~is_missing(c)])) > 1 for name, c in columns.items()}
    if not varies.pop(target):
        raise TableError(
            f"{table.path}: the target {target!r} is constant ({columns[target][keep][0]:g} in "
            "every row), so there is nothing to predict. Choose another target."
        )
    if not any(varies.values()):
        raise TableError(f"{table.path}: every input is constant. Add an input that varies.")
    for name, column in columns.items():
        if not is_text(column) and (huge := np.flatnonzero(np.abs(column) > MAX_MAGNITUDE)).size:
            raise TableError(
                f"{table.place(int(huge[0]), name)}: {column[huge[0]]:g} exceeds the limit of "
                f"{MAX_MAGNITUDE:g}. Correct the cell."
            )


def _read_parts(table: Table, column: str, keep: np.ndarray) -> np.ndarray:
    labels = _text(table, column, table.labels(column))
    parts = pd.Series(labels).str.lower().map(_PARTS)
    if (odd := np.flatnonzero(parts.isna() & keep)).size:
        raise TableError(
            f"{table.place(int(odd[0]), column)}: {str(labels[odd[0]])!r} is neither train nor "
            "test. Correct the cell."
        )
    return parts[keep].to_numpy(dtype=bool)
