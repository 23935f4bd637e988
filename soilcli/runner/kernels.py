"""Compiling each engine once, before the workers would all do it side by side."""

import hashlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np

from soilcli.locations import PACKAGE, cache_dir
from soilcli.models.registry import SMALLEST_SEARCH, estimator_class
from soilcli.runner.cluster import Cluster
from soilcli.runner.observer import Observer
from soilcli.runner.plan import Task
from soilcli.runner.pool import Pool


def compile_kernels(tasks: Sequence[Task], cluster: Cluster | None, observer: Observer) -> None:
    engines = sorted({task.type for task in tasks} & SMALLEST_SEARCH.keys())
    if not cluster:  # A cluster's cache cannot be seen from here.
        engines = [engine for engine in engines if not _marker(engine).exists()]
    if engines:
        observer.stage(f"Compiling {', '.join(engines)} (only once; up to half a minute)", [])
        # Always in workers: the compiler cannot be interrupted, and a worker can be killed.
        list((cluster or Pool(2)).as_completed(_compile, engines))


def _compile(engine: str) -> None:
    # A fault in an engine is left for its tasks to report, and an unwritable cache only costs time.
    with suppress(Exception):
        X = np.random.default_rng(0).uniform(1, 2, (40, 3))
        estimator_class(engine)(**SMALLEST_SEARCH[engine], random_state=0).fit(X, X.prod(axis=1))
        _marker(engine).parent.mkdir(parents=True, exist_ok=True)
        _marker(engine).touch()


def _marker(engine: str) -> Path:
    """Return the file that says that this code is compiled. It is found without importing numba."""
    sources = [*(PACKAGE / "models" / engine).glob("*.py"), *(PACKAGE / "expression").glob("*.py")]
    stamps = sorted((str(source), source.stat().st_mtime) for source in sources)
    digest = hashlib.sha256(repr((sys.version, version("numba"), stamps)).encode()).hexdigest()
    return cache_dir() / "kernels" / f"{engine}-{digest[:16]}.ready"
