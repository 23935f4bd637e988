import gc
import json
import pickle
import weakref

import numpy as np
import pytest

from soilcli.expression.graph import apply, constant, from_data, level, variable, weighted_sum
from tests.expression.samples import doubling, random_expression

x, y = variable("x"), variable("y")


def test_equal_expressions_are_one_object():
    assert 2 * x + y is apply("add", apply("mul", 2.0, x), y)
    assert constant(-0.0) is constant(0) and x - y is not y - x


def test_nodes_come_once_and_after_their_arguments():
    assert ((x + y) * (x + y) - x).nodes()[:4] == [x, y, x + y, (x + y) * (x + y)]


def test_substitution_is_simultaneous():
    assert (x / y).substitute({x: y, y: x}) is y / x


def test_columns_include_text_inputs_once():
    assert (level("soil", "CL") + x * level("soil", "CH") + x).columns == ["soil", "x"]


def test_a_weighted_sum_leaves_out_zeros_and_ones():
    assert weighted_sum([1, 0], [x, y]) is x
    assert weighted_sum([0], [x]) is constant(0)


def test_the_number_of_arguments_is_checked():
    with pytest.raises(ValueError, match="takes 1"):
        apply("sin", x, y)


def test_an_expression_survives_json_and_the_trip_to_a_worker():
    rng = np.random.default_rng(0)
    for expression in [doubling(2000), *(random_expression(rng, 5) for _ in range(30))]:
        assert from_data(json.loads(json.dumps(expression.to_data()))) is expression
        assert pickle.loads(pickle.dumps(expression)) is expression  # noqa: S301


def test_a_deep_expression_is_freed_when_nothing_uses_it():
    expression = variable("used nowhere else")
    leaf = weakref.ref(expression)
    for _ in range(30_000):
        expression = apply("sin", expression)
    del expression
    gc.collect()
    assert leaf() is None
