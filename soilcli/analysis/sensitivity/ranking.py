"""Runs the sensitivity methods on a model, and ranks the inputs where there is ground to."""

from collections.abc import Iterable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from soilcli.analysis.sensitivity.importance import Importance, ModelAndRows
from soilcli.analysis.sensitivity.registry import METHODS

_NO_SKILL = "Not ranked: the model predicts unseen rows no better than their mean does."
_CONSTANT = "Not ranked: the model uses no input."
_NO_EFFECT = "Not ranked: it has no measurable effect."
_TWIN_R = 0.95  # The rows cannot say which of two inputs acts if they are this correlated.


def rank_inputs(asked: Iterable[str], subject: ModelAndRows) -> dict[str, list[Importance]]:
    """Return the importances by each method that was asked for and applies to this model."""
    names = list(dict.fromkeys(asked))
    names += [name for name, method in METHODS.items() if method.runs_with in names]
    return {name: found for name in names if (found := sensitivity(name, subject))}


def sensitivity(method: str, subject: ModelAndRows) -> list[Importance]:
    """Return each input's importance, with a rank only where there is ground for one."""
    found = resolve_name(f"{__package__}.{METHODS[method].function}")(subject)
    predicted = subject.model.predictor.predict(subject.sample(subject.all_rows))
    if np.isfinite(predicted).all() and np.ptp(predicted) <= subject.rounding_noise:
        return [replace(importance, note=_CONSTANT) for importance in found]
    if not subject.beats_the_mean:
        return [replace(importance, note=_NO_SKILL) for importance in found]
    if METHODS[method].plain_ranks:
        places = ranks([importance.value for importance in found])
        found = [replace(each, rank=rank) for each, rank in zip(found, places, strict=True)]
    else:
        found = _with_shared_ranks(found, subject.correlations)
    return [
        replace(each, note=_NO_EFFECT, rank=np.nan, rank_low=np.nan, rank_high=np.nan)
        if each.value <= 0 and not METHODS[method].ranks_unused
        else each
        for each in found
    ]


def _with_shared_ranks(found: list[Importance], correlations: pd.DataFrame) -> list[Importance]:
    """From the top down, an input shares the current rank unless it is clearly below its first."""
    from scipy.spatial.distance import cdist  # Slow to import, and most commands need none.

    ranked = sorted((each for each in found if each.value > 0), key=lambda each: -each.value)
    if not ranked:
        return found
    names, values = [each.input for each in ranked], np.array([each.value for each in ranked])
    errors = np.nan_to_num([each.errors for each in ranked])
    twins = correlations.reindex(index=names, columns=names).abs().to_numpy() >= _TWIN_R
    above = (values[:, None] - values > cdist(errors, errors) + 1e-12 * values[0]) & ~twins
    leaders = [0]
    for at in range(1, len(names)):
        leaders.append(at if above[leaders[-1], at] else leaders[-1])
    places: dict[str, dict[str, Any]] = {}
    for at, name in enumerate(names):
        leaders[at] = min(leaders[other] for other in (at, *np.flatnonzero(twins[at])))
        places[name] = {"rank": leaders[at] + 1}
        if errors.size:
            places[name]["rank_low"] = 1 + min(leaders[at], above[:, at].sum())
            places[name]["rank_high"] = len(names) - above[at].sum()
    return [replace(each, **places.get(each.input, {})) for each in found]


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
