from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from soilcli.analysis.effects import LocalEffects
from soilcli.analysis.links import Links
from soilcli.analysis.series import MixSeries
from soilcli.models.fold_model import FoldModel


def designed(**levels):
    return pd.DataFrame(product(*levels.values()), columns=list(levels), dtype=float)


def links_of(model):
    return Links(model.domain.mixes.columns)


def effect(model, name, folds=(), logged=False):
    return LocalEffects(model, folds, links_of(model), logged).along(name)


def test_a_sum_of_single_effects_gives_each_of_them_about_the_mean(modelled):
    inputs = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (150, 2)), columns=["a", "b"])
    model, rows = modelled("5*a^2 + b", inputs)
    found = effect(model, "a")
    # The curve is centred on straight lines between its 11 knots.
    expected = 5 * found.points["value"] ** 2 + rows["b"].mean()
    assert_allclose(found.points["predicted"], expected, atol=0.02)
    assert found.moved == [] and found.points["upper"].isna().all()


def test_a_logged_model_accumulates_factors(modelled):
    model, _ = modelled("a^3 * b", designed(a=[1, 2, 4], b=[1, 10, 100]))
    points = effect(model, "a", logged=True).points
    assert_allclose(points["predicted"], 10 * points["value"] ** 3)


def test_cement_has_its_effect_through_a_ratio_that_the_model_reads_instead(modelled):
    inputs = designed(cement=[2, 3, 5, 7], porosity=[20, 30, 40, 50])
    model, _ = modelled("1000/ratio", inputs.eval("ratio = porosity / cement"))
    found = effect(model, "cement")
    assert found.moved == ["ratio"]
    slope = np.mean(1000 / inputs["porosity"])
    assert_allclose(found.points["predicted"], slope * found.points["value"])


def test_shares_keep_their_total_and_the_soil_makes_room(modelled):
    inputs = designed(ash=[0, 10, 20, 30], cement=[0, 2, 4]).eval("soil = 100 - ash - cement")
    model, _ = modelled("900 - 5*soil + ash", inputs)
    mixes = model.domain.mixes.columns
    moved = links_of(model).move(["cement"]).of(mixes, {"cement": np.full(12, 3.0)})
    assert_allclose(sum(moved.values()), 100)
    assert_allclose(moved["ash"], mixes["ash"])
    points = effect(model, "cement").points
    assert_allclose(points["predicted"].diff()[1:], 5 * points["value"].diff()[1:])


def test_a_property_that_the_dose_changes_follows_it(modelled):
    inputs = designed(dose=np.arange(0, 12.5, 0.5)).eval("LL = 30 + 30*exp(-dose/4)")
    model, rows = modelled("300 + dose - 2*LL", inputs)
    found = MixSeries(model, links_of(model)).dose_curves("dose", None)
    assert found.moved == ["LL"]
    assert_allclose(found.points.set_index("value")["predicted"][rows["dose"]], rows["y"])


def test_the_band_is_the_jackknife_interval_of_the_folds_curves(modelled):
    inputs = designed(a=[1, 2, 3], b=[1, 2, 3])
    folds = [FoldModel(modelled(f"{s}*a + b", inputs)[0].predictor, None) for s in (9, 10, 11)]
    points = effect(modelled("10*a + b", inputs)[0], "a", folds).points
    slope_error = 4.30265 * np.sqrt(2 / 3 * 2)
    assert_allclose(points["upper"] - points["predicted"], slope_error * points["value"], rtol=1e-5)


def test_dose_curves_are_those_of_the_best_tested_series(modelled):
    full = designed(cement=[2, 4, 6, 8], days=[7, 28], water=[20])
    sparse = designed(cement=[2, 8], days=[7, 28], water=[24, 26, 28])
    model, _ = modelled("cement*days - water", pd.concat([sparse, full], ignore_index=True))
    points = MixSeries(model, links_of(model)).dose_curves("cement", "days").points
    assert set(points["other_value"]) == {7, 28}
    assert_allclose(points["predicted"], points["value"] * points["other_value"] - 20)


def test_a_contour_marks_the_corner_that_was_never_tested(modelled):
    inputs = designed(a=range(11), b=range(11)).query("a + b <= 10")
    model, _ = modelled("a + 2*b", inputs)
    points = MixSeries(model, links_of(model)).contour("a", "b").points
    total = points["value"] + points["other_value"]
    assert points["in_range"][total <= 10].all() and not points["in_range"][total > 15].any()


@pytest.mark.parametrize("age", ["days", "Tc"])
def test_a_run_finds_the_dose_and_the_age_and_stores_their_curves(age, fitted, lab):
    run = fitted(lab.rename(columns={"days": age}), split=None)
    assert run.dose_curves[["input", "other"]].drop_duplicates().values.tolist() == [
        ["cement", age]
    ]
    assert run.contours[["input", "other"]].drop_duplicates().values.tolist() == [
        ["cement", "water"]
    ]
    point = run.dose_curves.iloc[20]
    mix = {"cement": point["value"], age: point["other_value"]}
    mix["water"] = run.rows().frame.loc[point["row"], "water"]
    expected = run.predict(pd.DataFrame([mix])).iloc[0]
    for column in ("predicted", "lower", "upper"):
        assert point[column] == pytest.approx(expected[column])
    assert (run.effects["lower"] < run.effects["upper"]).all()
