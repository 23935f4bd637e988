"""scikit-learn's tree models, fitted in units that suit them and kept as plain arrays."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from soilcli.errors import SettingError
from soilcli.expression.graph import Expression, tree_sum
from soilcli.expression.trees import Trees
from soilcli.models.base import Regressor
from soilcli.models.problem import Problem, Solution
from soilcli.models.settings import Settings
from soilcli.models.trees.coding import Coding, encode
from soilcli.models.trees.settings import (
    BoostingSettings,
    CartSettings,
    ForestSettings,
    TargetTreeSettings,
    TreeSettings,
)

MAX_HISTORY_SPLITS = 200


class CartRegressor(CartSettings, Regressor):
    """One regression tree, grown by `DecisionTreeRegressor`."""

    _settings = CartSettings
    _scale_free = True

    def _solve(
        self, settings: CartSettings, problem: Problem, rng: np.random.Generator
    ) -> Solution:
        table, parameters = _for_target_trees(settings, problem)
        tree = DecisionTreeRegressor(**parameters).fit(table.X, table.y, check_input=False).tree_
        history = _errors_by_split(tree, table, settings) * table.unit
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
        self, settings: ForestSettings, problem: Problem, rng: np.random.Generator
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
        self, settings: BoostingSettings, problem: Problem, rng: np.random.Generator
    ) -> Solution:
        if settings.subsample < 1 and len(problem.y) == 1:
            raise SettingError("subsample: 1 sample is too few to draw from.", "subsample")
        table = _Table.of(problem)
        squared = settings.loss in ("squared_error", "huber")
        # The trees of the other losses are fitted to signs, which have no unit.
        parameters = _parameters(settings, table.unit**2 if squared else 1.0)
        parameters["tol"] /= table.unit ** (2 if squared else 1)
        boosted = GradientBoostingRegressor(**parameters).fit(table.X, table.y)
        trees = [stage[0].tree_ for stage in boosted.estimators_]
        return Solution(
            table.expression(trees, settings.learning_rate, boosted.init_.constant_.item()),
            history=(_errors_by_stage(boosted, table) * table.unit).tolist(),
            importances=np.nan_to_num(boosted.feature_importances_),
        )


@dataclass(frozen=True)
class _Table:
    """The rows as scikit-learn gets them. The problem's target is `origin + unit*y`."""

    X: np.ndarray
    y: np.ndarray
    origin: float
    unit: float
    codings: list[Coding]
    features: tuple[Expression, ...]

    @classmethod
    def of(cls, problem: Problem, may_shift: bool = True) -> "_Table":
        X = np.empty(problem.X.shape, np.float32, order="F")
        codings = []
        for i, column in enumerate(problem.X.T):
            X[:, i], coding = encode(column)
            codings.append(coding)
        # scikit-learn takes a variance under 2e-16 for none, and works it out from raw squares.
        # An ordinary target is left as it is, because its last bits settle ties between splits.
        low, span = float(problem.y.min()), float(np.ptp(problem.y))
        origin = low if may_shift and abs(low) > 1e3 * span else 0.0
        unit = 1.0 if span == 0 or span >= 0.01 else 2.0 ** (math.frexp(span)[1] - 10)
        return cls(X, (problem.y - origin) / unit, origin, unit, codings, problem.features)

    def expression(self, trees: Sequence[Any], weight: float, start: float = 0.0) -> Expression:
        """Return `start` plus `weight` times the sum of scikit-learn's trees, in table units."""

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tree, name) for tree in trees]).ravel()

        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        feature, threshold = np.maximum(joined("feature"), -1), joined("threshold")
        leaf, shift = feature < 0, roots.repeat(sizes)
        left, right = (
            np.where(leaf, -1, joined(f"children_{side}") + shift) for side in ("left", "right")
        )
        threshold[leaf] = 0.0
        used = np.flatnonzero(np.bincount(feature + 1)[1:])
        for position, i in enumerate(used):
            splits = np.flatnonzero(feature == i)
            threshold[splits] = self.codings[i].decoded(threshold[splits])
            feature[splits] = position
        value = joined("value") * (weight * self.unit)
        value[: sizes[0]] += self.origin + start * self.unit
        stored = Trees(roots, feature, threshold, left, right, value, joined("n_node_samples"))
        return tree_sum(stored, [self.features[i] for i in used] or self.features[:1])


def _parameters(settings: TreeSettings, error_unit: float) -> dict[str, Any]:
    """Return scikit-learn's parameters, given the unit in which it will count a tree's error."""
    parameters = settings.parameters(beyond=Settings) | {"random_state": settings.random_state}
    for name in ("min_impurity_decrease", "ccp_alpha"):
        parameters[name] /= error_unit
    return parameters


def _for_target_trees(
    settings: TargetTreeSettings, problem: Problem
) -> tuple[_Table, dict[str, Any]]:
    poisson = settings.criterion == "poisson"
    if poisson and (problem.y.min() < 0 or problem.y.max() == 0):
        cause = f"criterion: poisson needs a positive target, and {problem.target} is not."
        raise SettingError(f"{cause} Use squared_error.", "criterion")
    table = _Table.of(problem, may_shift=not poisson)
    power = 2 if settings.criterion == "squared_error" else 1
    parameters = _parameters(settings, table.unit**power)
    signs = settings.monotonic_cst
    parameters["monotonic_cst"] = [signs.get(f.value, 0) for f in table.features] if signs else None
    return table, parameters


def _errors_by_split(tree: Any, table: _Table, settings: CartSettings) -> np.ndarray:
    """Return the training RMSE after each split, taking the most useful split on offer first."""
    value, count = tree.value.ravel(), tree.n_node_samples
    if settings.criterion == "squared_error" and not settings.monotonic_cst:
        squares = count * tree.impurity
    else:
        row, node = tree.decision_path(table.X).nonzero()
        squares = np.bincount(node, (table.y[row] - value[node]) ** 2)
    left, right = tree.children_left, tree.children_right
    change = squares[left] + squares[right] - squares
    offered = [(change[0], 0)] if left[0] >= 0 else []
    changes: list[float] = []
    while offered and len(changes) < MAX_HISTORY_SPLITS:
        best, parent = heapq.heappop(offered)
        changes.append(best)
        for child in (left.item(parent), right.item(parent)):
            if left.item(child) >= 0:
                heapq.heappush(offered, (change.item(child), child))
    return np.sqrt(np.maximum(squares[0] + np.cumsum(changes), 0.0) / count[0])


def _errors_by_stage(boosted: GradientBoostingRegressor, table: _Table) -> np.ndarray:
    if boosted.loss == "squared_error" and boosted.subsample == 1 and not boosted.n_iter_no_change:
        return np.sqrt(boosted.train_score_)
    return np.sqrt([np.mean((stage - table.y) ** 2) for stage in boosted.staged_predict(table.X)])
