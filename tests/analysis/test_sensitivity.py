import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from soilcli.analysis.curves import curves
from soilcli.analysis.sensitivity.importance import ModelAndRows
from soilcli.analysis.sensitivity.ranking import rank_inputs, rank_sum, ranks, sensitivity

METHODS = ["perturbation", "range", "permutation", "sobol", "shap"]


@pytest.fixture
def cube():
    return pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (600, 3)), columns=["a", "b", "c"])


def run(method, model, rows, seed=0):
    return pd.DataFrame(sensitivity(method, ModelAndRows(model, rows[::2], rows[1::2], seed)))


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
    assert table["rank"].fillna(0).tolist() == [0, 1, 0]


def test_a_method_that_does_not_apply_is_left_out(modelled, cube):
    for inputs, methods in (cube, []), (cube.assign(twin=cube["a"]), ["cluster"]):
        model, rows = modelled("a + b", inputs)
        found = rank_inputs(["impurity", "permutation"], ModelAndRows(model, rows, rows, 0))
        assert list(found) == ["permutation", *methods]


def test_the_config_learns_the_methods_without_a_heavy_import():
    code = "import sys, soilcli.spec.schema; assert not {'pandas', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_sobol_indices_of_the_ishigami_function(modelled):
    box = pd.DataFrame({name: [-np.pi, np.pi] for name in "abc"})
    table = run("sobol", *modelled("sin(a) + 7*sin(b)^2 + 0.1*c^4*sin(a)", box))
    assert table["value"].tolist() == approx([0.5576, 0.4424, 0.2437], abs=0.02)
    assert table["first_order"].tolist() == approx([0.3139, 0.4424, 0], abs=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_text_inputs_are_ranked_and_a_seed_repeats(method, modelled, cube):
    inputs = cube.assign(soil=["clay", "silt", "peat"] * 200)
    model, rows = modelled('a + 9*(soil == "peat")', inputs)
    unused = 3 if method == "perturbation" else 0
    assert run(method, model, rows)["rank"].fillna(0).tolist() == [2, unused, unused, 1]
    assert run(method, model, rows).equals(run(method, model, rows))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("equation", ["5", "5 + 1e-15*a", "(5 + a) - a"])
def test_a_constant_model_ranks_no_input(method, equation, modelled, cube):
    assert run(method, *modelled(equation, cube))["rank"].isna().all()


@pytest.mark.parametrize("method", ["range", "permutation", "sobol", "shap"])
def test_rounding_noise_gets_no_rank(method, modelled, cube):
    table = run(method, *modelled("(a + b) - b + 1e-4*c", cube))
    assert table["rank"].fillna(0).tolist() == [1, 0, 2]
    assert table["value"][1] == 0


def test_a_property_of_the_one_held_out_soil_is_ranked(fitted):
    mixes = [(c, d) for c in (2.0, 4.0, 6.0, 8.0) for d in (7.0, 14.0, 28.0)]
    rows = [(f"S{ll}", float(ll), *mix) for ll in range(30, 80, 10) for mix in mixes]
    table = pd.DataFrame(rows, columns=["site", "LL", "cement", "days"])
    table["UCS"] = 2000 - 20 * table["LL"] + 20 * table["cement"] + 2 * table["days"]
    run = fitted(table, split={"group": "site"}, sensitivity="permutation")
    ranked = run.sensitivity.sort_values("rank")
    assert ranked["input"].tolist() == ["LL", "cement", "days"]


@pytest.mark.parametrize("seed", range(4))
def test_a_model_of_noise_ranks_nothing(seed, fitted, lab):
    noise = lab.assign(UCS=np.random.default_rng(seed).normal(100, 5, len(lab)))
    run = fitted(noise, models={"cart": {}}, sensitivity=["permutation", "impurity"])
    assert len(run.sensitivity) == 6 and run.sensitivity["rank"].isna().all()
    assert "leans most" not in (run.path / "report.html").read_text(encoding="utf-8")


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
