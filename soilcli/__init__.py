"""Equations, trees and honest error figures from a geotechnical laboratory table."""

from pkgutil import resolve_name
from typing import Any

from soilcli.models.registry import MODEL_TYPES

__version__ = "0.3.0"

# Imported on first use, so that the command line starts without numba or scikit-learn.
_PLACES = [
    *(f"models.{model_type.estimator}" for model_type in MODEL_TYPES.values()),
    "errors:InputError",
    "folder.run:Run",
    "folder.run:load_run",
    "api:run",
    "design.api:design_mix",
    "design.api:suggest_mixes",
    "report.design_note:write_design_note",
]
_EXPORTS = {place.partition(":")[2]: place for place in _PLACES}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'soilcli' has no attribute {name!r}")
    return resolve_name(f"soilcli.{_EXPORTS[name]}")
