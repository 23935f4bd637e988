"""Training rows and settings as the kernels take them, in the table's units or free of units."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from soilcli.expression.compiled import CODES
from soilcli.models.symbolic.evaluation import RowVectors, make_rows
from soilcli.models.symbolic.proof import Constraints
from soilcli.models.symbolic.rules import make_constraints
from soilcli.models.symbolic.settings import MAX_SEARCH_ROWS, SymbolicSettings
from soilcli.models.symbolic.template import Template, free_template
from soilcli.models.symbolic.tree import Tree, blank
from soilcli.models.training import TrainingData, collapse

MIN_DISTINCT_ROWS = 12
"""With fewer, or under three a feature, replicates stay apart: no mix can be left out whole."""
MIN_SIZE_TO_SPARE = 30
"""From this size on, four nodes are kept back to divide inputs by powers of ten."""
MIN_GAIN = 0.3
"""However many rows there are, the whole of `max_size` must lower the loss's logarithm by this."""
GROUP_PRICE = 20.0
"""With five groups, a property must lower the loss to a ninth. With twenty, by 6 %."""
MAX_FOLDS = 12
"""More groups than this are left out several at a time."""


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
    """For the search. A finished equation may be larger by `spare_size`."""
    spare_size: int
    logged: bool
    groups: np.ndarray | None
    """Each row's soil, site or source as a number. Rows are left out in whole groups."""
    template: Template
    seeds: Tree
    """Trees that serve as parents even if they break a constraint."""
    guide_band: np.ndarray = field(default_factory=lambda: np.empty((2, 0)))
    """The lowest and highest likely target of the last rows, which are made up and not measured."""

    @property
    def n_guiding(self) -> int:
        return self.guide_band.shape[1]

    @property
    def capacity(self) -> int:
        return _capacity(self.max_size)

    @property
    def spread(self) -> float:
        """The squared error of the mean."""
        return float(self.counts @ (self.y - np.average(self.y, weights=self.counts)) ** 2)

    @property
    def n_independent(self) -> float:
        """The measured rows. Those of one group tell less, since they share that group's error."""
        n_rows = len(self.y) - self.n_guiding
        return n_rows if self.groups is None else math.sqrt(n_rows * len(np.unique(self.groups)))

    @property
    def chance_price(self) -> float:
        """The fall in the logarithm of the squared error that one unit of size gains by chance."""
        # The more features there are to choose from, the more a useless one gains.
        return 0.9 * max(1.0, math.log(self.X.shape[1]) / 2) / self.n_independent

    @property
    def price(self) -> float:
        """The fall that pays for one unit of size."""
        return max(self.chance_price, MIN_GAIN / max(self.max_size, MIN_SIZE_TO_SPARE))

    @property
    def feature_prices(self) -> np.ndarray:
        """The further price of each use of a feature that is a property of the groups.

        Some function of such a feature tells a few groups apart by chance, even a left-out one.
        """
        if self.groups is None:
            return np.zeros(self.X.shape[1])
        n = len(self.y) - self.n_guiding
        rows = pd.DataFrame(self.X[:n])
        grouped = rows.groupby(self.groups[:n])
        is_property = (rows - grouped.transform("mean")).var() < 0.1 * rows.var()
        return is_property.to_numpy() * GROUP_PRICE / max(grouped.ngroups - 2, 1) ** 2

    def average(self, values: np.ndarray) -> float:
        """Return the mean over the measured rows of values that start with theirs."""
        n = len(self.y) - self.n_guiding
        return float(np.average(values[:n], weights=self.counts[:n]))

    def rows(self) -> RowVectors:
        folds = None if self.groups is None else self.groups % MAX_FOLDS
        return make_rows(self.X, self.y, self.counts, self.capacity, folds)

    def coarsened(self) -> Self:
        """Round away the last bits, so that the search takes the same path in any units."""
        constraints = self.constraints.converted(_coarse, _on_grid)
        return replace(self, X=_coarse(self.X), y=_on_grid(self.y), constraints=constraints)

    def sample(self, rng: np.random.Generator) -> Self:
        if len(self.y) <= MAX_SEARCH_ROWS:
            return self
        kept = rng.choice(len(self.y), MAX_SEARCH_ROWS, replace=False)
        groups = None if self.groups is None else self.groups[kept]
        return replace(
            self, X=self.X[kept], y=self.y[kept], counts=self.counts[kept], groups=groups
        )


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
        def target(y: Any) -> Any:
            return (y - self.origin) / self.y

        constraints = task.constraints.converted(lambda values: values / self.x[:, None], target)
        return replace(task, X=task.X / self.x, y=target(task.y), constraints=constraints)


def make_task(settings: SymbolicSettings, data: TrainingData) -> SearchTask:
    labels = np.zeros(len(data.y)) if data.groups is None else data.groups
    numbers = np.unique(labels, return_inverse=True)[1]
    rows, y, counts, scatter = collapse(np.column_stack([data.X, numbers]), data.y)
    max_size = settings.max_size - data.logged  # One node is the exp() around a logarithm.
    spare_size = 4 * (max_size >= MIN_SIZE_TO_SPARE)
    max_size -= spare_size
    constraints = make_constraints(settings, data, rows[:, :-1], y, _capacity(max_size))
    X, groups = rows[:, :-1], rows[:, -1].astype(np.int64)
    if len(y) < max(MIN_DISTINCT_ROWS, 3 * X.shape[1]):
        X, y, counts, scatter, groups = data.X, data.y, np.ones(len(data.y)), 0.0, numbers
    return SearchTask(
        X=np.ascontiguousarray(X),
        y=y,
        counts=counts,
        scatter=scatter / len(data.y),
        constraints=constraints,
        allowed=np.isin(list(CODES), settings.operators()),
        max_size=max_size,
        spare_size=spare_size,
        logged=data.logged,
        groups=groups if groups.any() else None,
        template=free_template(X.shape[1]),
        seeds=blank(0, _capacity(max_size)),
    )


def _on_grid(values: Any) -> Any:
    return np.round(values * 2**32) / 2**32


def _coarse(values: Any) -> Any:
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**32) / 2**32, exponent)


def _capacity(max_size: int) -> int:
    """Return room for the nodes of two equations and an edit."""
    return 2 * max_size + 32
