import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mean_absolute_error, root_mean_squared_error
from sklearn.metrics import root_mean_squared_log_error as rmsle
from sklearn.utils.estimator_checks import check_estimator

from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.models.formula.estimator import FormulaRegressor
from soilcli.models.formula.settings import FormulaSettings


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"cement": rng.uniform(2, 12, 60), "days": rng.uniform(1, 90, 60)})


def test_it_is_a_scikit_learn_estimator():
    model = FormulaRegressor(expression="a + b*x0", constants=("a", "b"))
    check_estimator(model, on_skip=None)


def test_the_published_harha_equations_give_their_known_errors(data_dir, harha_limits):
    rows = pd.read_csv(data_dir / "harha" / "harha.csv").assign(Rvalue=20.0)
    X = rows[list(harha_limits)[:7]]

    def predict(target, text):
        return (
            FormulaRegressor(expression=text, limits=harha_limits).fit(X, rows[target]).predict(X)
        )

    cbr = predict(
        "CBR",
        "HARHA - (HARHA - 0.32*HARHA)*PI*0.32"
        " - HARHA^2*(OMC - HARHA)*(HARHA - PL*OMC)*AC*(MDD + PI)",
    )
    ucs = predict("UCS", "HARHA^(4/3) + 0.92*HARHA^2*(LL - AC + PL^3)")
    rvalue = predict("Rvalue", "HARHA + (PI*OMC + OMC + 0.09)*0.09*OMC")
    errors = (root_mean_squared_error, mean_absolute_error, rmsle)
    assert_allclose([e(rows.CBR, cbr) for e in errors], [1.6954, 1.4266, 0.1020], atol=5e-5)
    assert_allclose([e(rows.UCS, ucs) for e in errors[:2]], [2.9964, 2.0959], atol=5e-5)
    assert_allclose([rvalue.mean(), rvalue.std(ddof=1)], [20.54, 4.44], atol=5e-3)


@pytest.mark.usefixtures("all_digits")
def test_linear_constants_are_the_least_squares_solution(X):
    y = 50 + 9 * X.cement * np.log1p(X.days) + np.random.default_rng(1).normal(size=60)
    term = X.cement * np.log1p(X.days)
    model = FormulaRegressor(expression="a - cement*log(1 + days)*b/2", constants=["a", "b"])
    expected = np.polyval(np.polyfit(term, y, 1), term)
    assert_allclose(model.fit(X, y).predict(X), expected, rtol=1e-12)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-9, 1e9), (1e9, 1e-9)])
@pytest.mark.parametrize(
    ("text", "planted"),
    [
        ("a*cement^b*days^c", lambda c, d: 40 * c**1.3 * d**0.25),
        ("a*(1 - exp(-b*days)) + c*cement", lambda c, d: 300 * (1 - np.exp(-0.04 * d)) + 5 * c),
        ("c*cement + days/(a + b*days)", lambda c, d: 2 * c + d / (0.1 + 0.004 * d)),
        ("a/(1 + exp(-(days - b)/c))", lambda c, d: 90 / (1 + np.exp(-(d - 40) / 9))),
        ("a + b*log(days + c)", lambda c, d: 5 + 30 * np.log(d + 4)),
    ],
)
def test_a_planted_law_is_found_in_any_units(X, text, planted, x_unit, y_unit):
    y = planted(X.cement, X.days) * y_unit
    model = FormulaRegressor(expression=text, constants=["a", "b", "c"], random_state=0)
    assert_allclose(model.fit(X * x_unit, y).predict(X * x_unit), y, rtol=1e-6)


def test_a_starting_value_leads_to_a_narrow_minimum(X):
    y = np.sin(7.3 * X.days)
    model = FormulaRegressor(expression="sin(w*days)", constants={"w": 7.29}, random_state=0)
    assert_allclose(model.fit(X, y).predict(X), y, atol=1e-7)


@pytest.mark.usefixtures("all_digits")
def test_a_log_target_changes_the_loss_and_not_the_equation(X):
    y = 3 * X.days * np.random.default_rng(1).lognormal(0, 0.5, 60)
    fitted = FormulaRegressor(expression="a*days", constants=["a"], transform_target="log")
    assert_allclose(fitted.fit(X, y).predict(X), np.exp(np.log(y / X.days).mean()) * X.days)
    given = FormulaRegressor(expression="days - 50", transform_target="log")
    assert given.fit(X, y).equation_ == "days - 50"


def test_fixed_limits_come_before_those_of_the_training_rows(X):
    y = pd.Series(np.linspace(100, 300, 60), name="UCS")
    limits = {"days": [0, 100], "CBR": [0, 1]}
    model = FormulaRegressor(expression="cement*days", limits=limits, scale="minmax").fit(X, y)
    expected = 100 + 200 * (X.cement - X.cement.min()) / np.ptp(X.cement) * X.days / 100
    assert_allclose(evaluate(parse(model.equation_), X), expected)


def test_constants_can_depend_on_a_level_or_a_condition(X):
    X = X.assign(soil=np.resize(["CL", "CH"], 60))
    y = 7 * (X.soil == "CH") + np.where(X.days <= 28, 2 * X.days, 56)
    text = 'a*(soil == "CH") + if_le(days, 28, b*days, c)'
    assert_allclose(FormulaRegressor(expression=text, constants=[*"abc"]).fit(X, y).predict(X), y)


def test_the_config_calls_the_constants_fit():
    assert FormulaSettings.checked({"expression": "a*x", "fit": ["a"]}).constants == ("a",)
    with pytest.raises(SettingError, match=r"^fit: ") as error:
        FormulaSettings.checked({"expression": "a*x", "fit": 3})
    assert error.value.setting == "fit"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "it is empty"),
        ({"expression": "2 cement"}, "write products with"),
        ({"expression": "cemnt"}, "Did you mean 'cement'"),
        ({"expression": "a*days", "constants": ["b"]}, "'b' is not in the expression"),
        ({"expression": "days", "constants": ["days"]}, "'days' is an input"),
        ({"expression": "days", "limits": {"Days": [0, 1]}}, "Did you mean 'days'"),
        ({"expression": "days", "limits": {"days": [1, 1]}}, "low first"),
        ({"expression": "pi*days", "constants": ["pi"]}, "`pi` in backticks"),
        ({"expression": '(soil == "cl ")'}, "Did you mean 'CL'"),
        ({"expression": "2*soil"}, "holds text"),
        ({"expression": '(days == "7")'}, "not a text input"),
        ({"expression": "a*log(-days)", "constants": ["a"]}, "undefined on some rows"),
    ],
)
def test_a_wrong_formula_is_refused_with_its_cause(X, settings, message):
    with pytest.raises(SettingError, match=message):
        FormulaRegressor(**settings).fit(X.assign(soil="CL"), X.days)


def test_the_inputs_that_it_reads_are_named_for_the_filter():
    settings = FormulaSettings.checked({"expression": "a*days + cement", "fit": ["a"]})
    assert settings.named_inputs() == ["days", "cement"]


def test_a_column_called_pi_is_not_taken_for_the_number(X):
    with pytest.raises(SettingError, match=r"number 3\.14159.*`pi` in backticks"):
        FormulaRegressor(expression="2*pi").fit(X.assign(pi=X.days), X.days)
    assert_allclose(FormulaRegressor(expression="2*pi").fit(X, X.days).predict(X), 2 * np.pi)


@pytest.mark.parametrize("name", ["pi", "PI", "e", "log", "ln", "min", "inf", "nan", "t1", "1e3"])
def test_a_name_like_a_built_in_one_is_fitted_printed_and_read_back(X, name):
    table, y = X.rename(columns={"days": name}), 3 * X.days + np.pi * np.log(X.cement)
    text = f"exp*`{name}` + sqrt*log(cement)"
    model = FormulaRegressor(expression=text, constants=["exp", "sqrt"]).fit(table, y)
    assert_allclose(FormulaRegressor(expression=model.equation_).fit(table, y).predict(table), y)


@pytest.mark.usefixtures("all_digits")
def test_no_constant_is_fitted_to_a_pooled_level_alone(X):
    X = X.assign(soil=["peat", "peat", "silt", *["CL"] * 57])
    y = X.days + 50 * (X.soil != "CL")

    def predict(text, constants):
        return FormulaRegressor(expression=text, constants=[*constants]).fit(X, y).predict(X)

    slope = X.days @ y / (X.days @ X.days)
    assert_allclose(predict('a*days + b*(soil == "peat")*log(cement)', "ab"), slope * X.days)
    assert_allclose(predict('a*days + 50*(soil == "peat") + 50*(soil == "silt")', "a"), y)
    assert_allclose(predict('a*days + b*((soil == "peat") + (soil == "silt"))', "ab"), y)
