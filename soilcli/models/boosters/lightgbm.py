"""LightGBM as our estimator."""

import re
from typing import Any, ClassVar

import numpy as np

from soilcli.models.boosters.base import Boosted, Booster
from soilcli.models.boosters.settings import LightGBMSettings
from soilcli.models.trees.nodes import Nodes

_QUIET_AND_REPEATABLE = {
    "verbosity": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,  # Otherwise it chooses by timing both ways.
}
_GAPS_LEFT, _SAW_GAPS = 2, 8  # Bits of a split's `decision_type`.
_ZERO = float(np.float32(1e-35))  # LightGBM reads a number up to this size as 0.


class LightGBMRegressor(LightGBMSettings, Booster):
    """The trees that `lightgbm.LGBMRegressor` grows with the same parameters."""

    _unit_powers: ClassVar = {"min_split_gain": 2, "reg_alpha": 1}

    def _boost(self, parameters: dict[str, Any], X: np.ndarray, y: np.ndarray) -> Boosted:
        import lightgbm

        n_trees = parameters.pop("n_estimators")
        parameters |= _QUIET_AND_REPEATABLE
        if parameters["subsample"] * len(y) < 1:  # LightGBM fails if it draws no row.
            parameters["subsample"] = 1.0
        booster = lightgbm.Booster(parameters, lightgbm.Dataset(X, y, params=parameters))
        for _ in range(n_trees):
            booster.update()
        return _read(booster.model_to_string())


def _read(text: str) -> Boosted:
    """Read the model's text. It numbers a tree's splits from 0 up, and its leaves from -1 down."""

    def joined(name: str, dtype: type = np.intp) -> np.ndarray:
        return np.array(" ".join(re.findall(f"\n{name}=(.*)", text)).split(), dtype)

    n_splits = joined("num_leaves") - 1
    # Each tree has its splits first and then its leaves.
    runs = np.column_stack([n_splits, n_splits + 1]).ravel()
    is_split = np.tile([True, False], len(n_splits)).repeat(runs)

    def by_node(of_splits: Any, of_leaves: Any = -1) -> np.ndarray:
        values = np.empty(len(is_split), np.result_type(of_splits, of_leaves))
        values[is_split], values[~is_split] = of_splits, of_leaves
        return values

    def children(name: str) -> np.ndarray:
        child = joined(name)
        return by_node(np.where(child < 0, n_splits.repeat(n_splits) + ~child, child))

    threshold, kind = joined("threshold", float), joined("decision_type")
    threshold[threshold == -_ZERO] = np.nextafter(-_ZERO, -1)
    # In an input that had no gaps in training, LightGBM takes a gap for 0.
    gaps_left = np.where(kind & _SAW_GAPS, kind & _GAPS_LEFT > 0, threshold >= 0)
    nodes = Nodes(
        sizes=2 * n_splits + 1,
        feature=by_node(joined("split_feature")),
        threshold=by_node(threshold),
        left=children("left_child"),
        right=children("right_child"),
        value=by_node(0.0, joined("leaf_value", float)),
        count=by_node(joined("internal_count"), joined("leaf_count")),
        gaps_left=by_node(gaps_left),
    )
    return Boosted(nodes, gains=by_node(joined("split_gain", float)))
