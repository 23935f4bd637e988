"""The settings of XGBoost, LightGBM and CatBoost, under the names of their own regressors.

The libraries' defaults are made for large tables. These suit a few hundred rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated, Any, ClassVar, Literal

from soilcli.errors import SettingError
from soilcli.models.settings import Count, Number, Settings, Whole, about
from soilcli.models.trees.settings import Monotonic, Share, TreeCount

MAX_CATBOOST_LEAVES = 2**23

_Rate = Annotated[Share, about("The weight of each tree.")]
_Subsample = Annotated[Share, about("The share of rows that each tree sees.")]
_Colsample = Annotated[Share, about("The share of inputs that each tree sees.")]
_ColsampleByLevel = Annotated[Share, about("The share of inputs tried at each depth.")]
_ColsampleByNode = Annotated[Share, about("The share of inputs tried at each split.")]
_ChildWeight = Annotated[Number, about("The weight that a leaf needs; a row weighs 1.", ge=0)]
_L1 = Annotated[Number, about("The penalty on the size of a leaf's value.", ge=0)]
_L2 = Annotated[Number, about("The penalty on the square of a leaf's value.", ge=0)]
_Gain = Annotated[Number, about("The least by which a split must lower the summed error.", ge=0)]
_Bins = Annotated[Whole, about("The most intervals into which an input is cut.", ge=2, le=65_535)]
_LOSS = about("The error that the trees lower: squared or absolute.")

_SHARED_SPACE = {
    "n_estimators": {"low": 50, "high": 1000},
    "learning_rate": {"low": 0.02, "high": 0.3, "log": True},
    "subsample": {"low": 0.5, "high": 1.0},
    "colsample_bytree": {"low": 0.5, "high": 1.0},
    "reg_lambda": {"low": 0.1, "high": 10.0, "log": True},
}


@dataclass(kw_only=True, eq=False, repr=False)
class BoosterSettings(Settings):
    """What the three libraries share."""

    monotone_constraints: Monotonic = None

    def _check_monotone_loss(self, setting: str, is_squared: bool) -> None:
        """With absolute error, the leaves are set again after the limits have been applied."""
        if self.monotone_constraints and not is_squared:
            cause = f"monotone_constraints hold only with squared error. Remove them or {setting}."
            raise SettingError(cause, "monotone_constraints")


@dataclass(kw_only=True, eq=False, repr=False)
class XGBoostSettings(BoosterSettings):
    """Boosted trees by XGBoost."""

    search_space: ClassVar[Mapping[str, Any]] = _SHARED_SPACE | {
        "max_depth": {"low": 2, "high": 7},
        "min_child_weight": {"low": 1.0, "high": 10.0, "log": True},
        "colsample_bylevel": {"low": 0.5, "high": 1.0},
    }

    n_estimators: TreeCount = 400
    learning_rate: _Rate = 0.05
    max_depth: Annotated[Count, about("The most splits from root to leaf.", le=1000)] = 4
    min_child_weight: _ChildWeight = 1.0
    gamma: _Gain = 0.0
    subsample: _Subsample = 0.6
    colsample_bytree: _Colsample = 1.0
    colsample_bylevel: _ColsampleByLevel = 0.6
    colsample_bynode: _ColsampleByNode = 1.0
    reg_alpha: _L1 = 0.0
    reg_lambda: _L2 = 1.0
    objective: Annotated[Literal["reg:squarederror", "reg:absoluteerror"], _LOSS] = (
        "reg:squarederror"
    )
    tree_method: Annotated[
        Literal["exact", "hist", "approx"],
        about("exact tries every midpoint as a threshold; the others cut inputs into intervals."),
    ] = "exact"
    max_bin: _Bins = 256

    def check(self) -> None:
        self._check_monotone_loss("objective", self.objective == "reg:squarederror")
        if self.tree_method == "exact" and self.colsample_bynode < 1:
            cause = "colsample_bynode fails with tree_method: exact. Remove it, or use hist."
            raise SettingError(cause, "colsample_bynode")

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        per_cell = 6e-9 if self.tree_method == "exact" else 2e-9
        per_level = 5e-5 + per_cell * n_rows * (n_inputs + 4)
        return 0.005 + self.n_estimators * min(self.max_depth, 16) * per_level


@dataclass(kw_only=True, eq=False, repr=False)
class LightGBMSettings(BoosterSettings):
    """Boosted trees by LightGBM."""

    search_space: ClassVar[Mapping[str, Any]] = _SHARED_SPACE | {
        "num_leaves": {"low": 4, "high": 64, "log": True},
        "min_child_samples": {"low": 2, "high": 30, "log": True},
        "colsample_bynode": {"low": 0.5, "high": 1.0},
    }

    n_estimators: TreeCount = 400
    learning_rate: _Rate = 0.05
    num_leaves: Annotated[Whole, about("The most leaves in a tree.", ge=2, le=131_072)] = 12
    max_depth: Annotated[
        Count | Literal[-1], about("The most splits from root to leaf; -1 for no limit.")
    ] = -1
    min_child_samples: Annotated[Count, about("The rows that a leaf needs.")] = 3
    min_child_weight: _ChildWeight = 1e-3
    min_split_gain: _Gain = 0.0
    subsample: _Subsample = 0.7
    subsample_freq: Annotated[
        Whole, about("Draw the rows anew after so many trees; 0 for always all rows.", ge=0)
    ] = 1
    colsample_bytree: _Colsample = 1.0
    colsample_bynode: _ColsampleByNode = 0.6
    reg_alpha: _L1 = 0.0
    reg_lambda: _L2 = 0.0
    objective: Annotated[Literal["regression", "regression_l1"], _LOSS] = "regression"
    extra_trees: Annotated[bool, about("Try one random threshold of each input.")] = False
    max_bin: _Bins = 255
    min_data_in_bin: Annotated[Count, about("The rows that an interval needs.")] = 1

    def check(self) -> None:
        _check_installed("lightgbm")
        self._check_monotone_loss("objective", self.objective == "regression")

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        per_tree = 1.5e-5 * min(self.num_leaves, n_rows) + 5e-9 * n_rows * (n_inputs + 4)
        return 0.005 + self.n_estimators * per_tree


@dataclass(kw_only=True, eq=False, repr=False)
class CatBoostSettings(BoosterSettings):
    """Boosted symmetric trees by CatBoost."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "iterations": {"low": 200, "high": 1000},
        "learning_rate": {"low": 0.02, "high": 0.3, "log": True},
        "depth": {"low": 3, "high": 7},
        "l2_leaf_reg": {"low": 0.5, "high": 10.0, "log": True},
        "random_strength": {"low": 0.1, "high": 10.0, "log": True},
    }

    iterations: TreeCount = 500
    learning_rate: _Rate = 0.08
    depth: Annotated[Count, about("The splits from root to leaf.", le=16)] = 5
    l2_leaf_reg: _L2 = 3.0
    random_strength: Annotated[Number, about("The noise in the choice of a split.", ge=0)] = 1.0
    subsample: Annotated[
        Share | None, about("The share of rows that each tree sees; null lets CatBoost choose.")
    ] = None
    rsm: _ColsampleByLevel = 1.0
    loss_function: Annotated[Literal["RMSE", "MAE"], _LOSS] = "RMSE"
    border_count: Annotated[Count, about("The most thresholds of an input.", le=65_535)] = 254

    def check(self) -> None:
        _check_installed("catboost")
        self._check_monotone_loss("loss_function", self.loss_function == "RMSE")
        if (leaves := self.iterations * 2**self.depth) > MAX_CATBOOST_LEAVES:
            cause = f"The trees would have {leaves:,} leaves, above the limit of"
            raise SettingError(f"{cause} {MAX_CATBOOST_LEAVES:,}. Lower depth.", "depth")

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        thresholds = n_inputs * min(n_rows / 3, self.border_count)
        per_tree = 1e-4 + 1e-8 * thresholds * 2**self.depth
        return 0.02 + self.iterations * (per_tree + 2e-9 * self.depth * n_rows * (n_inputs + 4))


def _check_installed(library: str) -> None:
    if find_spec(library) is None:
        raise SettingError(
            f"This model needs the library {library}, which is not installed. Install soilcli "
            'with its extra: run pip install ".[boosting]" in the folder of its source.'
        )
