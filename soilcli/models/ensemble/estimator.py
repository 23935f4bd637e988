"""The ensemble as an estimator, which fits its members itself. A run blends the fits it has."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from soilcli.errors import SettingError, suggest
from soilcli.models.base import Regressor
from soilcli.models.ensemble.blending import blend
from soilcli.models.ensemble.predictor import Ensemble
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.folds import make_folds, mix_numbers
from soilcli.models.predictor import Predictor
from soilcli.models.registry import MODEL_TYPES
from soilcli.models.settings import Count, about
from soilcli.models.training import Solution, TrainingData


@dataclass(kw_only=True, eq=False, repr=False)
class BlendSettings(EnsembleSettings):
    members: Annotated[tuple[Any, ...], about("soilcli estimators, or names of model types.")] = (
        "linear",
        "gbr",
    )
    folds: Annotated[Count, about("The folds from which the weights are taken.", ge=2)] = 5

    def check(self) -> None:
        super().check()
        for member in self.members:
            if not isinstance(member, Regressor) and member not in MODEL_TYPES:
                cause = f"members: {member!r} is not a soilcli estimator or a model type."
                raise SettingError(f"{cause} {suggest(member, MODEL_TYPES)}", "members")


class EnsembleRegressor(BlendSettings, Regressor):
    """A weighted sum of its members. Rows with equal inputs, or of one group, stay in one fold."""

    _settings = BlendSettings
    _scale_free = True

    @property
    def _takes_gaps(self) -> bool:
        members = self.members if isinstance(self.members, list | tuple) else ()
        return all(map(_takes_gaps, members))

    def _solve(
        self, settings: BlendSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        seed = int(rng.integers(2**31 - 1))
        members = [_seeded(member, seed) for member in settings.members]
        groups = mix_numbers(pd.DataFrame(data.columns)) if data.groups is None else data.groups
        fitted = [_fitted(member, data, np.ones(len(data.y), dtype=bool)) for member in members]
        if len(folds := make_folds(groups, settings.folds, seed)) == 1:
            return Solution(Ensemble.of([1 / len(fitted)] * len(fitted), fitted))
        out_of_fold = [_out_of_fold(member, data, folds) for member in members]
        return Solution(blend(settings, out_of_fold, data.y, folds).predictor(fitted))


def _takes_gaps(member: Any) -> bool:
    if isinstance(member, str):
        return member in MODEL_TYPES and MODEL_TYPES[member].takes_gaps
    return isinstance(member, Regressor) and member._takes_gaps


def _fitted(member: Regressor, data: TrainingData, rows: np.ndarray) -> Predictor:
    X, y = pd.DataFrame(data.columns)[rows], pd.Series(data.y[rows], name=data.target)
    return member.fit(X, y, None if data.groups is None else data.groups[rows]).predictor_


def _out_of_fold(member: Regressor, data: TrainingData, folds: list[np.ndarray]) -> np.ndarray:
    predicted = np.empty(len(data.y))
    for held in folds:
        rows = {name: column[held] for name, column in data.columns.items()}
        predicted[held] = _fitted(member, data, ~held).predict(rows)
    return predicted


def _seeded(member: Any, seed: int) -> Any:
    """Return a fresh estimator, with the ensemble's seed if it has none of its own."""
    fresh = MODEL_TYPES[member].estimator_class() if isinstance(member, str) else clone(member)
    return fresh.set_params(random_state=seed) if fresh.random_state is None else fresh
