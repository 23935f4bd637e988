"""scikit-learn's tree models as our estimators."""

import math
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from soilcli.errors import SettingError
from soilcli.models.base import Regressor
from soilcli.models.settings import Settings
from soilcli.models.training import Solution, TrainingData
from soilcli.models.trees.history import errors_by_split, errors_by_stage
from soilcli.models.trees.settings import (
    BoostingSettings,
    CartSettings,
    ForestSettings,
    TargetTreeSettings,
    TreeSettings,
)
from soilcli.models.trees.table import Table


class CartRegressor(CartSettings, Regressor):
    """One regression tree, grown by `DecisionTreeRegressor`."""

    _settings = CartSettings
    _scale_free = True

    def _solve(
        self, settings: CartSettings, problem: TrainingData, rng: np.random.Generator
    ) -> Solution:
        table, parameters = _for_target_trees(settings, problem)
        tree = DecisionTreeRegressor(**parameters).fit(table.X, table.y, check_input=False).tree_
        history = errors_by_split(tree, table, settings) * table.unit
        return Solution(
            table.expression([tree], 1.0),
            history=history.tolist(),
            importances=tree.compute_feature_importances(),
        )


class ForestRegressor(ForestSettings, Regressor):
    """The mean of the trees of a `RandomForestRegressor`."""

    _settings = ForestSettings
    _scale_free = True

    def _solve(
        self, settings: ForestSettings, problem: TrainingData, rng: np.random.Generator
    ) -> Solution:
        table, parameters = _for_target_trees(settings, problem)
        forest = RandomForestRegressor(**parameters).fit(table.X, table.y)
        trees = [member.tree_ for member in forest.estimators_]
        # The forest's own `feature_importances_` starts a job for every tree.
        gains = np.sum([tree.compute_feature_importances() for tree in trees], axis=0)
        expression = table.expression(trees, 1 / len(trees))
        return Solution(expression, importances=gains / (gains.sum() or 1.0))


class BoostingRegressor(BoostingSettings, Regressor):
    """The sum of the trees of a `GradientBoostingRegressor`."""

    _settings = BoostingSettings
    _scale_free = True

    def _solve(
        self, settings: BoostingSettings, problem: TrainingData, rng: np.random.Generator
    ) -> Solution:
        if settings.subsample < 1 and len(problem.y) == 1:
            raise SettingError("subsample: 1 sample is too few to draw from.", "subsample")
        n_rows = len(problem.y)
        if settings.n_iter_no_change and math.ceil(settings.validation_fraction * n_rows) >= n_rows:
            cause = f"validation_fraction: it holds back all {n_rows} training rows. Lower it."
            raise SettingError(cause, "validation_fraction")
        table = Table.of(problem)
        squared = settings.loss in ("squared_error", "huber")
        # The trees of the other losses are fitted to signs, which have no unit.
        parameters = _parameters(settings, table.unit**2 if squared else 1.0)
        parameters["tol"] /= table.unit ** (2 if squared else 1)
        boosted = GradientBoostingRegressor(**parameters).fit(table.X, table.y)
        trees = [stage[0].tree_ for stage in boosted.estimators_]
        return Solution(
            table.expression(trees, settings.learning_rate, boosted.init_.constant_.item()),
            history=(errors_by_stage(boosted, table) * table.unit).tolist(),
            importances=np.nan_to_num(boosted.feature_importances_),
        )


def _parameters(settings: TreeSettings, error_unit: float) -> dict[str, Any]:
    """Return scikit-learn's parameters, given the unit in which it will count a tree's error."""
    parameters = settings.parameters(beyond=Settings) | {"random_state": settings.random_state}
    for name in ("min_impurity_decrease", "ccp_alpha"):
        parameters[name] /= error_unit
    return parameters


def _for_target_trees(
    settings: TargetTreeSettings, problem: TrainingData
) -> tuple[Table, dict[str, Any]]:
    poisson = settings.criterion == "poisson"
    if poisson and (problem.y.min() < 0 or problem.y.max() == 0):
        cause = f"criterion: poisson needs a positive target, and {problem.target} is not."
        raise SettingError(f"{cause} Use squared_error.", "criterion")
    table = Table.of(problem, may_shift=not poisson)
    power = 2 if settings.criterion == "squared_error" else 1
    parameters = _parameters(settings, table.unit**power)
    signs = settings.monotonic_cst
    parameters["monotonic_cst"] = [signs.get(f.value, 0) for f in table.features] if signs else None
    return table, parameters
