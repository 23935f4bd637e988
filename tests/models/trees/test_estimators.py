import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import ShuffleSplit
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from soilcli.errors import SettingError
from soilcli.models.trees.estimators import BoostingRegressor, CartRegressor, ForestRegressor

PLAIN = {
    CartRegressor: DecisionTreeRegressor,
    BoostingRegressor: GradientBoostingRegressor,
    ForestRegressor: RandomForestRegressor,
}
SMALL = [
    CartRegressor(random_state=0),
    BoostingRegressor(n_estimators=15, subsample=0.7, random_state=0),
    ForestRegressor(n_estimators=5, random_state=0),
]


def table(decimals=None, rows=300):
    rng = np.random.default_rng(1)
    X = rng.uniform(40, 46, (rows, 3))
    X = X if decimals is None else X.round(decimals)
    return X, 5 * np.sin(X[:, 0]) + X[:, 1] + rng.normal(size=rows)


@pytest.mark.parametrize("model", SMALL, ids=type)
def test_they_are_scikit_learn_estimators(model):
    check_estimator(model, on_skip=None)


@pytest.mark.parametrize("ours", PLAIN)
def test_defaults_are_those_of_scikit_learn(ours):
    settings = ours().get_params()
    del settings["scale"], settings["transform_target"]
    assert settings.items() <= PLAIN[ours]().get_params().items()


@pytest.mark.parametrize(
    ("ours", "settings"),
    [
        (CartRegressor, {}),
        (CartRegressor, {"max_leaf_nodes": 8, "criterion": "absolute_error"}),
        (CartRegressor, {"ccp_alpha": 0.1, "min_samples_leaf": 0.02, "splitter": "random"}),
        (CartRegressor, {"criterion": "poisson", "max_features": 1, "max_depth": 4}),
        (BoostingRegressor, {"n_estimators": 30}),
        (BoostingRegressor, {"n_estimators": 20, "loss": "huber", "subsample": 0.5}),
        (BoostingRegressor, {"n_iter_no_change": 2, "tol": 0.3, "max_features": "sqrt"}),
        (ForestRegressor, {"n_estimators": 8}),
        (ForestRegressor, {"n_estimators": 8, "max_samples": 0.5, "max_features": 0.7}),
    ],
)
def test_they_agree_with_scikit_learn_on_new_rows(ours, settings):
    X, y = table()
    model = ours(**settings, random_state=3).fit(X[:200], y[:200])
    plain = PLAIN[ours](**settings, random_state=3).fit(X[:200], y[:200])
    assert_allclose(model.predict(X), plain.predict(X), rtol=1e-12)
    assert_allclose(model.feature_importances_, plain.feature_importances_, atol=1e-12)


@pytest.mark.parametrize("model", SMALL, ids=type)
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (0.145037738, 0), (1, 1e9)])
def test_the_units_of_the_inputs_change_no_prediction(model, factor, shift):
    X, y = table(decimals=1)  # Many of the new rows sit on a threshold.
    expected = model.fit(X[:100], y[:100]).predict(X)
    moved = X * factor + shift
    assert_array_equal(model.fit(moved[:100], y[:100]).predict(moved), expected)


@pytest.mark.parametrize("model", SMALL, ids=type)
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_the_target_is_fitted_as_well_in_any_units(model, factor, shift):
    X, y = table()
    expected = model.fit(X, y).score(X, y)
    moved = y * factor + shift
    # Rounding settles ties between splits, and with them a few rows outside a tree's sample.
    assert model.fit(X, moved).score(X, moved) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    "column",
    [
        np.logspace(-40, 9, 200),
        -np.logspace(-12, 9, 200),
        np.append(np.arange(100) * 1e-9, 1e9 + np.arange(100) * 1e-3),
        1e9 + np.random.default_rng(0).random(200),
    ],
)
def test_a_tree_tells_all_values_apart(column):
    X, y = column[:, None], np.random.default_rng(0).normal(size=200)
    assert_array_equal(CartRegressor().fit(X, y).predict(X), y)


@pytest.mark.parametrize(
    ("values", "threshold"),
    [
        ([44.9, 45.0, 45.1, 47.3], 45.05),
        ([4.49e-11, 4.5e-11, 4.51e-11, 4.73e-11], 4.505e-11),
        ([1.2e-12, 1.2e-9, 1.6e-9, 3.7e-2], 1.4e-9),
        ([-7.0, -5.1, 5.3, 6.0], 0.1),
    ],
)
def test_a_threshold_is_the_short_midpoint(values, threshold):
    model = CartRegressor().fit(np.array(values)[:, None], [0, 0, 1, 1])
    assert model.predictor_.expression.value.threshold[0] == threshold


@pytest.mark.parametrize("extra", [[], [np.pi, np.e]])
def test_values_that_differ_by_rounding_alone_are_not_split(extra):
    X = np.array([0.3, 0.1 + 0.2, 0.7, *extra])[:, None]
    assert_array_equal(CartRegressor().fit(X, np.arange(len(X))).predict(X[:2]), [0.5, 0.5])


def test_settings_with_a_unit_are_in_the_units_of_the_target():
    X, y = table()
    tiny = CartRegressor(ccp_alpha=0.2e-18).fit(X, y * 1e-9)
    assert_allclose(
        tiny.predict(X) * 1e9, DecisionTreeRegressor(ccp_alpha=0.2).fit(X, y).predict(X)
    )


def test_the_history_of_a_tree_is_the_error_of_each_smaller_tree():
    X, y = table()
    smaller = [DecisionTreeRegressor(max_leaf_nodes=n).fit(X, y) for n in range(2, 12)]
    expected = [root_mean_squared_error(y, tree.predict(X)) for tree in smaller]
    assert_allclose(CartRegressor().fit(X, y).history_[:10], expected)


@pytest.mark.parametrize(
    ("model", "length"),
    [
        (CartRegressor(max_leaf_nodes=6, criterion="absolute_error"), 5),
        (BoostingRegressor(n_estimators=7), 7),
        (BoostingRegressor(n_estimators=7, loss="quantile", subsample=0.5), 7),
    ],
)
def test_the_history_ends_at_the_training_error(model, length):
    X, y = table()
    model.fit(X, y * 1e-9)
    assert len(model.history_) == length
    assert_allclose(model.history_[-1], root_mean_squared_error(y * 1e-9, model.predict(X)))


def test_a_monotonic_input_is_given_by_name():
    X, y = table()
    X = pd.DataFrame({"soil": np.resize(["CL", "CH"], len(y)), "dose": X[:, 0]})
    rising = X.assign(soil="CL").sort_values("dose")
    predicted = CartRegressor(monotonic_cst={"dose": 1}).fit(X, y).predict(rising)
    assert np.ptp(predicted) > 0 and (np.diff(predicted) >= 0).all()
    with pytest.raises(SettingError, match="Did you mean 'dose'"):
        CartRegressor(monotonic_cst={"dos": 1}).fit(X, y)


@pytest.mark.parametrize(
    ("target", "band", "published"),
    [("CBR", [1.12, 1.43, 1.69], 1.363), ("UCS", [3.78, 4.55, 5.17], 4.3)],
)
def test_eight_leaves_reach_the_known_errors_on_the_harha_table(data_dir, target, band, published):
    rows = pd.read_csv(data_dir / "harha" / "harha.csv")
    X, y = rows[["HARHA", "LL", "PL", "PI", "OMC", "AC", "MDD"]].to_numpy(), rows[target].to_numpy()
    splits = list(ShuffleSplit(200, test_size=24, random_state=0).split(X))

    def percentiles(kind):
        model = kind(max_leaf_nodes=8, random_state=0)
        errors = [
            root_mean_squared_error(y[b], model.fit(X[a], y[a]).predict(X[b])) for a, b in splits
        ]
        return np.percentile(errors, [5, 50, 95])

    ours = percentiles(CartRegressor)
    assert ours[0] < published < ours[2]
    # The two differ only in rows that sit on a threshold, which float32 sends either way.
    assert_allclose(ours, percentiles(DecisionTreeRegressor), rtol=0.01)
    # The known band came from other random splits. From one set of 200 splits to the next,
    # scikit-learn's own 5 % point for CBR moves between 1.14 and 1.21.
    assert_allclose(ours, band, rtol=0.08)


def test_only_rows_on_a_threshold_go_otherwise_than_in_scikit_learn():
    dose = np.arange(121)[:, None] / 10
    y = np.random.default_rng(0).normal(size=121)
    train = np.arange(121) % 4 > 0
    model = CartRegressor().fit(dose[train], y[train])
    plain = DecisionTreeRegressor().fit(dose[train], y[train])
    assert_array_equal(model.predict(dose), plain.predict(dose - 1e-4))


@pytest.mark.parametrize("decimals", [-2, 0, 1, 4])
@pytest.mark.parametrize("splitter", ["best", "random"])
def test_decimal_and_computed_columns_side_by_side_part_the_rows_as_fitted(decimals, splitter):
    rng = np.random.default_rng(decimals + 2)
    X = rng.uniform(-300, 100, (400, 3)).round(decimals) * [1, np.pi, 1]
    X, y = np.column_stack([X, np.zeros(400)]), rng.normal(size=400)
    model = CartRegressor(splitter=splitter, random_state=0).fit(X, y)
    means = pd.Series(y).groupby(list(X.T)).transform("mean")
    assert_allclose(model.predict(X), means)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (CartRegressor(min_samples_split=1), "Write 2 for no limit"),
        (BoostingRegressor(min_samples_split=np.int64(1)), "Write 2 for no limit"),
        (CartRegressor(min_samples_leaf=1.0), "Write 1 for one row"),
        (ForestRegressor(max_samples=1), r"Write 1\.0 for all rows"),
        (BoostingRegressor(n_iter_no_change=2, validation_fraction=0.9999), "holds back all"),
    ],
)
def test_a_count_is_not_taken_for_a_share(model, message):
    with pytest.raises(SettingError, match=message):
        model.fit(*table())


@pytest.mark.parametrize(
    "given", [{"min_samples_split": 1.0}, {"max_features": 1}, {"max_features": 1.0}]
)
def test_one_and_all_mean_what_they_do_in_scikit_learn(given):
    X, y = table()
    expected = DecisionTreeRegressor(**given, max_depth=3, random_state=0).fit(X, y).predict(X)
    model = CartRegressor(**given, max_depth=3, random_state=0)
    assert_allclose(model.fit(X, y).predict(X), expected)
