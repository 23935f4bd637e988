"""The eleven measured tables, and the four questions on which a prediction is judged.

A question withholds rows, and its figure is the RMSE over all of them:

- `mix`: each of five folds, with rows of equal inputs kept together.
- `between`: the middle levels of one input, the *axis*, as for an untested dose or age.
- `beyond`: the highest levels of the axis.
- `soil`: each of five folds, with the rows of one soil kept together.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from benchmarks import tables

QUESTIONS = ("mix", "between", "beyond", "soil")
N_TESTS = 3
"""How many rows a withheld soil reveals, if it has at least twice as many."""

Split = tuple[np.ndarray, np.ndarray]
"""The positions of the rows that are given, and of those that are withheld."""


@dataclass(frozen=True)
class Table:
    name: str
    X: pd.DataFrame
    y: pd.Series
    soil: pd.Series | None = None
    axis: str | None = None

    @property
    def questions(self) -> list[str]:
        needs = {"mix": self.X, "between": self.axis, "beyond": self.axis, "soil": self.soil}
        return [question for question in QUESTIONS if needs[question] is not None]


@dataclass(frozen=True)
class _Database:
    file: str
    inputs: list[str]
    target: str
    soil: str
    axis: str | None = None
    doses: tuple[str, ...] = ()
    """The inputs in which a blank means 0."""


_AXES = {
    "harha_cbr": "HARHA",
    "harha_ucs": "HARHA",
    "kaolin": "Curing",
    "cement": "Cc",
    "concrete": "Age (day)",
}
_BOXCRETE = ["Cement", "Fly Ash", "Slag", "Water", "HRWR", "Fine Aggregate", "Coarse Aggregates"]
_DATABASES = {
    "lime_cement": _Database(
        "lime_cement.xlsx",
        ["Organic.Content", "Sand", "Silt", "Clay", "LL", "PI", "Lime", "Cement"],
        "UCS.psi",
        soil="Name of Soil",
        doses=("Lime", "Cement"),
    ),
    "finnish_clay": _Database(
        "finnish_clay.csv",
        ["Depth(m)", "LL(%)", "PL(%)", "w(%)", "s'v (kPa)", "s'p (kPa)", "St"],
        "su(test) (kPa)",
        soil="Site(Region)",
        axis="s'p (kPa)",
    ),
    "bentonite": _Database(
        "bentonite.xlsx",
        ["Mt.c [%]", "LL[%]", "PL [%]", "Wi [%]", "γd [g.m-3]"],
        "Pr [MPa]",
        soil="LL[%]",
        axis="γd [g.m-3]",
    ),
    "boxcrete": _Database(
        "boxcrete.csv",
        [*(f"{name} (kg/m3)" for name in _BOXCRETE), "Material Source", "Temp (C)", "Time"],
        "Strength (Mean)",
        soil="Mix Name",
        axis="Time",
    ),
}
NAMES = (*tables.TABLES, *_DATABASES)


def load(name: str) -> Table:
    """Return a table's complete rows, numbered from 0."""
    if name in tables.TABLES:
        X, y = tables.load(name)
        return Table(name, X.reset_index(drop=True), y.reset_index(drop=True), axis=_AXES.get(name))
    source = _DATABASES[name]
    rows = tables.read(f"tables/{source.file}").fillna(dict.fromkeys(source.doses, 0.0))
    rows["soil"] = rows[source.soil].ffill()
    rows = rows.dropna(subset=[*source.inputs, source.target]).reset_index(drop=True)
    X, y = rows[source.inputs].astype(float), rows[source.target].astype(float)
    return Table(name, X, y, rows["soil"], source.axis)


def splits(table: Table, question: str) -> list[Split]:
    """Return the splits of one of `table.questions`."""
    if question == "mix":
        return _folds(table.X.groupby(list(table.X)).ngroup())
    if question == "soil":
        return _folds(table.soil)
    axis = table.X[table.axis].to_numpy()
    low, high, top = np.percentile(axis, [42, 58, 85], method="lower")
    if question == "between":
        withheld = (low <= axis) & (axis <= high) & (axis.min() < axis) & (axis < axis.max())
    else:
        withheld = axis >= top
    return [(np.flatnonzero(~withheld), np.flatnonzero(withheld))]


def three_tests(table: Table, withheld: np.ndarray, seed: int = 0) -> Iterator[Split]:
    """For each soil of a withheld fold, yield the rows that it reveals and the rest."""
    rng = np.random.default_rng(seed)
    soils = table.soil.to_numpy()[withheld]
    for soil in pd.unique(soils):
        rows = rng.permutation(withheld[soils == soil])
        if len(rows) >= 2 * N_TESTS:
            yield rows[:N_TESTS], rows[N_TESTS:]


def winkler(y: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> float:
    """Return Winkler's score of 90 % intervals: the mean of the width plus 20 times any miss."""
    miss = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return float(np.mean(upper - lower + 20 * miss))


def _folds(groups: pd.Series) -> list[Split]:
    return list(GroupKFold(5, shuffle=True, random_state=0).split(groups, groups=groups))
