"""The `shap` method: the mean size of each input's Shapley values."""

import math

import numpy as np

from soilcli.analysis.budget import affordable
from soilcli.analysis.sensitivity.importance import Importance, ModelAndRows, pole_note, with_errors
from soilcli.analysis.shapley import MIN_BACKGROUND, shapley
from soilcli.analysis.uncertainty import jackknife_errors

_MAX_FOLDS = 5
_FOLD_SHARE = 0.07  # Each fold's model gets this share of the stored model's time.


def mean_absolute_values(subject: ModelAndRows) -> list[Importance]:
    """A mixed row that lands on a pole spoils the values of every input."""
    model, found = subject.model, subject.shapley
    values = found.values.to_numpy()
    pole = next(iter(subject.certain_poles), None)
    if not np.isfinite(values).all() or (pole and not subject.stays_near(found.extremes)):
        return [Importance(column.name, math.nan, pole_note(pole)) for column in model.inputs]
    note = f"No mixed row lands on the pole. {pole.message}" if pole else ""
    sizes = np.abs(values).mean(axis=0)
    sizes[sizes <= subject.rounding_noise] = 0.0
    ranked = [Importance(c.name, size, note) for c, size in zip(model.inputs, sizes, strict=True)]
    return with_errors(ranked, _errors(subject)) if subject.folds else ranked


def _errors(subject: ModelAndRows) -> np.ndarray:
    """Leaving out a fold changes both the model and the rows that the mean is taken over."""
    sizes, repeats = subject.shapley.values.abs(), []
    predictor = subject.model.predictor
    per_row = MIN_BACKGROUND * len(predictor.columns)
    n_rows = affordable(predictor, per_row, seconds=0.5, fewest=8, most=32)
    rows = subject.sampled(subject.train.loc[sizes.index, sizes.columns], n_rows)
    for fold in subject.folds[:_MAX_FOLDS]:
        seconds = _FOLD_SHARE * subject.seconds
        of_fold = shapley(fold.predictor, rows, seconds, subject.seed, interactions=False)
        seen = ~sizes.index.isin(subject.train.index[fold.held])
        repeats.append(of_fold.values.abs().mean() + sizes[seen].mean())
    return jackknife_errors(repeats, len(subject.folds))
