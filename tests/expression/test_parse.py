import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soilcli.errors import FormulaError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import level, variable
from soilcli.expression.parse import MAX_DEPTH, MAX_LENGTH, parse
from soilcli.expression.text import to_text
from tests.expression.samples import random_expression

PIECES = [
    *'+-*/^(),=;\n #`"\\.−×²\0\ud800',
    *["**", "==", "1", "2.5e3", "1e999", "e", "x", "pi", "t1", "sin", "if_le", "`a b`", '"CL"'],
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -9),
        ("-2^2", -4),
        ("2^x^2", 512),
        ("x**-1", 1 / 3),
        ("12/x/2 - 1 - .5e1", -4),
        ("2 × x − 6 ÷ x", 4),
        ("LN(x) + pi", math.log(3) + math.pi),
        ("UCS = 2*x  # a remark", 6),
        ("t = x + 1\nt = t*t; t - x", 13),
        ("(x\n + 1) *\n 2", 8),
    ],
)
def test_it_reads_arithmetic_as_people_write_it(text, expected):
    assert evaluate(parse(text), {"x": [3.0]})[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("2 x", "character 3 .*products with"),
        ("(x + 1", "its end.*closing bracket"),
        ("sqr(x)", "Did you mean 'sqrt'"),
        ("min(x)", "takes 2 arguments"),
        ("(0,5)*x", "decimals with a point"),
        ("1e999", "too large"),
        ("soil == CL", "double quotes"),
        ("x\ny", "only the last line"),
        ("__import__('os')", "not a function"),
        ("2*`w/c", "character 3 .*not closed"),
        ("x.real", "expected an operator"),
    ],
)
def test_a_mistake_is_located_and_explained(text, message):
    with pytest.raises(FormulaError, match=message):
        parse(text)


@pytest.mark.parametrize(("left", "right"), [("(", ")"), ("sin(", ")"), ("-", ""), ("x^", "")])
def test_depth_is_limited(left, right):
    assert parse(left * (MAX_DEPTH - 1) + "x" + right * (MAX_DEPTH - 1)).columns == ["x"]
    with pytest.raises(FormulaError, match="nested deeper"):
        parse(left * 10_000 + "x" + right * 10_000)


def test_length_is_limited():
    assert evaluate(parse("+".join("x" * 20_000)), {"x": [1]})[0] == 20_000
    with pytest.raises(FormulaError, match="longer than the limit"):
        parse("x" * (MAX_LENGTH + 1))


@pytest.mark.parametrize("piece", ["`", "`a", '"', '"\\', '\\"', "1", "1.", "\n", "1e"])
def test_a_text_of_full_length_is_refused_without_backtracking(piece):
    with pytest.raises(FormulaError):
        parse(piece * (MAX_LENGTH // len(piece) - 1) + ")")


def test_nothing_but_a_formula_error_comes_out_of_broken_text():
    rng, read = np.random.default_rng(0), 0
    texts = ["".join(PIECES[i] for i in rng.choice(len(PIECES), n % 9)) for n in range(5000)]
    for _ in range(500):
        text = to_text(random_expression(rng, 3))
        at = rng.integers(len(text))
        texts += [text[:at], text[:at] + PIECES[rng.integers(len(PIECES))] + text[at + 1 :]]
    for text in texts:
        with suppress(FormulaError):
            read += bool(to_text(parse(text)))
    assert 100 < read < len(texts) / 2


@given(st.text(min_size=1), st.text())
def test_any_name_and_any_level_read_back(name, text):
    expression = variable(name) * level(name, text)
    assert parse(to_text(expression)) is expression
