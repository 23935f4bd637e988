"""The table of model types. Looking up a type's settings does not import its estimator."""

from pkgutil import resolve_name
from typing import Any

from soilcli.models.settings import Settings

MODELS = {
    "linear": ("settings:Settings", "linear:LinearRegressor"),
    "cart": ("trees.settings:CartSettings", "trees.estimators:CartRegressor"),
    "gbr": ("trees.settings:BoostingSettings", "trees.estimators:BoostingRegressor"),
    "forest": ("trees.settings:ForestSettings", "trees.estimators:ForestRegressor"),
    "ensemble": ("ensemble.settings:EnsembleSettings", "ensemble.estimator:EnsembleRegressor"),
    "formula": ("formula.settings:FormulaSettings", "formula.estimator:FormulaRegressor"),
    "gplearn": ("gplearn.settings:GplearnSettings", "gplearn.estimator:GplearnRegressor"),
    "gp": ("gp.settings:GPSettings", "gp.estimator:GPRegressor"),
    "mep": ("mep.settings:MEPSettings", "mep.estimator:MEPRegressor"),
    "symbolic": ("symbolic.settings:SymbolicSettings", "symbolic.estimator:SymbolicRegressor"),
}

SMALLEST_SEARCH = {
    "gp": {"population": 10, "generations": 3},
    "mep": {"subpopulation_size": 10, "generations": 3},
    "symbolic": {"max_evaluations": 2000},
}
"""For each compiled engine, settings under which a fit does little but compile its kernels."""


def settings_class(model_type: str) -> type[Settings]:
    return resolve_name(f"soilcli.models.{MODELS[model_type][0]}")


def estimator_class(model_type: str) -> Any:
    return resolve_name(f"soilcli.models.{MODELS[model_type][1]}")
