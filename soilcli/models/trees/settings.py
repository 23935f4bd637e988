"""The settings of the tree models, under scikit-learn's names and with its defaults."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from soilcli.errors import SettingError
from soilcli.models.settings import Count, Number, Settings, Whole, about

MAX_TREES = 100_000


def _refuse(one: float, advice: str) -> BeforeValidator:
    """Refuse `1` (one row) or `1.0` (all rows), where the user cannot mean that."""

    def check(value: Any) -> Any:
        if value == one and isinstance(value, Integral) == isinstance(one, int):
            raise ValueError(advice)
        return value

    return BeforeValidator(check)


Share = Annotated[Number, Field(gt=0, le=1)]
_Rows = Annotated[Whole, Field(ge=1, strict=True)]  # Strict, because 1.0 means all and 1 means one.
_Depth = Annotated[Count | None, about("The most splits from root to leaf; null for no limit.")]
_Features = Annotated[
    _Rows | Share | Literal["sqrt", "log2"] | None,
    about("The inputs tried at each split: a number, a share, sqrt, log2, or null for all."),
]
_Criterion = Annotated[
    Literal["squared_error", "absolute_error", "poisson"], about("The error that a split lowers.")
]
Monotonic = Annotated[
    dict[str, Literal[-1, 0, 1]] | None,
    about("By input: 1 if the prediction may only rise with it, -1 if it may only fall."),
]
TreeCount = Annotated[Count, about("The number of trees.", le=MAX_TREES)]
_Bootstrap = Annotated[bool, about("Grow each tree on rows drawn with replacement.")]


@dataclass(kw_only=True, eq=False, repr=False)
class TreeSettings(Settings):
    """How each tree grows."""

    max_depth: _Depth = None
    max_leaf_nodes: Annotated[
        Annotated[Whole, Field(ge=2)] | None, about("The most leaves; the best splits come first.")
    ] = None
    min_samples_split: Annotated[
        Annotated[Whole, Field(ge=2)] | Share,
        _refuse(1, "A split needs two rows. Write 2 for no limit, or a share such as 0.1"),
        about("The rows, or share of rows, that a node needs in order to split."),
    ] = 2
    min_samples_leaf: Annotated[
        Count | Annotated[Number, Field(gt=0, lt=1)],
        _refuse(1.0, "Write 1 for one row, or a share below 1"),
        about("The rows, or share of rows, that a leaf needs."),
    ] = 1
    min_weight_fraction_leaf: Annotated[
        Number, about("The share of rows that a leaf needs.", ge=0, le=0.5)
    ] = 0.0
    max_features: _Features = None
    min_impurity_decrease: Annotated[
        Number, about("The least by which a split must lower the mean error.", ge=0)
    ] = 0.0
    ccp_alpha: Annotated[Number, about("The cost of a leaf in pruning.", ge=0)] = 0.0

    def _tree_seconds(self, n_rows: float, n_inputs: int) -> float:
        levels = math.log2(min(n_rows + 2, self.max_leaf_nodes or math.inf))
        return 5e-4 + 1e-7 * n_rows * n_inputs * min(levels, self.max_depth or math.inf)


@dataclass(kw_only=True, eq=False, repr=False)
class TargetTreeSettings(TreeSettings):
    """How a tree grows that is fitted to the target itself."""

    criterion: _Criterion = "squared_error"
    monotonic_cst: Monotonic = None


@dataclass(kw_only=True, eq=False, repr=False)
class CartSettings(TargetTreeSettings):
    """One regression tree."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "max_depth": {"low": 2, "high": 16},
        "min_samples_leaf": {"low": 1, "high": 20, "log": True},
    }

    splitter: Annotated[
        Literal["best", "random"], about("Try every threshold of an input, or one at random.")
    ] = "best"

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        return 0.003 + self._tree_seconds(n_rows, n_inputs)


@dataclass(kw_only=True, eq=False, repr=False)
class ForestSettings(TargetTreeSettings):
    """The mean of trees that are grown on resampled rows."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "max_features": {"low": 0.3, "high": 1.0},
        "min_samples_leaf": {"low": 1, "high": 10, "log": True},
        "max_depth": {"low": 4, "high": 32, "log": True},
    }

    n_estimators: TreeCount = 100
    max_features: _Features = 1.0
    bootstrap: _Bootstrap = True
    max_samples: Annotated[
        _Rows | Share | None,
        _refuse(1, "A tree needs more than one row. Write 1.0 for all rows"),
        about("The rows, or share of rows, drawn for each tree."),
    ] = None

    def check(self) -> None:
        if self.max_samples is not None and not self.bootstrap:
            raise SettingError("max_samples needs bootstrap: true. Remove one.", "max_samples")

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        return 0.01 + self.n_estimators * (5e-4 + self._tree_seconds(0.63 * n_rows, n_inputs))


@dataclass(kw_only=True, eq=False, repr=False)
class ExtraTreesSettings(ForestSettings):
    """The mean of trees whose thresholds are drawn at random."""

    bootstrap: _Bootstrap = False

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        return 0.01 + self.n_estimators * (5e-4 + 0.3 * self._tree_seconds(n_rows, n_inputs))


@dataclass(kw_only=True, eq=False, repr=False)
class BoostingSettings(TreeSettings):
    """A sum of small trees, each fitted to what the earlier ones left."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "n_estimators": {"low": 50, "high": 500},
        "max_depth": {"low": 2, "high": 7},
        "learning_rate": {"low": 0.02, "high": 0.3, "log": True},
        "subsample": {"low": 0.5, "high": 1.0},
        "max_features": {"low": 0.5, "high": 1.0},
        "min_samples_leaf": {"low": 1, "high": 10, "log": True},
    }

    n_estimators: TreeCount = 100
    learning_rate: Annotated[Number, about("The weight of each tree.", ge=0)] = 0.1
    max_depth: _Depth = 3
    loss: Annotated[
        Literal["squared_error", "absolute_error", "huber", "quantile"],
        about("The error that the stages lower."),
    ] = "squared_error"
    alpha: Annotated[
        Number, about("The quantile of the huber and quantile losses.", gt=0, lt=1)
    ] = 0.9
    subsample: Annotated[Share, about("The share of rows that each tree sees.")] = 1.0
    n_iter_no_change: Annotated[
        Count | None, about("Stop after so many stages without a gain on held-back rows.")
    ] = None
    validation_fraction: Annotated[
        Number, about("The share of training rows held back for stopping.", gt=0, lt=1)
    ] = 0.1
    tol: Annotated[Number, about("The least fall in the loss that counts as a gain.", ge=0)] = 1e-4

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        return 0.005 + self.n_estimators * self._tree_seconds(self.subsample * n_rows, n_inputs)
