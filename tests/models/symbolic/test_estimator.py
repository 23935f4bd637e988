from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate, interval
from soilcli.expression.parse import parse
from soilcli.expression.text import size
from soilcli.models.symbolic.estimator import SymbolicRegressor
from soilcli.models.training import box_of

RANGES = {"cement": (0, 12), "days": (1, 90), "water": (10, 40)}


def mixes(n_rows=80, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: rng.uniform(*ends, n_rows) for name, ends in RANGES.items()})


def strength(X, noise=20.0):
    scatter = np.random.default_rng(1).normal(0, noise, len(X))
    return 100 + 400 * X.cement * np.log(X.days + 1) / X.water + scatter


def fitted(X, y, **settings):
    return SymbolicRegressor(**{"max_evaluations": 6000, "random_state": 0} | settings).fit(X, y)


def grid(box, n=13):
    axes = [np.linspace(*ends, n) for ends in box.values()]
    return pd.DataFrame(product(*axes), columns=list(box))


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.fixture(scope="module")
def model():
    return fitted(mixes(), strength(mixes()))


def test_it_is_a_scikit_learn_estimator():
    check_estimator(SymbolicRegressor(max_evaluations=300), on_skip=None)


@pytest.mark.parametrize(
    "formula", ["2.13767025*days^2", "cement/water", "100*days/water - 100", "0.22*water*days^0.8"]
)
def test_it_recovers_a_formula_with_its_digits(formula):
    X = mixes()
    assert fitted(X, evaluate(parse(formula), X)).equation_ == formula


def test_with_tan_it_recovers_the_mohr_coulomb_strength():
    X = mixes().set_axis(["c", "s", "phi"], axis=1)
    y = X.c + X.s * np.tan(np.radians(X.phi))
    model = fitted(X, y, functions=(*SymbolicRegressor().functions, "tan"))
    assert model.equation_.replace("c + ", "").startswith("s*tan(0.01745329")
    assert_allclose(model.predict(X * 1.5), 1.5 * X.c + 1.5 * X.s * np.tan(np.radians(1.5 * X.phi)))


def test_it_predicts_new_rows_to_within_the_noise(model):
    fresh = mixes(500, seed=5)
    assert rmse(model.predict(fresh), strength(fresh, noise=0)) < 20


def test_the_printed_equation_is_the_model(model):
    assert_array_equal(evaluate(parse(model.equation_), mixes()), model.predict(mixes()))


def test_constants_have_few_digits(model):
    constants = [
        node.value for node in model.predictor_.expression.nodes() if node.op == "constant"
    ]
    assert constants == [float(f"{value:.4g}") for value in constants]


def test_each_point_of_the_front_is_larger_and_more_accurate_than_the_last(model):
    X = mixes()
    points = [(size(point), rmse(evaluate(point, X), strength(X))) for point in model.front_]
    assert len(points) > 4
    assert all(a[0] < b[0] and a[1] > b[1] for a, b in pairwise(points))
    assert model.predictor_.expression in model.front_


def test_the_front_starts_with_the_measured_mean(model):
    assert model.front_[0].value == pytest.approx(strength(mixes()).mean(), rel=0.03)


def test_the_history_falls_to_the_most_accurate_equation(model):
    X = mixes()
    assert model.history_ == sorted(model.history_, reverse=True)
    best = rmse(evaluate(model.front_[-1], X), strength(X))
    assert model.history_[-1] == pytest.approx(best, rel=0.1)


@pytest.mark.parametrize("transform", ["none", "log"])
def test_no_point_of_the_front_follows_a_pole_between_the_rows(transform):
    X = mixes()
    y = 1 / (X.water - 25).abs() + 0.01 * X.cement
    box = box_of({name: X[name].to_numpy() for name in X})
    for point in fitted(X, y, transform_target=transform).front_:
        low, high = interval(point, box)
        assert y.min() - 10 * np.ptp(y) <= low <= high <= y.max() + 10 * np.ptp(y)


@pytest.mark.parametrize(("max_size", "transform"), list(product([2, 3, 8, 15], ["none", "log"])))
def test_no_equation_is_larger_than_max_size(max_size, transform):
    model = fitted(mixes(), strength(mixes()), max_size=max_size, transform_target=transform)
    assert max(size(point) for point in model.front_) <= max_size


def test_a_seed_repeats(model):
    assert fitted(mixes(), strength(mixes())).equation_ == model.equation_
    assert model.n_evaluations_ == 6000


@pytest.mark.parametrize("transform", ["none", "log"])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e9), (1e9, 1e-9), (25.4, 6.895)])
def test_units_change_no_more_than_the_rounding(x_unit, y_unit, transform):
    X, y = mixes(), strength(mixes())
    plain = fitted(X, y, transform_target=transform)
    scaled = fitted(X * x_unit, y * y_unit, transform_target=transform)
    assert rmse(scaled.predict(X * x_unit) / y_unit, plain.predict(X)) < 0.2 * rmse(
        plain.predict(X), y
    )


def test_monotonic_holds_against_the_data_and_beyond_it():
    X = mixes()
    y = X.cement * X.days * (120 - X.days) / X.water
    bounds = {"days": (0, 365)}
    directions = {"days": "increasing", "water": "decreasing"}
    model = fitted(X, y, monotonic=directions, bounds=bounds)
    points = grid(box_of({name: X[name].to_numpy() for name in X}) | bounds)
    for point in model.front_:
        values = evaluate(point, points).reshape(13, 13, 13)
        assert np.diff(values, axis=1).min() >= -1e-9
        assert np.diff(values, axis=2).max() <= 1e-9
    assert rmse(model.predict(X), y) < rmse(LinearRegression().fit(X, y).predict(X), y)


def test_positive_holds_where_the_true_formula_turns_negative():
    X = mixes(300)
    y = 10 * X.cement + X.days - 4 * X.water
    X, y = X[y > 0], y[y > 0]
    points = grid(box_of({name: X[name].to_numpy() for name in X}))
    assert fitted(X, y).predict(points).min() < 0
    model = fitted(X, y, positive=True)
    assert all(evaluate(point, points).min() > 0 for point in model.front_)
    assert model.score(X, y) > 0.9


def test_bounds_keep_a_pole_out_of_the_range_of_use():
    X = mixes()
    y = 100 / (50 - X.water)
    assert np.isnan(interval(fitted(X, y).predictor_.expression, RANGES | {"water": (10, 60)})[0])
    model = fitted(X, y, bounds={"water": (10, 60)})
    box = box_of({name: X[name].to_numpy() for name in X}) | {"water": (10, 60)}
    assert np.isfinite(interval(model.predictor_.expression, box)).all()


def test_a_text_input_enters_as_an_indicator():
    X = mixes().assign(soil=["clay", "silt", "sand", "silt"] * 20)
    y = 3 * X.cement + 2 * X.days * (X.soil == "clay")
    model = fitted(X, y)
    assert '(soil == "clay")' in model.equation_
    assert_allclose(model.predict(X), y)


def test_only_the_given_functions_appear():
    model = fitted(mixes(), strength(mixes()), functions=("+", "*", "sqrt"))
    used = {node.op for point in model.front_ for node in point.nodes() if node.args}
    assert used == {"add", "sub", "mul", "sqrt"}


def test_a_time_limit_ends_the_search():
    model = fitted(mixes(), strength(mixes()), max_evaluations=10**9, time_limit=1e-9)
    assert model.n_evaluations_ < 10**4


@pytest.mark.parametrize("n_rows", [10, 30, 200])
def test_noise_mostly_gives_a_constant(n_rows):
    targets = np.random.default_rng(0).normal(50, 5, (7, n_rows))
    assert np.median([fitted(mixes(n_rows), y).size_ for y in targets]) == 1


def test_a_large_table_is_fitted_on_all_its_rows():
    X = mixes(20_000)
    y = 5 * X.cement + 70 + np.random.default_rng(0).normal(0, 30, len(X))
    line = LinearRegression().fit(X[["cement"]], y).predict(X[["cement"]])
    # A fit to the search's sample alone would be off by about 30*sqrt(2/1024) = 1.3.
    assert rmse(fitted(X, y, max_evaluations=1000).predict(X), line) < 0.4


def test_a_design_of_two_replicated_mixes_gives_their_means():
    X = pd.DataFrame({"lime": [0.0, 4.0] * 6})
    y = 100 + 50 * X.lime + np.repeat([-1, 1, -2, 2, 0, 0], 2)
    assert_allclose(fitted(X, y).predict(X[:2]), [100, 300], atol=0.5)


@pytest.mark.parametrize(("X", "y"), [(mixes(), np.full(80, 7.0)), (mixes() * 0, [6, 8] * 40)])
def test_nothing_to_learn_gives_the_mean(X, y):
    assert fitted(X, y).equation_ == "7"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"monotonic": {"dayz": "increasing"}}, "Did you mean 'days'"),
        ({"bounds": {"watter": (0, 1)}}, "Did you mean 'water'"),
        ({"bounds": {"water": (9, 1)}}, r"Write \[low, high\]"),
        ({"monotonic": {"soil": "increasing"}}, "holds text"),
        ({"functions": ("sqr",)}, "Did you mean 'sqrt'"),
        ({"functions": ("sin",)}, "not a function of this model"),
        ({"max_size": 1000}, "max_size"),
        ({"time_limit": 0}, "time_limit"),
        ({"positive": True}, "not positive"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_fix(settings, message):
    X = mixes().assign(soil="clay")
    with pytest.raises(SettingError, match=message):
        fitted(X, -strength(X), **settings)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_short_exact_formula_is_not_hidden_by_long_approximations(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"d": rng.uniform(0.1, 2, 100), "e": rng.uniform(0.4, 1.2, 100)})
    model = SymbolicRegressor(random_state=seed).fit(X, 0.35 * X.d**2 * X.e**3 / (1 + X.e))
    assert model.size_ <= 17
    assert_allclose(model.predict(pd.DataFrame({"d": [5.0], "e": [3.0]})), 0.35 * 25 * 27 / 4, 1e-6)


def test_a_noisy_straight_line_goes_on_straight_beyond_the_rows():
    X = mixes(60)[["cement", "water"]]
    y = 500 + 80 * X.cement - 6 * X.water + np.random.default_rng(2).normal(0, 20, len(X))
    model = SymbolicRegressor(random_state=0).fit(X, y)
    beyond = pd.DataFrame({"cement": [22.0], "water": [25.0]})
    assert model.size_ == 9
    assert_allclose(model.predict(beyond), 500 + 80 * 22 - 6 * 25, 0.02)
