import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.expression.trees import Trees


@pytest.fixture(scope="module", params=[[0, 1, 3, 3, 4, 12, 12], [3, 0, 1, 2, 3, 3, 3]])
def trees(request):
    """Random trees of these depths on three features: some large, or all small."""
    rng, nodes, roots = np.random.default_rng(0), [], []

    def grow(depth):
        nodes.append(node := [-1, 0.0, -1, -1, rng.normal(), 1])
        position = len(nodes) - 1
        if depth and rng.random() < 0.8:
            node[:4] = rng.integers(3), rng.integers(10) / 10, grow(depth - 1), grow(depth - 1)
        return position

    roots = [grow(depth) for depth in request.param]
    return Trees(np.array(roots), *map(np.array, zip(*nodes, strict=True)))


def walk(trees, row):
    total = 0.0
    for node in trees.roots:
        while trees.feature[node] >= 0:
            side = trees.left if row[trees.feature[node]] <= trees.threshold[node] else trees.right
            node = side[node]
        total += trees.value[node]
    return total


@pytest.mark.parametrize("n_rows", [0, 1, 50, 3000, 20_000])
def test_batches_of_any_size_match_a_walk_row_by_row(trees, n_rows):
    X = np.random.default_rng(1).integers(11, size=(n_rows, 3)) / 10  # Many are on a threshold.
    step = 1 + n_rows // 200
    assert_array_equal(trees.predict(list(X.T))[::step], [walk(trees, row) for row in X[::step]])


def test_the_range_holds_every_prediction(trees):
    predicted = trees.predict(list(np.random.default_rng(1).random((3, 5000))))
    low, high = trees.range()
    assert low <= predicted.min() and predicted.max() <= high


def test_json_keeps_every_array(trees):
    again = Trees.from_data(json.loads(json.dumps(trees.to_data())))
    for name in ("roots", "feature", "threshold", "left", "right", "value", "count"):
        assert_array_equal(getattr(again, name), getattr(trees, name))
