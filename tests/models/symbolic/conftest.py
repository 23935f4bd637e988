import numpy as np
import pytest

from soilcli.models.symbolic.search import Budget, search
from soilcli.models.symbolic.settings import ARITHMETIC, FUNCTIONS, SymbolicSettings
from soilcli.models.symbolic.task import make_task
from soilcli.models.training import encode


@pytest.fixture(scope="package")
def problem():
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform([[0], [0.5], [-1]], [[2], [3], [1]], (3, 60))
    y = np.log(1 + 9 * a) / b + np.tanh(4 * c) + np.exp(-2 * a * b) + rng.normal(0, 0.01, 60)
    return encode({"a": a, "b": b, "c": c}, y, "y", "none", False)


@pytest.fixture(scope="package")
def task(problem):
    return make_task(SymbolicSettings(), problem)


@pytest.fixture(scope="package")
def trees(problem, task):
    """Fitted trees of many shapes, among which every function occurs."""
    narrow = [make_task(SymbolicSettings(functions=(*ARITHMETIC, f)), problem) for f in FUNCTIONS]
    tasks = [task] * 4 + narrow
    searches = [
        search(t, Budget(2000), np.random.default_rng(i), exempt=True) for i, t in enumerate(tasks)
    ]
    return [tree for found in searches for tree in found.trees]
