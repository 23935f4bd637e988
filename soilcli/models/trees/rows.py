"""Convert the training rows for scikit-learn's trees, and the fitted trees to an expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from soilcli.expression.graph import Expression
from soilcli.models.training import TrainingData, origin_and_unit
from soilcli.models.trees.coding import Coding
from soilcli.models.trees.nodes import Nodes


@dataclass(frozen=True)
class EncodedRows:
    """The rows as scikit-learn gets them. The training target is `origin + unit*y`."""

    X: np.ndarray
    y: np.ndarray
    origin: float
    unit: float
    coding: Coding
    features: tuple[Expression, ...]

    @classmethod
    def of(cls, data: TrainingData, may_shift: bool = True) -> "EncodedRows":
        coding = Coding(data.X)
        # scikit-learn treats a variance under 2e-16 as zero, and loses digits far from zero.
        # An ordinary target is left as it is, because its last bits settle ties between splits.
        origin, unit = origin_and_unit(data.y, (0.01, np.inf))
        origin = origin if may_shift else 0.0
        y = (data.y - origin) / unit
        return cls(coding.codes, y, origin, unit, coding, data.features)

    def expression(
        self, trees: Sequence[Any], weight: float, start: float = 0.0, takes_gaps: bool = False
    ) -> Expression:
        """Return `start` plus `weight` times the sum of scikit-learn's trees, in table units."""

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tree, name) for tree in trees]).ravel()

        feature, threshold = joined("feature"), joined("threshold")
        splits = np.flatnonzero(feature >= 0)
        threshold[splits] = self.coding.decoded(feature[splits], threshold[splits])
        nodes = Nodes(
            sizes=np.array([tree.node_count for tree in trees]),
            feature=feature,
            threshold=threshold,
            left=joined("children_left"),
            right=joined("children_right"),
            value=joined("value"),
            count=joined("n_node_samples"),
            gaps_left=joined("missing_go_to_left") if takes_gaps else None,
        )
        return nodes.expression(self.features, weight * self.unit, self.origin + start * self.unit)
