"""Which model to recommend, from the errors that the models make on rows they have not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from soilcli.models.ranking import mean_squared_error

STEPPED_HANDICAP = 1.25
"""A stepped model is recommended only if a smooth one has this many times its RMSE.

Folds withhold mixes that mostly lie on tested levels. Between those levels a tree is flat and
then jumps, and no fold shows that error.
"""
SEARCH_HANDICAP = 1.15
"""Likewise for an equation from a search, where a smooth model with a spread could be chosen.

Such an equation may turn sharply just beyond the tested rows, which no fold shows either.
"""
BLEND_ADVANTAGE = 0.9
"""On new groups, a blend of about equally good models counts with this share of its RMSE.

The error then rests on a few soils, which cannot tell which member will fail on the next one.
"""
_EQUALLY_GOOD = 1.25  # The most by which the RMSEs of such members differ, as a ratio.
_WILD = 6.0  # Times the typical error of the best model.
_MOST_WILD = 0.02  # A share of the rows, and at least one.


@dataclass(frozen=True)
class Candidate:
    name: str
    predicted: np.ndarray
    """Out of fold or, for a model without validation, fitted."""
    validated: bool
    has_poles: bool
    stepped: bool
    members: tuple[str, ...] = ()
    """The candidates that it blends."""
    searched: bool = False
    """Whether it is an equation whose form a search chose."""
    has_spread: bool = False


class ModelSortKey(NamedTuple):
    """The model with the least key is recommended."""

    undefined: bool
    unvalidated: bool
    has_poles: bool
    handicapped_rmse: float


@dataclass(frozen=True)
class Recommendation:
    ranking: list[Candidate]
    """The recommended model comes first."""
    rmse: dict[str, float]
    """Each model's error as it was compared: without the wild rows, and in logarithms if asked."""
    wild: np.ndarray
    """A mask of the few rows that every model misses by far, such as typing errors."""


def recommend(
    candidates: Sequence[Candidate],
    measured: np.ndarray,
    rows: np.ndarray,
    logged: bool,
    by_group: bool = False,
) -> Recommendation:
    """Rank the models on the mask `rows`. For a target that spans decades, give `logged`.

    `by_group` says that the folds withheld whole soils, sites or sources.
    """
    y = on_scale(measured, logged)
    predicted = {c.name: on_scale(c.predicted, logged) for c in candidates}
    validated = [c for c in candidates if c.validated]
    wild = np.zeros(len(y), dtype=bool)
    if validated:
        wild[rows] = _wild_rows(np.array([predicted[c.name][rows] - y[rows] for c in validated]))
    kept = rows & ~wild
    rmse = {name: mean_squared_error(y[kept], p[kept]) ** 0.5 for name, p in predicted.items()}
    has_safer = any(c.has_spread and not c.stepped for c in validated)

    def handicap(model: Candidate) -> float:
        errors = [rmse[member] for member in model.members]
        if by_group and len(errors) > 1 and max(errors) <= _EQUALLY_GOOD * min(errors):
            return BLEND_ADVANTAGE
        if model.stepped:
            return STEPPED_HANDICAP
        return SEARCH_HANDICAP if model.searched and has_safer else 1.0

    def sort_key(model: Candidate) -> ModelSortKey:
        error = rmse[model.name] * handicap(model)
        undefined = not np.isfinite(model.predicted[rows]).all()
        return ModelSortKey(undefined, not model.validated, model.has_poles, error)

    return Recommendation(sorted(candidates, key=sort_key), rmse, wild)


def on_scale(values: np.ndarray, logged: bool) -> np.ndarray:
    """Return the values on the scale on which errors are compared."""
    with np.errstate(all="ignore"):
        return np.log(values) if logged else values


def _wild_rows(errors: np.ndarray) -> np.ndarray:
    """`errors` is (n_models, n_rows)."""
    sizes = np.where(np.isfinite(errors), np.abs(errors), np.inf)
    most = math.ceil(_MOST_WILD * sizes.shape[1])
    least = sizes.min(axis=0)
    worst = np.argsort(-least, kind="stable")[:most]
    with np.errstate(all="ignore"):
        typical = np.sqrt(np.mean(np.delete(sizes, worst, axis=1) ** 2, axis=1)).min()
    wild = np.zeros(len(least), dtype=bool)
    wild[worst] = (least[worst] > _WILD * typical) & np.isfinite(least[worst])
    return wild
