"""A name is matched in one way everywhere, and a unit is printed once."""

import pytest

from soilcli import FormulaRegressor
from soilcli.errors import InputError
from soilcli.render.words import with_unit
from soilcli.spec.load import load_spec
from soilcli.spec.models import spell_out
from soilcli.tabular.names import find_name, unit_in

HEADERS = {"cement": "Cement (%)", "days": "curing_days", "UCS": "UCS (kPa)"}


def test_settings_and_keys_find_columns_without_their_units(lab, experiment):
    inputs = ["Cement (%)", "curing_days", "water"]
    models = {
        "formula": {"expression": "a*cement*log(Curing)", "fit": ["a"], "targets": ["ucs"]},
        "symbolic": {"bounds": {"Cement": [0, 15]}, "monotonic": {"curing": "increasing"}},
        "cart": {"per_target": {"UCS": {"monotonic_cst": {"CEMENT": 1}}}},
    }
    data = {"inputs": inputs, "targets": ["UCS (kPa)"]}
    path = experiment(
        lab.rename(columns=HEADERS), data=data, models=models, transform={"UCS": "log"}
    )
    spelled = spell_out(load_spec(path), "UCS (kPa)", inputs)
    named = {name: model.trials[0].settings.named_inputs() for name, model in spelled.items()}
    assert named == {"formula": inputs[:2], "symbolic": inputs[:2], "cart": inputs[:1]}
    assert spelled["cart"].logged


def test_a_formula_fits_the_column_that_its_name_finds(lab):
    X = lab[["cement"]].rename(columns=HEADERS).assign(A=1.0)
    model = FormulaRegressor(expression="a*Cement + 0.123456789", constants=["a"])
    y = 3 * lab["cement"] + 0.123456789
    assert model.fit(X, y).predict(X) == pytest.approx(y, rel=1e-9)
    with pytest.raises(InputError, match="pi"):
        FormulaRegressor(expression="a*pi", constants=["a"]).fit(X.assign(**{"pi (%)": 2.0}), y)


@pytest.mark.parametrize(
    ("name", "unit", "shown"),
    [
        ("UCS [kPa]", "kPa", "UCS [kPa]"),
        ("Cement %", "%", "Cement %"),
        ("ucs_kpa", "kPa", "ucs_kpa"),
        ("Age (day)", "days", "Age (day)"),
        ("CBR (soaked)", "%", "CBR (soaked) (%)"),
    ],
)
def test_a_unit_is_printed_once(name, unit, shown):
    assert with_unit(name, unit) == shown


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("Cement (component 1)(kg in a m^3 mixture)", "kg in a m^3 mixture"),
        ("Cement, kg/m3", "kg/m3"),
        ("Cement.psi", "psi"),
    ],
)
def test_a_name_finds_a_header_with_any_brackets_or_unit(header, unit):
    assert find_name("cement", ["Cement type", "Cement (%)/water", header]) == header
    assert unit_in(header) == unit


@pytest.mark.parametrize("header", ["Temperature, T", "UCS 28 days", "ucs_7_days", "UCS 2.5%"])
def test_a_symbol_or_a_level_is_no_unit(header):
    assert unit_in(header) is None
