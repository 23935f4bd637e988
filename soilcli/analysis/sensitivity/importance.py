"""What a sensitivity method takes and what it returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel
from soilcli.models.predictor import Columns

_MAX_ROWS = 1000


@dataclass(frozen=True)
class ModelAndRows:
    """What a sensitivity method works on. `train` and `test` hold the inputs and the target."""

    model: FittedModel
    train: pd.DataFrame
    test: pd.DataFrame
    seed: int
    impurity: Mapping[str, float] = field(default_factory=dict)
    """For trees, each input's share of the squared error that the splits removed."""
    beats_the_mean: bool = True

    @cached_property
    def all_rows(self) -> pd.DataFrame:
        return pd.concat([self.train, self.test])

    @cached_property
    def rounding_noise(self) -> float:
        """The largest change in a prediction that rounding alone can explain."""
        measured = self.all_rows[self.model.target].to_numpy()
        return float(1e-9 * measured.std() + 1e-12 * np.abs(measured).max())

    def sample(self, rows: pd.DataFrame) -> Columns:
        """Return these rows as arrays. A seeded sample stands for a large table."""
        if len(rows) > _MAX_ROWS:
            rows = rows.sample(_MAX_ROWS, random_state=np.random.default_rng(self.seed))
        return {name: rows[name].to_numpy() for name in rows.columns}


@dataclass(frozen=True)
class Importance:
    """How much one input matters by one method. The note says why a value or a rank is NaN."""

    input: str
    value: float
    note: str = ""
    first_order: float = math.nan
    """The first-order Sobol index."""
    rank: float = math.nan


def share_or_zero(value: float) -> float:
    """Return a share of a variance, or zero if it is rounding noise."""
    return 0.0 if abs(value) < 1e-14 else value


def pole_note(pole: Pole | None) -> str:
    return f"Not ranked: it runs across a pole. {pole.message if pole else ''}".strip()
