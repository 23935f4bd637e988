import numpy as np
import pytest

from soilcli.models.symbolic.search import Budget, search
from soilcli.models.symbolic.settings import SymbolicSettings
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
def trees(task):
    """Fitted trees of many shapes, among which every function occurs."""
    searches = [search(task, Budget(3000), np.random.default_rng(seed)) for seed in range(8)]
    return [tree for found in searches for tree in found.trees]
