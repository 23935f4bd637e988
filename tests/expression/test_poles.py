import numpy as np
import pytest

from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import apply, constant, variable
from soilcli.expression.parse import parse
from soilcli.expression.poles import MAX_EXAMINED, find_poles, is_finite

BOX = {"x": (0.0, 4.0), "z": (1.0, 3.0)}


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("z/(x - 1.5)", 1.5),
        ("1/(x - 3)^2", 3),
        ("1/(x*x - 2)", 2**0.5),
        ("500 + 0.01*log(x)", 0),
        ("x^-2", 0),
        ("tan(x)", np.pi / 2),
        ("tan(x*pi/8)", 4),
        ("1/cos(x*pi/8)", 4),
        ("1/sin((x + 4)*pi/8)", 4),
        ("pdiv(z, x - 2)", 2),
        ("div0(z, x - 2)", 2),
        ("pinv(x - 2)", 2),
        ("plog(x - 2)", 2),
        ("log0(x)", 0),
    ],
)
def test_a_pole_is_certain_and_located(text, x):
    (pole,) = find_poles(parse(text), BOX)
    assert pole.certain and pole.point["x"] == pytest.approx(x)
    assert not is_finite(parse(text), BOX)


@pytest.mark.parametrize("text", ["sqrt(x - z)", "(x - 1)^0.5", "exp(300*x)", "z/(x - x)"])
def test_a_region_without_values_is_found(text):
    (pole,) = find_poles(parse(text), BOX)
    point = {name: [value] for name, value in ({"z": 1} | pole.point).items()}
    assert pole.certain and not np.isfinite(evaluate(parse(text), point)).any()


@pytest.mark.parametrize(
    "text",
    ["(x^2 - 1)/(x - 1)", "x*log(x)", "sin(x)/x", "(1 - cos(x))/x^2", "x*(1/x)", "pdiv(z, x - x)"],
)
def test_a_removable_or_unproven_pole_is_not_certain(text):
    (pole,) = find_poles(parse(text), BOX)
    assert not pole.certain and "may" in pole.message


@pytest.mark.parametrize("text", ["x/z", "1/(x*x - 2*x + 1.1)", "log(x*z - x + 0.5)", "sqrt0(x-2)"])
def test_a_safe_equation_is_proven_so(text):
    assert is_finite(parse(text), BOX) and not find_poles(parse(text), BOX)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(unit):
    (pole,) = find_poles(1 / (variable("x") - 1.5 * unit), {"x": (unit, 4 * unit)})
    assert pole.certain and pole.point["x"] / unit == pytest.approx(1.5)


def test_what_is_proven_finite_is_finite_on_a_fine_grid():
    rng = np.random.default_rng(0)
    x, z = np.meshgrid(np.linspace(0, 4, 41), np.linspace(1, 3, 21))
    proven = 0
    for _ in range(60):
        terms = [variable("x"), variable("z"), constant(1.5)]
        for op in rng.choice(["add", "sub", "mul", "div"], 5):
            terms.append(apply(str(op), terms[-1], terms[rng.integers(len(terms))]))
        if is_finite(terms[-1], BOX):
            proven += 1
            assert np.isfinite(evaluate(terms[-1], {"x": x.ravel(), "z": z.ravel()})).all()
    assert proven > 10


def test_the_terms_left_unexamined_are_counted():
    poles = find_poles(sum(1 / (variable("x") - i / 100) for i in range(1, 301)), BOX)
    assert poles[0].certain and f"{300 - MAX_EXAMINED} more terms" in poles[-1].message
