from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilcli import InputError
from soilcli.expression.parse import parse
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.interval import Interval
from soilcli.models.known import with_known
from soilcli.models.predictor import GROUP
from tests.models.tables import columns_of, model_of

DOSES = pd.DataFrame({"cement": np.linspace(2, 12, 21)})
TESTS = np.array([2, 10, 18])


def line(interval, group="site"):
    model = model_of(DOSES, interval)
    return replace(model, predictor=ExpressionPredictor(parse("300 + 40*cement")), group=group)


def adjusted(model, y, tests=TESTS, **more):
    return with_known(model, columns_of(DOSES.iloc[tests].assign(**more)), y[tests])


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize(("soil_sd", "scatter"), [(45, 20), (0, 50)])
def test_coverage_holds_and_the_interval_narrows_as_far_as_soils_differ(soil_sd, scatter):
    rng, rest = np.random.default_rng(0), np.setdiff1d(range(21), TESTS)
    total = np.hypot(soil_sd, scatter)
    model, found = line(Interval(0.9, 1.645 * total, correlation=(soil_sd / total) ** 2)), []
    before = model.predicted(columns_of(DOSES))
    for _ in range(150):
        y = before + rng.normal(0, soil_sd) + rng.normal(0, scatter, 21)
        forecast = adjusted(model, y).forecast(columns_of(DOSES))
        found.append(np.array([y, before, forecast.predicted, *forecast.bounds()])[:, rest])
    y, before, after, lower, upper = np.hstack(found)
    assert 0.87 < np.mean((lower <= y) & (y <= upper)) < 0.97
    assert rms(after - y) < (0.6 if soil_sd else 1.1) * rms(before - y)
    if soil_sd:
        assert np.mean(upper - lower) < 0.85 * 2 * model.interval.margin


@pytest.mark.parametrize(
    "interval", [Interval(0.9, 10.0, shift=100.0), Interval(0.9, 0.02, log=True), None]
)
def test_a_soil_far_from_the_table_is_followed_even_without_groups(interval):
    model = line(interval, group=None)
    y = 0.6 * model.predicted(columns_of(DOSES))
    forecast = adjusted(model, y).forecast(columns_of(DOSES))
    assert rms(forecast.predicted / y - 1) < (0.05 if interval else 0.2)
    if interval:
        lower, upper = forecast.bounds()
        assert ((lower <= y) & (y <= upper)).all()


def test_tests_that_disagree_widen_the_interval():
    model = line(Interval(0.9, 30.0))
    y = model.predicted(columns_of(DOSES)) + 80 * np.resize([1, 1, -1], 21) * np.resize([1, -1], 21)
    assert (adjusted(model, y, np.arange(6)).forecast(columns_of(DOSES))).margins.min() > 30


def test_tests_adjust_only_the_rows_of_their_soil():
    model, rows = line(Interval(0.9, 50.0)), {"cement": np.full(3, 7.0)}
    y, rows["site"] = model.predicted(columns_of(DOSES)) + 60, np.array(["P", "", "Q"])
    changed = adjusted(model, y, site="P").predict(rows)["upper"] != model.predict(rows)["upper"]
    assert changed.tolist() == [True, True, False]
    assert adjusted(model, y).adjusts(rows).all()
    assert adjusted(model, y, site=["P", "P", "Q"]).adjusts(rows).tolist() == [True, False, True]


def test_the_range_gains_the_tests():
    model, rows = line(Interval(0.9, 50.0)), {"cement": np.array([20.0, 5.0, 22.0])}
    known = with_known(model, rows, np.array([1100, np.nan, 1200]))
    check = known.judge({"cement": np.array([21.5, 30])})
    assert check.in_range.tolist() == [True, False] and known.box["cement"] == (2, 22)
    assert known.domain.mixes.describe(check.nearest[0], "UCS").startswith("known row 3:")


def test_a_test_at_which_the_model_is_undefined_is_passed_over():
    model = replace(line(Interval(0.9, 1.0)), predictor=ExpressionPredictor(parse("log(cement)")))
    rows, y = {"cement": np.array([-1.0, 5.0])}, np.array([9.0, 2.0])
    alone = with_known(model, {"cement": np.array([5.0])}, y[1:])
    assert_array_equal(with_known(model, rows, y).predicted(rows), alone.predicted(rows))
    assert with_known(model, {"cement": np.array([-1.0])}, y[:1]) is model


def test_tests_never_shrink_the_range():
    grid = product(range(30, 84, 3), (3, 6, 9, 12), (7, 14, 28))
    model = model_of(pd.DataFrame(grid, columns=["LL", "cement", "days"], dtype=float))
    tests = {"LL": np.full(2, 55.0), "cement": np.array([4.5, 10.5]), "days": np.array([7.0, 21])}
    rows = tests | {"days": tests["days"][::-1]}
    assert model.judge(rows).in_range.all()
    assert with_known(model, tests, np.array([55.0, 56])).judge(rows).in_range.all()


@pytest.mark.parametrize(
    ("result", "message"), [(np.nan, "Fill in"), (-5, "row 1: .* cannot take")]
)
def test_a_test_that_cannot_be_used_is_refused(result, message):
    with pytest.raises(InputError, match=message):
        with_known(line(Interval(0.9, 1.0, shift=1.0)), {"cement": [5.0]}, np.array([result]))


def test_a_run_is_adjusted_in_the_api_and_by_both_commands(fitted, command, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.concat(DOSES[::2].assign(site=site) for site in "ABCDEFGH").reset_index(drop=True)
    factors = np.repeat([0.8, 1.2, 0.9, 1.1, 1.0, 0.7, 1.3, 1.2], 11)
    table["UCS"] = (300 + 40 * table["cement"]) * factors + rng.normal(0, 8, 88)
    own = table.query("site == 'H'")
    tests, rest = own[1::4], own.drop(own.index[1::4])
    models = {name: {"type": name} for name in ("gpr", "linear")}
    models["blend"] = {"type": "ensemble", "members": ["gpr", "linear"]}
    split = {"method": "cross_validation", "group": "site", "folds": 3}
    run = fitted(table.drop(own.index), models=models, split=split)

    before, after = (run.evaluate(rest, known=known) for known in (None, tests))
    assert (after.metrics["rmse"] < 0.4 * before.metrics["rmse"]).all()
    assert (after.metrics["width"] < before.metrics["width"]).all()
    blind = run.evaluate(rest.assign(UCS=1.0), known=tests).predictions
    assert_array_equal(blind[["predicted", "upper"]], after.predictions[["predicted", "upper"]])

    def with_group(rows):
        return {"cement": rows["cement"].to_numpy(), GROUP: rows["site"].to_numpy(str)}

    exact = run.model(model="gpr").predictor.with_rows(with_group(tests), tests["UCS"].to_numpy())
    expected = run.predict(rest, model="gpr", known=tests)
    assert_allclose(expected["predicted"], exact.predict(with_group(rest)))

    tests.drop(columns="site").to_csv(tmp_path / "tests.csv", index=False)
    rest.rename(columns={"cement": "OPC"}).to_csv(tmp_path / "rest.csv", index=False)
    for name in ("predict", "evaluate"):
        options = "--known=tests.csv", "--map=OPC=cement", "--model=gpr", f"--output={name}.csv"
        assert "3 known tests" in command(name, run.path, "rest.csv", *options).stderr
        assert_allclose(pd.read_csv(tmp_path / f"{name}.csv")["upper"], expected["upper"])
