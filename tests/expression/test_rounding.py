import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LinearRegression

from soilcli import FormulaRegressor, LinearRegressor
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse

RNG = np.random.default_rng(0)
X = pd.DataFrame({"cement": RNG.uniform(2, 12, 50), "density": RNG.uniform(1500, 1900, 50)})
MODELS = [
    LinearRegressor(),
    FormulaRegressor(expression="a*cement + b*density + c", constants=[*"abc"]),
]


@pytest.mark.parametrize("model", MODELS)
def test_a_fit_has_few_digits_and_stays_beside_least_squares(model):
    y = 31.4159 * X.cement + 0.271828 * X.density + np.random.default_rng(1).normal(0, 20, 50)
    printed, exact = parse(model.fit(X, y).equation_), LinearRegression().fit(X, y).predict(X)
    assert printed.rounded(5) is printed
    assert_array_equal(evaluate(printed, X), model.predict(X))
    assert np.linalg.norm(model.predict(X) - exact) < 0.002 * np.linalg.norm(y - exact)


@pytest.mark.parametrize("model", MODELS)
def test_an_exact_fit_keeps_its_digits(model):
    y = 2.13767025 * X.cement + 0.3 * X.density + 70
    assert model.fit(X, y).equation_ == "2.13767025*cement + 0.3*density + 70"
