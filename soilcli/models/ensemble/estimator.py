"""The ensemble as an estimator, which fits its members itself. A run blends the fits it has."""

from dataclasses import dataclass
from numbers import Integral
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
            if not _is_member(member):
                cause = f"members: {member!r} is not a soilcli estimator or a model type."
                raise SettingError(f"{cause} {suggest(member, MODEL_TYPES)}", "members")


class EnsembleRegressor(BlendSettings, Regressor):
    """A weighted sum of its members. Rows with equal inputs, or of one group, stay in one fold.

    As in a config, `transform_target` applies to the members, and their predictions are blended in
    the table's units. `random_state` draws the folds that `split.seed` draws.
    """

    _scale_free = True

    @property
    def _takes_gaps(self) -> bool:
        members = self.members if isinstance(self.members, list | tuple) else ()
        return all(_is_member(member) and _fresh(member)._takes_gaps for member in members)

    def _solve(
        self, settings: BlendSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        seed = int(rng.integers(2**31 - 1))
        members = [_fresh(member) for member in settings.members]
        for member in members:
            member.random_state = seed if member.random_state is None else member.random_state
            member.transform_target = "log" if data.logged else member.transform_target
        fitted = [_fitted(member, data, np.ones(len(data.y), dtype=bool)) for member in members]
        groups = mix_numbers(pd.DataFrame(data.columns)) if data.groups is None else data.groups
        seed = int(settings.random_state) if isinstance(settings.random_state, Integral) else seed
        if len(folds := make_folds(groups, settings.folds, seed)) == 1:
            ensemble = Ensemble.of([1 / len(fitted)] * len(fitted), fitted)
        else:
            out_of_fold = [_out_of_fold(member, data, folds) for member in members]
            ensemble = Ensemble.of(
                blend(settings, out_of_fold, data.measured, folds).weights, fitted
            )
        return Solution(ensemble, in_table_units=True)


def _is_member(member: Any) -> bool:
    return isinstance(member, Regressor) or member in MODEL_TYPES


def _fresh(member: Any) -> Any:
    return MODEL_TYPES[member].estimator_class() if isinstance(member, str) else clone(member)


def _fitted(member: Regressor, data: TrainingData, rows: np.ndarray) -> Predictor:
    X, y = pd.DataFrame(data.columns)[rows], pd.Series(data.measured[rows], name=data.target)
    return member.fit(X, y, None if data.groups is None else data.groups[rows]).predictor_


def _out_of_fold(member: Regressor, data: TrainingData, folds: list[np.ndarray]) -> np.ndarray:
    predicted = np.empty(len(data.y))
    for held in folds:
        rows = {name: column[held] for name, column in data.columns.items()}
        predicted[held] = _fitted(member, data, ~held).predict(rows)
    return predicted
