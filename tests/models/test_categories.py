import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_predict

from soilcli import CartRegressor, EnsembleRegressor, ForestRegressor, LinearRegressor
from soilcli.errors import TableError

DOSE = np.arange(12.0)
KIND = np.resize([1, 2, 7], 12)
Y = 2 * DOSE + 100 * (KIND == 7)
FORMS = [KIND.astype(str), pd.Categorical(KIND), pd.Categorical(KIND.astype(float))]


def table(kind):
    return pd.DataFrame({"dose": DOSE, "kind": kind})


@pytest.mark.parametrize("fitted", FORMS)
@pytest.mark.parametrize("given", [*FORMS, KIND, KIND.astype(float)])
def test_a_category_is_read_as_one_in_any_form(fitted, given):
    assert_allclose(LinearRegressor().fit(table(fitted), Y).predict(table(given)), Y, atol=1e-9)


def test_a_category_is_read_from_an_array_too():
    model = CartRegressor().fit(table(FORMS[0]), Y)
    with pytest.warns(UserWarning, match="feature names"):
        assert_allclose(model.predict(np.column_stack([DOSE, KIND])), Y)


@pytest.mark.parametrize(("given", "message"), [("CLL", "Did you mean 'CL'"), (0, "kind '0'")])
def test_an_unknown_level_is_refused(given, message):
    model = LinearRegressor().fit(table(np.resize(["CL", "CH"], 12)), Y)
    with pytest.raises(TableError, match=message):
        model.predict(table(given))


@pytest.mark.parametrize("wrong", [table(None), table("1")[["dose"]], table("1").iloc[:, ::-1]])
def test_a_missing_or_moved_category_is_refused(wrong):
    with pytest.raises(ValueError, match=r"NaN|feature names"):
        LinearRegressor().fit(table(FORMS[0]), Y).predict(wrong)


def test_folds_may_hold_out_a_declared_level():
    X = table(["peat", *["CL"] * 11])
    ensemble = EnsembleRegressor(members=["linear", LinearRegressor()])
    assert_allclose(ensemble.fit(X, DOSE + 1).predict(X), DOSE + 1)
    predicted = cross_val_predict(LinearRegressor(), X.astype({"kind": "category"}), DOSE + 1, cv=3)
    assert_allclose(predicted, DOSE + 1)


@pytest.mark.parametrize("model", [LinearRegressor(), CartRegressor(), ForestRegressor()])
def test_no_level_gets_a_term_when_all_are_pooled(model):
    X = table(list("aabbccddeeff"))
    assert model.fit(X, 100.0 * (X.kind == "a") + DOSE).predictor_.expression.columns == ["dose"]
    assert np.ptp(model.fit(X[["kind"]], DOSE).predict(X[["kind"]])) == 0


def test_a_level_is_found_in_another_letter_case_as_the_predict_command_finds_it():
    model = LinearRegressor().fit(table(np.where(KIND == 7, "CL ", "CH")), Y)
    assert_allclose(model.predict(table(np.where(KIND == 7, "cl", "CH"))), Y, atol=1e-9)
