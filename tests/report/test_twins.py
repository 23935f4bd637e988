"""The calculator's own JavaScript against the Python that it follows."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from soilcli.locations import PACKAGE
from soilcli.models.ensemble.predictor import Ensemble
from soilcli.models.interval import Factor
from soilcli.models.rescaled import Rescaled, TargetScale
from soilcli.report.calculator import domain_data, interval_data
from tests.models.tables import INTERVALS, WithSpread, blended_mixes, columns_of, model_of, probes


@pytest.fixture
def page(browser):
    page = browser.new_page()
    for name in ("domain.js", "interval.js"):
        page.add_script_tag(path=PACKAGE / "report" / "templates" / name)
    yield page
    page.close()


def records(rows):
    return json.loads(json.dumps(rows.astype(object).where(rows.notna(), None).to_dict("records")))


def test_the_range_is_judged_alike(page):
    table = blended_mixes()
    table.loc[::11, "days"] = float("nan")
    model, rows = model_of(table), probes(table)
    model = replace(model, domain=replace(model.domain, never_together=[["ash", "cement"]]))
    rows.loc[30:, "cement"], rows["clay"] = 0.0, rows["clay"] + rows["cement"] * (rows.index >= 30)
    found = page.evaluate(
        "([domain, rows]) => rows.map((row) => judge(domain, row))",
        [domain_data(model), records(rows)],
    )
    check = model.judge(columns_of(rows))
    assert [one["reason"] for one in found] == check.reason.tolist()
    assert [one["nearest"] for one in found] == check.nearest.tolist()
    assert_allclose([one["distance"] for one in found], check.distance, rtol=1e-12)
    assert all(
        any(kind in reason for reason in check.reason)
        for kind in ("outside", "fit", "near", "both")
    )


@pytest.mark.parametrize("interval", INTERVALS)
def test_the_bounds_are_alike(page, interval):
    table = blended_mixes()
    model = model_of(
        table, replace(interval, factors=[*interval.factors, Factor("spread", 0.6, 9)])
    )
    logged = Rescaled(WithSpread(model.predictor), TargetScale(3.0, 0.02, logged=True))
    blend = Ensemble.of([0.6, 0.4], [logged, model.predictor])
    model = replace(model, predictor=blend, group="site")
    rows = probes(table).dropna(subset="clay")
    rows["site"] = np.resize(["A", "B"], len(rows))
    found = page.evaluate(
        f"""([interval, domain, rows]) => rows.map((row) => {{
          const predicted = ({blend.to_javascript()})(row);
          const spread = ({blend.spread_to_javascript()})(row);
          return bounds(interval, domain, row, predicted, judge(domain, row).distance, spread);
        }})""",
        [interval_data(model), domain_data(model), records(rows.rename(columns={"site": ""}))],
    )
    assert_allclose(np.transpose(found), model.forecast(columns_of(rows)).bounds(), atol=1e-9)
