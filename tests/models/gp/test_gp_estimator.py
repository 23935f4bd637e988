import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mean_absolute_error, root_mean_squared_error
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.gp import PAPER_RMSE, table_7_fits
from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.models.gp.estimator import GPRegressor, draw_constants
from soilcli.models.gp.settings import GPSettings

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.uniform(1, 3, (80, 3)), columns=["LL", "w/c", "days"])
PLANTED = X["LL"] * X["w/c"] + X["days"] / X["LL"]
NOISY = PLANTED + RNG.normal(0, 0.2, 80)


def fit(y=NOISY, inputs=X, **given):
    small = {"population": 60, "generations": 15, "random_state": 0}
    return GPRegressor(**small | given).fit(inputs, y)


def test_it_is_a_scikit_learn_estimator():
    check_estimator(GPRegressor(population=50, generations=8), on_skip=None)


def test_it_finds_a_planted_formula_and_stops():
    model = fit(PLANTED, population=500, generations=200, max_initial_level=2, scale="none")
    assert_allclose(model.predict(X + 5), (X + 5).eval("LL * `w/c` + days / LL"))
    assert len(model.history_) < 200


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"elitism": 0, "brood_size": 1, "selection": "tournament", "tournament_size": 7},
        {"functions": ["+", "*", "/", "^", "sqrt", "log", "exp", "sin"], "protected": False},
        {"functions": ["-", "/", "sqrt", "log"], "initialisation": "grow"},
        {"max_initial_level": 1, "max_operation_level": 1, "constants": 0},
        {"max_operation_level": 17, "population": 10, "generations": 3},
    ],
)
def test_the_history_falls_to_the_error_of_the_printed_equation(given):
    model = fit(**given)
    printed = evaluate(parse(model.equation_), X)
    assert_allclose(printed, model.predict(X), rtol=1e-9)
    assert model.history_[-1] == pytest.approx(root_mean_squared_error(NOISY, printed))
    assert len(model.history_) == model.generations + 1
    assert model.history_ == sorted(model.history_, reverse=True)


def test_absolute_error_ignores_an_outlier_and_the_history_is_still_rmse():
    y = X["LL"] * X["days"] + np.eye(80)[0] * 200
    robust, squared = (fit(y, error=error, scale="none") for error in ("mae", "rmse"))
    assert mean_absolute_error(y, robust.predict(X)) < mean_absolute_error(y, squared.predict(X))
    assert robust.history_[-1] == pytest.approx(root_mean_squared_error(y, robust.predict(X)))


def test_a_seed_repeats_its_equation():
    assert fit().equation_ == fit().equation_ != fit(random_state=1).equation_


def test_extreme_units_give_the_same_short_search():
    assert_allclose(fit(NOISY * 1e9, X * 1e-9).predict(X * 1e-9), fit().predict(X) * 1e9, rtol=1e-6)


@pytest.mark.parametrize(
    ("population", "mutation", "brood", "per_generation"),
    [(500, 0.99, 7, 6930), (300, 0.95, 6, 3492), (250, 0.90, 5, 2362.5)],
)
def test_it_searches_as_much_as_the_reference(population, mutation, brood, per_generation):
    model = fit(population=population, mutation_probability=mutation, brood_size=brood)
    assert model.children_per_generation() == pytest.approx(per_generation)
    assert model.n_evaluations_ == pytest.approx(3 * population + 15 * per_generation, rel=0.01)


def test_only_the_listed_functions_and_constants_are_used():
    model = fit(functions=["max", "/"], constants=[7.5], protected=False, scale="none", runs=2)
    operators = {node.op for node in model.predictor_.expression.nodes()}
    assert operators - {"constant", "variable"} == {"max", "div"}
    assert list(draw_constants(GPSettings.checked({"constants": [7.5, 2]}), RNG)) == [7.5, 2]


@pytest.mark.parametrize(("high", "decimals"), [(1, 5), (1e-9, 14), (1e3, 2)])
def test_drawn_constants_keep_five_decimals_of_their_range(high, decimals):
    settings = GPSettings(constants=20, constant_range=(0, high))
    drawn = draw_constants(settings, np.random.default_rng(0)).tolist()
    assert len(set(drawn)) == 20
    assert all(0 <= value <= high and round(value, decimals) == value for value in drawn)


def test_protection_picks_the_guarded_operators():
    functions = ("/", "div", "sqrt", "log", "+")
    assert GPSettings(functions=functions).operator_names() == ["div0", "sqrt0", "log0", "add"]
    assert GPSettings(functions=functions, protected=False).operator_names()[0] == "div"


def test_a_search_without_one_finite_tree_says_so():
    with pytest.raises(SettingError, match="No tree had a finite error"):
        fit(functions=["log"], constants=0)  # Each scaled input is 0 on some row.


@pytest.mark.parametrize(
    ("given", "setting", "message"),
    [
        ({"functions": ["sqr"]}, "functions", "Did you mean 'sqrt'"),
        ({"functions": ["if_le"]}, "functions", "not a function"),
        ({"functions": []}, "functions", "at least 1"),
        ({"max_initial_level": 7}, "max_operation_level", "at least as large"),
        ({"max_operation_level": 18}, "max_operation_level", "17"),
        ({"elitism": 301}, "elitism", "above population"),
        ({"rank_pressure": 2.5}, "rank_pressure", "less than or equal to 2"),
        ({"constants": -1}, "constants", "greater than or equal to 0"),
        ({"constant_range": [1, 0]}, "constant_range", "lower end first"),
        ({"population": 10**7}, "population", "GiB"),
        ({"brood_size": 10**6}, "brood_size", "GiB"),
        ({"max_initial_level": 16, "max_operation_level": 16}, "max_initial_level", "GiB"),
    ],
)
def test_a_wrong_setting_is_named(given, setting, message):
    with pytest.raises(SettingError, match=message) as caught:
        GPSettings.checked(given)
    assert caught.value.setting == setting


@pytest.mark.parametrize("target", PAPER_RMSE)
def test_table_7_does_as_well_as_the_papers_equations(data_dir, target):
    assert np.median([rmse for rmse, _, _ in table_7_fits(target)]) <= PAPER_RMSE[target]
