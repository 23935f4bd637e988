"""The estimator that the three boosting libraries share."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from soilcli.expression.graph import constant
from soilcli.models.base import Regressor
from soilcli.models.boosters.settings import BoosterSettings
from soilcli.models.settings import Settings
from soilcli.models.training import Solution, TrainingData, origin_and_unit
from soilcli.models.trees.nodes import Nodes


@dataclass(frozen=True)
class Boosted:
    """A library's model: `start` plus the sum of its trees."""

    nodes: Nodes
    start: float = 0.0
    gains: np.ndarray | None = None
    """By how much each node's split lowered the error."""


class Booster(Regressor):
    """Gives a library the inputs as they are, and the target at a size that the library can use."""

    _scale_free = True
    _takes_gaps = True
    _unit_powers: ClassVar[dict[str, int]] = {}
    """The settings that, with squared error, are in a power of the target's unit."""

    def _boost(self, parameters: dict[str, Any], X: np.ndarray, y: np.ndarray) -> Boosted:
        """Fit on one thread. `parameters` are the library's own, with its `random_state`."""
        raise NotImplementedError

    def _solve(
        self, settings: BoosterSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        n_features = len(data.features)
        varies = np.fmin.reduce(data.X, axis=0) < np.fmax.reduce(data.X, axis=0)
        gaps = np.isnan(data.X)
        if np.ptp(data.y) == 0 or not (varies | (gaps != gaps[0]).any(axis=0)).any():
            return Solution(constant(data.y.mean()), importances=np.zeros(n_features))

        # The libraries hold the target as float32, and XGBoost ignores a gain below 1e-6.
        origin, unit = origin_and_unit(data.y, (0.25, 1e9))
        parameters = settings.parameters(beyond=Settings)
        if parameters.get("objective") in ("reg:squarederror", "regression"):
            parameters |= {
                name: parameters[name] / unit**n for name, n in self._unit_powers.items()
            }
        if signs := parameters.pop("monotone_constraints"):
            parameters["monotone_constraints"] = tuple(signs.get(f.value, 0) for f in data.features)
        seed = settings.random_state
        seed = seed if isinstance(seed, Integral) else rng.integers(2**31)
        parameters["random_state"] = int(seed) % 2**31

        boosted = self._boost(parameters, data.X, (data.y - origin) / unit)
        nodes, importances = boosted.nodes, None
        if boosted.gains is not None:
            splits = nodes.left >= 0
            gains = np.bincount(nodes.feature[splits], boosted.gains[splits], n_features)
            importances = gains / (gains.sum() or 1.0)
        expression = nodes.expression(data.features, unit, origin + unit * boosted.start)
        return Solution(expression, importances=importances)


def last_rounding_to(limits: np.ndarray) -> np.ndarray:
    """Return the largest float64 numbers that round to these float32 numbers.

    `float32(x) <= limit` is then the same as `x <= the result`.
    """
    with np.errstate(over="ignore"):
        halfway = (limits.astype(np.float64) + np.nextafter(limits, np.float32(np.inf))) / 2
        return np.where(
            halfway.astype(np.float32) > limits, np.nextafter(halfway, -np.inf), halfway
        )
