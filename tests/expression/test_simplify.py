import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import apply, constant, variable
from soilcli.expression.operators import OPERATORS
from soilcli.expression.parse import parse
from soilcli.expression.simplify import simplify
from soilcli.expression.text import size, to_text

x, y = variable("x"), variable("y")
GRID = np.array(list(itertools.product([-7.3, -1, 0, 0.0005, 0.001, 0.1, 1, 3, 1e9], repeat=2)))
ROWS = {"x": GRID[:, 0], "y": GRID[:, 1]}
COMMON = ["add", "sub", "mul", "div", "div0", "pdiv", "neg"]


def random_terms(seed, names):
    rng = np.random.default_rng(seed)
    terms = [x, y, *map(constant, (0, 1, -1, 2, 0.001, 0.3))]
    for name in rng.choice(names, 40):
        picks = rng.integers(len(terms), size=OPERATORS[name].arity)
        if rng.random() < 0.3:
            picks[:] = picks[0]
        terms.append(apply(str(name), *(terms[pick] for pick in picks)))
    return terms


def unsigned_infinities(values):
    """The sign of a zero is not kept, so neither is that of a division by it."""
    return np.where(np.isinf(values), np.inf, values)


@pytest.mark.parametrize("seed", range(20))
def test_every_value_is_kept_and_what_is_undefined_stays_so(seed):
    for term in random_terms(seed, COMMON * 4 + list(OPERATORS)):
        before, after = evaluate(term, ROWS), evaluate(simplify(term), ROWS)
        assert_array_equal(unsigned_infinities(after), unsigned_infinities(before), to_text(term))


@pytest.mark.parametrize("seed", range(10))
def test_assuming_it_defined_keeps_the_values_where_every_term_is_finite(seed):
    for term in random_terms(seed, COMMON):
        defined = np.isfinite([evaluate(node, ROWS) for node in term.nodes()]).all(axis=0)
        after = evaluate(simplify(term, assume_defined=True), ROWS)
        assert_array_equal(after[defined], evaluate(term, ROWS)[defined])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(x + 0)*1 - (y - y)", "x"),
        ("x + x + x", "3*x"),
        ("(x + y)*(y + x)", "(x + y)^2"),
        ("x*(2 + 3) - (0 - y)", "5*x + y"),
        ("pdiv(x*y, y*x) + pdiv(x, 0.0001) + div0(x, 0) + pdiv(y, 4)", "2 + y/4"),
        ("x/x", "x/x"),
        ("div0(x, x)", "div0(x, x)"),
        ("log(x) - log(x)", "log(x) - log(x)"),
        ("0*exp(x)", "0*exp(x)"),
        ("x*y/y", "x*y/y"),
    ],
)
def test_it_shortens_only_what_is_safe(text, expected):
    assert to_text(simplify(parse(text))) == expected


def test_assuming_it_defined_turns_ratios_of_equal_terms_into_numbers():
    assert to_text(simplify((x / x + (x - y) / (x - y)) * y, assume_defined=True)) == "2*y"


def test_a_graph_that_expands_to_an_enormous_tree_stays_a_small_graph():
    term = x
    for _ in range(3000):
        term = apply("sin", term * 1 + apply("cos", term) + (y - y))
    short = simplify(term)
    assert len(short.nodes()) == 1 + 3 * 3000
    assert size(short) < size(term)
    assert_array_equal(evaluate(short, ROWS), evaluate(term, ROWS))
