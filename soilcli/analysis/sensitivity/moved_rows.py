"""The methods that change an input in measured rows, and see how the RMSE responds."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from soilcli.analysis.budget import affordable
from soilcli.analysis.curves import predict_changed, values_of
from soilcli.analysis.sensitivity.importance import (
    MAX_ROWS,
    Importance,
    ModelAndRows,
    pole_note,
    with_errors,
)
from soilcli.analysis.statistics import collinear_clusters
from soilcli.analysis.uncertainty import held_out_errors
from soilcli.expression.evaluate import Box
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.predictor import Columns

_MAX_LEVELS = 20
_MIN_TEST_ROWS = 5
_SEEN_ROWS = "Scored on the training rows, so it includes any noise that the model has learned."

_Moves = dict[tuple[str, ...], Columns]
"""Each group of inputs, and its new values: for all rows, one move after another."""


def perturbation(subject: ModelAndRows) -> list[Importance]:
    """Return the mean RMSE with each min-max scaled input doubled, and set to zero."""
    model, rows = subject.model, subject.sample(subject.all_rows)
    moves: _Moves = {(i.name,): _perturbed(i, rows[i.name]) for i in model.inputs}
    reach = {name: (low, 2 * high - low) for name, (low, high) in model.box.items()}
    return _moved_errors(subject, model, rows, moves, reach, as_increase=False)


def _perturbed(column: Input, values: np.ndarray) -> Columns:
    if column.low is None:
        levels = values_of(column, 0)[:_MAX_LEVELS]
        return {column.name: levels.repeat(len(values))}
    return {column.name: np.append(2 * values - column.low, np.full(len(values), column.low))}


@lru_cache(maxsize=1)  # `cluster_permutation` takes its single inputs from here.
def permutation(subject: ModelAndRows) -> list[Importance]:
    return _permuted(subject, [[column.name] for column in subject.model.inputs])


def cluster_permutation(subject: ModelAndRows) -> list[Importance]:
    """Permute collinear inputs together, if there are any."""
    clusters = collinear_clusters(subject.train[[column.name for column in subject.model.inputs]])
    if not (joint := [cluster for cluster in clusters if len(cluster) > 1]):
        return []
    found = {each.input: each for each in (*permutation(subject), *_permuted(subject, joint))}
    return [found[" + ".join(cluster)] for cluster in clusters]


def _permuted(subject: ModelAndRows, groups: list[list[str]]) -> list[Importance]:
    """Return the mean rise in RMSE on unseen rows: the test rows, or else each fold in turn."""
    # A small table is shuffled again until about this many rows have been moved.
    n_moved = affordable(subject.model.predictor, len(groups), seconds=1.0, fewest=100, most=2000)
    by_fold = [
        _rises(
            subject,
            replace(subject.model, predictor=fold.predictor),
            subject.train[fold.held],
            groups,
            1 + n_moved // len(subject.folds),
        )
        for fold in subject.folds
    ]
    if len(subject.test) >= _MIN_TEST_ROWS:
        found = _rises(subject, subject.model, subject.test, groups, n_moved)
    elif by_fold:
        found = [
            _mean_of_folds(subject, *both)
            for both in zip(groups, zip(*by_fold, strict=True), strict=True)
        ]
    else:
        found = _rises(subject, subject.model, subject.train, groups, n_moved)
        return [replace(each, note=f"{each.note} {_SEEN_ROWS}".strip()) for each in found]
    repeats = [[each.value for each in of_fold] for of_fold in by_fold]
    return with_errors(found, held_out_errors(repeats, len(repeats))) if repeats else found


def _mean_of_folds(
    subject: ModelAndRows, group: list[str], by_fold: Sequence[Importance]
) -> Importance:
    """The stored model's own inputs and poles count, and those of a fold's model do not."""
    model, name = subject.model, by_fold[0].input
    if set(group).isdisjoint(model.predictor.columns):
        return Importance(name, 0.0)
    values = np.array([each.value for each in by_fold])
    defined, sizes = np.isfinite(values), np.array([fold.held.sum() for fold in subject.folds])
    pole = next((pole for pole in subject.certain_poles if set(pole.columns) & set(group)), None)
    if defined.mean() <= 0.5 or (pole and not defined.all()):
        return by_fold[defined.argmin()]
    value = float(np.average(values[defined], weights=sizes[defined]))
    return Importance(name, value, _beside(pole) if pole else "")


def _rises(
    subject: ModelAndRows,
    model: FittedModel,
    scored: pd.DataFrame,
    groups: list[list[str]],
    n_moved: int,
) -> list[Importance]:
    """Return the mean rise in these rows' RMSE when a group of inputs takes another row's values.

    That row is drawn from the whole table. The scored rows may all be of one soil, and shuffling
    among them alone would leave that soil's properties unchanged.
    """
    rows = subject.sample(scored, min(n_moved, MAX_ROWS))
    n, rng = len(rows[subject.model.target]), np.random.default_rng(subject.seed)
    draws = [rng.permutation(len(subject.all_rows))[:n] for _ in range(min(30, n_moved // n))]
    donors = subject.all_rows.take(np.concatenate(draws))
    moves: _Moves = {
        tuple(group): {name: donors[name].to_numpy() for name in group} for group in groups
    }
    return _moved_errors(subject, model, rows, moves, model.box, as_increase=True)


def _beside(pole: Pole) -> str:
    return f"No moved row lands on the pole. {pole.message}"


def _moved_errors(
    subject: ModelAndRows,
    model: FittedModel,
    rows: Columns,
    moves: _Moves,
    reach: Box,
    as_increase: bool,
) -> list[Importance]:
    """Return the mean RMSE over each group's moves, unless a moved row lands on a pole."""
    measured, read = rows[model.target], set(model.predictor.columns)
    live = {group: change for group, change in moves.items() if read.intersection(group)}
    unmoved, *moved = predict_changed(model, rows, [rows, *live.values()])
    outcomes = dict(zip(live, moved, strict=True))
    poles = [pole for pole in model.predictor.poles(reach) if pole.certain]
    baseline = _rmse(measured, unmoved) if as_increase else 0.0
    results = []
    for group in moves:
        predicted = outcomes.get(group, unmoved)
        value, note = _rmse(measured, predicted) - baseline, ""
        value = 0.0 if abs(value) <= subject.rounding_noise else value
        pole = next((pole for pole in poles if set(pole.columns) & set(group)), None)
        if pole and not subject.stays_near(predicted):
            value, note = math.nan, pole_note(pole)
        elif not math.isfinite(value):
            value, note = math.nan, "Not ranked: some rows land on a pole, and have no prediction."
        elif pole:
            note = _beside(pole)
        results.append(Importance(" + ".join(group), value, note))
    return results


def _rmse(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return the mean RMSE of the moves."""
    with np.errstate(all="ignore"):
        errors = predicted.reshape(-1, len(measured)) - measured
        return float(np.sqrt(np.mean(errors**2, axis=1)).mean())
