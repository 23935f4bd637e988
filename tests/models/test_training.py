import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilcli.models.training import collapse


@pytest.mark.parametrize("levels", [1, 2, 5, 10**6])
def test_collapsed_rows_are_numpys_distinct_rows_and_keep_the_squared_error(levels):
    rng = np.random.default_rng(levels)
    X, y = rng.integers(levels, size=(300, 4)) / 7, rng.normal(size=300)
    rows, means, counts, scatter = collapse(X, y)
    distinct, repeats = np.unique(X, axis=0, return_counts=True)
    assert_array_equal(rows, distinct)
    assert_array_equal(counts, repeats)
    merged = counts @ (np.sin(rows).sum(axis=1) - means) ** 2 + scatter
    assert_allclose(merged, np.sum((np.sin(X).sum(axis=1) - y) ** 2))
