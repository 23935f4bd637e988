import itertools

import numpy as np
import pytest

from soilcli.models.mep.search import MEPSearch
from soilcli.models.mep.settings import MEPSettings


@pytest.fixture(scope="session")
def tables():
    """Inputs and targets that take different shortcuts."""
    rng = np.random.default_rng(0)
    design = np.array(list(itertools.product([0, 10, 15, 20], [0, 1, 2, 4], [1, 7, 14, 28])), float)
    inputs = {
        "replicates": design[rng.integers(64, size=269)],
        "several blocks": rng.integers(-20, 400, (700, 3)) / 20,
        "fewer rows than the probe": rng.uniform(1, 5, (3, 3)),
        "overflowing": rng.uniform(1, 9, (40, 3)) + np.eye(40, 3, 2) * 1e120,
    }
    return {
        name: (X, 7 * X[:, 0] + X[:, 0] * X[:, 1] + 25 + rng.normal(0, 3, len(X)))
        for name, X in inputs.items()
    }


@pytest.fixture(scope="session")
def new_search(tables):
    def new(table="replicates", seed=0, **settings):
        return MEPSearch(MEPSettings.checked(settings), *tables[table], np.random.default_rng(seed))

    return new
