import runpy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from openpyxl import load_workbook
from scipy import stats
from scipy.optimize import curve_fit

from soilcli import FormulaRegressor
from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse

pytestmark = pytest.mark.usefixtures("all_digits")

RNG = np.random.default_rng(0)
SOIL = np.array([*np.resize(["CH", "CL", "ML"], 58), "peat", "silt"])
X = pd.DataFrame({"days": RNG.uniform(1, 90, 60), "soil": SOIL})
NOISE = RNG.normal(0, 1, 60)
GROUP = np.select([SOIL == "CH", SOIL == "CL", SOIL == "ML"], [0, 1, 2], 3)
BY_SOIL = np.array([30, 55, 90, 60])[GROUP] * X.days**0.4 + 4 * NOISE
PER_SOIL = {"per_group": ["a"], "group_by": "soil"}


def fit(text, names, y, X=X, **settings):
    model = FormulaRegressor(expression=text, constants=[*names], random_state=0, **settings)
    return model.fit(X, y)


def assert_agrees_with_curve_fit(constants, law, y, start):
    """Both stop near the minimum and take differences for derivatives, so four digits agree."""
    values, covariance = curve_fit(law, X.days.to_numpy(), y, start)
    errors = np.sqrt(np.diag(covariance))
    ends = stats.t.interval(0.95, len(y) - len(start), values, errors)
    found = [(c.value, c.standard_error, c.lower, c.upper) for c in constants]
    assert_allclose(found, np.column_stack([values, errors, *ends])[: len(found)], rtol=1e-4)


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
def test_intervals_are_those_of_curve_fit_in_any_unit(unit):
    def law(days, q, k, c):
        return (q * (1 - np.exp(-k * days)) + c) / unit

    y = 300 * (1 - np.exp(-0.04 * X.days)) + 50 + 8 * NOISE
    constants = fit("q*(1 - exp(-k*days)) + c", "qkc", y * unit).constants_
    assert [c.name for c in constants] == ["q", "k", "c"]
    assert_agrees_with_curve_fit(constants, law, y, [300 * unit, 0.04, 50 * unit])


def test_a_log_target_gives_the_intervals_of_the_logarithms():
    y = 40 * X.days**0.4 * np.exp(0.2 * NOISE)
    constants = fit("a*days^b", "ab", y, transform_target="log").constants_
    assert_agrees_with_curve_fit(constants, lambda x, a, b: np.log(a * x**b), np.log(y), [40, 1])


def test_a_constant_that_comes_out_as_zero_has_the_right_error():
    y = 3 * X.days + NOISE
    y -= stats.linregress(X.days, y).intercept
    a, _ = fit("a + b*days", "ab", y).constants_
    assert a.standard_error == pytest.approx(stats.linregress(X.days, y).intercept_stderr)


def test_constants_that_the_rows_do_not_determine_get_no_interval():
    a, b, c = fit("a*b*days + c", "abc", 3 * X.days + NOISE).constants_
    assert a.lower is b.lower is None
    assert c.standard_error == pytest.approx(stats.linregress(X.days, NOISE).intercept_stderr)
    assert [c.lower for c in fit("a + b*days", "ab", NOISE[:2], X[:2]).constants_] == [None] * 2


def test_constants_per_group_are_those_of_one_joint_curve_fit():
    overall, *groups, b = fit("a*days^b", "ab", BY_SOIL, **PER_SOIL).constants_
    assert [c.level for c in (overall, *groups, b)] == [None, "CH", "CL", "ML", None]
    assert_agrees_with_curve_fit(
        [b, *groups], lambda x, b, *a: np.array(a)[GROUP] * x**b, BY_SOIL, [0.4, 50, 50, 50, 50]
    )
    term = X.days**b.value
    assert (overall.value, overall.lower) == (pytest.approx(term @ BY_SOIL / (term @ term)), None)


def test_a_new_or_pooled_level_takes_the_overall_value_also_in_the_printed_equation():
    model = fit("a*days^b", "ab", BY_SOIL, **PER_SOIL)
    overall, _, clay, _, b = (c.value for c in model.constants_)
    rows = pd.DataFrame({"days": 28.0, "soil": ["CL", "peat", "new"]})
    assert_allclose(model.predict(rows), np.array([clay, overall, overall]) * 28**b)
    assert_allclose(evaluate(parse(model.equation_), rows), model.predict(rows))


def test_groups_far_apart_are_recovered_and_have_no_false_pole():
    a, b = np.array([[0.01, 0.5, 9, 9], [0.02, 0.001, 0.1, 0.1]])[:, GROUP]
    y = X.days / (a + b * X.days)
    model = fit("days/(a + b*days)", "ab", y, per_group=["a", "b"], group_by="soil")
    assert_allclose(model.predict(X)[:58], y[:58], rtol=1e-6)
    assert model.predictor_.poles({"days": (1, 90)}) == []
    assert "for the group CH" in str(model.predictor_.poles({"days": (-0.6, 90)}))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"per_group": ["a"]}, "the rows have no groups"),
        ({"group_by": "soil"}, "under per_group"),
        ({"per_group": ["z"], "group_by": "soil"}, "'z' is not under fit"),
        ({"per_group": ["a"], "group_by": "Soil"}, "Did you mean 'soil'"),
        ({"per_group": ["a"], "group_by": "days"}, r"data\.categories"),
    ],
)
def test_wrong_groups_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        fit("a*days", "a", BY_SOIL, **settings)


def test_too_many_groups_are_refused():
    many = pd.DataFrame({"days": np.arange(3003.0), "soil": (np.arange(3003) // 3).astype(str)})
    with pytest.raises(SettingError, match="1,001 constants"):
        fit("a*days", "a", many.days, many, **PER_SOIL)


def test_a_run_stores_and_shows_the_constants(fitted):
    law = {"type": "formula", "expression": "a*days^b", "fit": ["a", "b"], **PER_SOIL}
    run = fitted(X.assign(UCS=BY_SOIL), models={"law": law})
    table = run.table("constants")
    assert list(table["level"].fillna("")) == ["", "CH", "CL", "ML", ""]
    assert_allclose(table["value"][1:], [30, 55, 90, 0.4], rtol=0.05)
    assert "overall value" in table["note"][0]
    assert "Fitted constants" in (run.path / "report.html").read_text(encoding="utf-8")
    new = run.predict(pd.DataFrame({"days": [28.0], "soil": ["new"]})).iloc[0]
    assert new["predicted"] == pytest.approx(table["value"][0] * 28 ** table["value"][4])
    assert not new["in_range"]


def test_the_groups_of_the_split_are_the_default(fitted):
    law = {"type": "formula", "expression": "a*days^b", "fit": ["a", "b"], "per_group": ["a"]}
    sites = np.resize(list("ABCDEF"), 60)
    y = (20 + 10 * (np.arange(60) % 6)) * X.days**0.4
    table = pd.DataFrame({"days": X.days, "site": sites, "UCS": y})
    run = fitted(table, models={"law": law}, split={"group": "site"})
    constants = run.table("constants")
    known = table["site"].isin(constants["level"])
    expected = y.where(known, constants["value"][0] * X.days**0.4)
    assert 0 < known.sum() < 60
    exported = runpy.run_path(str(next(run.path.rglob("model.py"))))["predict"]
    assert_allclose(run.predict(table)["predicted"], expected)
    assert_allclose(exported(table), expected)
    overall = evaluate(parse(run.table("equations")["equation"][0]), table)
    assert_allclose(overall, constants["value"][0] * X.days**0.4)
    assert_allclose(exported(table[["days"]]), overall)


def test_a_numbered_site_keeps_its_constants_where_pandas_made_floats_of_it(lab, fitted):
    table = lab.assign(site=np.repeat(range(6), 10))
    table["UCS"] += 100 * table["site"]
    law = {"type": "formula", "expression": "a + b*cement*log(days)", "fit": ["a", "b"]}
    split = {"method": "cross_validation", "group": "site"}
    run = fitted(table, models={"law": law | {"per_group": ["a"]}}, split=split)
    expected = run.predictions.query("part == 'train'")[["predicted", "upper"]]
    floats, folder = table.astype({"site": float}), run.model_path("UCS", "law")
    assert_allclose(run.predict(floats)[["predicted", "upper"]], expected)
    assert_allclose(runpy.run_path(folder / "model.py")["predict"](floats), expected["predicted"])
    # The workbook has the constants of a new site, so it must not offer a known site's interval.
    labels = [cell.value for cell in load_workbook(folder / "model.xlsx")["Interval"]["A"]]
    assert "Margin that applies" in labels
    assert "Is the site one of the table?" not in labels
