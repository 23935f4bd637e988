"""A problem and its settings as the kernels take them, in the table's units or free of units."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from soilcli.errors import SettingError
from soilcli.expression.compiled import CODES
from soilcli.models.settings import operator_names
from soilcli.models.symbolic.proof import MAX_CUTS, Demands
from soilcli.models.symbolic.rows import Rows, make_rows
from soilcli.models.symbolic.settings import FUNCTIONS, MAX_SEARCH_ROWS, SymbolicSettings
from soilcli.models.training import TrainingData, collapse

MAX_EXCURSION = 9.9
"""How many of the target's ranges an equation may leave that range by, between the rows."""
MARGIN = 0.1
"""The share of an input's range, beyond each end, in which an equation has no pole either."""
MIN_DISTINCT_ROWS = 12
"""With fewer, or under three a feature, replicates stay apart: no group can be left out whole."""


@dataclass(frozen=True)
class Task:
    """Distinct rows, each standing for `counts` rows of the table, and what is asked of a fit."""

    X: np.ndarray
    y: np.ndarray
    counts: np.ndarray
    scatter: float
    """The mean squared error among replicates, which no equation removes, in the table's units."""
    demands: Demands
    allowed: np.ndarray
    """By operator code: whether the search may use it."""
    max_size: int
    logged: bool
    n_guiding: int = 0
    """How many rows, at the end, are made up and not measured."""

    @property
    def capacity(self) -> int:
        return _capacity(self.max_size)

    @property
    def spread(self) -> float:
        """The squared error of the mean."""
        return float(self.counts @ (self.y - np.average(self.y, weights=self.counts)) ** 2)

    @property
    def price(self) -> float:
        """The fall in the logarithm of the squared error that pays for one unit of size."""
        n_rows, n_features = len(self.y) - self.n_guiding, self.X.shape[1]
        # The more features there are to choose from, the more a useless one gains by chance.
        return max(1.25 * max(1.0, math.log(n_features) / 2) / n_rows, 2e-3)

    def average(self, values: np.ndarray) -> float:
        """Return the mean over the measured rows of values that start with theirs."""
        n = len(self.y) - self.n_guiding
        return float(np.average(values[:n], weights=self.counts[:n]))

    def rows(self) -> Rows:
        return make_rows(self.X, self.y, self.counts, self.capacity)

    def coarsened(self) -> Self:
        """Drop the last bits, in which a change of units shows and would divert the search."""
        demands = self.demands.with_boxes(_coarse)._replace(span=float(_coarse(self.demands.span)))
        return replace(self, X=_coarse(self.X), y=np.round(self.y * 2**32) / 2**32, demands=demands)

    def sample(self, rng: np.random.Generator) -> Self:
        if len(self.y) <= MAX_SEARCH_ROWS:
            return self
        kept = rng.choice(len(self.y), MAX_SEARCH_ROWS, replace=False)
        return replace(self, X=self.X[kept], y=self.y[kept], counts=self.counts[kept])


@dataclass(frozen=True)
class Units:
    """The scale of each feature, and the scale and origin of the target."""

    x: np.ndarray
    y: float
    origin: float

    @classmethod
    def of(cls, task: Task) -> Self:
        # A change of units shifts a logarithm, where it stretches anything else.
        origin = float(task.y.mean()) if task.logged else 0.0
        x = np.abs(task.X).mean(axis=0)
        return cls(np.where(x > 0, x, 1.0), float(np.abs(task.y - origin).mean()) or 1.0, origin)

    def removed_from(self, task: Task) -> Task:
        low, high = ((limit - self.origin) / self.y for limit in task.demands.limits)
        demands = task.demands.with_boxes(lambda box: box / self.x[:, None])
        demands = demands._replace(limits=(low, high), span=demands.span / self.y)
        return replace(task, X=task.X / self.x, y=(task.y - self.origin) / self.y, demands=demands)


def make_task(settings: SymbolicSettings, problem: TrainingData) -> Task:
    X, y, counts, scatter = collapse(problem.X, problem.y)
    if len(y) < max(MIN_DISTINCT_ROWS, 3 * X.shape[1]):
        X, y, counts, scatter = problem.X, problem.y, np.ones(len(problem.y)), 0.0
    allowed = np.isin(list(CODES), operator_names(settings.functions, FUNCTIONS))
    max_size = settings.max_size - problem.logged  # One node is the exp() around a logarithm.
    demands = _demands(settings, problem, _capacity(max_size))
    return Task(X, y, counts, scatter / len(problem.y), demands, allowed, max_size, problem.logged)


def _coarse(values: Any) -> Any:
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**32) / 2**32, exponent)


def _capacity(max_size: int) -> int:
    """Return room for the nodes of two equations and an edit."""
    return 2 * max_size + 32


def _demands(settings: SymbolicSettings, problem: TrainingData, capacity: int) -> Demands:
    trained = np.column_stack([problem.X.min(axis=0), problem.X.max(axis=0)])
    stated, directions = trained.copy(), np.zeros(len(trained))
    for name, (low, high) in (settings.bounds or {}).items():
        j = _position(problem, name)
        stated[j] = min(low, stated[j, 0]), max(high, stated[j, 1])
    for name, direction in (settings.monotonic or {}).items():
        directions[_position(problem, name)] = 1 if direction == "increasing" else -1
    if settings.positive and problem.measured.mean() <= 0:
        raise SettingError(
            f"positive: {problem.target} is not positive on average. Remove this setting.",
            "positive",
        )
    return Demands(
        trained=trained,
        limits=_limits(problem),
        span=float(np.ptp(problem.y)),
        stated=stated,
        nearby=_nearby(trained, stated),
        positive=settings.positive and not problem.logged,
        directions=directions,
        ranges=np.empty((capacity, 6)),
        pieces=np.empty((MAX_CUTS + 2, *trained.shape)),
    )


def _position(problem: TrainingData, name: str) -> int:
    return [feature.value for feature in problem.features].index(name)


def _limits(problem: TrainingData) -> tuple[float, float]:
    reach = MAX_EXCURSION * np.ptp(problem.y)
    low, high = problem.y.min() - reach, problem.y.max() + reach
    if problem.logged:
        high = np.log(problem.measured.max() + MAX_EXCURSION * np.ptp(problem.measured))
    return float(low), float(high)


def _nearby(trained: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Widen the box by the margin, but at most half way to zero: a dose is never negative."""
    low, high = trained.T
    margin = MARGIN * (high - low)
    low = np.where(low >= 0, np.maximum(low - margin, low / 2), low - margin)
    return np.column_stack([np.minimum(low, stated[:, 0]), np.maximum(high + margin, stated[:, 1])])
