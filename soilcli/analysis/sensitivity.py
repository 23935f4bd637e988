"""How much each input matters to a fitted model, by five methods, and the ranks that follow."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from soilcli.analysis.curves import Rows, along, poles_along, predict_cases, values_of
from soilcli.analysis.statistics import collinear_clusters
from soilcli.expression.evaluate import Box
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel, Input

_MAX_ROWS = 1000  # A seeded sample stands for a larger table.
_SHUFFLED_ROWS = 2000  # Small tables are shuffled until about this many rows have been moved.
_MAX_LEVELS = 20
_BLOW_UP = 10  # A prediction this many target ranges outside the target's range is on a pole.

_NO_SKILL = "Not ranked: the model predicts unseen rows no better than their mean does."
_CONSTANT = "Not ranked: the model uses no input."
_NO_EFFECT = "Not ranked: it has no measurable effect."

_Moves = dict[tuple[str, ...], list[Rows]]  # Each group of inputs, and its new values.


@dataclass(frozen=True)
class ModelAndRows:
    """What a sensitivity method works on. `train` and `test` hold the inputs and the target."""

    model: FittedModel
    train: pd.DataFrame
    test: pd.DataFrame
    seed: int
    impurity: Mapping[str, float] = field(default_factory=dict)
    """For trees, each input's share of the squared error that the splits removed."""
    beats_the_mean: bool = True

    @cached_property
    def all_rows(self) -> pd.DataFrame:
        return pd.concat([self.train, self.test])

    @cached_property
    def rounding_noise(self) -> float:
        """The largest change in a prediction that rounding alone can explain."""
        measured = self.all_rows[self.model.target].to_numpy()
        return float(1e-9 * measured.std() + 1e-12 * np.abs(measured).max())


@dataclass(frozen=True)
class Importance:
    """How much one input matters by one method. The note says why a value or a rank is NaN."""

    input: str
    value: float
    note: str = ""
    first_order: float = math.nan
    """The first-order Sobol index."""
    rank: float = math.nan


def rank_inputs(asked: Iterable[str], subject: ModelAndRows) -> dict[str, list[Importance]]:
    """Return the importances by each method that was asked for and applies to this model."""
    methods = list(dict.fromkeys(asked))
    inputs = subject.train[[column.name for column in subject.model.inputs]]
    if "permutation" in methods and any(len(c) > 1 for c in collinear_clusters(inputs)):
        methods.append("cluster")
    found = {method: sensitivity(method, subject) for method in methods}
    return {method: importances for method, importances in found.items() if importances}


def sensitivity(method: str, subject: ModelAndRows) -> list[Importance]:
    """Return each input's importance, with a rank only where there is ground for one."""
    found = _measure(method, subject)
    (predicted,) = predict_cases(subject.model, [_sample(subject.all_rows, subject.seed)])
    if np.isfinite(predicted).all() and np.ptp(predicted) <= subject.rounding_noise:
        return [replace(importance, note=_CONSTANT) for importance in found]
    if not subject.beats_the_mean:
        return [replace(importance, note=_NO_SKILL) for importance in found]
    places = ranks([importance.value for importance in found])
    # The perturbation of an unused input is the model's own RMSE, which ties for the last rank.
    return [
        replace(importance, note=_NO_EFFECT)
        if importance.value <= 0 and method != "perturbation"
        else replace(importance, rank=rank)
        for importance, rank in zip(found, places, strict=True)
    ]


def _measure(method: str, subject: ModelAndRows) -> list[Importance]:
    names = [column.name for column in subject.model.inputs]
    match method:
        case "perturbation":
            return _perturbation(subject)
        case "range":
            return _range(subject)
        case "permutation":
            return _permutation(subject, [[name] for name in names])
        case "cluster":
            return _permutation(subject, collinear_clusters(subject.train[names]))
        case "sobol":
            return _sobol(subject.model, subject.seed)
        case "impurity":
            return [Importance(name, _share(share)) for name, share in subject.impurity.items()]
    raise ValueError(f"There is no sensitivity method {method!r}.")


def ranks(values: ArrayLike) -> np.ndarray:
    """Rank from 1 for the largest. Ties share the lowest rank, and NaN stays NaN."""
    array = np.asarray(values, dtype=float)
    round_off = 1e-12 * np.abs(array[np.isfinite(array)]).max(initial=0)
    larger = (array > array[:, None] + round_off).sum(axis=1)
    return np.where(np.isnan(array), np.nan, larger + 1)


def rank_sum(table: pd.DataFrame) -> pd.DataFrame:
    """Add each input's `rank` over the `model`s, and rank the totals from the smallest.

    An input that one of the models leaves unranked has no total.
    """
    rank = table["rank"].astype(float).groupby(table["input"], sort=False)
    totals = rank.sum(min_count=table["model"].nunique())
    return pd.DataFrame({"input": totals.index, "total": totals.array, "rank": ranks(-totals)})


def _share(value: float) -> float:
    """Return a share of a variance, or zero if it is rounding noise."""
    return 0.0 if abs(value) < 1e-14 else value


def _sample(frame: pd.DataFrame, seed: int) -> Rows:
    if len(frame) > _MAX_ROWS:
        frame = frame.sample(_MAX_ROWS, random_state=np.random.default_rng(seed))
    return {name: frame[name].to_numpy() for name in frame.columns}


def _perturbation(subject: ModelAndRows) -> list[Importance]:
    """Return the mean RMSE with each min-max scaled input doubled, and set to zero."""
    model, rows = subject.model, _sample(subject.all_rows, subject.seed)
    moves: _Moves = {(i.name,): _perturbed(i, rows[i.name]) for i in model.inputs}
    reach = {name: (low, 2 * high - low) for name, (low, high) in model.box.items()}
    return _moved_errors(subject, rows, moves, reach, as_increase=False)


def _perturbed(column: Input, values: np.ndarray) -> list[Rows]:
    if column.low is None:
        levels = values_of(column, 0)[:_MAX_LEVELS]
        return [{column.name: np.full(len(values), level, dtype=object)} for level in levels]
    return [{column.name: 2 * values - column.low}, {column.name: np.full(len(values), column.low)}]


def _permutation(subject: ModelAndRows, groups: list[list[str]]) -> list[Importance]:
    """Return the mean rise in test RMSE when a group of inputs takes another row's values.

    That row is drawn from the whole table. The test rows may all be of one soil, and shuffling
    among them alone would leave that soil's properties unchanged.
    """
    rows = _sample(subject.test if len(subject.test) >= 5 else subject.train, subject.seed)
    donors, n = subject.all_rows, len(rows[subject.model.target])
    rng = np.random.default_rng(subject.seed)
    draws = [rng.permutation(len(donors))[:n] for _ in range(min(30, _SHUFFLED_ROWS // n))]
    moves: _Moves = {
        tuple(group): [{name: donors[name].to_numpy()[draw] for name in group} for draw in draws]
        for group in groups
    }
    return _moved_errors(subject, rows, moves, subject.model.box, as_increase=True)


def _moved_errors(
    subject: ModelAndRows, rows: Rows, moves: _Moves, reach: Box, as_increase: bool
) -> list[Importance]:
    """Return the mean RMSE over each group's moves, unless a moved row lands on a pole."""
    model = subject.model
    measured, read = rows[model.target], set(model.predictor.columns)
    live = {group: cases for group, cases in moves.items() if read.intersection(group)}
    cases = [{**rows, **case} for group_cases in live.values() for case in group_cases]
    unmoved, *moved = predict_cases(model, [rows, *cases])
    outcomes = iter(moved)
    poles = [pole for pole in model.predictor.poles(reach) if pole.certain]
    baseline = _rmse(measured, [unmoved]) if as_increase else 0.0
    results = []
    for group in moves:
        predicted = [next(outcomes) for _ in live.get(group, [])] or [unmoved]
        value, note = _rmse(measured, predicted) - baseline, ""
        value = 0.0 if abs(value) <= subject.rounding_noise else value
        pole = next((pole for pole in poles if set(pole.columns) & set(group)), None)
        if pole and not _stays_near(measured, predicted):
            value, note = math.nan, _crossing(pole)
        elif not math.isfinite(value):
            value, note = math.nan, "Not ranked: some rows land on a pole, and have no prediction."
        elif pole:
            note = f"No moved row lands on the pole. {pole.message}"
        results.append(Importance(" + ".join(group), value, note))
    return results


def _rmse(measured: np.ndarray, predicted: Sequence[np.ndarray]) -> float:
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.mean((np.array(predicted) - measured) ** 2, axis=1)).mean())


def _stays_near(measured: np.ndarray, predicted: Sequence[np.ndarray]) -> bool:
    distance = np.abs(np.array(predicted) - (measured.min() + measured.max()) / 2)
    return bool((distance <= (_BLOW_UP + 0.5) * np.ptp(measured)).all())


def _range(subject: ModelAndRows) -> list[Importance]:
    """Return each input's share, in percent, of the summed swings of the parametric curves."""
    model, swings, notes = subject.model, {}, {}
    for column, predicted in zip(model.inputs, along(model, model.inputs, 201), strict=True):
        poles = poles_along(model, column)
        crossed = (poles and poles[0].certain) or not np.isfinite(predicted).all()
        swing = math.nan if crossed else float(np.ptp(predicted))
        swings[column.name] = 0.0 if swing <= subject.rounding_noise else swing
        notes[column.name] = poles[0].message if poles else ""
        if crossed:
            notes[column.name] = _crossing(poles[0] if poles else None)
    total = sum(swings.values())
    for name, swing in swings.items():
        if math.isnan(total) and not math.isnan(swing):
            notes[name] = (
                f"Not ranked: it moves the prediction by {swing:.4g}, but has no share of the "
                "total, because another input runs across a pole."
            )
    return [
        Importance(name, 100 * swing / (total or 1), notes[name]) for name, swing in swings.items()
    ]


def _sobol(model: FittedModel, seed: int) -> list[Importance]:
    """Return the total indices. A pole anywhere in the box makes the variance infinite."""
    poles = model.predictor.poles(model.box)
    if poles and poles[0].certain:
        indices = {column.name: (math.nan, math.nan) for column in model.inputs}
    else:
        from soilcli.analysis.sobol import sobol_indices  # SALib takes a second to import.

        indices = sobol_indices(model, seed)
    note = poles[0].message if poles else ""
    if any(math.isnan(total) for _, total in indices.values()):
        note = _crossing(poles[0] if poles else None)
    return [
        Importance(name, _share(total), note, _share(first))
        for name, (first, total) in indices.items()
    ]


def _crossing(pole: Pole | None) -> str:
    return f"Not ranked: it runs across a pole. {pole.message if pole else ''}".strip()
