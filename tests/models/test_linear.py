import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.models.linear import LinearRegressor


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(10, 60, (80, 3)).round(1), columns=["LL", "PL", "dose"])
    return X, 2 * X.LL - 3 * X.PL + 0.5 * X.dose + rng.normal(size=80)


def test_it_is_a_scikit_learn_estimator():
    check_estimator(LinearRegressor(), on_skip=None)


@pytest.mark.parametrize(("factors", "shift"), [(1, 0), ([1e-9, 1, 1e9], 0), (1, [1e9, 0, 0])])
@pytest.mark.usefixtures("all_digits")
def test_it_predicts_as_scikit_learn_does_in_any_units(table, factors, shift):
    X, y = table
    moved = X * factors + shift
    expected = LinearRegression().fit(X, y).predict(X)
    assert_allclose(LinearRegressor().fit(moved, y).predict(moved), expected, atol=1e-5)


@pytest.mark.usefixtures("all_digits")
def test_collinear_and_constant_inputs_change_no_prediction(table):
    X, y = table
    wide = X.assign(PI=X.LL - X.PL, Gs=2.65, twin=X.dose * 1e-9)
    model = LinearRegressor().fit(wide[:60], y[:60])
    assert_allclose(model.predict(wide), LinearRegression().fit(X[:60], y[:60]).predict(X))
    assert "Gs" not in model.equation_


def test_the_equation_has_plain_coefficients_even_if_scaling_is_asked_for(table):
    X, _ = table
    model = LinearRegressor(scale="minmax").fit(X[["dose"]], 3 * X.dose + 7)
    assert model.size_ == 5
    assert_allclose(evaluate(parse(model.equation_), {"dose": [0.0, 1.0]}), [7, 10])


def test_each_level_gets_its_own_offset_and_a_pooled_one_lies_between_them(table):
    X = table[0].assign(soil=pd.Categorical(np.resize(["CL", "CH"], 80), ["CH", "CL", "ML"]))
    y = X.dose + 10 * (X.soil == "CH")
    model = LinearRegressor().fit(X, y)
    assert_allclose(model.predict(X), y)
    assert_allclose(model.predict(X.assign(soil="ML")), X.dose + 5)
