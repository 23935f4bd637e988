"""Sobol indices of a model over the box of its training inputs, through SALib."""

import numpy as np
from SALib.analyze import sobol as analysis
from SALib.sample import sobol as sampling

from soilcli.analysis.sensitivity.importance import (
    Importance,
    ModelAndRows,
    pole_note,
    share_or_zero,
)
from soilcli.models.fitted import FittedModel, Input


def total_indices(subject: ModelAndRows) -> list[Importance]:
    """Return the total indices. A pole anywhere in the box makes the variance infinite."""
    model = subject.model
    pole = next(iter(model.predictor.poles(model.box)), None)
    indices = None if pole and pole.certain else _indices(model, subject.seed)
    if indices is None:
        return [Importance(column.name, np.nan, pole_note(pole)) for column in model.inputs]
    return [
        Importance(name, share_or_zero(total), pole.message if pole else "", share_or_zero(first))
        for name, (first, total) in indices.items()
    ]


def _indices(model: FittedModel, seed: int) -> dict[str, tuple[float, float]] | None:
    """Return each input's first-order and total index, or None if a prediction is undefined."""
    indices = {column.name: (0.0, 0.0) for column in model.inputs}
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
    # The resamples serve SALib's confidence limits, which are not reported.
    scaled = (predicted - predicted.min()) / np.ptp(predicted)
    result = analysis.analyze(problem, scaled, calc_second_order=False, num_resamples=2, seed=1)
    return indices | dict(zip(rows, zip(result["S1"], result["ST"], strict=True), strict=True))


def _at_share(column: Input, shares: np.ndarray) -> np.ndarray:
    if column.low is None or column.high is None:
        levels = np.array(column.levels, dtype=object)
        return levels[(shares * len(levels)).astype(int)]
    return column.low + shares * (column.high - column.low)
