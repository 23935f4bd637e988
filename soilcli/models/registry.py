"""Every type of model, with all that is said of it. Its code is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from soilcli.models.predictor import Predictor
    from soilcli.models.settings import Settings

_GENERAL_PREDICTORS = {
    "expression": "expression_predictor:ExpressionPredictor",
    "network": "network.predictor:Network",
    "filled": "filled:Filled",
    "not_negative": "not_negative:NotNegative",
    "rescaled": "rescaled:Rescaled",
}


@dataclass(frozen=True)
class ModelType:
    """Classes are named as `module:Class`, counted from `soilcli.models`."""

    description: str
    """What the methods text calls it."""
    settings: str
    estimator: str
    """`soilcli` exports this class under its own name."""
    predictor: str | None = None
    """The class whose `kind` is this type's name, unless its predictor is a general one."""
    warm_up: Mapping[str, Any] | None = None
    """For a compiled engine, settings under which a fit does little but compile its kernels."""
    step: str = "Generation"
    """What one step of its fit is, for the axis of the convergence figure."""
    libraries: tuple[str, ...] = ()
    """The packages that may supply its library. A run records the version of each installed one."""

    @property
    def settings_class(self) -> "type[Settings]":
        return _imported(self.settings)

    @property
    def module(self) -> str:
        """The full name of the estimator's module."""
        return f"soilcli.models.{self.estimator.partition(':')[0]}"

    @property
    def estimator_class(self) -> Any:
        return _imported(self.estimator)

    @property
    def takes_gaps(self) -> bool:
        """Whether its estimator fits and predicts rows that lack inputs."""
        return self.estimator_class().__sklearn_tags__().input_tags.allow_nan


MODEL_TYPES = {
    "linear": ModelType("linear regression", "settings:Settings", "linear:LinearRegressor"),
    "cart": ModelType(
        "a regression tree",
        "trees.settings:CartSettings",
        "trees.estimators:CartRegressor",
        step="Splits",
    ),
    "gbr": ModelType(
        "gradient-boosted trees",
        "trees.settings:BoostingSettings",
        "trees.estimators:BoostingRegressor",
        step="Trees",
    ),
    "forest": ModelType(
        "a random forest",
        "trees.settings:ForestSettings",
        "trees.estimators:ForestRegressor",
        step="Trees",
    ),
    "extra_trees": ModelType(
        "extremely randomised trees",
        "trees.settings:ExtraTreesSettings",
        "trees.estimators:ExtraTreesRegressor",
    ),
    "xgboost": ModelType(
        "gradient-boosted trees by XGBoost",
        "boosters.settings:XGBoostSettings",
        "boosters.xgboost:XGBoostRegressor",
        libraries=("xgboost-cpu", "xgboost"),
    ),
    "lightgbm": ModelType(
        "gradient-boosted trees by LightGBM",
        "boosters.settings:LightGBMSettings",
        "boosters.lightgbm:LightGBMRegressor",
        libraries=("lightgbm",),
    ),
    "catboost": ModelType(
        "gradient-boosted trees by CatBoost",
        "boosters.settings:CatBoostSettings",
        "boosters.catboost:CatBoostRegressor",
        libraries=("catboost",),
    ),
    "gpr": ModelType(
        "Gaussian process regression",
        "gpr.settings:GPRSettings",
        "gpr.estimator:GPRRegressor",
        predictor="gpr.predictor:Process",
    ),
    "svr": ModelType(
        "support vector regression",
        "network.settings:SVRSettings",
        "network.estimators:SVRRegressor",
    ),
    "ann": ModelType(
        "an artificial neural network",
        "network.settings:ANNSettings",
        "network.estimators:ANNRegressor",
    ),
    "ensemble": ModelType(
        "a weighted ensemble",
        "ensemble.settings:EnsembleSettings",
        "ensemble.estimator:EnsembleRegressor",
        predictor="ensemble.predictor:Ensemble",
    ),
    "formula": ModelType(
        "a given formula",
        "formula.settings:FormulaSettings",
        "formula.estimator:FormulaRegressor",
        predictor="formula.predictor:FormulaPredictor",
    ),
    "gplearn": ModelType(
        "genetic programming by gplearn",
        "gplearn.settings:GplearnSettings",
        "gplearn.estimator:GplearnRegressor",
    ),
    "gp": ModelType(
        "tree-based genetic programming",
        "gp.settings:GPSettings",
        "gp.estimator:GPRegressor",
        warm_up={"population": 10, "generations": 3},
    ),
    "mep": ModelType(
        "multi expression programming",
        "mep.settings:MEPSettings",
        "mep.estimator:MEPRegressor",
        warm_up={"subpopulation_size": 10, "generations": 3},
    ),
    "symbolic": ModelType(
        "symbolic regression",
        "symbolic.settings:SymbolicSettings",
        "symbolic.estimator:SymbolicRegressor",
        warm_up={"max_evaluations": 2000},
    ),
}


def predictor_class(kind: str) -> "type[Predictor]":
    """Return the class of a stored predictor. A run folder can name no class but these."""
    named = {name: entry.predictor for name, entry in MODEL_TYPES.items() if entry.predictor}
    return _imported((_GENERAL_PREDICTORS | named)[kind])


def _imported(name: str) -> Any:
    return resolve_name(f"soilcli.models.{name}")
