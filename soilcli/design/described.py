"""Mixes with all that is said of them: the proposed ones, and those that were tested."""

from dataclasses import dataclass

import numpy as np

from soilcli.design.basis import Basis
from soilcli.design.front import compromises
from soilcli.design.requirements import chance_of_all
from soilcli.design.space import Space
from soilcli.design.tested import one_mix, take
from soilcli.models.predictor import Columns
from soilcli.tabular.gaps import is_missing


@dataclass(frozen=True)
class Prediction:
    """For one requirement. A model without an interval has no bounds and no chance."""

    target: str
    predicted: float
    lower: float | None
    upper: float | None
    chance: float | None


@dataclass(frozen=True)
class Mix:
    """`predicted`, `lower`, `upper` and the nearest row are those of the first requirement."""

    inputs: dict[str, float | str]
    costs: dict[str, float]
    predicted: float
    lower: float | None
    upper: float | None
    predictions: list[Prediction]
    chance: float | None
    """That a specimen meets every requirement."""
    nearest_row: int
    """Negative for a row of --known."""
    nearest_measured: float


@dataclass(frozen=True)
class TestedMix:
    __test__ = False  # For pytest, which would take it for a class of tests.

    inputs: dict[str, float | str]
    costs: dict[str, float]
    measured: dict[str, float]
    """The mean of its specimens, by target."""
    specimens: int
    row: int
    """The first of its rows. It is negative for a row of --known."""


def describe(basis: Basis, mixes: Columns) -> list[Mix]:
    outcomes, costs = basis.outcomes(mixes), basis.costs_of(mixes)
    chances, tested = chance_of_all(basis.requirements, outcomes), basis.models[0].domain.mixes
    described = []
    for at, nearest in enumerate(tested.nearest(mixes)[0]):
        predictions = [
            Prediction(
                requirement.target,
                float(outcome.predicted[at]),
                *(_known(values[at]) for values in (outcome.lower, outcome.upper, outcome.chance)),
            )
            for requirement, outcome in zip(basis.requirements, outcomes, strict=True)
        ]
        first = predictions[0]
        described.append(
            Mix(
                one_mix(mixes, at),
                basis.named_costs(costs[at]),
                first.predicted,
                first.lower,
                first.upper,
                predictions,
                _known(chances[at]),
                int(tested.rows[nearest]),
                float(tested.measured[nearest]),
            )
        )
    return described


def passing_tested(space: Space) -> list[TestedMix]:
    """Return the comparable tested mixes whose mean results met every requirement, by cost.

    With two costs, they are those that no other beats in both.
    """
    basis, comparable = space.basis, _comparable(space)
    tested, names = basis.tested, list(basis.inputs)
    if (rows := tested.frame[comparable]).empty:
        return []
    targets = [model.target for model in basis.models]
    numbers = rows.groupby(names, dropna=False, sort=False).ngroup().to_numpy()
    means = rows[targets].groupby(numbers).mean()
    first = np.flatnonzero(comparable)[np.unique(numbers, return_index=True)[1]]
    mixes = take(tested.columns(names), first)
    costs = basis.costs_of(mixes)
    margins = np.min([r.margin(means[r.target].to_numpy()) for r in basis.requirements], axis=0)
    passed = np.flatnonzero((margins >= 0) & ~np.isnan(costs).any(axis=1))
    passed = passed[np.argsort(-margins[passed], kind="stable")]
    return [
        TestedMix(
            {n: value for n, value in one_mix(mixes, at).items() if not is_missing(mixes[n])[at]},
            basis.named_costs(costs[at]),
            {target: float(means[target].iloc[at]) for target in targets},
            int(np.sum(numbers == at)),
            int(tested.frame.index[first[at]]),
        )
        for at in passed[compromises(costs[passed][:, [0, -1]], len(passed))]
    ]


def _comparable(space: Space) -> np.ndarray:
    """Return which tested rows have the request's fixed values, levels, ranges and soil."""
    basis, tested = space.basis, space.basis.tested
    same = tested.having(basis.fixed) & basis.in_ranges(tested.columns(list(basis.inputs)))
    same &= np.any([tested.having(setting.levels) for setting in space.settings], axis=0)
    if not basis.is_own.any():
        return same
    if basis.models[0].group:
        return same & basis.is_own
    # Without groups, the table may be of the user's soil. A row counts if the tests bear it out.
    soil_rows = tested.frame.loc[
        basis.is_own, [n for n, how in space.sources.items() if how == "held"]
    ]
    alike = same & tested.having(
        soil_rows.loc[:, soil_rows.nunique() == 1].iloc[0].dropna().to_dict()
    )
    for model in basis.models if alike.any() else ():
        lower, upper = model.forecast(take(tested.columns(list(basis.inputs)), alike)).bounds()
        measured = tested.frame[model.target].to_numpy()[alike]
        alike[alike] = ~((measured < lower) | (measured > upper))
    return same & (basis.is_own | alike)


def row_name(row: int) -> str:
    return f"row {row}" if row >= 0 else f"test {-row} of --known"


def _known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
