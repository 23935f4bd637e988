import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import apply, constant, variable, weighted_sum
from soilcli.expression.parse import parse
from soilcli.expression.text import size, to_text
from tests.expression.samples import doubling, random_expression, random_rows

ROWS = random_rows(np.random.default_rng(0), 40)


def assert_reads_back(expression):
    assert_array_equal(evaluate(parse(to_text(expression)), ROWS), evaluate(expression, ROWS))


@pytest.mark.parametrize(
    "text",
    [
        *["a - (b - c)", "a - b - c", "a/(b*c)", "a*b/c", "-a^2", "(-a)^2", "(-2)^a", "a^(-1)"],
        *["(a^b)^c", "a^(b^c)", "a*(-b)", "-(a*b)", "1e-09*`w/c` + `pi`", '2*(soil == "CL")'],
    ],
)
def test_brackets_stand_only_where_they_matter(text):
    assert to_text(parse(text)) == text


def test_a_negative_coefficient_is_subtracted():
    assert to_text(weighted_sum([2, -3], map(variable, "ab"), -0.5)) == "2*a - 3*b - 0.5"


def test_the_text_reads_back_to_the_same_bits():
    rng = np.random.default_rng(0)
    for depth in [3] * 300 + [6] * 50 + [12] * 3:
        assert_reads_back(random_expression(rng, depth))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda e: apply("neg", e),
        lambda e: apply("pow", 0.9, apply("neg", e)),
        lambda e: 1 - e,
        lambda e: e / 1.01,
        lambda e: apply("sin", e),
    ],
)
def test_an_expression_of_any_depth_reads_back(wrap):
    expression = variable("E")
    for depth in range(1, 1200):
        expression = wrap(expression)
        if depth in (22, 44, 59, 1199):
            assert_reads_back(expression)


def test_shared_terms_are_named_without_taking_the_name_of_a_column():
    expression = doubling(500)
    assert_reads_back(expression)
    assert to_text(expression).startswith("t2 = ")
    assert size(expression) < 6000


def test_a_long_sum_stays_on_one_line():
    assert "\n" not in to_text(weighted_sum(range(2, 102), [variable(f"x{i}") for i in range(100)]))


def test_size_counts_what_is_printed():
    assert [size(constant(-1)), size(parse("a*a + a*a")), size(parse("sqrt(a)^2"))] == [1, 7, 3]
