"""The methods that change an input in measured rows, and see how the RMSE responds."""

import math
from collections.abc import Sequence

import numpy as np

from soilcli.analysis.curves import predict_cases, values_of
from soilcli.analysis.sensitivity.importance import Importance, ModelAndRows, pole_note
from soilcli.analysis.statistics import collinear_clusters
from soilcli.expression.evaluate import Box
from soilcli.models.fitted import Input
from soilcli.models.predictor import Columns

_SHUFFLED_ROWS = 2000  # Small tables are shuffled until about this many rows have been moved.
_MAX_LEVELS = 20

_Moves = dict[tuple[str, ...], list[Columns]]  # Each group of inputs, and its new values.


def perturbation(subject: ModelAndRows) -> list[Importance]:
    """Return the mean RMSE with each min-max scaled input doubled, and set to zero."""
    model, rows = subject.model, subject.sample(subject.all_rows)
    moves: _Moves = {(i.name,): _perturbed(i, rows[i.name]) for i in model.inputs}
    reach = {name: (low, 2 * high - low) for name, (low, high) in model.box.items()}
    return _moved_errors(subject, rows, moves, reach, as_increase=False)


def _perturbed(column: Input, values: np.ndarray) -> list[Columns]:
    if column.low is None:
        levels = values_of(column, 0)[:_MAX_LEVELS]
        return [{column.name: np.full(len(values), level, dtype=object)} for level in levels]
    return [{column.name: 2 * values - column.low}, {column.name: np.full(len(values), column.low)}]


def permutation(subject: ModelAndRows) -> list[Importance]:
    return _permuted(subject, [[column.name] for column in subject.model.inputs])


def cluster_permutation(subject: ModelAndRows) -> list[Importance]:
    """Permute collinear inputs together, if there are any."""
    clusters = collinear_clusters(subject.train[[column.name for column in subject.model.inputs]])
    return _permuted(subject, clusters) if any(len(cluster) > 1 for cluster in clusters) else []


def _permuted(subject: ModelAndRows, groups: list[list[str]]) -> list[Importance]:
    """Return the mean rise in test RMSE when a group of inputs takes another row's values.

    That row is drawn from the whole table. The test rows may all be of one soil, and shuffling
    among them alone would leave that soil's properties unchanged.
    """
    rows = subject.sample(subject.test if len(subject.test) >= 5 else subject.train)
    donors, n = subject.all_rows, len(rows[subject.model.target])
    rng = np.random.default_rng(subject.seed)
    draws = [rng.permutation(len(donors))[:n] for _ in range(min(30, _SHUFFLED_ROWS // n))]
    moves: _Moves = {
        tuple(group): [{name: donors[name].to_numpy()[draw] for name in group} for draw in draws]
        for group in groups
    }
    return _moved_errors(subject, rows, moves, subject.model.box, as_increase=True)


def _moved_errors(
    subject: ModelAndRows, rows: Columns, moves: _Moves, reach: Box, as_increase: bool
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
        if pole and not subject.stays_near(predicted):
            value, note = math.nan, pole_note(pole)
        elif not math.isfinite(value):
            value, note = math.nan, "Not ranked: some rows land on a pole, and have no prediction."
        elif pole:
            note = f"No moved row lands on the pole. {pole.message}"
        results.append(Importance(" + ".join(group), value, note))
    return results


def _rmse(measured: np.ndarray, predicted: Sequence[np.ndarray]) -> float:
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.mean((np.array(predicted) - measured) ** 2, axis=1)).mean())
