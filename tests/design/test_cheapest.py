from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import norm

from soilcli.errors import InputError
from soilcli.models.trees.estimators import CartRegressor
from tests.design.asking import TEN, designed

LEVELS = (0.0, 4, 8, 12)


def grid(*names, levels=LEVELS):
    return pd.DataFrame(product(levels, repeat=len(names)), columns=names, dtype=float)


def renamed(modelled, target):
    return replace(modelled[0], target=target), modelled[1].rename(columns={"y": target})


def test_five_binders_meet_the_lagrange_solution(modelled):
    gains, prices = np.array([50, 40, 30, 45, 20]), np.array([11, 7, 4, 12, 5])
    strength = " + ".join(f"{gain}*sqrt({name})" for gain, name in zip(gains, "abcde", strict=True))
    cost = " + ".join(f"{price}*{name}" for price, name in zip(prices, "abcde", strict=True))
    mix = designed(modelled(strength, grid(*"abcde"), TEN), at_least=400, minimise=cost).proposal
    assert mix.lower >= 400
    assert mix.costs["cost"] == approx(410**2 / np.sum(gains**2 / prices), rel=0.003)


def test_a_dear_binder_is_left_out_altogether(modelled):
    model = modelled("20*a + 10*b + 10*c", grid(*"abc"), TEN)
    mix = designed(model, at_least=150, minimise="a + b + 2*c").proposal
    assert mix.inputs == {"a": 8, "b": 0, "c": 0}


def test_steps_and_ranges_give_the_best_of_their_grid(modelled):
    model = modelled("30*sqrt(a) + 12*b + a*b", grid(*"ab"), TEN)
    asked = {"step": {"a": 0.5, "b": 2}, "range": {"a": [1.2, 6], "b": ":7"}}
    mix = designed(model, at_least=130, minimise="5*a + 3*b", **asked).proposal
    passing = [
        5 * a + 3 * b
        for a, b in product(np.arange(1.5, 6.1, 0.5), (0, 2, 4, 6))
        if 30 * a**0.5 + 12 * b + a * b - 10 >= 130
    ]
    assert mix.costs["cost"] == min(passing)


def test_an_input_with_a_range_and_no_price_is_varied(modelled):
    model = modelled("20*a - (w - 7)^2", grid("a", "w"), TEN)
    design = designed(model, at_least=100, minimise="a", range={"w": [2, 10]})
    assert design.proposal.inputs == {"a": 5.5, "w": 7} and design.sources["w"] == "varied"


def test_limits_on_two_targets_hold_on_their_bounds(modelled):
    strength = modelled("20*a + 10*b", grid(*"ab"), TEN)
    swell = renamed(modelled("100 + 5*a - 10*b", grid(*"ab"), TEN), "swell")
    asked = {"at_least": {"y": 150}, "at_most": {"swell": 100}, "minimise": "a + b"}
    mix = designed(strength, swell, **asked).proposal
    # The two bounds cross where 20a + 10b = 160 and 10b - 5a = 10.
    assert mix.inputs == approx({"a": 6, "b": 4})
    assert [found.chance for found in mix.predictions] == approx([0.95, 0.95])
    assert mix.chance == approx(0.95**2)
    design = designed(strength, swell, **asked | {"at_most": {"swell": -5}})
    assert design.proposal is None and "together" in design.message


def test_two_limits_on_one_target_share_its_chance(modelled):
    model = modelled("20*a", grid("a", "b"), TEN)
    mix = designed(model, at_least=100, at_most=122, minimise="a").proposal
    sd = 10 / norm.ppf(0.95)
    assert mix.chance == approx(norm.cdf(122, 110, sd) - norm.cdf(100, 110, sd), abs=0.003)


@pytest.mark.parametrize("cost", ["9*cement + 2*ash", "9*cement + 2*ash + 0.1*clay", "cement"])
@pytest.mark.parametrize("flaw", ["none", "typo", "rounding"])
def test_shares_keep_their_total_exactly(cost, flaw, modelled):
    mixes = pd.DataFrame(product((0.0, 2, 4, 8), (0.0, 10, 20, 30)), columns=["cement", "ash"])
    clay = 100 - mixes.sum(axis=1)
    clay += {"none": 0, "typo": 5 * (clay.index == 6), "rounding": [0, 0.1, -0.1, 0] * 4}[flaw]
    model = modelled("23*cement + 7*sqrt(ash)", mixes.assign(clay=clay), TEN)
    mix = designed(model, at_least=111, minimise=cost).proposal.inputs
    assert sum(mix.values()) == approx(100, abs=1e-9)


def test_an_input_follows_two_binders(modelled):
    inputs = grid("a", "b", levels=range(0, 13, 2)).eval("OMC = 15 + 0.5*a + 0.02*b**2")
    design = designed(modelled("9*a + 40*sqrt(b)", inputs, TEN), at_least=150, minimise="a + b")
    mix = design.proposal.inputs
    assert mix["OMC"] == approx(15 + 0.5 * mix["a"] + 0.02 * mix["b"] ** 2, abs=0.03)


def test_binders_that_were_never_tested_together_are_not_combined(modelled):
    doses = np.linspace(0, 12, 13)
    inputs = pd.DataFrame({"a": [*doses, *0 * doses], "b": [*0 * doses, *doses]})
    model = modelled("10*a + 10*b + 10*a*b", inputs, TEN)
    mix = designed(model, at_least=100, minimise="a + b").proposal.inputs
    assert model[0].judge({name: np.array([value]) for name, value in mix.items()}).in_range
    assert min(mix.values()) < 2  # With no regard to the tests, the best is 2.46 of each.


def test_a_level_in_the_cost_is_chosen(modelled):
    inputs = pd.DataFrame(product(LEVELS, ("lime", "cement")), columns=["dose", "binder"])
    model = modelled('dose*(10 + 10*(binder == "cement"))', inputs, TEN)
    for price, mix in ((1.5, {"dose": 4, "binder": "cement"}), (3, {"dose": 8, "binder": "lime"})):
        cost = f'dose*((binder == "lime") + {price}*(binder == "cement"))'
        assert designed(model, at_least=70, minimise=cost).proposal.inputs == mix


def test_the_front_lies_on_the_true_one_from_end_to_end(modelled):
    model = modelled("50*sqrt(a) + 50*sqrt(b)", grid(*"ab"), TEN)
    costs = {"price": "a + 2*b", "CO2 (kg)": "3*a + b"}
    design = designed(model, at_least=210, minimise=costs)
    found = np.array([[mix.costs["price"], mix.costs["CO2 (kg)"]] for mix in design.front])
    assert len(found) == 10 and (np.diff(found, axis=0) * [1, -1] > 0).all()
    a = np.linspace(0, 12, 20001)
    b = (4.4 - np.sqrt(a)) ** 2
    true = np.column_stack([a + 2 * b, 3 * a + b])
    assert found.min(axis=0) == approx(true.min(axis=0), rel=0.003)
    assert not any((true < 0.995 * point).all(axis=1).any() for point in found)
    assert all(mix.lower >= 210 for mix in design.front)
    assert design.table()["price"].tolist() == found[:, 0].tolist()


def test_the_cheapest_tested_mix_has_the_fixed_values_and_passes_on_its_mean(modelled):
    inputs = pd.concat([grid("a", "b", "days")] * 2, ignore_index=True)
    model, rows = modelled("20*a + 10*b + 10*days", inputs, TEN)
    rows.loc[rows.query("a == 4 and b == 0 and days == 4").index[0], "y"] += 35  # Mean 137.5.
    asked = {"at_least": 150, "minimise": "3*a + 2*b", "fix": {"days": 4}}
    tested = designed((model, rows), **asked).cheapest_tested
    assert tested.inputs == {"a": 4, "b": 4, "days": 4} and tested.measured == {"y": 160}
    assert rows.loc[tested.row, "y"] == 160 and tested.specimens == 2


@pytest.mark.parametrize(("rival", "disagrees"), [("20*a - 4", False), ("15*a", True)])
def test_good_models_that_disagree_are_named(rival, disagrees, modelled):
    model, other = (modelled(text, grid(*"ab"), TEN) for text in ("20*a", rival))
    design = designed(model, rivals=[other[0]], at_least=100, minimise="a")
    assert any("disagree" in note for note in design.notes) == disagrees


def test_a_tree_proposes_tested_levels_of_every_binder_and_errs_high_for_an_upper_limit(modelled):
    inputs = grid("a", "b", "w")
    tree = CartRegressor(min_samples_leaf=1, max_depth=20, ccp_alpha=0, random_state=0)
    tree.fit(inputs, inputs.eval("300 - 20*a - 7*b + w"))
    model = modelled(tree.predictor_.expression, inputs, TEN)
    mix = designed(model, at_most=200, minimise="2*a + b", fix={"w": 5}).proposal
    assert mix.inputs == {"a": 8, "b": 0, "w": 5} and mix.predicted == approx(148)


def test_a_pole_among_two_binders_gives_no_mix(modelled):
    model = modelled("10*a + 1/(a + b - 7)", grid(*"ab"), TEN)
    design = designed(model, at_least=100, minimise="a + b")
    assert design.proposal is None and "pole" in design.message


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"minimise": "2*a + 3*slag"}, "no input 'slag'"),
        ({"minimise": "2 a"}, "write products with"),
        ({"minimise": "7"}, "at least one input"),
        ({"minimise": "2*soil"}, "is text"),
        ({"minimise": 'a*(soil == "pete")'}, "Did you mean 'peat'"),
        ({"minimise": ["a", "b", "a + b"]}, "not 3"),
        ({"minimise": ["a", "a"]}, "twice"),
        ({"minimise": None}, "--minimise"),
        ({"at_least": None}, "--at-least"),
        ({"at_least": float("nan")}, "finite"),
        ({"at_most": 50}, "below --at-most"),
        ({"range": {"a": "20:30"}}, "tested range, 0 to 12"),
        ({"range": {"a": "8:2"}}, "lowest value first"),
        ({"range": {"a": "2-8"}}, "as in 2:8"),
        ({"range": {"b": "2:8"}, "fix": {"b": 4}}, "is fixed"),
        ({"step": {"a": 0}}, "above 0"),
        ({"step": {"a": 1e-9}}, "Raise it"),
        ({"step": {"a": 5}, "range": {"a": "1:4"}}, "multiple of 5"),
        ({"steps": {"a": 1}}, "Did you mean 'step'"),
    ],
)
def test_a_wrong_request_names_its_fault(keys, message, modelled):
    model = modelled("20*a", grid(*"ab").assign(soil=["clay", "peat"] * 8), TEN)
    with pytest.raises(InputError, match=message):
        designed(model, **{"at_least": 100, "minimise": "a"} | keys)
