import math
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.expression.evaluate import evaluate
from soilcli.expression.operators import OPERATORS
from soilcli.expression.parse import parse

EDGES = [-3, -2, -1, -0.0011, -0.001, -1e-9, 0, 1e-9, 0.001, 0.0011, 0.5, 1, 2, 7]


def having(field):
    return [name for name, operator in OPERATORS.items() if getattr(operator, field)]


@pytest.mark.parametrize("name", [name for name in OPERATORS if hasattr(math, name)])
def test_functions_agree_with_the_math_module(name):
    args = [0.7, 1.9][: OPERATORS[name].arity]
    assert OPERATORS[name].compute(*args) == pytest.approx(getattr(math, name)(*args))


@pytest.mark.parametrize("name", having("definition"))
def test_a_protected_operator_equals_its_definition(name):
    operator = OPERATORS[name]
    args = np.array([*product([*EDGES, np.inf, np.nan], repeat=operator.arity)]).T
    with np.errstate(all="ignore"):
        expected = operator.compute(*args)
    columns = dict(zip("ab", args, strict=False))
    assert_array_equal(evaluate(parse(operator.definition), columns), expected)


@pytest.mark.parametrize("name", OPERATORS)
def test_an_interval_rule_bounds_its_operator(name):
    operator, rng = OPERATORS[name], np.random.default_rng(0)
    for _ in range(300):
        ends = np.sort(rng.choice(EDGES, (operator.arity, 2)))
        args = [np.clip(rng.choice([*EDGES, *rng.uniform(*end, 20)], 200), *end) for end in ends]
        with np.errstate(all="ignore"):
            (low, high), values = operator.interval(*ends.ravel()), operator.compute(*args)
        if not np.isnan(low):
            slack = 1e-15 * np.abs(values)  # Array and scalar functions differ by a bit.
            assert ((low <= values + slack) & (values - slack <= high)).all(), ends
