"""The ensemble as an estimator of its own. A run instead blends the fits that it already has."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_val_predict

from soilcli.errors import SettingError, suggest
from soilcli.expression.graph import weighted_sum
from soilcli.models.base import Regressor
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.problem import Problem, Solution, mix_numbers
from soilcli.models.registry import MODELS, estimator_class
from soilcli.models.settings import Count, about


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
            if not isinstance(member, Regressor) and member not in MODELS:
                cause = f"members: {member!r} is not a soilcli estimator or a model type."
                raise SettingError(f"{cause} {suggest(member, MODELS)}", "members")


class EnsembleRegressor(BlendSettings, Regressor):
    """A weighted sum of its members. Rows with equal inputs stay in one fold."""

    _settings = BlendSettings
    _scale_free = True

    def _solve(
        self, settings: BlendSettings, problem: Problem, rng: np.random.Generator
    ) -> Solution:
        X, y = pd.DataFrame(problem.columns), pd.Series(problem.y, name=problem.target)
        # A fold may hold out every row of a level, so the members are told all the levels.
        X = X.astype({name: "category" for name in X if name not in problem.box})
        seed = int(rng.integers(2**31 - 1))
        members = [_seeded(member, seed) for member in settings.members]
        mixes = mix_numbers(X)
        weights = np.full(len(members), 1 / len(members))
        if (count := min(settings.folds, int(mixes.max()) + 1)) > 1:
            folds = GroupKFold(count, shuffle=True, random_state=seed)
            held_out = [cross_val_predict(m, X, y, groups=mixes, cv=folds) for m in members]
            weights = settings.weights(np.column_stack(held_out), problem.y)
        return Solution(weighted_sum(weights, [member.fit(X, y).expression_ for member in members]))


def _seeded(member: Any, seed: int) -> Any:
    """Return a fresh estimator, with the ensemble's seed if it has none of its own."""
    fresh = estimator_class(member)() if isinstance(member, str) else clone(member)
    return fresh.set_params(random_state=seed) if fresh.random_state is None else fresh
