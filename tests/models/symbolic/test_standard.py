import numpy as np
import pandas as pd
import pytest

from soilcli import SymbolicRegressor
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.expression.text import size

RNG = np.random.default_rng(0)
RANGES = {"cement": (4, 14), "days": (3, 90), "water": (20, 40)}
X = pd.DataFrame({name: RNG.uniform(*ends, 50) for name, ends in RANGES.items()})


def measured(formula):
    y = evaluate(parse(formula), X)
    return y, (y + np.random.default_rng(1).normal(0, 0.01 * y.std(), 50)).round(3)


@pytest.mark.parametrize(
    ("formula", "name"),
    [
        ("9*cement^1.3*days^0.3", "product: power of cement, power of days"),
        ("40*log(days + 1) + 9*cement", "logarithm of days"),
        ("9*cement*days/(days + 12)", "hyperbolic in days"),
        ("300 - 250*exp(-days/20)", "exponential saturation in days"),
        ("200*exp(-0.01*(water - 28)^2)", "optimum in water"),
        ("900*(cement/water)^1.5", "ratio of cement to water"),
    ],
)
def test_a_standard_form_is_found_and_named_without_a_search(formula, name):
    truth, y = measured(formula)
    model = SymbolicRegressor(max_evaluations=1, random_state=0).fit(X, y)
    assert np.std(model.predict(X) - truth) < 0.015 * truth.std()
    assert any(name in note for note in model.front_notes_), model.front_notes_


def test_the_front_names_the_simplest_equation_that_is_about_as_good():
    _, y = measured("9*cement^1.3*days^0.3 + 2*water")
    model = SymbolicRegressor(max_evaluations=4000, random_state=0).fit(X, y)
    (simplest,) = [
        p for p, n in zip(model.front_, model.front_notes_, strict=True) if "simplest" in n
    ]
    assert size(simplest) <= model.size_
    assert np.std(evaluate(simplest, X) - y) < 1.3 * np.std(model.predict(X) - y)
