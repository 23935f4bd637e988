"""An ensemble from its members' cross-validation. A run and the estimator both blend here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from soilcli.models.ensemble.predictor import Ensemble
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.predictor import Predictor


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray
    out_of_fold: np.ndarray
    """The ensemble's prediction of each fold, with weights from the other folds alone."""

    def predictor(self, members: Sequence[Predictor]) -> Ensemble:
        return Ensemble.of(self.weights, members)


def blend(
    settings: EnsembleSettings,
    out_of_fold: Sequence[np.ndarray],
    measured: np.ndarray,
    folds: Sequence[np.ndarray],
) -> Blend:
    """Weigh the members by their predictions `out_of_fold`. Rows in no fold are not looked at."""
    members, is_train = np.column_stack(out_of_fold), np.any(folds, axis=0)
    blended = np.full(len(measured), np.nan)
    for held in folds:
        rest = is_train & ~held
        blended[held] = weighted(members[held], settings.weights(members[rest], measured[rest]))
    return Blend(settings.weights(members[is_train], measured[is_train]), blended)


def weighted(predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sum the columns by weight. A member without weight may be undefined, so it is left out."""
    return (predictions[:, weights > 0] * weights[weights > 0]).sum(axis=1)
