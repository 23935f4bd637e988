"""Choose a table's inputs, and give the reason for each column that is left out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilcli.data import vocabulary
from soilcli.errors import TableError
from soilcli.tabular.cells import is_word
from soilcli.tabular.names import split_brackets
from soilcli.tabular.table import Table

MOST_LEVELS = 30
ROWS_TO_KEEP = 2 / 3  # The share that must remain when rows with a missing input are left out.
LONGEST_SERIES = 21  # Up to this many rows, 0, 1, 2, ... may be doses.
FEW_STRAYS = 0.1  # The share of words up to which they are slips, to be corrected.

_MARKS = {"train", "training", "test", "testing", "validation", "printed", "generated"}
_DATE = re.compile(r"\d{1,4}[-/. ](?:\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{2,4}(?:[ T][\d:.]+)?")

Columns = Mapping[str, pd.Series]


@dataclass(frozen=True)
class ColumnChoice:
    """Names are the table's own, in its order."""

    inputs: list[str]
    group: str | None
    left_out: dict[str, str]


def choose_inputs(table: Table, targets: Sequence[str]) -> ColumnChoice:
    """Choose from names, and from how values repeat: never from how well they fit a target."""
    targets = [table.find(target) for target in targets]
    rows = np.any([~np.isnan(table.numbers(target)) for target in targets], axis=0)
    if not rows.any():
        raise TableError(f"{table.path}: the target {targets[0]!r} is empty. Choose another.")
    names = [name for name in table.names if name not in targets]
    read = {name: _read(table, name) for name in names}
    columns = {name: column[rows] for name, (column, _) in read.items()}
    group = _group(columns)

    left_out = {}
    for name, column in columns.items():
        reason = _uninformative(column) or _by_name(name, column, targets, table.unit(name))
        reason = reason or (group and _repeats_group(column, columns[group]))
        if name != group and (reason := reason or _by_values(column, read[name][1])):
            left_out[name] = reason

    def kept() -> Columns:
        return {name: columns[name] for name in names if name != group and name not in left_out}

    left_out |= _measured_with_the_target(kept(), table.names, targets)
    left_out |= _sparse(kept(), columns[group] if group else None)
    left_out |= _redundant(kept())
    for name in kept():
        table.column(name)  # Raises for a stray word.
    return ColumnChoice(list(kept()), group, {n: left_out[n] for n in names if n in left_out})


def _read(table: Table, name: str) -> tuple[pd.Series, bool]:
    """Return the column, and whether it has a fault, in which case it is read as labels."""
    try:
        return pd.Series(table.column(name)), False
    except TableError:
        return pd.Series(table.labels(name)), True


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind != "f"


def _group(columns: Columns) -> str | None:
    """Return the column that names the source study: the fullest, then the shortest labels."""
    studies = [
        name
        for name, column in columns.items()
        if vocabulary.names_a_study(name) and 1 < column.nunique() < column.count()
    ]

    def demerit(name: str) -> tuple[int, int]:
        return -columns[name].count(), max(len(str(label)) for label in columns[name].unique())

    return min(studies, key=demerit, default=None)


def _uninformative(column: pd.Series) -> str | None:
    return {0: "empty", 1: "constant"}.get(column.nunique())


def _by_name(name: str, column: pd.Series, targets: list[str], unit: str | None) -> str | None:
    if name.startswith("unnamed "):
        return "has no header"
    if vocabulary.names_a_study(name):
        return "names the source study"
    if vocabulary.names_record_keeping(name):
        return "a note or a record of the testing"
    if _is_text(column):
        return "a sample label" if vocabulary.names_a_specimen(name) else None
    if unit is None and (reason := _numbering(name, column.dropna())):
        return reason
    if any(vocabulary.names_a_prediction(name, target) for target in targets):
        return "looks like a prediction"
    stem = split_brackets(name)[0]
    if vocabulary.names_a_result(name) or stem in (split_brackets(t)[0] for t in targets):
        return "looks like another test result"
    return None


def _numbering(name: str, values: pd.Series) -> str | None:
    if (values % 1).any() or vocabulary.names_a_condition(name):
        return None
    counts_up = values.is_unique and values.max() - values.min() == len(values) - 1
    if counts_up and values.is_monotonic_increasing and len(values) > LONGEST_SERIES:
        return "a serial number"
    if not vocabulary.names_a_specimen(name):
        return None
    if values.is_unique:
        return "a serial number"
    return None if name == "NO" else "a sample label"  # Repeating, it is nitric oxide.


def _repeats_group(column: pd.Series, group: pd.Series) -> str | None:
    if _is_text(column) and np.array_equal(pd.factorize(column)[0], pd.factorize(group)[0]):
        return "has one value for each source study"
    return None


def _by_values(column: pd.Series, faulty: bool) -> str | None:
    if not _is_text(column):
        return None
    counts = column.value_counts()
    if faulty:
        strays = counts[[is_word(label) for label in counts.index]]
        if strays.sum() > max(2, FEW_STRAYS * len(column)):
            return f"mixes numbers with text such as {strays.index[0][:30]!r}"
        return None
    if {label.casefold() for label in counts.index} <= _MARKS:
        return "marks the kind of row"
    if all(map(_DATE.fullmatch, counts.index)):
        return "a date"
    if 2 * len(counts) > counts.sum():
        return "a sample label"
    return f"text with {len(counts)} different values" if len(counts) > MOST_LEVELS else None


def _measured_with_the_target(
    columns: Columns, order: list[str], targets: list[str]
) -> dict[str, str]:
    """Find results under unknown names, in a designed experiment.

    There the inputs come first and take a few set levels, so a later column that takes a new value
    in most rows was measured.
    """
    first = next(at for at, n in enumerate(order) if n in targets or vocabulary.names_a_result(n))
    factors = [columns[name] for name in order[:first] if name in columns]
    if not factors or any(3 * factor.nunique() > factor.count() for factor in factors):
        return {}
    return {
        name: "looks like another test result"
        for name in order[first:]
        if name in columns
        and not vocabulary.names_a_condition(name)
        and 2 * columns[name].nunique() > columns[name].count()
    }


def _sparse(columns: Columns, studies: pd.Series | None) -> dict[str, str]:
    """Take columns from the fullest down, and refuse each that would leave too few whole rows.

    What the studies varied, such as a dose, goes before what describes each study's one soil.
    """

    def rank(name: str) -> tuple[bool, int]:
        varied = studies is None or columns[name].groupby(studies).nunique().max() > 1
        return not varied, -columns[name].count()

    whole: pd.Series | bool = True
    reasons = {}
    for name in sorted(columns, key=rank):
        present = columns[name].notna()
        if len(columns) == 1 or (present & whole).mean() >= ROWS_TO_KEEP:
            whole = present & whole
        else:
            gaps = (~present).sum()
            reasons[name] = f"missing in {gaps} of {len(present)} rows: too few would be left"
    return reasons


def _redundant(columns: Columns) -> dict[str, str]:
    """Find columns that are constant, or copy an earlier one, in the rows that will be used."""
    reasons: dict[str, str] = {}
    earlier: dict[bytes, str] = {}
    for name, column in pd.DataFrame(columns).dropna().items():
        content = pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes()
        if column.nunique() == 1:
            reasons[name] = "constant in the rows that have every input"
        elif (original := earlier.setdefault(content, name)) != name:
            reasons[name] = f"a copy of {original!r}"
    return reasons
