"""What a user of `gpr` can rely on."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import check_estimator

from soilcli import GPRRegressor
from soilcli.exports.python import to_python
from soilcli.models.fitted import FittedModel, Input
from soilcli.models.predictor import GROUP, load, save
from tests import tools

BINDERS = ["</script>", "lime", 'släg "B"']


def mixes(n_rows=60, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "cement": rng.uniform(1, 10, n_rows),
            "days": rng.choice([3.0, 7, 28, 90], n_rows),
            "water": rng.uniform(15, 25, n_rows),
        }
    )


def strength(X):
    return (60 * X.cement**0.8 * X.days**0.25 * (20 / X.water)).to_numpy()


def measured(X, noise=0.04):
    return strength(X) * np.random.default_rng(9).lognormal(0, noise, len(X))


def relative_error(predicted, truth):
    return np.sqrt(np.mean((predicted / truth - 1) ** 2))


def test_it_is_a_scikit_learn_estimator():
    check_estimator(GPRRegressor(max_steps=2), on_skip=None)


def test_an_untested_age_is_interpolated():
    X, new = mixes(), mixes(seed=1).assign(days=14.0)
    assert relative_error(GPRRegressor().fit(X, measured(X)).predict(new), strength(new)) < 0.05


def test_a_target_that_spans_decades_is_predicted_at_every_size():
    X, new = mixes(), mixes(seed=1)
    model = GPRRegressor().fit(X, 1e-9 * np.exp(X.cement) * measured(X, 0.1))
    assert relative_error(model.predict(new), 1e-9 * np.exp(new.cement) * strength(new)) < 0.2


def test_only_a_target_with_negative_values_is_predicted_negative():
    X = mixes()
    y, far = 61 - 6 * X.cement, X.assign(cement=np.linspace(11, 20, len(X)))
    assert GPRRegressor().fit(X, y).predict(far).min() >= 0
    assert GPRRegressor().fit(X, y - 20).predict(far).max() < -20
    with pytest.raises(ValueError, match="never negative"):
        GPRRegressor(target_power=0.5).fit(X, y - 20)


@pytest.mark.parametrize(("n_mixes", "replicates"), [(60, 1), (8, 3), (16, 1)])
@pytest.mark.parametrize("factor", [10, 0.1])
def test_a_misplaced_decimal_point_does_not_change_the_fit(n_mixes, replicates, factor):
    X = pd.concat([mixes(n_mixes)] * replicates, ignore_index=True)
    y = measured(X)
    row = np.argsort(y)[len(y) // 2]
    clean = GPRRegressor().fit(X, y)
    y[row] *= factor
    model = GPRRegressor().fit(X, y)
    assert (list(clean.outliers_), list(model.outliers_)) == ([], [row])
    assert relative_error(model.predict(X), clean.predict(X)) < 0.05
    assert not len(GPRRegressor(outliers="keep").fit(X, y).outliers_)


@pytest.mark.parametrize(
    "X",
    [
        mixes(8),
        mixes(8) * [1e-12, 1e15, 1],
        mixes(8).assign(constant=3.0, empty=np.nan, text="a", year=1e9 + np.arange(8)),
    ],
)
def test_eight_rows_give_a_rising_curve(X):
    model = GPRRegressor().fit(X, measured(mixes(8)))
    line = X.iloc[[0] * 9].assign(cement=np.linspace(X.cement.min(), X.cement.max(), 9))
    predicted = model.predict(line)
    assert (np.diff(predicted) > 0).all()
    assert 50 < predicted[0] < predicted[-1] < 2000


def test_constant_inputs_or_a_constant_target_give_the_mean():
    X = mixes(12)
    assert_allclose(GPRRegressor().fit(X, np.full(12, 7.0)).predict(X), 7)
    assert_allclose(GPRRegressor().fit(X * 0, X.water).predict(X), X.water.mean(), rtol=0.01)


def test_two_inputs_are_found_among_five_hundred():
    X = np.random.default_rng(0).normal(size=(200, 500))
    y = 3 * X[:, 0] - 2 * X[:, 1]
    assert GPRRegressor().fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.9


def test_the_spread_grows_with_size_distance_gaps_and_a_new_soil():
    X, soils = mixes(80), np.arange(80) % 8
    model = GPRRegressor().fit(X, measured(X, 0.08) * np.linspace(0.8, 1.2, 8)[soils], soils)
    row = pd.DataFrame({"cement": [5.0], "days": [28.0], "water": [20.0]})

    def spread(soil=4, **changes):
        return model.predict(row.assign(**changes), [soil], return_std=True)[1][0]

    assert spread(cement=2.0) < spread() < spread(cement=9.0)
    assert min(spread(water=40.0), spread(cement=np.nan), spread(soil="new")) > 1.3 * spread()


def test_the_spread_covers_new_specimens():
    X = mixes(500)
    y = measured(X, 0.08)
    predicted, spread = GPRRegressor().fit(X[:80], y[:80]).predict(X[80:], return_std=True)
    assert 0.85 < np.mean(np.abs(y[80:] - predicted) < 1.645 * spread) < 0.96


@pytest.fixture(scope="module")
def database():
    """A model with every feature, and rows with gaps, levels, and known and new soils."""
    rng, X = np.random.default_rng(2), mixes(110)
    X["binder"], X["fines"] = rng.choice(BINDERS, 110), 2 * X.water + rng.normal(0, 0.5, 110)
    soils = (np.arange(110) // 12).astype(str)
    y = measured(X) * np.where(X.binder == "lime", 0.6, 1)
    X.loc[::3, "water"], X.loc[::9, "fines"], X.loc[90, "binder"] = np.nan, np.nan, None
    predictor = GPRRegressor().fit(X[:80], y[:80], soils[:80]).predictor_
    rows = {name: X[name].to_numpy()[80:] for name in X} | {GROUP: soils[80:]}
    rows["binder"] = X.binder.fillna("").to_numpy(dtype=str)[80:]
    return predictor, rows, y[80:]


def test_levels_count_and_a_gap_is_filled_from_a_related_input(database):
    predictor, rows, y = database
    known = rows["binder"] != ""
    assert relative_error(predictor.predict(rows)[known], y[known]) < 0.1


def test_it_is_stored_as_data_and_predicts_with_numpy_alone(database):
    predictor, rows, _ = database
    script = """
import json, sys
import numpy as np
sys.modules.update(dict.fromkeys(["sklearn", "scipy"]))
from soilcli.models.predictor import load
saved, rows = json.load(sys.stdin)
rows = {name: np.array(column) for name, column in rows.items()}
print(*load(saved).predict(rows), *load(saved).spread(rows))
"""
    case = json.dumps([save(predictor), {name: c.tolist() for name, c in rows.items()}])
    output = subprocess.check_output([sys.executable, "-c", script], input=case, text=True)
    expected = np.r_[predictor.predict(rows), predictor.spread(rows)]
    assert_allclose(np.array(output.split(), float), expected)
    assert save(load(save(predictor))) == save(predictor)


def test_model_py_predicts_the_same(database):
    predictor, rows, _ = database
    inputs = [Input(name, fill=1.0, gap="kept") for name in ["cement", "days", "water", "fines"]]
    inputs.append(Input("binder", fill="lime", levels=BINDERS, gap="kept"))
    module = {}
    exec(to_python(FittedModel("q", "m", "m", predictor, inputs, group="soil")), module)  # noqa: S102
    assert_allclose(module["predict"](rows | {"soil": rows[GROUP]}), predictor.predict(rows))
    as_new_soils = predictor.predict(rows | {GROUP: np.full(30, "")})
    assert_allclose(module["predict"](rows), as_new_soils)


def test_the_javascript_gives_the_same_predictions_and_spreads(database):
    predictor, rows, _ = database
    records = json.dumps(pd.DataFrame(rows).to_dict("records"))
    functions = predictor.to_javascript(), predictor.spread_to_javascript()
    assert all(code.isascii() and "</" not in code for code in functions)
    script = "".join(f"console.log({records}.map({code}).join(' '));" for code in functions)
    output = subprocess.check_output([tools.program("node")], input=script, text=True)
    expected = np.r_[predictor.predict(rows), predictor.spread(rows)]
    assert_allclose(np.array(output.split(), float), expected, rtol=1e-8)
