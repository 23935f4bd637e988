from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from soilcli.errors import InputError
from soilcli.expression.graph import weighted_sum
from soilcli.expression.parse import parse
from soilcli.models.trees.estimators import CartRegressor
from tests.design.asking import TEN, designed


def least_dose(model, rows, at_least, dose, fix=None, bound="lower"):
    return designed((model, rows), at_least=at_least, minimise=dose, fix=fix, bound=bound)


@pytest.fixture
def dosed():
    """A clay whose limits fall with the dose, and whose OMC rises and falls again."""
    dose = np.linspace(0, 12, 61)
    liquid = 66 - 3 * dose + np.random.default_rng(0).normal(0, 0.3, 61)
    plastic = 21 - 0.6 * dose
    limits = {"LL": liquid, "PL": plastic, "PI": liquid - plastic}
    return pd.DataFrame({"dose": dose, **limits, "OMC": 19 - (dose - 6) ** 2 / 12})


@pytest.mark.parametrize(("bound", "dose"), [("lower", 8.9), ("predicted", 7.9)])
def test_the_dose_solves_the_equation(bound, dose, modelled, factorial):
    design = least_dose(*modelled("10*F + D", factorial, TEN), 100, "F", {"D": "21"}, bound)
    assert design.proposal.inputs == {"F": approx(dose), "A": 1, "D": 21}
    assert design.sections[0].allowed.all()


def test_a_strength_out_of_reach_gives_the_best_there_is(modelled, factorial):
    design = least_dose(*modelled("150 - (F - 12)^2", factorial, TEN), 145, "F")
    assert design.proposal is None and "cannot be reached" in design.message
    assert (design.strongest.inputs["F"], design.strongest.lower) == (12, 140)
    assert "Other values of A, D may reach it" in design.notes[0]


def test_a_fall_past_the_peak_is_noted(modelled, factorial):
    design = least_dose(*modelled("150 - (F - 12)^2", factorial, TEN), 131, "F")
    assert design.proposal.inputs["F"] == 9 and "15.1 it falls short" in design.notes[0]


def test_inputs_move_with_the_dose(modelled, dosed):
    mix = least_dose(*modelled("300 - 2*LL", dosed, TEN), 218, "dose").proposal.inputs
    assert mix["dose"] == approx(10, abs=0.3)
    assert mix["OMC"] == approx(19 - (mix["dose"] - 6) ** 2 / 12, abs=0.01)
    assert mix["PI"] == approx(mix["LL"] - mix["PL"])


@pytest.mark.parametrize("fixed", [{"LL": 60}, {"OMC": 19}, {"LL": 60, "PL": 14}])
def test_a_mix_unlike_any_tested_row_is_never_proposed(fixed, modelled, dosed):
    model, rows = modelled("10*dose", dosed, TEN)
    assert least_dose(model, rows, 90, "dose").proposal.inputs["dose"] == 10
    assert least_dose(model, rows, 90, "dose", fixed).proposal is None


def test_shares_still_add_up(modelled):
    mixes = pd.DataFrame(product((0.0, 2, 4, 8), (0.0, 10, 20, 30)), columns=["cement", "ash"])
    inputs = mixes.assign(clay=100 - mixes.sum(axis=1))
    proposal = least_dose(*modelled("20*cement", inputs, TEN), 100, "cement").proposal
    assert sum(proposal.inputs.values()) == approx(100)


def test_a_soil_is_designed_from_its_own_rows(modelled):
    inputs = pd.DataFrame({"dose": [0.0, 2, 4, 6, 8, 0, 2, 4], "soil": ["clay"] * 5 + ["peat"] * 3})
    model, rows = modelled('10*dose - 5*(soil == "peat")', inputs, TEN)
    assert least_dose(model, rows, 50, "dose").proposal.inputs == {"dose": 6, "soil": "clay"}
    assert least_dose(model, rows, 20, "dose", {"soil": "peat"}).proposal.inputs["dose"] == 3.5
    assert least_dose(model, rows, 50, "dose", {"soil": "peat"}).proposal is None


def test_the_flank_of_a_pole_is_no_design(modelled, factorial, flyash_equations):
    model, rows = modelled(flyash_equations[0], factorial, TEN)
    design = least_dose(model, rows, 600, "F", {"A": 4, "D": 14})
    assert design.proposal is None and "pole" in design.message
    assert least_dose(model, rows, 600, "F", {"A": 4, "D": 28}).proposal.predicted >= 610


@pytest.mark.parametrize(
    ("minimise", "fixed", "interval", "message"),
    [
        ("Fa", {}, TEN, "Did you mean '[FA]'"),
        ("F", {"F": 1}, TEN, "both minimised and fixed"),
        ("F", {"D": 90}, TEN, "tested range, 1 to 28"),
        ("F", {"D": "7,5"}, TEN, "not a number"),
        ("F", {}, None, "--bound predicted"),
    ],
)
def test_a_wrong_request_is_refused(minimise, fixed, interval, message, modelled, factorial):
    with pytest.raises(InputError, match=message):
        least_dose(*modelled("F", factorial, interval), 1, minimise, fixed)


def strength(cement, days):
    return 100 + 80 * cement + 4 * days


@pytest.fixture
def stepped(modelled):
    """Return a function that gives a tree that fits its rows exactly, or a blend with one."""

    def build(mixes, tree_share=1.0):
        inputs = pd.DataFrame(mixes, columns=["cement", "days"], dtype=float)
        tree = CartRegressor(min_samples_leaf=1, max_depth=20, ccp_alpha=0, random_state=0)
        tree.fit(inputs, strength(**inputs))
        members = [tree.predictor_.expression, parse("100 + 80*cement + 4*days")]
        return modelled(weighted_sum([tree_share, 1 - tree_share], members), inputs, TEN)

    return build


@pytest.mark.parametrize("tree_share", [1.0, 0.3])
@pytest.mark.parametrize("days", [7, 11, 14, 22, 28])
def test_a_stepped_model_never_under_doses(stepped, tree_share, days):
    model, rows = stepped(product((0, 2, 4, 6, 8), (7, 14, 28)), tree_share)
    for goal in range(120, 750, 45):
        proposal = least_dose(model, rows, goal, "cement", {"days": days}).proposal
        tested_age = max(age for age in (7, 14, 28) if age <= days)
        least = min(dose for dose in (0, 2, 4, 6, 8) if strength(dose, tested_age) - 10 >= goal)
        assert proposal.inputs == {"cement": least, "days": days}
        assert proposal.predicted == approx(strength(least, tested_age))


def test_a_stepped_model_says_at_which_tested_value_it_was_judged(stepped):
    design = least_dose(*stepped(product((0, 4), (7, 14, 28))), 400, "cement", {"days": 22})
    assert "least tested dose" in design.message and "neighbour: days = 14." in design.notes[1]


def test_a_dose_that_was_tested_only_in_another_mix_is_no_tested_level(stepped):
    model, rows = stepped([*product((0, 2, 4, 6, 8), (7, 90)), (7.5, 90)])
    design = least_dose(model, rows, 740, "cement", {"days": 7})
    assert design.proposal.inputs["cement"] == 8
    assert 7.5 not in design.sections[0].values[design.sections[0].allowed]
