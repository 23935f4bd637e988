from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.tables import TABLES, load
from soilcli.data.audit.identity import find_identity
from soilcli.data.audit.rounding import half_steps, input_half_steps
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.expression.text import to_text

# Each quantity's range, and the decimals that a laboratory records.
QUANTITIES = {
    "bulk": (16, 21, 2),
    "gd": (13, 18, 2),
    "w": (8, 35, 1),
    "Gs": (2.55, 2.8, 2),
    "e": (0.45, 1.2, 3),
    "S": (0.3, 1, 2),
    "LL": (45, 80, 1),
    "PL": (15, 30, 1),
    "P": (20, 90, 1),
    "d": (38, 100, 1),
    "L": (100, 300, 0),
    "m1": (18, 25, 2),
    "m2": (80, 95, 2),
    "m3": (60, 75, 2),
    "D10": (0.05, 0.2, 3),
    "D30": (0.25, 0.6, 3),
    "D60": (0.8, 2, 2),
}
# Each identity, and the decimals of its result.
IDENTITIES = {
    "LL - PL": 1,
    "100 - w - PL - m1": 1,
    "0.009*(LL - 10)": 3,
    "bulk/(1 + w/100)": 2,
    "gd*(1 + w/100)": 2,
    "Gs*9.81/gd - 1": 3,
    "Gs*9.81*(1 + w/100)/bulk - 1": 3,
    "e/(1 + e)": 3,
    "100*e/(1 + e)": 1,
    "w*Gs/e": 1,
    "(w - PL)/(LL - PL)": 2,
    "(LL - w)/(LL - PL)": 3,
    "1 - gd/(9.81*Gs)": 3,
    "9.81*(Gs + e)/(1 + e)": 2,
    "9.81*(Gs - 1)/(1 + e)": 2,
    "9.81*Gs/(1 + w*Gs/100)": 2,
    "w*Gs/(Gs*9.81/gd - 1)": 1,
    "100*(m2 - m3)/(m3 - m1)": 2,
    "4000*P/(3.14159265*d^2)": 2,
    "2000*P/(3.14159265*d*L)": 3,
    "D30^2/(D10*D60)": 2,
    "4700*sqrt(P)": 0,
    "2.3*P^1.37*d^-0.42": 1,
    "w/(LL + PL + P)": 4,
    "P*e + LL": 1,
    "sqrt(P^2 + d^2)": 1,
}


def planted(text, decimals, n, seed, others=2):
    """Return rounded columns; the target was worked out before its inputs were rounded."""
    rng, formula = np.random.default_rng(seed), parse(text)
    true = {name: rng.uniform(*QUANTITIES[name][:2], n) for name in formula.columns}
    columns = {name: values.round(QUANTITIES[name][2]) for name, values in true.items()}
    columns["days"] = np.resize([7.0, 14.0, 28.0], n)
    columns |= {f"other{i}": rng.uniform(1, 60, n).round(1) for i in range(others)}
    return columns | {"y": evaluate(formula, true).round(decimals)}


def search(columns):
    half = {name: input_half_steps(values) for name, values in columns.items()}
    return find_identity("y", columns, half)


@pytest.mark.parametrize("n", [14, 200])
@pytest.mark.parametrize("text", IDENTITIES)
def test_a_planted_identity_is_found_and_holds_on_new_rows(text, n):
    found = search(planted(text, IDENTITIES[text], n, seed=0))
    assert set(found.formula.columns) == set(parse(text).columns)
    new = planted(text, IDENTITIES[text], 300, seed=1)
    assert np.median(np.abs(evaluate(found.formula, new) - new["y"])) < 0.05 * new["y"].std()


@pytest.mark.parametrize(
    "text", ["LL - PL", "bulk/(1 + w/100)", "w*Gs/e", "(w - PL)/(LL - PL)", "D30^2/(D10*D60)"]
)
def test_the_formula_is_written_as_in_a_textbook(text):
    assert to_text(search(planted(text, IDENTITIES[text], 60, seed=2)).formula) == text


@pytest.mark.parametrize("factor", [1e-9, 1e9, 6.894757])
def test_units_do_not_matter(factor):
    columns = planted("4000*P/(3.14159265*d^2)", 2, 30, seed=3)
    found = search(columns | {"y": columns["y"] * factor, "P": columns["P"] * factor})
    assert set(found.formula.columns) == {"P", "d"}


def test_two_fitted_numbers_on_coarse_inputs_need_more_rows():
    text = "9.81*(Gs + S*e)/(1 + e)"
    assert set(search(planted(text, 2, 40, seed=0)).formula.columns) == {"Gs", "S", "e"}


def test_it_is_found_among_fifty_inputs():
    found = search(planted("(w - PL)/(LL - PL)", 2, 200, seed=4, others=46))
    assert set(found.formula.columns) == {"w", "PL", "LL"}


def test_a_mistyped_row_is_named():
    columns = planted("bulk/(1 + w/100)", 2, 60, seed=5)
    columns["y"][17] += 1
    assert search(columns).misses.tolist() == [17]


@pytest.mark.parametrize("n", [6, 14, 60])
def test_nothing_is_claimed_on_noise(n):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        assert not search({name: rng.uniform(1, 30, n).round(seed % 3) for name in "abcdey"})


@pytest.mark.parametrize("n", [14, 100])
def test_a_law_with_measurement_error_is_no_identity(n):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        dose, days = np.resize([2.0, 4, 6, 8], n), np.resize([7.0, 14, 28], n)
        y = 90 * dose * np.sqrt(days) * rng.normal(1, 0.02, n)
        assert not search({"dose": dose, "days": days, "y": y.round()})


@pytest.mark.parametrize("target", ["CBR", "UCS", "Rvalue"])
def test_a_smooth_trend_over_collinear_inputs_is_no_identity(target):
    table = pd.read_csv(Path(__file__).parents[3] / "datasets" / "harha.csv")
    inputs = {name: table[name].to_numpy() for name in TABLES["harha_cbr"][1]}
    assert not search(inputs | {"y": table[target].to_numpy()})


@pytest.mark.parametrize("name", TABLES)
def test_nothing_is_claimed_on_a_measured_strength_or_a_few_of_its_rows(name, data_dir):
    X, y = load(name)
    table = X.assign(y=y).dropna()
    for rows in (table, table.head(14), table.sample(14, random_state=0)):
        varying = rows.loc[:, rows.nunique() > 1]
        assert not search({column: varying[column].to_numpy() for column in varying})


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([13.02, 10.6, 9.0], [0.005] * 3),
        ([1.23e-9, 4.56e-7, 7.8e-5], [5e-12, 5e-10, 5e-8]),
        ([np.pi, np.e, 1.0], [0, 0, 0]),
    ],
)
def test_rounding_is_read_from_the_digits(values, expected):
    np.testing.assert_allclose(half_steps(np.array(values)), expected)


def test_design_levels_are_exact():
    assert not input_half_steps(pd.Series([7.0, 14, 28] * 5).to_numpy()).any()
