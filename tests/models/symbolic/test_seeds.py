import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from soilcli import SymbolicRegressor
from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse

RNG = np.random.default_rng(0)
RANGES = {"cement": (2, 12), "days": (3, 90), "water (%)": (20, 40), "pH": (6, 9)}
X = pd.DataFrame({name: RNG.uniform(*ends, 60) for name, ends in RANGES.items()})
Y = (900 * X.cement / X["water (%)"] * X.days**0.3 + 2 * X.days + RNG.normal(0, 10, 60)).round()


def fitted(y=Y, rows=X, **settings):
    return SymbolicRegressor(max_evaluations=4000, random_state=0, **settings).fit(rows, y)


def by_mix_and_age(equation):
    """Return the values with a row for each mix and a column for each age."""
    return np.array([evaluate(equation, X.assign(days=days)) for days in (3, 14, 28, 90)]).T


@pytest.mark.parametrize("transform", ["none", "log"])
def test_every_equation_of_a_product_form_is_separable(transform):
    model = fitted(form="f(cement, `water (%)`) * g(days)", transform_target=transform)
    assert model.score(X, Y) > 0.97
    for point in model.front_:
        assert np.linalg.matrix_rank(by_mix_and_age(point), rtol=1e-10) == 1
        assert "pH" not in point.columns


@pytest.mark.parametrize("transform", ["none", "log"])
def test_a_sum_form_stays_a_sum_although_a_product_fits_better(transform):
    model = fitted(form="f(Cement, water) + g(days)", transform_target=transform)
    assert model.score(X, Y) > 0.8
    assert np.ptp(np.diff(by_mix_and_age(parse(model.equation_))), axis=0).max() < 1e-8


def test_the_written_part_of_a_form_keeps_its_exponent():
    model = fitted(form="days^0.45 * f(cement, `water (%)`)")
    assert_allclose(model.predict(X.assign(days=2 * X.days)), 2**0.45 * model.predict(X))
    assert model.score(X, Y) > 0.95


@pytest.mark.parametrize("transform", ["none", "log"])
def test_a_published_equation_is_refitted_where_the_search_would_not_find_it(transform):
    published = "{}*(cement + 2)^1.4/(1 + exp(-(days - {})/15))*log10(`water (%)` + pH)"
    y = evaluate(parse(published.format(40, 30)), X).round(2)
    model = SymbolicRegressor(max_evaluations=1, transform_target=transform)
    assert model.fit(X, y).score(X, y) < 0.9999
    assert model.set_params(start=published.format(25, 35)).fit(X, y).score(X, y) > 0.999999


def test_a_start_that_breaks_a_rule_gives_an_equation_that_keeps_it():
    model = fitted(start="90*cement*log(days)/`water (%)`")
    assert np.isfinite(model.predict(X.assign(days=0))).all() and model.score(X, Y) > 0.98


@pytest.mark.parametrize("name", ["pH", "soil"])
def test_a_required_input_is_in_every_equation_although_it_does_not_help(name):
    rows = X.assign(soil=["CL", "CH"] * 30)
    model = fitted(rows=rows, required=[name])
    assert all(name in point.columns for point in model.front_)
    assert model.score(rows, Y) > 0.98


def test_bounds_admit_a_form_that_is_undefined_at_zero():
    form = "f(cement, `water (%)`) * log(days)"
    with pytest.raises(SettingError, match="under bounds"):
        fitted(form=form)
    assert fitted(form=form, bounds={"days": (1, 120)}).score(X, Y) > 0.9


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"form": "f(cemnt) * g(days)"}, "Did you mean 'cement'"),
        ({"form": "f(cement) * sqr(days)"}, "Did you mean 'sqrt'"),
        ({"form": "f(cement) * f(days)"}, "another letter"),
        ({"form": "f(cement/days)"}, "a list of inputs"),
        ({"form": "f() * days"}, "a list of inputs"),
        ({"form": "cement * days"}, "no unknown part"),
        ({"form": "f(days)", "start": "days"}, "either form or start"),
        ({"start": "sin(days)"}, "does not have sin"),
        ({"start": "a*days"}, "'a' is not an input"),
        ({"start": "2*soil"}, "holds text"),
        ({"start": '2*(soil == "peat")'}, "not a level"),
        ({"start": "cement*days + pH", "max_size": 5}, "Raise max_size"),
        ({"required": ["dayz"]}, "Did you mean 'days'"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_fix(settings, message):
    with pytest.raises(SettingError, match=message):
        fitted(rows=X.assign(soil="CL"), **settings)
