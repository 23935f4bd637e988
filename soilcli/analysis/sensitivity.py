"""How much each input matters to a fitted model, by five methods, and the ranks that follow."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from soilcli.analysis.curves import Rows, along, poles_along, predict_cases, values_of
from soilcli.analysis.statistics import collinear_clusters
from soilcli.expression.evaluate import Box
from soilcli.expression.poles import Pole, find_poles
from soilcli.folder.model import FittedModel, Input

_MAX_ROWS = 1000  # A seeded sample stands for a larger table.
_SHUFFLED_ROWS = 2000  # Small tables are shuffled until about this many rows have been moved.
_MAX_LEVELS = 20
_BLOW_UP = 10  # A prediction this many target ranges outside the target's range is on a pole.

_Moves = dict[tuple[str, ...], list[Rows]]  # Each group of inputs, and its new values.
_Result = tuple[str, float, str]  # The input, its value and a note.


def sensitivity(
    method: str, model: FittedModel, train: pd.DataFrame, test: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Return `input`, `value`, `rank` and `note`; `sobol` adds `first_order`.

    `train` and `test` hold the inputs and the target. Where a pole would decide a value, the
    value and its rank are NaN and the note says why.
    """
    rng = np.random.default_rng(seed)
    names = [column.name for column in model.inputs]
    unseen = test if len(test) >= 5 else train
    match method:
        case "perturbation":
            return _table(_perturbation(model, _sample(pd.concat([train, test]), rng)))
        case "range":
            return _table(_range(model))
        case "permutation" | "cluster":
            groups = collinear_clusters(train[names]) if method == "cluster" else None
            groups = groups or [[name] for name in names]
            return _table(_permutation(model, _sample(unseen, rng), groups, rng))
        case "sobol":
            return _sobol(model, seed)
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


def _table(results: list[_Result]) -> pd.DataFrame:
    table = pd.DataFrame(results, columns=["input", "value", "note"])
    table.insert(2, "rank", ranks(table["value"]))
    return table


def _sample(frame: pd.DataFrame, rng: np.random.Generator) -> Rows:
    if len(frame) > _MAX_ROWS:
        frame = frame.sample(_MAX_ROWS, random_state=rng)
    return {name: frame[name].to_numpy() for name in frame.columns}


def _perturbation(model: FittedModel, rows: Rows) -> list[_Result]:
    """Return the mean RMSE with each min-max scaled input doubled, and set to zero."""
    moves: _Moves = {(i.name,): _perturbed(i, rows[i.name]) for i in model.inputs}
    reach = {name: (low, 2 * high - low) for name, (low, high) in model.box.items()}
    return _moved_errors(model, rows, moves, reach, as_increase=False)


def _perturbed(column: Input, values: np.ndarray) -> list[Rows]:
    if column.low is None:
        levels = values_of(column, 0)[:_MAX_LEVELS]
        return [{column.name: np.full(len(values), level, dtype=object)} for level in levels]
    return [{column.name: 2 * values - column.low}, {column.name: np.full(len(values), column.low)}]


def _permutation(
    model: FittedModel, rows: Rows, groups: list[list[str]], rng: np.random.Generator
) -> list[_Result]:
    """Return the mean rise in RMSE when the inputs of each group are shuffled together."""
    n = len(rows[model.target])
    orders = [rng.permutation(n) for _ in range(min(30, _SHUFFLED_ROWS // n))]
    moves: _Moves = {
        tuple(group): [{name: rows[name][order] for name in group} for order in orders]
        for group in groups
    }
    return _moved_errors(model, rows, moves, model.box, as_increase=True)


def _moved_errors(
    model: FittedModel,
    rows: Rows,
    moves: _Moves,
    reach: Box,
    as_increase: bool,
) -> list[_Result]:
    """Return the mean RMSE over each group's moves, unless a moved row lands on a pole."""
    measured, read = rows[model.target], set(model.expression.columns)
    live = {group: cases for group, cases in moves.items() if read.intersection(group)}
    cases = [{**rows, **case} for group_cases in live.values() for case in group_cases]
    unmoved, *moved = predict_cases(model, [rows, *cases])
    outcomes = iter(moved)
    poles = [pole for pole in find_poles(model.expression, reach) if pole.certain]
    baseline = _rmse(measured, [unmoved]) if as_increase else 0.0
    results = []
    for group in moves:
        predicted = [next(outcomes) for _ in live.get(group, [])] or [unmoved]
        value, note = _rmse(measured, predicted) - baseline, ""
        pole = next((pole for pole in poles if set(pole.columns) & set(group)), None)
        if pole and not _stays_near(measured, predicted):
            value, note = math.nan, _crossing(pole)
        elif not math.isfinite(value):
            value, note = math.nan, "Not ranked: some rows land on a pole, and have no prediction."
        elif pole:
            note = f"No moved row lands on the pole. {pole.message}"
        results.append((" + ".join(group), value, note))
    return results


def _rmse(measured: np.ndarray, predicted: Sequence[np.ndarray]) -> float:
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.mean((np.array(predicted) - measured) ** 2, axis=1)).mean())


def _stays_near(measured: np.ndarray, predicted: Sequence[np.ndarray]) -> bool:
    distance = np.abs(np.array(predicted) - (measured.min() + measured.max()) / 2)
    return bool((distance <= (_BLOW_UP + 0.5) * np.ptp(measured)).all())


def _range(model: FittedModel) -> list[_Result]:
    """Return each input's share, in percent, of the summed swings of the parametric curves."""
    swings, notes = {}, {}
    for column, predicted in zip(model.inputs, along(model, model.inputs, 201), strict=True):
        poles = poles_along(model, column)
        crossed = (poles and poles[0].certain) or not np.isfinite(predicted).all()
        swings[column.name] = math.nan if crossed else float(np.ptp(predicted))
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
    return [(name, 100 * swing / (total or 1), notes[name]) for name, swing in swings.items()]


def _sobol(model: FittedModel, seed: int) -> pd.DataFrame:
    """Return the total indices. A pole anywhere in the box makes the variance infinite."""
    poles = find_poles(model.expression, model.box)
    if poles and poles[0].certain:
        indices = {column.name: (math.nan, math.nan) for column in model.inputs}
    else:
        from soilcli.analysis.sobol import sobol_indices  # SALib takes a second to import.

        indices = sobol_indices(model, seed)
    note = poles[0].message if poles else ""
    if any(math.isnan(total) for _, total in indices.values()):
        note = _crossing(poles[0] if poles else None)
    table = _table([(name, total, note) for name, (_, total) in indices.items()])
    return table.assign(first_order=[first for first, _ in indices.values()])


def _crossing(pole: Pole | None) -> str:
    return f"Not ranked: it runs across a pole. {pole.message if pole else ''}".strip()
