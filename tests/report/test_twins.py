"""The calculator's own JavaScript against the Python that it follows."""

import json

import pytest
from numpy.testing import assert_allclose

from soilcli.locations import PACKAGE
from soilcli.report.calculator import domain_data
from tests.models.tables import blended_mixes, columns_of, model_of, probes


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.add_script_tag(path=PACKAGE / "report" / "templates" / "domain.js")
    yield page
    page.close()


def records(rows):
    return json.loads(json.dumps(rows.astype(object).where(rows.notna(), None).to_dict("records")))


def test_the_range_is_judged_alike(page):
    table = blended_mixes()
    table.loc[::11, "days"] = float("nan")
    model, rows = model_of(table), probes(table)
    found = page.evaluate(
        "([domain, rows]) => rows.map((row) => judge(domain, row))",
        [domain_data(model), records(rows)],
    )
    check = model.judge(columns_of(rows))
    assert [one["reason"] for one in found] == check.reason.tolist()
    assert [one["nearest"] for one in found] == check.nearest.tolist()
    assert_allclose([one["distance"] for one in found], check.distance, rtol=1e-12)
    assert all(
        any(kind in reason for reason in check.reason) for kind in ("outside", "fit", "near")
    )
