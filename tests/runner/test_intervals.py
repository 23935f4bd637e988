from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.models.tables import columns_of

BY_SITE = {"method": "cross_validation", "group": "site"}
TREE = {"tree": {"type": "cart", "min_samples_leaf": 1, "max_depth": 20, "ccp_alpha": 0}}


def widths(model, rows):
    found = model.predict(columns_of(rows))
    return found["upper"] - found["lower"]


@pytest.fixture
def sites():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"cement": rng.uniform(2, 12, 72), "site": np.repeat([*"ABCDEF"], 12)})
    offsets = np.repeat(rng.normal(0, 60, 6), 12)
    return table.assign(UCS=300 + 40 * table["cement"] + offsets + rng.normal(0, 5, 72))


def test_test_rows_have_no_say_in_the_interval(sites, fitted):
    sites["part"] = np.where(sites["site"] < "F", "train", "test")
    changed = sites.assign(UCS=sites["UCS"].where(sites["part"] == "train", -sites["UCS"]))
    split = {"column": "part", "group": "site"}
    first, second = (fitted(table, split=split).model().interval for table in (sites, changed))
    assert first == second and first.shift is not None


def test_a_fold_is_tested_on_bounds_that_its_own_errors_did_not_widen(sites, fitted):
    """A formula without constants is the same in every fold, so only calibration could leak."""
    models = {"given": {"type": "formula", "expression": "300 + 40*cement"}}
    wild = sites.assign(UCS=sites["UCS"].where(sites["site"] != "A", 10 * sites["UCS"]))
    first, second = (
        fitted(table, models=models, split=BY_SITE).predictions.query("part == 'test'")
        for table in (sites, wild)
    )
    assert_allclose(first[["lower", "upper"]][:12], second[["lower", "upper"]][:12])
    assert (second["upper"][12:] > first["upper"][12:]).all()


def test_a_new_site_is_wider_than_one_of_the_table(sites, fitted):
    model = fitted(sites, split=BY_SITE).model()
    rows = pd.DataFrame({"cement": 7.0, "site": ["B", "Z", ""]})
    known, new, unnamed = widths(model, rows)
    assert known < new == unnamed == widths(model, rows[["cement"]])[0]


def test_it_widens_away_from_the_rows_and_at_a_gap(lab, fitted):
    model = fitted(lab, split=None, data={"missing": "fill"}).model()
    rows = pd.DataFrame([(7, 14, 25), (7, 14, 60), (7, np.nan, 25)], columns=list(lab)[:3])
    usual, far, gap = widths(model, rows.astype(float))
    assert far > 1.3 * usual and gap > 1.3 * usual


def test_a_tree_covers_the_truth_between_tested_doses(fitted):
    table = pd.DataFrame(product((0.0, 4, 8), np.arange(20.0, 40)), columns=["cement", "water"])
    table["UCS"] = 300 + 100 * table["cement"] - table["water"]
    model = fitted(table, models=TREE, split=None).model()
    rows = pd.DataFrame({"cement": [4, 1.5, 6.5], "water": 30.0})
    found, truth = model.predict(columns_of(rows)), 270 + 100 * rows["cement"]
    assert truth.between(found["lower"], found["upper"]).all()
    assert widths(model, rows)[0] < 20


def test_eight_mixes_get_an_interval_and_a_coverage(lab, fitted):
    run = fitted(lab[["cement", "UCS"]][:8], split=None)
    assert run.model().interval and run.metrics["coverage"].max() > 0.5
