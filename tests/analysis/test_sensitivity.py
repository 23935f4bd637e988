import numpy as np
import pandas as pd
import pytest
from pytest import approx

from soilcli.analysis.curves import curves
from soilcli.analysis.sensitivity import rank_sum, ranks, sensitivity

METHODS = ["perturbation", "range", "permutation", "cluster", "sobol"]


@pytest.fixture
def cube():
    return pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (600, 3)), columns=["a", "b", "c"])


def run(method, model, rows, seed=0):
    return sensitivity(method, model, rows[::2], rows[1::2], seed)


def test_perturbation_of_a_line(modelled, cube):
    scaled = np.sqrt(((cube - cube.min()) ** 2).mean())
    table = run("perturbation", *modelled("3*a + b", cube))
    assert table["value"].tolist() == approx([3 * scaled["a"], scaled["b"], 0])


def test_range_gives_shares_of_the_swing_also_past_a_peak(modelled, factorial):
    table = run("range", *modelled("3*F - (A - 2)^2*5", factorial))
    assert table["value"].tolist() == approx([75, 25, 0])


def test_permutation_of_a_line(modelled, cube):
    expected = np.sqrt(2) * cube[1::2].std() * [3, 1, 0]
    table = run("permutation", *modelled("3*a + b", cube))
    assert table["value"].tolist() == approx(expected.tolist(), rel=0.05)


def test_collinear_inputs_are_shuffled_together(modelled, cube):
    table = run("cluster", *modelled("9*a - 9*twin + b", cube.assign(twin=cube["a"])))
    assert table["input"].tolist() == ["a + twin", "b", "c"]
    assert table["rank"].tolist() == [2, 1, 2]


def test_sobol_indices_of_the_ishigami_function(modelled):
    box = pd.DataFrame({name: [-np.pi, np.pi] for name in "abc"})
    table = run("sobol", *modelled("sin(a) + 7*sin(b)^2 + 0.1*c^4*sin(a)", box))
    assert table["value"].tolist() == approx([0.5576, 0.4424, 0.2437], abs=0.02)
    assert table["first_order"].tolist() == approx([0.3139, 0.4424, 0], abs=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_text_inputs_are_ranked_and_a_seed_repeats(method, modelled, cube):
    inputs = cube.assign(soil=["clay", "silt", "peat"] * 200)
    model, rows = modelled('a + 9*(soil == "peat")', inputs)
    assert run(method, model, rows)["rank"].tolist() == [2, 3, 3, 1]
    assert run(method, model, rows).equals(run(method, model, rows))


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_model_ties_every_input(method, modelled, cube):
    assert run(method, *modelled("5", cube))["rank"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("method", ["range", "sobol"])
def test_nothing_is_ranked_across_a_pole(method, modelled, factorial, flyash_equations):
    for equation in flyash_equations:
        table = run(method, *modelled(equation, factorial))
        assert table[["value", "rank"]].isna().all(axis=None)
        assert table["note"].str.contains("pole").all()


def test_a_shuffled_row_that_lands_on_a_pole_is_not_ranked(modelled, cube):
    inputs = cube.assign(b=cube["a"] + 0.3)
    table = run("permutation", *modelled("c + 1/(b - a)", inputs))
    assert table["rank"].isna().tolist() == [True, True, False]


def test_curves_mark_the_inputs_that_cross_a_pole(modelled, factorial, flyash_equations):
    table = curves(modelled(flyash_equations[0], factorial)[0], points=5)
    assert table.groupby("input")["pole"].all().to_dict() == {"A": False, "D": True, "F": True}
    line = curves(modelled("2*F + A", factorial)[0], points=3).query("input == 'F'")
    assert line["predicted"].tolist() == [1.75, 21.75, 41.75]


def test_ties_share_the_lowest_rank():
    np.testing.assert_array_equal(ranks([1e-9, 5e-9, np.nan, 5e-9, 0]), [3, 1, np.nan, 1, 4])


def test_an_input_that_one_model_left_unranked_has_no_total():
    table = pd.DataFrame({"model": list("mmnn"), "input": list("abab"), "rank": [1, 2, None, 1]})
    np.testing.assert_array_equal(rank_sum(table)["total"], [np.nan, 3])
