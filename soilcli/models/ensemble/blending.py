"""An ensemble from its members' cross-validation. A run and the estimator both blend here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from soilcli.models.ensemble.settings import EnsembleSettings


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray
    out_of_fold: np.ndarray
    """The ensemble's prediction of each fold, with weights from the other folds alone."""
    fold_weights: list[np.ndarray]


def blend(
    settings: EnsembleSettings,
    out_of_fold: Sequence[np.ndarray],
    measured: np.ndarray,
    folds: Sequence[np.ndarray],
) -> Blend:
    """Weigh the members by their predictions `out_of_fold`. Rows in no fold are not looked at."""
    members, is_train = np.column_stack(out_of_fold), np.any(folds, axis=0)
    blended = np.full(len(measured), np.nan)
    others = [is_train & ~held for held in folds]
    fold_weights = [settings.weights(members[rest], measured[rest]) for rest in others]
    for held, weights in zip(folds, fold_weights, strict=True):
        blended[held] = weighted(members[held], weights)
    return Blend(settings.weights(members[is_train], measured[is_train]), blended, fold_weights)


def weighted(predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sum the columns by weight. A member without weight may be undefined, so it is left out."""
    return (predictions[:, weights > 0] * weights[weights > 0]).sum(axis=1)
