"""scikit-learn's tree models as our estimators."""

import math
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor as ExtraTrees
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from soilcli.errors import SettingError
from soilcli.models.base import Regressor
from soilcli.models.settings import Settings
from soilcli.models.training import Solution, TrainingData
from soilcli.models.trees.history import errors_by_split, errors_by_stage
from soilcli.models.trees.rows import EncodedRows
from soilcli.models.trees.settings import (
    BoostingSettings,
    CartSettings,
    ExtraTreesSettings,
    ForestSettings,
    TargetTreeSettings,
    TreeSettings,
)


class CartRegressor(CartSettings, Regressor):
    """One regression tree, grown by `DecisionTreeRegressor`."""

    _scale_free = True

    def _solve(
        self, settings: CartSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        rows, parameters = _for_target_trees(settings, data)
        tree = DecisionTreeRegressor(**parameters).fit(rows.X, rows.y, check_input=False).tree_
        history = errors_by_split(tree, rows, settings) * rows.unit
        return Solution(
            rows.expression([tree], 1.0),
            history=history.tolist(),
            importances=tree.compute_feature_importances(),
        )


class _MeanOfTrees(Regressor):
    _scale_free = True
    _forest: ClassVar[Any]

    def _solve(
        self, settings: ForestSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        rows, parameters = _for_target_trees(settings, data)
        forest = self._forest(**parameters).fit(rows.X, rows.y)
        trees = [member.tree_ for member in forest.estimators_]
        # The forest's own `feature_importances_` starts a job for every tree.
        gains = np.sum([tree.compute_feature_importances() for tree in trees], axis=0)
        expression = rows.expression(trees, 1 / len(trees), takes_gaps=self._takes_gaps)
        return Solution(expression, importances=gains / (gains.sum() or 1.0))


class ForestRegressor(ForestSettings, _MeanOfTrees):
    """The mean of the trees of a `RandomForestRegressor`."""

    _forest = RandomForestRegressor


class ExtraTreesRegressor(ExtraTreesSettings, _MeanOfTrees):
    """The mean of the trees of scikit-learn's `ExtraTreesRegressor`."""

    _forest = ExtraTrees
    _takes_gaps = True


class BoostingRegressor(BoostingSettings, Regressor):
    """The sum of the trees of a `GradientBoostingRegressor`."""

    _scale_free = True

    def _solve(
        self, settings: BoostingSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        if settings.subsample < 1 and len(data.y) == 1:
            raise SettingError("subsample: 1 sample is too few to draw from.", "subsample")
        n_rows = len(data.y)
        if settings.n_iter_no_change and math.ceil(settings.validation_fraction * n_rows) >= n_rows:
            cause = f"validation_fraction: it holds back all {n_rows} training rows. Lower it."
            raise SettingError(cause, "validation_fraction")
        rows = EncodedRows.of(data)
        squared = settings.loss in ("squared_error", "huber")
        # The trees of the other losses are fitted to signs, which have no unit.
        parameters = _parameters(settings, rows.unit**2 if squared else 1.0)
        parameters["tol"] /= rows.unit ** (2 if squared else 1)
        boosted = GradientBoostingRegressor(**parameters).fit(rows.X, rows.y)
        trees = [stage[0].tree_ for stage in boosted.estimators_]
        return Solution(
            rows.expression(trees, settings.learning_rate, boosted.init_.constant_.item()),
            history=(errors_by_stage(boosted, rows) * rows.unit).tolist(),
            importances=np.nan_to_num(boosted.feature_importances_),
        )


def _parameters(settings: TreeSettings, error_unit: float) -> dict[str, Any]:
    """Return scikit-learn's parameters, given the unit in which it will count a tree's error."""
    parameters = settings.parameters(beyond=Settings) | {"random_state": settings.random_state}
    for name in ("min_impurity_decrease", "ccp_alpha"):
        parameters[name] /= error_unit
    return parameters


def _for_target_trees(
    settings: TargetTreeSettings, data: TrainingData
) -> tuple[EncodedRows, dict[str, Any]]:
    poisson = settings.criterion == "poisson"
    if poisson and (data.y.min() < 0 or data.y.max() == 0):
        cause = f"criterion: poisson needs a positive target, and {data.target} is not."
        raise SettingError(f"{cause} Use squared_error.", "criterion")
    rows = EncodedRows.of(data, may_shift=not poisson)
    power = 2 if settings.criterion == "squared_error" else 1
    parameters = _parameters(settings, rows.unit**power)
    signs = settings.monotonic_cst
    parameters["monotonic_cst"] = [signs.get(f.value, 0) for f in rows.features] if signs else None
    return rows, parameters
