"""How a result table is defined: its columns, how it is built and shown, and since when."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from soilcli.results.values import ModelResult, TargetResults

Row = Mapping[str, Any]
Content: TypeAlias = pd.DataFrame | Iterable[Row]
"""Rows of a table. A column that they leave out is empty."""

_DTYPES = {str: "str", int: "int64", float: "float64", bool: "bool"}


@dataclass(frozen=True)
class TableColumn:
    type: type
    """`str`, `int`, `float` or `bool`."""
    heading: str | None = None
    """Its heading, if the table has a caption and the report is to show this column."""


@dataclass(frozen=True)
class ResultTable:
    """A table of the run folder, written as NAME.csv."""

    name: str
    columns: dict[str, TableColumn]
    build: Callable[[TargetResults], Content]
    since: int
    """The folder format that added it. In an older folder it is empty, or a migration fills it."""
    caption: str | None
    """With a caption, the report shows the table for each target as it is."""
    settings_after: str | None
    """The column after which the table may have more, which are named by the user's config."""

    @property
    def text_columns(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.type is str]

    def of_target(self, results: TargetResults) -> pd.DataFrame:
        if self.name not in results.built_tables:
            table = as_frame(self.build(results)).assign(target=results.target)
            results.built_tables[self.name] = self.completed(table)
        return results.built_tables[self.name]

    def completed(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give a table every column, in order and of its type. One that it lacks is empty."""
        names = list(self.columns)
        if self.settings_after:
            place = names.index(self.settings_after) + 1
            names[place:place] = [name for name in table if name not in self.columns]
        table = table.reindex(columns=names)
        types = {name: _DTYPES[column.type] for name, column in self.columns.items()}
        gapped = [name for name in types if types[name] == "int64" and table[name].hasnans]
        return _with_types(table, types | dict.fromkeys(gapped, "float64"))

    def as_written(self, table: pd.DataFrame) -> pd.DataFrame:
        """Keep whole numbers whole in a column with gaps."""
        return _with_types(table, {n: "Int64" for n, c in self.columns.items() if c.type is int})


def result_table(
    columns: Mapping[str, type | TableColumn],
    since: int = 1,
    caption: str | None = None,
    settings_after: str | None = None,
) -> Callable[[Callable[[TargetResults], Content]], ResultTable]:
    """Define the table that a function builds, under its name. `target` comes first by default."""
    declared = {
        name: column if isinstance(column, TableColumn) else TableColumn(column)
        for name, column in (columns if "target" in columns else {"target": str, **columns}).items()
    }
    return lambda build: ResultTable(
        build.__name__, declared, build, since, caption, settings_after
    )


def for_each_model(
    build: Callable[[ModelResult, TargetResults], Content],
) -> Callable[[TargetResults], Content]:
    """Build a table from the rows of each model, which get its name in the column `model`."""

    def build_all(results: TargetResults) -> Content:
        return stacked(as_frame(build(m, results)).assign(model=m.name) for m in results.models)

    build_all.__name__ = build.__name__
    return build_all


def as_frame(content: Content) -> pd.DataFrame:
    return content if isinstance(content, pd.DataFrame) else pd.DataFrame(list(content))


def stacked(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [part for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def _with_types(table: pd.DataFrame, types: Mapping[str, Any]) -> pd.DataFrame:
    """Convert only the columns that need it: `astype` takes several times as long."""
    present = table.dtypes.to_dict()
    return table.assign(**{n: table[n].astype(t) for n, t in types.items() if present[n] != t})
