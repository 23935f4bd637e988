import numpy as np
import pytest
from gplearn.functions import _function_map
from gplearn.genetic import SymbolicRegressor
from numpy.testing import assert_allclose
from sklearn.metrics import root_mean_squared_error
from sklearn.utils.estimator_checks import check_estimator

from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import variable
from soilcli.models.gplearn import estimator
from soilcli.models.gplearn.estimator import GplearnRegressor, library_estimator, to_expression
from soilcli.models.gplearn.settings import FUNCTIONS, GplearnSettings

RNG = np.random.default_rng(0)
X = RNG.uniform(-2, 2, (60, 2))
Y = X[:, 0] ** 2 - X[:, 1] + RNG.normal(0, 0.1, 60)
SMALL = {"population_size": 60, "generations": 4}


def test_it_is_a_scikit_learn_estimator():
    check_estimator(GplearnRegressor(population_size=60, generations=2), on_skip=None)


def test_names_and_defaults_are_the_librarys():
    ours = library_estimator(GplearnSettings(), 0).get_params()
    fixed = {"warm_start": True, "low_memory": True, "random_state": 0}
    assert ours == SymbolicRegressor().get_params() | fixed
    assert set(FUNCTIONS) == set(_function_map)


def test_converted_programs_equal_gplearns_own_values_also_at_its_guards():
    edges = [0, 0.001, -0.001, np.nextafter(0.001, 1), 0.0005, -0.002, 1.5, -3]
    rows = np.array([(a, b) for a in edges for b in edges])
    search = SymbolicRegressor(
        population_size=300, generations=1, function_set=FUNCTIONS, random_state=0
    ).fit(X, Y)
    for program in search._programs[-1]:
        expression = to_expression(program.program, [variable("a"), variable("b")])
        ours = evaluate(expression, {"a": rows[:, 0], "b": rows[:, 1]})
        assert_allclose(ours, program.execute(rows), rtol=1e-12)


def test_the_fit_is_the_one_that_gplearn_makes_in_a_single_call(monkeypatch):
    monkeypatch.setattr(estimator, "library_estimator", lambda s, _: library_estimator(s, 5))
    model = GplearnRegressor(**SMALL, scale="none").fit(X, Y)
    direct = SymbolicRegressor(**SMALL, random_state=5).fit(X, Y)
    assert_allclose(model.predict(X), direct.predict(X), rtol=1e-12)


def test_the_history_is_rmse_in_the_tables_units_whatever_the_metric():
    model = GplearnRegressor(**SMALL, runs=2, random_state=0).fit(X, 100 * Y)
    assert len(model.history_) == 4
    assert model.history_[-1] == pytest.approx(root_mean_squared_error(100 * Y, model.predict(X)))
    assert model.n_evaluations_ == 2 * 60 * 4


def test_it_stops_at_the_stopping_criterion():
    model = GplearnRegressor(**SMALL, stopping_criteria=10, random_state=0).fit(X, Y)
    assert model.n_evaluations_ == 60


def test_probabilities_that_pass_one_through_rounding_are_accepted():
    rates = {"p_crossover": 0.56, "p_subtree_mutation": 0.34, "p_hoist_mutation": 0.1}
    assert np.cumsum(list(rates.values()))[-1] > 1
    assert len(GplearnRegressor(**SMALL, **rates, p_point_mutation=0).fit(X, Y).history_) == 4


@pytest.mark.parametrize(
    ("given", "setting", "message"),
    [
        ({"p_crossover": 0.99}, "p_crossover", "is 1.02, and gplearn allows at most 1"),
        ({"function_set": ["add", "sqr"]}, "function_set", "Did you mean 'sqrt'"),
        ({"init_depth": [4, 4]}, "init_depth", r"Use \[4, 5\]"),
        ({"const_range": [1, 0]}, "const_range", "lower end first"),
        ({"population_size": 10**8}, "population_size", "GiB"),
        ({"n_jobs": 2}, "n_jobs", "Unknown setting"),
    ],
)
def test_a_wrong_setting_is_named(given, setting, message):
    with pytest.raises(SettingError, match=message) as caught:
        GplearnSettings.checked(given)
    assert caught.value.setting == setting


def test_a_share_of_less_than_one_row_is_refused():
    with pytest.raises(SettingError, match=r"0\.01 of 60 training rows is less than one row"):
        GplearnRegressor(**SMALL, max_samples=0.01).fit(X, Y)
    assert len(GplearnRegressor(**SMALL, max_samples=0.02, random_state=0).fit(X, Y).history_) > 0
