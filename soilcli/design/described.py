"""Mixes with all that is said of them: the proposed ones, and those that were tested."""

from dataclasses import dataclass

import numpy as np

from soilcli.design.basis import Basis
from soilcli.design.requirements import chance_of_all
from soilcli.design.space import Space
from soilcli.design.tested import one_mix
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
                _by_name(basis, costs[at]),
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


def cheapest_tested(space: Space) -> TestedMix | None:
    """Return the cheapest tested mix whose mean results met every requirement.

    It must have the fixed values and the text levels, keep each --range, and be of the user's own
    soil if the request has one.
    """
    basis = space.basis
    tested, names = basis.tested, list(basis.inputs)
    comparable = tested.having(basis.fixed) & (basis.is_own | ~basis.is_own.any())
    comparable &= np.any([tested.having(setting.levels) for setting in space.settings], axis=0)
    for name, (low, high) in basis.request.range.items():
        ends = -np.inf if low is None else low, np.inf if high is None else high
        comparable &= tested.frame[name].between(*ends).to_numpy()
    rows = tested.frame[comparable]
    if rows.empty:
        return None
    targets = [model.target for model in basis.models]
    numbers = rows.groupby(names, dropna=False, sort=False).ngroup().to_numpy()
    means = rows[targets].groupby(numbers).mean()
    first = np.flatnonzero(comparable)[np.unique(numbers, return_index=True)[1]]
    mixes = {name: column[first] for name, column in tested.columns(names).items()}
    costs = basis.costs_of(mixes)
    margins = np.min([r.margin(means[r.target].to_numpy()) for r in basis.requirements], axis=0)
    passed = np.flatnonzero((margins >= 0) & ~np.isnan(costs).any(axis=1))
    if not len(passed):
        return None
    at = passed[np.lexsort([-margins[passed], *costs[passed].T[::-1]])[0]]
    inputs = {n: value for n, value in one_mix(mixes, at).items() if not is_missing(mixes[n])[at]}
    measured = {target: float(means[target].iloc[at]) for target in targets}
    row, specimens = int(tested.frame.index[first[at]]), int(np.sum(numbers == at))
    return TestedMix(inputs, _by_name(basis, costs[at]), measured, specimens, row)


def row_name(row: int) -> str:
    return f"row {row}" if row >= 0 else f"test {-row} of --known"


def _by_name(basis: Basis, costs: np.ndarray) -> dict[str, float]:
    return {c.name: float(f"{v:.12g}") for c, v in zip(basis.costs, costs, strict=True)}


def _known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
