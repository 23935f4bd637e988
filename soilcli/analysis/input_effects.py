"""Errors that no withheld row shows, estimated from how the model responds to each input.

A stepped model is flat between tested values, where the truth is not. A model that fills a gap
cannot know the input's effect on that row.
"""

from collections.abc import Iterator

import numpy as np

from soilcli.analysis.budget import affordable
from soilcli.analysis.curves import predict_changed
from soilcli.models.fitted import FittedModel
from soilcli.models.interval import InputEffect
from soilcli.tabular.gaps import is_missing

_VALUES = 13
_ENOUGH_GAPS = 10  # With so many mixes that lack an input, their own errors calibrate the interval.


def input_effects(model: FittedModel, log: bool, has_spread: bool) -> Iterator[InputEffect]:
    """A predictor with a spread knows by itself that it is unsure there."""
    mixes, used = model.domain.mixes, set(model.predictor.columns)
    stepped = set() if has_spread else set(model.predictor.stepped_columns) & set(mixes.spans)
    tried, unseen_gaps = {}, set()
    for column in model.inputs:
        name, gaps = column.name, is_missing(mixes.columns[column.name])
        allowed_for = column.gap == "none" or (column.gap == "kept" and has_spread)
        may_lack = name in used and column.fill is not None and not allowed_for
        if may_lack and gaps.sum() < _ENOUGH_GAPS:
            unseen_gaps.add(name)
        if not gaps.all() and (name in unseen_gaps or name in stepped):
            tested = np.sort(mixes.columns[name][~gaps])
            tried[name] = tested[np.linspace(0, len(tested) - 1, _VALUES).round().astype(int)]
    if not tried:
        return
    n_mixes = affordable(model.predictor, len(tried) * _VALUES, seconds=1.0, fewest=3, most=20)
    sample = mixes.take(np.unique(np.linspace(0, len(mixes) - 1, n_mixes).astype(int)))
    changes = [{name: values.repeat(len(sample))} for name, values in tried.items()]
    predicted = predict_changed(model, model.for_predictor(model.read(sample.columns)), changes)
    for (name, values), curves in zip(tried.items(), predicted, strict=True):
        curves = curves.reshape(_VALUES, -1).T
        with np.errstate(all="ignore"):
            curves = np.log(curves) if log else curves
        if not len(curves := curves[(np.abs(curves) < 1e100).all(axis=1)]):
            continue
        if_missing = float(np.sqrt(curves.var(axis=1).mean())) if name in unseen_gaps else 0.0
        starts, slopes = _slopes(values, curves) if name in stepped else ([], [])
        yield InputEffect(name, if_missing, starts, slopes)


def _slopes(values: np.ndarray, curves: np.ndarray) -> tuple[list[float], list[float]]:
    """Return each stretch's start and its root mean square slope, at least that of the whole."""
    values, first = np.unique(values, return_index=True)
    if len(values) < 2:
        return [], []
    slopes = np.sqrt((np.diff(curves[:, first]) ** 2).mean(axis=0)) / np.diff(values)
    overall = np.ptp(curves, axis=1).mean() / np.ptp(values)
    return values[:-1].tolist(), np.maximum(slopes, overall).tolist()
