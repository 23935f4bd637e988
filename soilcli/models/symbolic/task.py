"""Training rows and settings as the kernels take them, in the table's units or free of units."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from soilcli.errors import SettingError
from soilcli.expression.compiled import CODES
from soilcli.models.symbolic.evaluation import RowVectors, make_rows
from soilcli.models.symbolic.proof import MAX_CUTS, Constraints
from soilcli.models.symbolic.settings import MAX_SEARCH_ROWS, SymbolicSettings
from soilcli.models.training import TrainingData, collapse

MAX_EXCURSION = 9.9
"""How many of the target's ranges an equation may leave that range by, between the rows."""
MARGIN = 0.1
"""The share of an input's range, beyond each end, in which an equation has no pole either."""
MIN_DISTINCT_ROWS = 12
"""With fewer, or under three a feature, replicates stay apart: no group can be left out whole."""


@dataclass(frozen=True)
class SearchTask:
    """Distinct rows, each standing for `counts` rows of the table, and what is asked of a fit."""

    X: np.ndarray
    y: np.ndarray
    counts: np.ndarray
    scatter: float
    """The mean squared error among replicates, which no equation removes, in the table's units."""
    constraints: Constraints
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

    def rows(self) -> RowVectors:
        return make_rows(self.X, self.y, self.counts, self.capacity)

    def coarsened(self) -> Self:
        """Round away the last bits, so that the search takes the same path in any units."""
        constraints = self.constraints.with_boxes(_coarse)._replace(
            span=float(_coarse(self.constraints.span))
        )
        return replace(
            self, X=_coarse(self.X), y=np.round(self.y * 2**32) / 2**32, constraints=constraints
        )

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
    def of(cls, task: SearchTask) -> Self:
        # A change of units shifts a logarithm, where it stretches anything else.
        origin = float(task.y.mean()) if task.logged else 0.0
        x = np.abs(task.X).mean(axis=0)
        return cls(np.where(x > 0, x, 1.0), float(np.abs(task.y - origin).mean()) or 1.0, origin)

    def removed_from(self, task: SearchTask) -> SearchTask:
        low, high = ((limit - self.origin) / self.y for limit in task.constraints.limits)
        constraints = task.constraints.with_boxes(lambda box: box / self.x[:, None])
        constraints = constraints._replace(limits=(low, high), span=constraints.span / self.y)
        return replace(
            task, X=task.X / self.x, y=(task.y - self.origin) / self.y, constraints=constraints
        )


def make_task(settings: SymbolicSettings, data: TrainingData) -> SearchTask:
    X, y, counts, scatter = collapse(data.X, data.y)
    if len(y) < max(MIN_DISTINCT_ROWS, 3 * X.shape[1]):
        X, y, counts, scatter = data.X, data.y, np.ones(len(data.y)), 0.0
    allowed = np.isin(list(CODES), settings.operators())
    max_size = settings.max_size - data.logged  # One node is the exp() around a logarithm.
    constraints = _constraints(settings, data, _capacity(max_size))
    return SearchTask(
        X, y, counts, scatter / len(data.y), constraints, allowed, max_size, data.logged
    )


def _coarse(values: Any) -> Any:
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**32) / 2**32, exponent)


def _capacity(max_size: int) -> int:
    """Return room for the nodes of two equations and an edit."""
    return 2 * max_size + 32


def _constraints(settings: SymbolicSettings, data: TrainingData, capacity: int) -> Constraints:
    trained = np.column_stack([data.X.min(axis=0), data.X.max(axis=0)])
    stated, directions = trained.copy(), np.zeros(len(trained))
    for name, (low, high) in (settings.bounds or {}).items():
        j = _position(data, name)
        stated[j] = min(low, stated[j, 0]), max(high, stated[j, 1])
    for name, direction in (settings.monotonic or {}).items():
        directions[_position(data, name)] = 1 if direction == "increasing" else -1
    if settings.positive and data.measured.mean() <= 0:
        raise SettingError(
            f"positive: {data.target} is not positive on average. Remove this setting.",
            "positive",
        )
    return Constraints(
        trained=trained,
        limits=_limits(data),
        span=float(np.ptp(data.y)),
        stated=stated,
        nearby=_nearby(trained, stated),
        positive=settings.positive and not data.logged,
        directions=directions,
        ranges=np.empty((capacity, 6)),
        pieces=np.empty((MAX_CUTS + 2, *trained.shape)),
    )


def _position(data: TrainingData, name: str) -> int:
    return [feature.value for feature in data.features].index(name)


def _limits(data: TrainingData) -> tuple[float, float]:
    reach = MAX_EXCURSION * np.ptp(data.y)
    low, high = data.y.min() - reach, data.y.max() + reach
    if data.logged:
        high = np.log(data.measured.max() + MAX_EXCURSION * np.ptp(data.measured))
    return float(low), float(high)


def _nearby(trained: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Widen the box by the margin, but at most half way to zero: a dose is never negative."""
    low, high = trained.T
    margin = MARGIN * (high - low)
    low = np.where(low >= 0, np.maximum(low - margin, low / 2), low - margin)
    return np.column_stack([np.minimum(low, stated[:, 0]), np.maximum(high + margin, stated[:, 1])])
