"""XGBoost as our estimator."""

import json
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import xgboost

from soilcli.models.boosters.base import Boosted, Booster, last_rounding_to
from soilcli.models.boosters.settings import XGBoostSettings
from soilcli.models.trees.nodes import Nodes


class XGBoostRegressor(XGBoostSettings, Booster):
    """The trees that `xgboost.XGBRegressor` grows with the same parameters."""

    _unit_powers: ClassVar = {"gamma": 2, "reg_alpha": 1}

    def _boost(self, parameters: dict[str, Any], X: np.ndarray, y: np.ndarray) -> Boosted:
        n_trees = parameters.pop("n_estimators")
        with xgboost.config_context(nthread=1):
            rows: xgboost.DMatrix
            if parameters["tree_method"] == "hist":
                rows = xgboost.QuantileDMatrix(X, y, max_bin=parameters["max_bin"], nthread=1)
            else:
                rows = xgboost.DMatrix(X, y, nthread=1)
            booster = xgboost.Booster(parameters | {"nthread": 1}, [rows])
            for stage in range(n_trees):
                booster.update(rows, stage)
            return _read(json.loads(booster.save_raw("json"))["learner"])


def _read(learner: dict[str, Any]) -> Boosted:
    trees = learner["gradient_booster"]["model"]["trees"]

    def joined(name: str, dtype: type = np.intp) -> np.ndarray:
        return np.fromiter(chain.from_iterable(tree[name] for tree in trees), dtype)

    numbers = joined("split_conditions", np.float32)  # A leaf has its value here.
    nodes = Nodes(
        sizes=np.array([len(tree["left_children"]) for tree in trees]),
        feature=joined("split_indices"),
        # A row goes left if its value, as float32, is below the number.
        threshold=last_rounding_to(np.nextafter(numbers, np.float32(-np.inf))),
        left=(left := joined("left_children")),
        right=joined("right_children"),
        value=np.where(left < 0, numbers, 0).astype(np.float64),
        count=joined("sum_hessian", float),
        gaps_left=joined("default_left"),
    )
    start = np.float32(learner["learner_model_param"]["base_score"].strip("[]"))
    return Boosted(nodes, float(start), joined("loss_changes", float))
