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


def has_pole(name, ends):
    """Return whether the operator is undefined or unbounded somewhere in the ranges."""
    (a, A), (b, B) = ends[0], ends[-1]
    match name:
        case "div":
            return b <= 0 <= B
        case "div0":
            return b <= 0 <= B and b < B
        case "pdiv" | "pinv" | "plog":
            return b <= 0 <= B and max(-b, B) > 0.001
        case "pow":
            return (a < 0 and not (b == B == round(b))) or (a <= 0 <= A and b < 0)
        case "sqrt":
            return a < 0
        case "log" | "log10":
            return a <= 0
        case "log0":
            return a <= 0 <= A
        case "tan":
            return any(a <= (k + 0.5) * math.pi <= A for k in range(-3, 4))
    return False


@pytest.mark.parametrize("name", OPERATORS)
def test_a_range_is_tight_and_is_undefined_only_at_a_pole(name):
    operator, rng = OPERATORS[name], np.random.default_rng(0)
    n_defined = 0
    for _ in range(300):
        ends = np.sort(rng.choice(EDGES, (operator.arity, 2)))
        steps = 1001 if operator.arity == 1 else 0
        axes = [np.unique(np.clip([*EDGES, *np.linspace(*end, steps)], *end)) for end in ends]
        with np.errstate(all="ignore"):
            low, high = operator.interval(*ends.ravel())
            values = operator.compute(*np.meshgrid(*axes))
        assert np.isnan(low) == np.isnan(high) == has_pole(name, ends), ends
        if np.isnan(low):
            continue
        n_defined += 1
        slack = 1e-15 * np.abs(values)  # Array and scalar functions differ by a bit.
        assert ((low <= values + slack) & (values - slack <= high)).all(), ends
        # A guard hides the values that the rule must still allow for, since they lead to a pole.
        if name not in ("pdiv", "pinv", "plog"):
            assert (low, high) == pytest.approx((values.min(), values.max()), 1e-9, 1e-4), ends
    assert n_defined > 50


@pytest.mark.parametrize("width", [0, 0.5, 3])
def test_an_end_on_a_pole_of_tan_is_undefined(width):
    for degrees in range(-3690, 3700, 180):
        for pole in (math.radians(degrees), degrees * math.pi / 180, degrees / 180 * math.pi):
            assert np.isnan(OPERATORS["tan"].interval(pole, pole + width)).all(), degrees
            assert np.isnan(OPERATORS["tan"].interval(pole - width, pole)).all(), degrees


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_the_range_of_a_wave_holds_at_huge_angles(name):
    operator, rng = OPERATORS[name], np.random.default_rng(0)
    n_defined = 0
    for start in 10 ** rng.uniform(10, 15, 500):
        angles = np.linspace(start, start + rng.uniform(0, 7), 200)
        low, high = operator.interval(angles[0], angles[-1])
        values = operator.compute(angles)
        n_defined += low <= high
        assert np.isnan(low) or low - 1e-12 <= values.min() <= values.max() <= high + 1e-12
    assert n_defined > 50


@pytest.mark.parametrize("name", having("chain_rule"))
def test_a_derivative_and_its_range_match_central_differences(name):
    operator, rng = OPERATORS[name], np.random.default_rng(0)
    for _ in range(50):
        lowest = 0.1 if name in ("pow", "sqrt", "log") else -1.4
        a, b = np.linspace(*np.sort(rng.uniform(lowest, 1.4, 2)), 500), rng.uniform(-3, 3)
        above, value, below = (
            operator.compute(*(a + step, b)[: operator.arity]) for step in (1e-7, 0, -1e-7)
        )
        slopes = (above - below) / 2e-7
        chained = np.vectorize(operator.chain_rule)(3.0, a, b, value)
        assert chained == pytest.approx(3 * slopes, 1e-5, 1e-7)
        ends = operator.slope_interval(a[0], a[-1], b)
        assert ends == pytest.approx((slopes.min(), slopes.max()), 1e-4)
