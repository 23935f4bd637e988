"""What a sensitivity method takes and what it returns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from soilcli.analysis.shapley import Shapley, shapley
from soilcli.analysis.statistics import correlation_matrix
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel
from soilcli.models.fold_model import FoldModel
from soilcli.models.predictor import Columns

MAX_ROWS = 1000
_BLOW_UP = 10  # A prediction this many target ranges outside the target's range is on a pole.


@dataclass(frozen=True, eq=False)
class ModelAndRows:
    """What a sensitivity method works on. `train` and `test` hold the inputs and the target."""

    model: FittedModel
    train: pd.DataFrame
    test: pd.DataFrame
    seed: int
    impurity: Mapping[str, float] = field(default_factory=dict)
    """For trees, each input's share of the squared error that the splits removed."""
    beats_the_mean: bool = True
    folds: Sequence[FoldModel] = ()
    seconds: float = 1.0
    """The estimated time that the Shapley values may take."""

    @cached_property
    def all_rows(self) -> pd.DataFrame:
        return pd.concat([self.train, self.test])

    @cached_property
    def rounding_noise(self) -> float:
        """The largest change in a prediction that rounding alone can explain."""
        measured = self.all_rows[self.model.target].to_numpy()
        return float(1e-9 * measured.std() + 1e-12 * np.abs(measured).max())

    @cached_property
    def certain_poles(self) -> list[Pole]:
        return [pole for pole in self.model.predictor.poles(self.model.box) if pole.certain]

    @cached_property
    def correlations(self) -> pd.DataFrame:
        return correlation_matrix(self.sampled(self.train).drop(columns=self.model.target))

    @cached_property
    def shapley(self) -> Shapley:
        rows = self.sampled(self.train)[[column.name for column in self.model.inputs]]
        return shapley(self.model.predictor, rows, self.seconds, self.seed)

    def sampled(self, rows: pd.DataFrame, most: int = MAX_ROWS) -> pd.DataFrame:
        """Return these rows or, for a large table, a seeded sample of them."""
        if len(rows) <= most:
            return rows
        return rows.sample(most, random_state=np.random.default_rng(self.seed))

    def sample(self, rows: pd.DataFrame, most: int = MAX_ROWS) -> Columns:
        """Return `sampled` as arrays."""
        rows = self.sampled(rows, most)
        return {name: rows[name].to_numpy() for name in rows.columns}

    def stays_near(self, predicted: ArrayLike) -> bool:
        """Return whether no prediction is so far from the measured values that it is on a pole."""
        measured = self.all_rows[self.model.target].to_numpy()
        distance = np.abs(np.asarray(predicted) - (measured.min() + measured.max()) / 2)
        return bool((distance <= (_BLOW_UP + 0.5) * np.ptp(measured)).all())


@dataclass(frozen=True)
class Importance:
    """How much one input matters by one method. The note says why a value or a rank is NaN."""

    input: str
    value: float
    note: str = ""
    errors: tuple[float, ...] = ()
    """The value's uncertainty, as `analysis/uncertainty.py` gives it."""
    first_order: float = math.nan
    """The first-order Sobol index."""
    first_order_margin: float = math.nan
    rank: float = math.nan
    rank_low: float = math.nan
    rank_high: float = math.nan
    """The first and last place that it could have by itself."""

    @property
    def margin(self) -> float:
        """Half of the width of the value's confidence interval."""
        return math.hypot(*self.errors) if self.errors else math.nan


def with_errors(found: list[Importance], errors: np.ndarray) -> list[Importance]:
    """An input that the model does not use has no error, whatever the folds' models do."""
    return [
        replace(each, errors=tuple(column * (each.value != 0)))
        for each, column in zip(found, errors.T, strict=True)
    ]


def share_or_zero(value: float) -> float:
    """Return a share of a variance, or zero if it is rounding noise."""
    return 0.0 if abs(value) < 1e-14 else value


def pole_note(pole: Pole | None) -> str:
    return f"Not ranked: it runs across a pole. {pole.message if pole else ''}".strip()
