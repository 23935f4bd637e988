"""Another table's rows as a stored model takes them, whatever that table calls its columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from soilcli.errors import InputError, TableError, suggest
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Place, as_levels, by_row_number
from soilcli.tabular.codes import declared
from soilcli.tabular.gaps import as_text
from soilcli.tabular.names import find_name, fold, matches

if TYPE_CHECKING:
    from soilcli.tabular.table import Table


@dataclass(frozen=True)
class NameMap:
    """What another table calls a run's columns and levels."""

    columns: dict[str, str] = field(default_factory=dict)
    """Their name, by ours."""
    levels: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each of our columns, our level by theirs."""

    @classmethod
    def of(cls, pairs: Iterable[str | tuple[str, str]], models: Sequence[FittedModel]) -> Self:
        """Take pairs of their name and ours, or texts of the form THEIRS=OURS.

        Ours is a column, a level, or COLUMN:LEVEL where two columns have the same level.
        """
        levels = {c.name: c.levels or [] for model in models for c in model.inputs}
        for model in models:
            levels[model.target] = []
            if model.group:
                levels[model.group] = levels.get(model.group) or model.groups
        found = cls()
        for pair in pairs:
            found._add(pair, levels)
        return found

    def theirs(self, name: str) -> str:
        return self.columns.get(name, name)

    def among(self, headers: Sequence[str]) -> Self:
        """Keep the names of columns that are there. Known tests may use either table's names."""
        found = {ours: theirs for ours, theirs in self.columns.items() if matches(theirs, headers)}
        return replace(self, columns=found)

    def with_our_levels(self, name: str, labels: np.ndarray) -> np.ndarray:
        if not (ours := self.levels.get(name)):
            return as_text(labels)
        texts, codes = np.unique(as_text(labels), return_inverse=True)
        by_key = {fold(theirs): level for theirs, level in ours.items()}
        return np.array([by_key.get(fold(text), text) for text in texts.tolist()], dtype=str)[codes]

    def _add(self, pair: str | tuple[str, str], levels: Mapping[str, list[str]]) -> None:
        text = pair if isinstance(pair, str) else "=".join(pair)
        # A name may hold "=", so every place is tried.
        splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
        if not splits:
            raise InputError(
                f"--map {text}: write it as THEIRS=OURS, the other table's name first."
            )
        for theirs, ours in splits if isinstance(pair, str) else [pair]:
            theirs, ours = theirs.strip(), ours.strip()
            if column := find_name(ours, levels):
                if self.columns.setdefault(column, theirs) != theirs:
                    raise InputError(f"--map gives two columns for {column!r}. Keep one.")
                return
            if places := _levels_called(ours, levels):
                for name, level in places:
                    self.levels.setdefault(name, {})[theirs] = level
                return
        theirs, ours = (side.strip() for side in splits[-1])
        fix = suggest(ours, [*levels, *(level for some in levels.values() for level in some)])
        if find_name(theirs, levels) or _levels_called(theirs, levels):
            fix = f"Put the other table's name first: --map {ours}={theirs}."
        raise InputError(f"--map {text}: the run has no column or level {ours!r}. {fix}")


def _levels_called(text: str, levels: Mapping[str, list[str]]) -> list[tuple[str, str]]:
    """Return each column that has this level, with the level as it is spelled there."""
    found = []
    for name, known in levels.items():
        level = text.removeprefix(f"{name}:").strip()
        same = [level] if level in known else [one for one in known if fold(one) == fold(level)]
        found += [(name, one) for one in same[:1]]
    return found


@dataclass(frozen=True)
class NewRows:
    columns: dict[str, np.ndarray]
    """A model's inputs under its own names, and its group if the rows have it."""
    measured: np.ndarray | None = None
    """The target, if it was asked for. It has NaN for a row without a result."""
    place: Place = by_row_number

    @classmethod
    def of_table(cls, model: FittedModel, table: "Table", names: NameMap, measured: bool) -> Self:
        def labels(name: str, known: list[str]) -> np.ndarray:
            return table.labels(names.theirs(name), [*known, *names.levels.get(name, ())])

        columns = _inputs(model, names, lambda name: table.numbers(names.theirs(name)), labels)
        if model.group:
            theirs = names.theirs(model.group)
            if table.has(theirs) or model.group in names.columns:
                groups = labels(model.group, model.groups)
                columns[model.group] = names.with_our_levels(model.group, groups)
            elif all(map(table.has, theirs.split(" + "))):
                columns[model.group] = as_text(table.group_labels(theirs))
        results = table.numbers(names.theirs(model.target)) if measured else None
        return cls(columns, results, lambda row, name: table.place(row, names.theirs(name)))

    @classmethod
    def of_frame(
        cls,
        model: FittedModel,
        frame: pd.DataFrame,
        names: NameMap,
        measured: bool,
        missing_values: Sequence[str] | None = None,
    ) -> Self:
        headers = [str(name) for name in frame]

        def column(name: str, *_: object) -> np.ndarray:
            if len(found := matches(theirs := names.theirs(name), headers)) != 1:
                fault = "is more than one" if found else "is no"
                raise TableError(f"There {fault} column {theirs!r}. {suggest(theirs, headers)}")
            values = frame.iloc[:, found[0]]
            if missing_values:
                values = values.mask(declared(map(str, values), missing_values))
            return values.to_numpy()

        def numbers(name: str) -> np.ndarray:
            values = column(name)
            try:
                return np.where(pd.isna(values), np.nan, values).astype(float)
            except ValueError as error:
                raise TableError(f"The column {name!r} must hold numbers: {error}.") from None

        columns = _inputs(model, names, numbers, column)
        if (group := model.group) and (group in names.columns or matches(group, headers)):
            columns[group] = as_levels(names.with_our_levels(group, column(group)), model.groups)
        return cls(columns, numbers(model.target) if measured else None)


def _inputs(
    model: FittedModel,
    names: NameMap,
    numbers: Callable[[str], np.ndarray],
    labels: Callable[[str, list[str]], np.ndarray],
) -> dict[str, np.ndarray]:
    return {
        column.name: numbers(column.name)
        if column.levels is None
        else names.with_our_levels(column.name, labels(column.name, column.levels))
        for column in model.inputs
    }
