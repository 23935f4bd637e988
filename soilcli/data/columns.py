"""Choose a table's inputs and its group, and give the reason for each column that is left out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from soilcli.data.blanks import find_blanks, settled
from soilcli.data.later_results import later_results
from soilcli.data.side_by_side import has_an_age
from soilcli.errors import TableError
from soilcli.tabular import vocabulary
from soilcli.tabular.table import Table

MOST_LEVELS = 30
FEWEST_VALUES = 5
FEWEST_SOILS = 4  # With fewer, the soil is an input: too few would be left to learn from.
LONGEST_SERIES = 21  # Up to this many rows, 0, 1, 2, ... may be doses.
FEW_STRAYS = 0.1  # The share of words up to which a column still holds numbers.

_MARKS = {"train", "training", "test", "testing", "validation", "printed", "generated"}
_DATE = re.compile(r"\d{1,4}[-/. ](?:\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{2,4}(?:[ T][\d:.]+)?")
_CITATION = re.compile(  # `Rao et al.`, a DOI, `Rao (2004) ...`, `Li and Wu, 2004` or `[12]`.
    r".*(?:\bet al\b|\b10\.\d{4,}/|[a-z],? \((?:19|20)\d\d[a-z]?\)).*"
    r"|\D*[a-z],? (?:19|20)\d\d[a-z]?|\[\d+\]",
    re.DOTALL,
)
_GROUP_KINDS = ("soil", "site", "study")  # The best first.

Columns = Mapping[str, pd.Series]


@dataclass(frozen=True)
class ColumnChoice:
    """Names are spelled as in the table, and come in its order."""

    inputs: list[str]
    group: str | None
    left_out: dict[str, str]
    table: Table
    """The table, with options that say how the chosen columns' blanks and stray words are read."""


def choose_inputs(
    table: Table,
    targets: Sequence[str],
    inputs: Sequence[str] = (),
    group: str | None = None,
    read_blanks: bool = True,
) -> ColumnChoice:
    """Choose from the values and the names, never from how well a column predicts a target.

    `inputs` and `group`, if given, are taken as they are.
    """
    targets = [table.find(target) for target in targets]
    rows = np.any([~np.isnan(table.numbers(target)) for target in targets], axis=0)
    if not rows.any():
        raise TableError(f"{table.path}: the target {targets[0]!r} is empty. Choose another.")
    inputs = [table.find(name) for name in inputs]
    names = [name for name in table.names if name not in targets]
    if inputs:  # A header that stands twice must not stop a choice that does not need it.
        names = [name for name in names if table.has_one(name)]
    declared = {table.find(n): v for n, v in (table.options.blanks or {}).items() if table.has(n)}
    blanks = (find_blanks(table, names) if read_blanks else {}) | declared
    clear = {name: meaning for name, meaning in blanks.items() if meaning}
    filled = table.with_options(replace(table.options, blanks=clear))
    columns = {name: pd.Series(filled.best_reading(name)[rows]) for name in names}

    group = group or _group({n: c for n, c in columns.items() if n not in inputs}, table)
    group = table.find(group) if group and table.has(group) else group
    candidates = {name: column for name, column in columns.items() if name != group}
    left_out = _reasons(candidates, columns.get(group or ""), filled, targets, rows)
    if inputs:
        left_out = {n: left_out.get(n, "not asked for") for n in candidates if n not in inputs}
    chosen = list(inputs) or [name for name in candidates if name not in left_out]

    used = {name: meaning for name, meaning in blanks.items() if name in (*chosen, group)}
    options = replace(table.options, blanks=declared | settled(table, used) or None)
    if strays := [] if inputs else _strays(table, chosen):
        options = replace(options, missing_values=[*(options.missing_values or []), *strays])
    ordered = {name: left_out[name] for name in names if name in left_out}
    return ColumnChoice(chosen, group, ordered, table.with_options(options))


def _reasons(
    columns: Columns, group: pd.Series | None, table: Table, targets: list[str], rows: np.ndarray
) -> dict[str, str]:
    reasons = {}
    for name, column in columns.items():
        if not column.count() and table.has_fault(name) and not table.stray_words(name):
            continue  # As an input it gets the error that says what is wrong with its cells.
        if reason := _uninformative(column) or _no_quantity(name, column, group, table):
            reasons[name] = reason
    for target in targets:
        measured = pd.Series(table.numbers(target)[rows], name=target)
        for part in _views(table, rows):
            left = {
                n: c[part] for n, c in columns.items() if n not in reasons and c[part].nunique() > 1
            }
            reasons |= later_results(left, measured[part], table.names)
    return reasons | _copies({n: c for n, c in columns.items() if n not in reasons})


def _views(table: Table, rows: np.ndarray) -> list[slice | np.ndarray]:
    """Return all specimens and, if they were stacked, one from each row of the file.

    Stacking repeats a row's other results, which then look like the set levels of an input.
    """
    firsts = np.unique(table.lines[rows], return_index=True)[1]
    return [slice(None), firsts] if table.options.side_by_side else [slice(None)]


def _strays(table: Table, inputs: list[str]) -> list[str]:
    """Return the words among the inputs' numbers, which are then read as gaps.

    A word in a dose may mean none, so it remains an error.
    """
    measured = (n for n in inputs if not table.is_text(n) and not vocabulary.names_a_dose(n))
    return list(dict.fromkeys(word for name in measured for word in table.stray_words(name)))


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind != "f"


def _label_kind(name: str, column: pd.Series, table: Table) -> str | None:
    """Return "soil", "site" or "study" if the column's values are labels of that kind."""
    values = column.dropna()
    if _is_text(column):
        cited = len(values) and values.str.fullmatch(_CITATION).mean() > 0.5
        return vocabulary.group_kind(name) or ("study" if cited else None)
    if table.unit(name) or ((values % 1).any() and not vocabulary.names_a_specimen(name)):
        return None
    kind = vocabulary.group_kind(name)
    # A column called only `Soil` may hold the soil's share of the mix.
    is_share = kind == "soil" and len(vocabulary.words(name)) == 1 and values.min() > 1
    return None if is_share else kind


def _group(columns: Columns, table: Table) -> str | None:
    """Return the column that names the soil, the site or the study in nearly all rows."""
    ranks = {}
    for name, column in columns.items():
        kind = _label_kind(name, column, table)
        fewest = FEWEST_SOILS if kind == "soil" else 2
        if kind and fewest <= column.nunique() < column.count() > len(column) / 2:
            has_gaps, is_few = column.count() < 0.9 * len(column), column.nunique() < FEWEST_SOILS
            longest = max(len(str(label)) for label in column.unique())
            ranks[name] = has_gaps, is_few, _GROUP_KINDS.index(kind), -column.count(), longest
    best = min(ranks, key=ranks.__getitem__, default=None)
    # Of columns that divide the rows alike, the shortest labels read best in a report.
    alike = (name for name in ranks if _divide_alike(columns[name], columns[best or name]))
    return min(alike, key=lambda name: ranks[name][-1], default=None)


def _divide_alike(first: pd.Series, second: pd.Series) -> bool:
    return np.array_equal(pd.factorize(first)[0], pd.factorize(second)[0])


def _uninformative(column: pd.Series) -> str | None:
    if column.nunique() > 1 and column.count() < min(FEWEST_VALUES, len(column) / 2):
        return f"has only {column.count()} values"
    return {0: "empty", 1: "constant"}.get(column.nunique())


def _no_quantity(name: str, column: pd.Series, group: pd.Series | None, table: Table) -> str | None:
    """Return why the column describes the record, and not the specimen."""
    if name.startswith(("unnamed ", "Unnamed: ")):
        return "has no header"
    if table.options.side_by_side and has_an_age(name):
        return "belongs to the specimens of one age"
    kind = _label_kind(name, column, table)
    if kind and (kind != "soil" or column.nunique() >= FEWEST_SOILS):
        return f"names the {kind}"
    if vocabulary.names_a_note(name):
        return "a note"
    if _is_text(column):
        return _text_reason(name, column, group)
    strays = table.stray_words(name)
    # A dose is never left out for its words: as an input, it gets the error that names one.
    if len(strays) > max(2, FEW_STRAYS * len(column)) and not vocabulary.names_a_dose(name):
        return f"mixes numbers with text such as {strays[0][:30]!r}: see `read_as`"
    return _number_reason(name, column.dropna(), table.unit(name))


def _text_reason(name: str, column: pd.Series, group: pd.Series | None) -> str | None:
    counts = column.value_counts()
    if all(map(_DATE.fullmatch, counts.index)):
        return "a date"
    if {label.casefold() for label in counts.index} <= _MARKS:
        return "marks the kind of row"
    if vocabulary.names_who_where_or_when(name) and vocabulary.words(name) != ["state"]:
        return "says who, where or when"
    if 2 * len(counts) > counts.sum() or vocabulary.names_a_specimen(name):
        return "a sample label"
    if group is not None and _divide_alike(column, group):
        return "has one value for each group"
    return f"text with {len(counts)} different values" if len(counts) > MOST_LEVELS else None


def _number_reason(name: str, values: pd.Series, unit: str | None) -> str | None:
    if vocabulary.names_a_count_or_spread(name):
        return "describes the measuring, not the specimen"
    if vocabulary.names_a_footprint(name):
        return "follows from the mix, and does not act on it"
    if "flag" in vocabulary.words(name) and values.isin([0, 1]).all():
        return "a note"
    if unit and not vocabulary.names_a_coordinate(name):
        return None
    is_whole, is_known = not (values % 1).any(), vocabulary.names_a_condition(name)
    is_age = vocabulary.words(name) in (["year"], ["month"]) and values.max() < 1000
    is_year = is_whole and not is_known and values.between(1950, 2035).all()
    if is_year or (vocabulary.names_who_where_or_when(name) and not is_age):
        return "says who, where or when"
    if not is_whole or is_known:
        return None
    counts_up = values.is_unique and values.max() - values.min() == len(values) - 1
    if counts_up and values.is_monotonic_increasing and len(values) > LONGEST_SERIES:
        return "a serial number"
    # Labels are numbered closely. `Sr` with 60, 80 and 100 is a degree of saturation.
    is_numbered = values.max() - values.min() < 2 * values.nunique() and values.min() <= 1
    if vocabulary.names_a_specimen(name) and values.is_unique:
        return "a serial number"
    is_label = is_numbered or len(vocabulary.words(name)) > 1
    return "a sample label" if vocabulary.names_a_specimen(name) and is_label else None


def _copies(columns: Columns) -> dict[str, str]:
    reasons: dict[str, str] = {}
    earlier: dict[bytes, str] = {}
    for name, column in columns.items():
        content = pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes()
        if (original := earlier.setdefault(content, name)) != name:
            reasons[name] = f"a copy of {original!r}"
    return reasons
