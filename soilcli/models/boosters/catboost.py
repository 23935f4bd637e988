"""CatBoost as our estimator."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from soilcli.models.boosters.base import Boosted, Booster, last_rounding_to
from soilcli.models.boosters.settings import CatBoostSettings
from soilcli.models.trees.nodes import Nodes


class CatBoostRegressor(CatBoostSettings, Booster):
    """The trees that `catboost.CatBoostRegressor` grows with the same parameters."""

    def _boost(self, parameters: dict[str, Any], X: np.ndarray, y: np.ndarray) -> Boosted:
        import catboost

        if "monotone_constraints" in parameters:
            parameters["monotone_constraints"] = list(parameters["monotone_constraints"])
        model = catboost.CatBoostRegressor(
            **parameters, thread_count=1, logging_level="Silent", allow_writing_files=False
        )
        model.fit(catboost.Pool(X, y, thread_count=1))
        with TemporaryDirectory() as folder:  # Only a saved model shows its splits.
            path = Path(folder, "model.json")
            model.save_model(str(path), format="json")
            saved = json.loads(path.read_bytes())
        return Boosted(_nodes(saved), model.get_scale_and_bias()[1])


def _nodes(saved: dict[str, Any]) -> Nodes:
    """Spell out symmetric trees, in which all splits at one depth make the same test.

    Node i of a full tree has the children 2i + 1 and 2i + 2. A node whose leaves are all equal
    becomes one leaf: on a small table, many are empty.
    """
    trees = saved["oblivious_trees"]
    depth = max(len(tree["splits"] or ()) for tree in trees)
    shape = len(trees), 2**depth
    values, counts = np.empty(shape), np.zeros(shape)
    feature = np.zeros((len(trees), depth + 1), np.intp)
    border = np.zeros(feature.shape, np.float32)
    for i, tree in enumerate(trees):
        # The last split gives the highest bit of a leaf's number, so it goes at the root.
        for level, split in enumerate(reversed(tree["splits"] or ())):
            feature[i, level], border[i, level] = split["float_feature_index"], split["border"]
        copies = shape[1] // len(tree["leaf_values"])
        values[i].reshape(-1, copies).T[:] = tree["leaf_values"]
        counts[i, ::copies] = tree["leaf_weights"]

    def by_node(of_leaves: np.ndarray, combine: Any) -> np.ndarray:
        levels = [of_leaves]
        for _ in range(depth):
            levels.append(combine(levels[-1][:, ::2], levels[-1][:, 1::2]))
        return np.hstack(levels[::-1])

    lowest = by_node(values, np.minimum)
    is_split = lowest < by_node(values, np.maximum)
    kept = np.hstack(
        [np.ones((len(trees), 1), bool), is_split[:, : shape[1] - 1].repeat(2, axis=1)]
    )
    # Children come in pairs, in the order of their parents.
    left = np.where(is_split, 2 * is_split.cumsum(axis=1) - 1, -1)[kept]
    level_of_node = np.arange(depth + 1).repeat(2 ** np.arange(depth + 1))
    return Nodes(
        sizes=kept.sum(axis=1),
        feature=feature[:, level_of_node][kept],
        threshold=last_rounding_to(border)[:, level_of_node][kept],
        left=left,
        right=left + 1,
        value=np.where(is_split, 0.0, lowest)[kept],
        count=by_node(counts, np.add)[kept],
        gaps_left=np.ones(len(left), np.int8),  # CatBoost takes a gap for the lowest value.
    )
