"""Sobol indices of a model over the box of its training inputs, through SALib."""

from dataclasses import replace

import numpy as np
from SALib.analyze import sobol as analysis
from SALib.sample import sobol as sampling

from soilcli.analysis.sensitivity.importance import (
    Importance,
    ModelAndRows,
    pole_note,
    share_or_zero,
)
from soilcli.analysis.sensitivity.registry import TOO_CORRELATED
from soilcli.analysis.statistics import variance_inflation
from soilcli.analysis.uncertainty import half_widths, resampling_errors
from soilcli.models.fitted import FittedModel, Input
from soilcli.phrases import listed

_RESAMPLES = 100
_CORRELATED_VIF = 2  # The other inputs then explain half of an input's variance.


def total_indices(subject: ModelAndRows) -> list[Importance]:
    """Return the total indices. A pole anywhere in the box makes the variance infinite."""
    model = subject.model
    pole = next(iter(model.predictor.poles(model.box)), None)
    indices = None if pole and pole.certain else _indices(model, subject.seed)
    if indices is None:
        return [Importance(column.name, np.nan, pole_note(pole)) for column in model.inputs]
    note = f"{pole.message if pole else ''} {_correlation_note(subject)}".strip()
    return [replace(index, note=note) for index in indices.values()]


def _correlation_note(subject: ModelAndRows) -> str:
    rows = subject.sampled(subject.train)[subject.model.predictor.columns].drop_duplicates()
    vif = variance_inflation(rows)
    # With few rows for each input, much is explained by chance.
    vif *= max(0, len(rows) - len(vif)) / max(1, len(rows) - 1)
    correlated = vif.index[(vif > _CORRELATED_VIF) | (len(rows) <= len(vif))]
    if correlated.empty:
        return ""
    return (
        f"{TOO_CORRELATED}: {listed(correlated, 4)} "
        "cannot vary freely, so the indices include mixes unlike any tested one."
    )


def _indices(model: FittedModel, seed: int) -> dict[str, Importance] | None:
    """Return each input's indices, or None if a prediction is undefined."""
    zero = Importance("", 0.0, "", (0.0,) * _RESAMPLES, 0.0, 0.0)
    indices = {column.name: replace(zero, input=column.name) for column in model.inputs}
    read = model.predictor.columns
    used = [column for column in model.inputs if column.name in read]
    if not used:
        return indices
    names = [str(i) for i in range(len(used))]
    problem = {"num_vars": len(used), "names": names, "bounds": [[0.0, 1.0]] * len(used)}
    base = 4096 if model.predictor.equation and len(used) <= 12 else 1024
    shares = sampling.sample(problem, base, calc_second_order=False, seed=seed)
    rows = {column.name: _at_share(column, shares[:, i]) for i, column in enumerate(used)}
    predicted = model.predictor.predict(rows)
    if not np.isfinite(predicted).all():
        return None
    if predicted.min() == predicted.max():
        return indices
    scaled = (predicted - predicted.min()) / np.ptp(predicted)
    result = analysis.analyze(
        problem,
        scaled,
        calc_second_order=False,
        num_resamples=_RESAMPLES,
        keep_resamples=True,
        seed=1,
    )
    errors = resampling_errors(result["ST_conf_all"])
    margins = half_widths(resampling_errors(result["S1_conf_all"]))
    for i, name in enumerate(rows):
        if total := share_or_zero(result["ST"][i]):
            first = share_or_zero(result["S1"][i])
            indices[name] = Importance(name, total, "", tuple(errors[:, i]), first, margins[i])
    return indices


def _at_share(column: Input, shares: np.ndarray) -> np.ndarray:
    if column.low is None or column.high is None:
        levels = np.array(column.levels, dtype=object)
        return levels[(shares * len(levels)).astype(int)]
    return column.low + shares * (column.high - column.low)
