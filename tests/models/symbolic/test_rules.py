"""The default rules, checked by sampling that shares nothing with the model's own checks."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.sampling import broken_rules
from soilcli import SymbolicRegressor
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.models.symbolic.proof import is_safe
from soilcli.models.symbolic.reading import to_tree
from soilcli.models.symbolic.rules import range_of_use
from soilcli.models.symbolic.settings import SymbolicSettings
from soilcli.models.symbolic.task import make_task
from soilcli.models.symbolic.trends import plain_trends
from soilcli.models.training import encode

RNG = np.random.default_rng(0)
X = pd.DataFrame({"cement": RNG.uniform(2, 12, 60), "days": RNG.uniform(3, 90, 60)}).round(1)
NOISE = RNG.uniform(0, 100, 60)


def fitted(X, y, seed=0):
    return SymbolicRegressor(max_evaluations=4000, random_state=seed).fit(X, y)


def series(cements=(3, 5, 7, 9), ages=(7, 14, 28)):
    return pd.DataFrame([(c, t) for c in cements for t in ages], columns=list(X), dtype=float)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("5*cement*log(days + 1)^0.4", None),
        ("90*exp(-0.05*(cement - 7)^2)", None),
        ("50 + 40*tanh(1000*cement - 7000)", "stepped"),
        ("10*sqrt((cement - 6.8)^2 + 1e-9)", "kinked"),
        ("20*log(days) + 10", "undefined"),
        ("100/(20 - cement)", "undefined"),
        ("cement*days/10 - 5", "negative"),
        ("exp(0.38*cement)", "too large"),
        ("100 - 0.5*(cement - 14)^2", "turns beyond"),
        (
            "5*(tanh(cement - 4) - tanh(cement - 6) + tanh(cement - 8) - tanh(cement - 10)) + 5",
            "wavy",
        ),
    ],
)
def test_the_search_refuses_what_sampling_finds_fault_with(text, fault):
    equation = parse(text)
    faults = broken_rules(lambda rows: evaluate(equation, rows), X, NOISE, doses=list(X))
    assert fault in faults if fault else not faults
    data = encode({name: X[name].to_numpy() for name in X}, NOISE, "y", "none", False)
    task = make_task(SymbolicSettings(), data)
    tree = to_tree(equation, data.features, task.allowed)
    assert is_safe(tree, task.constraints, False) == (fault is None)


@pytest.mark.parametrize(
    "formula",
    [
        "400*tanh(50*(cement - 7)) + 500 + days",
        "150*abs(cement - 6.8) + days",
        "200*log(days)*cement/10",
        "max(100*cement + 10*days - 900, 0)",
        "300*sin(2*cement) + 400",
        "3000/(13 - cement)",
    ],
)
def test_rows_that_tempt_it_give_an_equation_that_keeps_the_rules(formula):
    y = (evaluate(parse(formula), X) + NOISE / 4).round(1)
    assert broken_rules(fitted(X, y).predict, X, y, doses=list(X)) == set()


def test_a_dozen_mixes_give_the_same_rising_curves_with_any_seed():
    mixes = series()
    y = (
        95 * mixes.cement**0.85 * mixes.days**0.4 * np.random.default_rng(1).normal(1, 0.05, 12)
    ).round()
    wide = series(range(0, 16), (0, 3, 7, 28, 49))
    curves = np.array([fitted(mixes, y, seed).predict(wide).reshape(16, 5) for seed in range(4)])
    assert curves.min() >= 0 and min(np.diff(curves, axis=axis).min() for axis in (1, 2)) >= 0
    assert np.ptp(curves, axis=0).max() < 0.05 * y.max()
    assert curves[0, 12, 4] == pytest.approx(95 * 12**0.85 * 49**0.4, rel=0.15)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Curing (days)", [14, 28], (0, 42)),
        ("Superplasticizer", [6, 10], (0, 14)),
        ("washed sand", [60, 80], (40, 100)),
        ("x0", [7, 28], (0, 49)),
        ("x0", np.linspace(4, 20, 30), (0, 36)),
        ("MDD", [1.5, 2.0], (1.0, 2.5)),
        ("percentage of fines", [40, 90], (20, 140)),
        ("temperature", [-10, 20], (-40, 50)),
        ("soaked", [0, 1], (0, 1)),
    ],
)
def test_the_range_of_use(name, values, expected):
    assert range_of_use(name, np.array(values, float)) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("100*cement - days", [1, -1]),  # Only rows of equal cement show the fall with days.
        ("days - (cement - 5)^2", [0, 1]),
        ("days - (cement - 9)^2", [0, 1]),  # The optimum is at the last level but one.
    ],
)
def test_a_trend_is_plain_unless_there_is_an_optimum(formula, expected):
    mixes = series(cements=(0, 1.5, 3, 5, 7, 9, 11))
    assert plain_trends(mixes.to_numpy(), evaluate(parse(formula), mixes)).tolist() == expected


def test_the_properties_of_a_few_soils_are_not_used_to_tell_them_apart():
    used = {True: 0, False: 0}
    for seed in range(4):
        rng, soil = np.random.default_rng(seed), np.arange(60) % 5
        rows = X.assign(LL=rng.uniform(30, 80, 5)[soil], sand=rng.uniform(5, 50, 5)[soil])
        y = (60 * rows.cement + rng.normal(500, 80, 5)[soil] + rng.normal(0, 10, 60)).round()
        for grouped in used:
            model = SymbolicRegressor(max_evaluations=3000, random_state=0)
            equation = parse(model.fit(rows, y, soil if grouped else None).equation_)
            assert "cement" in equation.columns
            used[grouped] += bool({"LL", "sand"} & set(equation.columns))
    assert used[False] == 4 and used[True] <= 1


def test_no_constant_has_an_absurd_size():
    rows = X.assign(density=np.random.default_rng(2).uniform(1500, 1900, 60).round())
    y = (50 * rows.cement * (rows.density / 1700) ** 4 + NOISE / 20).round(1)
    model = fitted(rows, y)
    constants = [abs(n.value) for n in parse(model.equation_).nodes() if n.op == "constant"]
    assert 1e-6 < min(constants) < max(constants) < 1e6
    assert model.score(rows, y) > 0.999
