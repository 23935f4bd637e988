import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilcli.expression.evaluate import evaluate, interval
from soilcli.expression.parse import parse
from tests.expression.samples import NAMES, doubling, random_expression, random_rows


def test_a_table_longer_than_a_chunk_is_evaluated_whole():
    table = pd.DataFrame({"n": np.arange(70_001), "soil": np.resize(["CL", "cl"], 70_001)})
    expected = table.n / 2 + (table.soil == "CL")
    assert_array_equal(evaluate(parse('n/2 + (soil == "CL")'), table), expected)


def test_a_constant_gives_one_value_a_row():
    assert evaluate(parse("2^3"), {"x": [1, 2]}).tolist() == [8, 8]
    assert evaluate(parse("x"), {"x": []}).shape == (0,)


@pytest.mark.filterwarnings("error")
def test_undefined_values_raise_nothing():
    assert_array_equal(evaluate(parse("sqrt(x) + 1/0"), {"x": [-1, 1]}), [np.nan, np.inf])


def test_a_shared_term_is_worked_out_once():
    expected = 2.0
    for _ in range(1000):
        expected = math.sin(expected) * 0.5 + expected * 0.25 + 0.3
    assert_allclose(evaluate(doubling(1000), {"t1": [2.0]}), expected)


def test_an_interval_holds_every_sampled_value():
    rng, proven = np.random.default_rng(0), 0
    for _ in range(600):
        expression = random_expression(rng, 3)
        box = {name: sorted(rng.choice([0, 0.0005, *rng.normal(1, 2, 6)], 2)) for name in NAMES}
        low, high = interval(expression, box)
        if not math.isnan(low):
            proven += 1
            shares = rng.uniform(-0.2, 1.2, (len(NAMES), 100))  # Some rows are on the ends.
            inside = {n: np.interp(s, [0, 1], box[n]) for n, s in zip(NAMES, shares, strict=True)}
            values = evaluate(expression, random_rows(rng, 100) | inside)
            slack = 1e-14 * max(abs(low), abs(high))  # Array and scalar functions differ by a bit.
            assert low - slack <= values.min() and values.max() <= high + slack
    assert proven > 300


@pytest.mark.parametrize(
    "text", ["1/x", "log(x + 1)", "sqrt(x)", "x^0.5", "x^-2", "tan(x)", "exp(400*x)", "pinv(x)"]
)
def test_a_pole_or_a_gap_leaves_the_interval_undefined(text):
    assert np.isnan(interval(parse(text), {"x": (-1, 2)})).all()


@pytest.mark.parametrize(
    ("text", "expected"),
    [("x*x", (0, 4)), ("x^3", (-1, 8)), ("sin(x)", (math.sin(-1), 1)), ("sqrt0(2*x)", (0, 2))],
)
def test_one_operator_gets_its_exact_range(text, expected):
    assert interval(parse(text), {"x": (-1, 2)}) == pytest.approx(expected)
