"""The mixes to test next: those likeliest to find a cheaper mix, or to reduce the error."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from soilcli.design import batch, reasons
from soilcli.design.basis import Basis
from soilcli.design.described import TestedMix, passing_tested
from soilcli.design.opening import ReadRows
from soilcli.design.requirements import chance_of_all
from soilcli.design.search import search
from soilcli.design.space import Space
from soilcli.design.tested import as_columns, one_mix, take
from soilcli.errors import InputError
from soilcli.models.predictor import Columns
from soilcli.tabular.gaps import is_missing
from soilcli.tabular.names import find_name

MAX_COUNT = 100
_POOL = 700  # The batch is chosen among at most so many mixes.
_ROUNDS = 6
_WEIGHTINGS = 9  # Of two costs, from the first alone to the second alone.


@dataclass(frozen=True)
class NextTest:
    inputs: dict[str, float | str]
    reason: str
    predicted: dict[str, float]
    costs: dict[str, float]
    chance: float | None
    """That it meets every requirement, if there is one."""
    candidate: int | None
    """Its position among the candidates, from 0, if it is one."""


@dataclass(frozen=True)
class NextTests:
    basis: Basis = field(repr=False)
    mixes: list[NextTest]
    """The most useful first."""
    message: str
    notes: list[str]
    cheapest_tested: TestedMix | None

    def sheet(self) -> pd.DataFrame:
        """Return a row for each test: its inputs, an empty column for each target, and why."""
        basis, rows = self.basis, pd.DataFrame([mix.inputs for mix in self.mixes])
        if (group := basis.models[0].group) and group not in rows:
            rows[group] = basis.group.get(group, "")  # A new run needs each row's label.
        for model in basis.models:
            rows[model.target] = np.nan
        name = "reason"
        while name in rows:
            name += " to test"
        rows[name] = [mix.reason for mix in self.mixes]
        return rows


def next_tests(
    basis: Basis, count: int, candidates: ReadRows | None = None, header: Sequence[str] = ()
) -> NextTests:
    """`candidates` reads a table of the mixes to choose from, and `header` names its columns."""
    _check(basis, count)
    space = Space(basis, for_tests=True)
    passed = passing_tested(space) if basis.requirements else []
    if passed and not basis.is_own.any():
        # A fair rival of that mix has the same curing time, and the same soil.
        space = Space(basis, for_tests=True, held=passed[0].inputs)
    mixes = _listed(basis, candidates, header) if candidates else _searched(space, passed)
    is_usable = _is_usable(basis, mixes)
    is_new = is_usable & ~_repeats(mixes, _already_tested(basis))
    # If every mix that can be weighed was tested, repeating some still reduces the scatter.
    usable = np.flatnonzero(is_new if is_new.any() or candidates else is_usable)
    if not len(usable):
        raise InputError(
            "There is no mix to suggest: each one is tested already, breaks --fix or --range, or "
            + ("lacks an input." if candidates else "is unlike the tested rows.")
        )
    usable = usable[_pool(basis, take(mixes, usable), passed)]
    pool = take(mixes, usable)
    chosen, saving = _chosen(basis, pool, passed, count)
    tests = _described(basis, take(pool, chosen), saving, passed)
    if candidates:
        tests = [replace(t, candidate=int(usable[at])) for t, at in zip(tests, chosen, strict=True)]
    message = reasons.purpose(basis, len(tests), saving, passed)
    notes = reasons.notes(None if candidates else space, basis, len(tests), count)
    if not is_new.any():
        notes.insert(0, "Every allowed mix was tested already, so these tests are repeats.")
    return NextTests(basis, tests, message, notes, next(iter(passed), None))


def _check(basis: Basis, count: int) -> None:
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"--count must be from 1 to {MAX_COUNT}, not {count}.")
    if basis.requirements and not basis.costs:
        raise InputError("Say what a cheaper mix is, with --minimise: an input, or a cost.")
    for model in basis.models:
        if basis.requirements and model.interval is None:
            raise InputError(
                f"The model {model.name!r} has no prediction interval, and so gives no chance of "
                "passing. Choose a validated model with --model."
            )


def _listed(basis: Basis, read: ReadRows, header: Sequence[str]) -> Columns:
    """Read the candidates. They need no column for a fixed input."""
    names = [str(name) for name in header]
    inputs = [c for n, c in basis.inputs.items() if n not in basis.fixed or find_name(n, names)]
    rows = read(replace(basis.models[0], inputs=inputs))
    columns = {column.name: column.read(rows.columns, rows.place) for column in inputs}
    return as_columns(pd.DataFrame(basis.fixed | columns)[list(basis.inputs)])


def _searched(space: Space, passed: list[TestedMix]) -> Columns:
    basis = space.basis
    if space.shape.prod(dtype=float) == 1:
        raise InputError("No input is left to vary. Fix fewer, or name one with --range.")
    if not basis.requirements:
        trials = search(space, partial(_predictions, basis), lambda f: np.arange(len(f)), rounds=0)
    else:
        trials = search(space, partial(_figures, basis), partial(_by_gain, passed), _ROUNDS)
    return space.mixes(trials.points)


def _predictions(basis: Basis, mixes: Columns) -> np.ndarray:
    values = np.column_stack([model.predicted(basis.with_group(mixes)) for model in basis.models])
    return np.where(np.isfinite(values), values, np.nan)


def _figures(basis: Basis, mixes: Columns) -> np.ndarray:
    """Return each cost, and then the chance of passing."""
    chances = chance_of_all(basis.requirements, basis.outcomes(mixes))
    return np.column_stack([basis.costs_of(mixes), chances])


def _savings(passed: list[TestedMix], costs: np.ndarray) -> np.ndarray:
    """Return (n_weightings, n_mixes): how much each mix undercuts the best that passed."""
    spans = np.where(np.ptp(costs, axis=0) > 0, np.ptp(costs, axis=0), 1.0)
    shares = np.linspace(1, 0, _WEIGHTINGS)
    weights = (np.column_stack([shares, 1 - shares]) if len(spans) > 1 else np.ones((1, 1))) / spans
    # While nothing has passed, passing counts for more than cost.
    known = [list(mix.costs.values()) for mix in passed] or [costs.max(axis=0) + spans]
    best = (weights @ np.array(known).T).min(axis=1, keepdims=True)
    return np.maximum(best - weights @ costs.T, 0).round(9)


def _by_gain(passed: list[TestedMix], figures: np.ndarray) -> np.ndarray:
    gains = np.maximum(figures[:, -1], 1e-9) * _savings(passed, figures[:, :-1]).mean(axis=0)
    return np.argsort(-gains, kind="stable")


def _already_tested(basis: Basis) -> pd.DataFrame:
    """Return the rows whose results hold for the soil in question."""
    is_other = ~basis.is_own & basis.is_own.any() & bool(basis.models[0].group)
    return basis.tested.frame.loc[~is_other, list(basis.inputs)]


def _repeats(mixes: Columns, earlier: pd.DataFrame | None = None) -> np.ndarray:
    frame = pd.DataFrame(mixes)
    rows = pd.concat([earlier, frame]).round(9)
    return rows.duplicated().to_numpy()[len(rows) - len(frame) :]


def _is_usable(basis: Basis, mixes: Columns) -> np.ndarray:
    """Return whether each mix is whole, is within the request, and has a prediction."""
    has_gap = np.any([is_missing(column) for column in mixes.values()], axis=0)
    usable = basis.in_ranges(mixes) & ~has_gap & ~_repeats(mixes)
    for name, value in basis.fixed.items():
        usable &= mixes[name] == value
    if usable.any():
        rest = take(mixes, usable)
        values = np.hstack([_predictions(basis, rest), basis.costs_of(rest)])
        usable[usable] = ~np.isnan(values).any(axis=1)
    return usable


def _pool(basis: Basis, mixes: Columns, passed: list[TestedMix]) -> np.ndarray:
    """Return the positions of the most promising mixes, and of a random sample of the others."""
    count, rng = len(next(iter(mixes.values()))), np.random.default_rng(0)
    if not basis.requirements:
        return rng.permutation(count)[:_POOL]
    order = _by_gain(passed, _figures(basis, mixes))
    best, rest = np.split(order, [_POOL // 2])
    return rng.permutation(np.concatenate([best, rng.permutation(rest)[: _POOL // 2]]))


def _chosen(
    basis: Basis, pool: Columns, passed: list[TestedMix], count: int
) -> tuple[list[int], int]:
    """Return positions in the pool, and how many of the first are chosen for their saving."""
    rows, tested = basis.with_group(pool), as_columns(_already_tested(basis))
    points, known = batch.positions(basis.models[0], rows, tested)
    covariance, chosen = batch.shared_uncertainty(points, known), []
    if basis.requirements:
        figures = _figures(basis, pool)
        savings = _savings(passed, figures[:, :-1])
        chosen = batch.most_saving(points, covariance, figures[:, -1], savings, count)
    lower, upper = basis.models[0].forecast(rows).bounds()
    widths = upper - lower if np.isfinite(upper - lower).all() else np.ones(len(points))
    return batch.most_informative(points, covariance, widths, count, chosen), len(chosen)


def _described(
    basis: Basis, mixes: Columns, saving: int, passed: list[TestedMix]
) -> list[NextTest]:
    predicted, costs = _predictions(basis, mixes), basis.costs_of(mixes)
    chances = _figures(basis, mixes)[:, -1].tolist() if basis.requirements else None
    tests = []
    for at in range(len(predicted)):
        by_cost = basis.named_costs(costs[at])
        if chances and at < saving:
            reason = reasons.for_saving(basis, take(mixes, [at]), by_cost, chances[at], passed)
        else:
            reason = reasons.for_error(basis, take(mixes, [at]))
        by_target = {m.target: float(v) for m, v in zip(basis.models, predicted[at], strict=True)}
        chance = chances[at] if chances else None
        tests.append(NextTest(one_mix(mixes, at), reason, by_target, by_cost, chance, None))
    return tests
