"""Equations, trees and honest error figures from a geotechnical laboratory table."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Imported on first use, so that the command line starts without numba or scikit-learn.
_EXPORTS = {
    "LinearRegressor": "soilcli.models.linear",
    "CartRegressor": "soilcli.models.trees.estimators",
    "BoostingRegressor": "soilcli.models.trees.estimators",
    "ForestRegressor": "soilcli.models.trees.estimators",
    "EnsembleRegressor": "soilcli.models.ensemble.estimator",
    "FormulaRegressor": "soilcli.models.formula.estimator",
    "GplearnRegressor": "soilcli.models.gplearn.estimator",
    "GPRegressor": "soilcli.models.gp.estimator",
    "MEPRegressor": "soilcli.models.mep.estimator",
    "SymbolicRegressor": "soilcli.models.symbolic.estimator",
    "InputError": "soilcli.errors",
    "Run": "soilcli.folder.run",
    "load_run": "soilcli.folder.run",
    "run": "soilcli.api",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'soilcli' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
