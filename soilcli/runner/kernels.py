"""Compiling each engine once, before the workers would all do it side by side."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from soilcli.expression.kernel_cache import cache_folder
from soilcli.locations import PACKAGE
from soilcli.models.registry import MODEL_TYPES


def engines_to_compile(types: Iterable[str], on_cluster: bool) -> list[str]:
    engines = sorted(name for name in types if MODEL_TYPES[name].warm_up)
    # A cluster's cache cannot be seen from here.
    return [engine for engine in engines if on_cluster or not _is_compiled(engine)]


def compile_engine(engine: str) -> None:
    # A fault in an engine is left for its tasks to report, and an unwritable cache only costs time.
    with suppress(Exception):
        X = np.random.default_rng(0).uniform(1, 2, (40, 3))
        model_type = MODEL_TYPES[engine]
        model_type.estimator_class(**model_type.warm_up or {}, random_state=0).fit(
            X, X.prod(axis=1)
        )
        _marker(engine).parent.mkdir(parents=True, exist_ok=True)
        _marker(engine).touch()


def _is_compiled(engine: str) -> bool:
    with suppress(OSError):  # The cache folder may be unreadable.
        return _marker(engine).exists()
    return False


def _marker(engine: str) -> Path:
    """Return the file whose presence says that the engine's present code is compiled."""
    return cache_folder(PACKAGE / "models" / engine) / "ready"
