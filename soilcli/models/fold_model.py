"""A model as it was fitted without one fold. A run uses it to explain, and does not store it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from soilcli.models.predictor import Predictor


@dataclass(frozen=True)
class FoldModel:
    predictor: Predictor
    held: np.ndarray
    """Which of the training rows it did not see."""
    impurity: Mapping[str, float] = field(default_factory=dict)
