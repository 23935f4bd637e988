"""What holds for each model that wraps a library, checked against that library."""

import json
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import TypeAdapter
from sklearn.neural_network import MLPRegressor
from sklearn.utils.estimator_checks import check_estimator

import soilcli
from benchmarks.libraries import library_model
from soilcli.errors import SettingError
from soilcli.exports.python import to_python
from soilcli.models.fitted import FittedModel, Input
from soilcli.models.predictor import load, save
from soilcli.models.registry import MODEL_TYPES
from tests import tools

SMALL = {
    "extra_trees": {"n_estimators": 5},
    "xgboost": {"n_estimators": 20, "learning_rate": 0.3},
    "lightgbm": {"n_estimators": 20, "learning_rate": 0.3},
    "catboost": {"iterations": 20, "learning_rate": 0.3, "depth": 4},
    "svr": {},
    "ann": {"max_iter": 30},
}
BOOSTERS = ["xgboost", "lightgbm", "catboost"]
RISING = {"monotone_constraints": {"lime": 1}}
VARIANTS = [
    *((name, {}) for name in SMALL),
    ("extra_trees", {"bootstrap": True, "max_features": 2, "min_samples_leaf": 3}),
    ("xgboost", {"gamma": 300, "colsample_bytree": 0.7}),
    ("xgboost", {"tree_method": "hist", "colsample_bynode": 0.7}),
    ("xgboost", {"tree_method": "approx", "objective": "reg:absoluteerror", "max_bin": 8}),
    ("xgboost", {"gamma": 1e12}),
    ("lightgbm", {"objective": "regression_l1", "extra_trees": True, "max_depth": 3}),
    ("lightgbm", {"min_split_gain": 1e12}),
    ("catboost", {"loss_function": "MAE", "depth": 9, "rsm": 0.5, "subsample": 0.6}),
    ("catboost", {"border_count": 1, "depth": 8}),
    *(
        ("svr", {"kernel": kernel, "coef0": 0.5, "C": 1})
        for kernel in ("linear", "poly", "sigmoid")
    ),
    ("svr", {"epsilon": 50}),
    ("svr", {"gamma": "scale"}),
    ("ann", {"hidden_layer_sizes": [5, 3], "activation": "tanh", "solver": "adam"}),
    ("ann", {"hidden_layer_sizes": 4, "activation": "logistic", "solver": "sgd", "batch_size": 9}),
]
SOILS = ["</script>", "clay", 'sïlt "B"']


def estimator(name, **settings):
    if name in ("lightgbm", "catboost"):
        pytest.importorskip(name)
    return MODEL_TYPES[name].estimator_class(**{"random_state": 3, **SMALL[name], **settings})


def table(n_rows=120, seed=0, gaps=False):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "lime": rng.integers(9, size=n_rows) * 1.1,
            "w/c": rng.uniform(0.3, 0.7, n_rows).round(3),
            "°C": rng.integers(-4, 5, n_rows) * np.pi,
            "soil": rng.choice(SOILS, n_rows),
        }
    )
    y = 40 + 3 * X["lime"] - 30 * X["w/c"] + X["°C"] + 9 * (X["soil"] == "clay")
    y += rng.normal(size=n_rows)
    if gaps:
        for name in ("lime", "°C", "soil"):
            X.loc[rng.random(n_rows) < 0.15, name] = np.nan
        y += 20 * X["lime"].isna()
    return X, y.to_numpy()


def indicators(X):
    return np.column_stack([X.drop(columns="soil"), *(X["soil"] == soil for soil in SOILS)])


def columns_of(X):
    return {name: X[name].to_numpy() for name in X} | {"soil": X["soil"].fillna("").to_numpy(str)}


def rows_at_thresholds(model, rows):
    """Return rows on each threshold, and on its neighbours as float64 and as float32."""
    node = model.predictor_.expression
    parts = []
    for i, feature in enumerate(node.args):
        if feature.op == "variable":
            exact = np.unique(node.value.threshold[node.value.feature == i])
            exact = exact[np.abs(exact) < 1e30]
            near = [
                np.nextafter(numbers, numbers + step)
                for numbers in (exact, exact.astype(np.float32))
                for step in (-1, 0, 1)
            ]
            values = np.concatenate(near).repeat(3)
            drawn = rows.sample(len(values), replace=True, random_state=0)
            parts.append(drawn.assign(**{feature.value: values}))
    return pd.concat([rows, *parts], ignore_index=True)


def new_rows(name, model):
    rows = table(60, 1, MODEL_TYPES[name].takes_gaps)[0]
    return rows_at_thresholds(model, rows) if name in BOOSTERS else rows


@pytest.mark.parametrize("name", SMALL)
def test_it_is_a_scikit_learn_estimator(name):
    check_estimator(estimator(name), on_skip=None)


@pytest.mark.parametrize(
    ("name", "settings", "gaps"),
    [(*v, gaps) for v in VARIANTS for gaps in {False, MODEL_TYPES[v[0]].takes_gaps}],
    ids=str,
)
def test_the_stored_model_predicts_as_its_library_does(name, settings, gaps):
    X, y = table(gaps=gaps)
    ours = estimator(name, **settings).fit(X, y)
    rows = pd.concat([X, new_rows(name, ours)])
    with warnings.catch_warnings(action="ignore"):
        expected = library_model(name, ours, 6).fit(indicators(X), y).predict(indicators(rows))
    stored = load(json.loads(json.dumps(save(ours.predictor_), allow_nan=False)))
    assert stored.takes_gaps == MODEL_TYPES[name].takes_gaps
    assert_array_equal(stored.predict(columns_of(rows)), ours.predict(rows))
    # XGBoost adds in float32. The solvers of svr and ann magnify the last bits of the scaling.
    tolerance = {"xgboost": 2e-6, "svr": 1e-3, "ann": 1e-6}.get(name, 1e-12)
    assert_allclose(ours.predict(rows), expected, atol=tolerance * y.max(), rtol=0)


@pytest.fixture(scope="module")
def fitted():
    """Each variant with rows to try it on, and one of each type on a log target."""
    cases = []
    for name, settings in [*VARIANTS, *((name, {"transform_target": "log"}) for name in SMALL)]:
        model = estimator(name, **settings).fit(*table(gaps=MODEL_TYPES[name].takes_gaps))
        cases.append((model.predictor_, columns_of(new_rows(name, model))))
    return cases


def test_model_py_predicts_the_same(fitted):
    inputs = [Input(name, fill=0.0, gap="kept") for name in ["lime", "w/c", "°C"]]
    inputs.append(Input("soil", fill=SOILS[0], levels=SOILS, gap="kept"))
    for predictor, rows in fitted:
        module = {}
        exec(to_python(FittedModel("q", "m", "m", predictor, inputs)), module)  # noqa: S102
        assert_allclose(module["predict"](rows), predictor.predict(rows), rtol=1e-12)


def test_the_javascript_predicts_the_same(fitted):
    script = []
    for predictor, rows in fitted:
        code = predictor.to_javascript()
        assert code.isascii() and "</" not in code
        records = json.dumps(pd.DataFrame(rows).to_dict("records"))
        script.append(f"console.log({records}.map({code}).join(' '));")
    lines = subprocess.check_output([tools.program("node")], input="\n".join(script), text=True)
    for (predictor, rows), line in zip(fitted, lines.splitlines(), strict=True):
        assert_allclose(np.array(line.split(), float), predictor.predict(rows), rtol=1e-10)


def test_a_stored_model_predicts_without_its_library(fitted):
    script = f"""
import json, sys
import numpy as np
sys.modules.update(dict.fromkeys({[*BOOSTERS, "sklearn"]}))
from soilcli.models.predictor import load
for saved, rows in json.load(sys.stdin):
    print(load(saved).predict({{name: np.array([value]) for name, value in rows.items()}})[0])
"""
    cases = [(save(p), {name: c[0] for name, c in rows.items()}) for p, rows in fitted]
    lines = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(cases).encode()
    )
    assert_allclose(np.array(lines.split(), float), [p.predict(rows)[0] for p, rows in fitted])


@pytest.mark.parametrize("name", BOOSTERS)
def test_a_large_batch_with_gaps_gives_what_its_parts_give(name):
    model = estimator(name, **{"depth" if name == "catboost" else "max_depth": 2})
    model.fit(*table(gaps=True))
    rows = table(5000, gaps=True)[0]
    assert_array_equal(model.predict(rows)[:100], model.predict(rows[:100]))


def test_a_run_records_its_libraries_and_opens_without_them(lab, experiment, tmp_path, monkeypatch):
    config = experiment(lab, models={name: SMALL[name] for name in ("xgboost", "lightgbm", "svr")})
    lightgbm = pytest.importorskip("lightgbm")
    run = soilcli.run(config, out=tmp_path, jobs=1)
    versions = run.record.versions
    assert run.status == "complete" and versions["lightgbm"] == lightgbm.__version__
    assert {"xgboost", "xgboost-cpu"} & set(versions) and "catboost" not in versions
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    stored = soilcli.load_run(run.path).model("UCS", "lightgbm")
    predicted = stored.predict({name: lab[name].to_numpy() for name in lab})["predicted"]
    assert np.corrcoef(predicted, lab["UCS"])[0, 1] > 0.95
    with pytest.raises(soilcli.InputError, match=r"(?s)models\.lightgbm.*pip install"):
        soilcli.run(config, out=tmp_path / "refused", jobs=1)
    assert not (tmp_path / "refused").exists()


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("factor", [2.0**-34, 2.0**40])
def test_units_do_not_change_the_fit(name, factor):
    X, y = table()
    scaled = X.assign(lime=X["lime"] * factor, **{"w/c": X["w/c"] / factor})
    predicted = estimator(name).fit(scaled, y * factor).predict(scaled) / factor
    assert_allclose(predicted, estimator(name).fit(X, y).predict(X), rtol=1e-5)


@pytest.mark.parametrize("name", SMALL)
def test_a_target_far_from_zero_keeps_its_digits(name):
    X, y = table()
    error = estimator(name).fit(X, y + 1e11).predict(X) - 1e11 - y
    assert np.sqrt(np.mean(error**2)) < 0.3 * y.std()


@pytest.mark.parametrize(("name", "gain"), [("xgboost", "gamma"), ("lightgbm", "min_split_gain")])
def test_penalties_are_in_the_units_of_the_target(name, gain):
    X, y = table()
    unit = 2.0**-30
    small = estimator(name, reg_alpha=20 * unit, **{gain: 200 * unit**2}).fit(X, y * unit)
    plain = estimator(name, reg_alpha=20, **{gain: 200}).fit(X, y)
    assert_allclose(small.predict(X) / unit, plain.predict(X), rtol=1e-5)


@pytest.mark.parametrize("name", SMALL)
def test_a_table_with_nothing_to_learn_gives_the_mean(name):
    X, y = table()
    assert_allclose(estimator(name).fit(X, np.full(len(y), 0.1)).predict(X), 0.1)
    same = np.full((len(y), 2), 0.1)
    assert_allclose(estimator(name).fit(same, y).predict(same), y.mean())


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("n_rows", [2, 3, 5])
def test_a_few_rows_and_an_empty_column_can_be_fitted(name, n_rows):
    X, y = table(n_rows)
    X["untested"] = np.nan if MODEL_TYPES[name].takes_gaps else 0.0
    assert np.isfinite(estimator(name).fit(X, y).predict(X)).all()


@pytest.mark.parametrize("name", SMALL)
def test_a_fit_repeats_prints_nothing_and_leaves_no_file(name, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    first, again = (estimator(name, random_state=2**32 - 1).fit(*table()) for _ in range(2))
    assert save(first.predictor_) == save(again.predictor_)
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", BOOSTERS)
def test_a_monotone_constraint_holds_for_the_named_input(name):
    X, y = table()
    X = X[["soil", "w/c", "lime"]]
    model = estimator(name, **RISING).fit(X, y + 30 * np.sin(X["lime"]))
    curves = [model.predict(X.assign(lime=dose)) for dose in np.linspace(0, 9, 10)]
    assert np.diff(curves, axis=0).min() > -1e-9 and (curves[-1] > curves[0]).all()
    with pytest.raises(SettingError, match="'lime' is not an input"):
        model.fit(X[["w/c"]], y)


@pytest.mark.parametrize("name", ["xgboost", "lightgbm"])
def test_importances_are_the_shares_of_the_total_gain(name):
    X, y = table()
    ours = estimator(name).fit(X, y)
    kind = "total_gain" if name == "xgboost" else "gain"
    theirs = library_model(name, ours, 6).set_params(importance_type=kind).fit(indicators(X), y)
    gains = np.add.reduceat(theirs.feature_importances_, range(4))
    assert_allclose(ours.feature_importances_, gains / gains.sum(), rtol=1e-4)


@pytest.mark.parametrize("name", ["lightgbm", "catboost"])
def test_a_missing_extra_gets_the_install_command(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(SettingError, match=r"pip install .*\[boosting\]"):
        MODEL_TYPES[name].settings_class.checked({})
    with pytest.raises(SettingError, match="not installed"):
        MODEL_TYPES[name].estimator_class().fit(*table())


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("xgboost", {"tree_method": "exact", "colsample_bynode": 0.5}, "or use hist"),
        ("xgboost", {"objective": "reg:absoluteerror", **RISING}, "only with squared error"),
        ("catboost", {"depth": 16, "iterations": 1000}, "Lower depth"),
        ("ann", {"hidden_layer_sizes": [2000, 2000]}, "fewer neurons"),
        ("svr", {}, "at most 20,000 training rows"),
    ],
)
def test_what_cannot_work_is_refused_at_once(name, settings, message):
    with pytest.raises(SettingError, match=message):
        estimator(name, **settings).fit(*table(20_001))


def test_ctrl_c_does_not_leave_a_half_trained_network(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPRegressor, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        estimator("ann", solver="adam").fit(*table())


@pytest.mark.parametrize("name", [*SMALL, "cart", "gbr", "forest"])
def test_the_ends_of_a_search_space_are_valid_settings(name):
    settings = MODEL_TYPES[name].settings_class
    for setting, space in settings.search_space.items():
        for value in space if isinstance(space, list) else (space["low"], space["high"]):
            assert TypeAdapter(settings).validate_python({setting: value}).seconds(100, 5) > 0
