import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import root_mean_squared_error
from sklearn.utils.estimator_checks import parametrize_with_checks

from soilcli.errors import SettingError, TableError
from soilcli.expression.compiled import CODES
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.models.mep.estimator import MEPRegressor
from soilcli.models.mep.settings import MEPSettings


@pytest.fixture
def X():
    return pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (60, 3)), columns=["a", "b", "c"])


@parametrize_with_checks([MEPRegressor(subpopulation_size=30, generations=10)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("error", ["mse", "mae"])
@pytest.mark.parametrize("crossover", ["uniform", "one_point"])
def test_it_recovers_a_planted_formula_in_its_shortest_form(X, error, crossover):
    y = X.a * X.b + X.a / X.c
    model = MEPRegressor(subpopulation_size=500, error=error, crossover=crossover, runs=3)
    model.set_params(random_state=0).fit(X, y)
    assert_allclose(model.predict(X), y)
    assert model.size_ == 7


@pytest.mark.parametrize("error", ["mse", "mae"])
def test_the_history_ends_at_the_rmse_of_the_printed_equation(tables, error):
    X, y = tables["replicates"]
    model = MEPRegressor(generations=30, error=error, random_state=0).fit(X, y)
    printed = evaluate(parse(model.equation_), {f"x{i}": x for i, x in enumerate(X.T)})
    assert_array_equal(printed, model.predict(X))
    assert len(model.history_) == 30
    assert model.history_[-1] == pytest.approx(root_mean_squared_error(y, printed))
    assert model.history_[-1] < model.history_[0]


@pytest.mark.parametrize(("size", "expected"), [(10, 3 * 10 * 7), (5, 3 * (5 + 6 * 6)), (1, 39)])
def test_it_scores_the_first_generation_and_then_children_in_pairs(X, size, expected):
    settings = {"subpopulations": 3, "subpopulation_size": size, "generations": 7}
    assert MEPRegressor(**settings, runs=2).fit(X, X.a).n_evaluations_ == 2 * expected
    assert MEPSettings.checked(settings).n_individuals == expected


def test_a_seed_repeats_its_result_and_another_does_not(X):
    y = np.sin(X.a) * X.b
    first, again, other = (MEPRegressor(random_state=s).fit(X, y).history_ for s in (0, 0, 1))
    assert first == again != other


def test_very_small_and_very_large_units_give_the_same_fit(X):
    y = X.a * X.b + np.sin(X.c)
    small, large = (
        MEPRegressor(random_state=0).fit(X * unit, y * unit).predict(X * unit) / unit
        for unit in (1e-9, 1e9)
    )
    assert_allclose(small, large, rtol=1e-6)


@pytest.mark.parametrize("function", CODES)
def test_any_function_gives_a_finite_equation_with_the_error_that_the_search_saw(X, function):
    y = X.a**1.5 - np.log(X.b)
    model = MEPRegressor(functions=("+", "-", function), generations=10, random_state=0).fit(X, y)
    assert model.history_[-1] == pytest.approx(root_mean_squared_error(y, model.predict(X)))


def test_a_fixed_constant_is_used_as_given(X):
    model = MEPRegressor(
        variable_probability=0.3, constant_probability=0.2, constants=[9.81], random_state=0
    )
    assert model.fit(X, 9.81 * X.a).equation_ == "9.81*a"


def test_levels_of_a_text_input_are_variables(X):
    table = X.assign(soil=["clay", "silt"] * 30)
    y = X.a + X.b * (table.soil == "clay")
    assert_allclose(MEPRegressor(runs=3, random_state=0).fit(table, y).predict(table), y)


@pytest.mark.parametrize("code_length", [1, 2, 64, 65, 1000])
def test_chromosomes_may_have_any_length_up_to_the_limit(X, code_length):
    y = np.exp(X.a / 3) * X.b
    model = MEPRegressor(code_length=code_length, generations=20, crossover="one_point")
    model.set_params(operator_probability=0.9, variable_probability=0.1, random_state=0).fit(X, y)
    assert model.history_[-1] == pytest.approx(root_mean_squared_error(y, model.predict(X)))


@pytest.mark.parametrize(
    ("settings", "name", "words"),
    [
        ({"functions": ["+", "sqr"]}, "functions", "Did you mean 'sqrt'"),
        ({"functions": ["if_le"]}, "functions", "not a function of this model"),
        ({"functions": []}, "functions", "at least 1"),
        ({"constant_probability": 0.1}, "constant_probability", "add up to 1.1"),
        ({"operator_probability": 1, "variable_probability": 0}, "variable_probability", "first"),
        ({"constant_range": [2, 1]}, "constant_range", "lower end first"),
        ({"constants": 101}, "constants", "100"),
        ({"constants": [1.5] * 101}, "constants", "100"),
        ({"constants": [1.5, "two"]}, "constants", "number"),
        ({"code_length": 1001}, "code_length", "1000"),
        ({"subpopulation_size": 10**8}, "subpopulation_size", "limit of 4 GiB"),
        ({"subpopulations": 10**7}, "subpopulations", "limit of 4 GiB"),
    ],
)
def test_a_wrong_setting_is_named_with_its_cause(settings, name, words):
    with pytest.raises(SettingError, match=words) as refusal:
        MEPSettings.checked(settings)
    assert refusal.value.setting == name


def test_more_variables_than_a_gene_can_name_are_refused():
    with pytest.raises(TableError, match="limit of 3,000"):
        MEPRegressor().fit(np.ones((3, 3001)), [1, 2, 3])
