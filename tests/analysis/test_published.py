"""The figures that the papers print, from their own equations."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from soilcli.analysis.metrics import obf, score
from soilcli.analysis.sensitivity.importance import ModelAndRows
from soilcli.analysis.sensitivity.ranking import rank_sum, sensitivity
from soilcli.analysis.statistics import collinear_clusters, describe
from soilcli.expression.evaluate import evaluate
from soilcli.expression.poles import find_poles

HARHA_INPUTS = ["HARHA", "LL", "PL", "PI", "OMC", "AC", "MDD"]


def test_harha_equations_give_the_published_errors(harha, harha_equations):
    cbr, ucs = (score(harha[t], evaluate(harha_equations[t], harha)).values for t in ("CBR", "UCS"))
    assert [cbr["rmse"], cbr["mae"], cbr["rmsle"]] == approx([1.6954, 1.4266, 0.1020], abs=1e-4)
    assert [ucs["rmse"], ucs["mae"]] == approx([2.9964, 2.0959], abs=1e-4)
    r_value = evaluate(harha_equations["Rvalue"], harha)
    assert [r_value.mean(), r_value.std(ddof=1)] == approx([20.54, 4.44], abs=0.005)


def test_harha_statistics_are_those_of_table_1(harha):
    table = describe(harha).set_index("column")
    means = [6, 47.997, 17.173, 30.824, 18.024, 1.348, 1.686, 23.999, 172.868]
    sds = [3.507, 11.536, 2.414, 9.148, 0.768, 0.398, 0.243, 11.743, 31.659]
    assert table["mean"].tolist() == approx(means, abs=5e-4)
    assert table["sd"].tolist() == approx(sds, abs=5e-4)
    assert not table.loc[["CBR", "UCS"], ["mild_outliers", "extreme_outliers"]].any(axis=None)


def test_every_harha_input_but_omc_is_in_one_cluster(harha):
    together = [name for name in HARHA_INPUTS if name != "OMC"]
    assert collinear_clusters(harha[HARHA_INPUTS]) == [together, ["OMC"]]


@pytest.mark.parametrize(("sd", "n", "u95"), [(11.934, 97, 2.405), (10.249, 24, 4.327)])
def test_u95(sd, n, u95):
    values = np.arange(n) * sd / np.arange(n).std(ddof=1)
    assert describe(pd.DataFrame({"x": values}))["u95"][0] == approx(u95, abs=0.002)


@pytest.mark.parametrize("target", ["CBR", "UCS", "Rvalue"])
def test_perturbation_puts_the_dose_first(target, harha, harha_equations, modelled):
    model, rows = modelled(harha_equations[target], harha[HARHA_INPUTS])
    rows["y"] = harha.get(target, rows["y"])
    table = pd.DataFrame(sensitivity("perturbation", ModelAndRows(model, rows[:97], rows[97:], 0)))
    assert table.loc[table["rank"] == 1, "input"].tolist() == ["HARHA"]


@pytest.mark.parametrize(
    ("cart", "gp", "final"),
    [
        ("1255543", "1662354", "1472462"),
        ("1234444", "1244434", "1235535"),
        ("1254553", "2443144", "1264264"),
    ],
)
def test_rank_sums_are_those_of_tables_14_to_16(cart, gp, final):
    ranks = [int(rank) for rank in cart + gp]
    table = pd.DataFrame({"model": ["a"] * 7 + ["b"] * 7, "input": HARHA_INPUTS * 2, "rank": ranks})
    assert rank_sum(table)["rank"].tolist() == [int(rank) for rank in final]


def test_the_fly_ash_design_gives_table_4(factorial):
    table = describe(factorial)
    assert table["mean"].tolist() == [11.25, 1.75, 12.5]
    assert table["median"].tolist() == [12.5, 1.5, 10.5]
    divided_by_n = table["sd"] * np.sqrt(383 / 384)  # As this paper's SD is.
    assert divided_by_n.tolist() == approx([7.40, 1.48, 10.06], abs=0.005)
    assert table["kurtosis"].tolist() == approx([-1.1537, -1.1537, -1.1427], abs=1e-4)
    assert table["skewness"].tolist() == approx([-0.4364, 0.4364, 0.5025], abs=1e-4)


def test_fly_ash_equations_at_the_checked_points(flyash_equations, factorial):
    first, second = flyash_equations
    points = {"F": [0, 0, 20, 10], "A": [0, 0, 4, 2], "D": [1, 28, 28, 7]}
    assert evaluate(first, points) == approx([259, 286, 729.952, 356.571], abs=1e-3)
    assert evaluate(second, points) == approx([170, 278, 937.459, 330.698], abs=1e-3)
    beside_the_pole = {"F": [14, 14], "A": [4, 4], "D": [13.99, 14.01]}
    assert evaluate(first, beside_the_pole) == approx([6879, -5921], abs=1)
    for equation, expected in (first, [378.6, 105.4]), (second, [364.4, 182.9]):
        values = evaluate(equation, factorial)
        assert [values.mean(), values.std(ddof=1)] == approx(expected, abs=0.05)


def test_both_fly_ash_equations_have_one_certain_pole(flyash_equations):
    box = {"F": (0, 20), "A": (0, 4), "D": (1, 28)}
    (first,), (second,) = (find_poles(equation, box) for equation in flyash_equations)
    assert first.certain and second.certain
    assert first.point["F"] == approx(first.point["D"]) and "F = D" in first.message
    assert second.point == approx({"F": 1})


def test_obf_from_table_8():
    assert obf(0.0280, 0.0241, 269, 115) == approx(0.02566, abs=5e-6)
    assert obf(0.02882, 0.0225, 269, 115) == approx(0.02503, abs=5e-6)
