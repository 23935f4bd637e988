import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.expression.trees import Trees

DEPTHS = [[0, 1, 3, 3, 4, 12, 12], [3, 0, 1, 2, 3, 3, 3], [0] * 5, [6] * 9, [4, 1] * 270]


@pytest.fixture(scope="module", params=product(DEPTHS, [False, True]))
def trees(request):
    """Random trees of these depths on three features: with or without a direction for gaps."""
    depths, takes_gaps = request.param
    rng, nodes, roots = np.random.default_rng(0), [], []

    def grow(depth):
        nodes.append(node := [-1, 0.0, -1, -1, rng.normal(), 1])
        position = len(nodes) - 1
        if depth and (rng.random() < 0.8 or depths[0] == 6):  # 64 leaves fill a mask.
            node[:4] = rng.integers(3), rng.integers(10) / 10, grow(depth - 1), grow(depth - 1)
        return position

    roots = [grow(depth) for depth in depths]
    gaps_left = np.array([node[0] >= 0 and rng.random() < 0.5 for node in nodes], np.int8)
    arrays = map(np.array, zip(*nodes, strict=True))
    return Trees(np.array(roots), *arrays, gaps_left if takes_gaps else None)


def walk(trees, row):
    total = 0.0
    for node in trees.roots:
        while trees.feature[node] >= 0:
            value = row[trees.feature[node]]
            gap_left = trees.gaps_left is not None and trees.gaps_left[node] and np.isnan(value)
            node = (trees.left if gap_left or value <= trees.threshold[node] else trees.right)[node]
        total += trees.value[node]
    return total


@pytest.mark.parametrize("n_rows", [0, 1, 50, 32_768 // 9 + 1, 20_000])
def test_batches_of_any_size_match_a_walk_row_by_row(trees, n_rows):
    X = np.random.default_rng(1).integers(11, size=(n_rows, 3)) / 10  # Many are on a threshold.
    X[X == 1] = np.nan
    step = -1 - n_rows * len(trees.roots) // 2000
    fresh, expected = replace(trees), [walk(trees, row) for row in X[::step]]
    for _ in range(2):  # Few rows are walked the first time, and then go through the masks.
        assert_array_equal(fresh.predict(list(X.T))[::step], expected)


def test_the_range_holds_every_prediction(trees):
    predicted = trees.predict(list(np.random.default_rng(1).random((3, 5000))))
    low, high = trees.range()
    assert low <= predicted.min() and predicted.max() <= high


def test_json_keeps_every_array(trees):
    again = Trees.from_data(json.loads(json.dumps(trees.to_data())))
    for name in ("roots", "feature", "threshold", "left", "right", "value", "count", "gaps_left"):
        assert_array_equal(getattr(again, name), getattr(trees, name))
