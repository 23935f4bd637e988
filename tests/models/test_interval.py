import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from soilcli.models.ensemble.predictor import Ensemble
from soilcli.models.fitted import FittedModel
from soilcli.models.interval import Interval
from tests.models.tables import (
    INTERVALS,
    WithSpread,
    blended_mixes,
    columns_of,
    model_of,
    probes,
)


@pytest.mark.parametrize("interval", INTERVALS)
def test_chances_agree_with_the_bounds_at_every_level(interval):
    table = blended_mixes()
    forecast = model_of(table, interval).forecast(columns_of(probes(table)))
    for level in (0.5, 0.9, 0.97):
        lower, upper = forecast.bounds(level)
        assert_allclose(forecast.chance_above(upper), (1 - level) / 2)
        assert_allclose(forecast.chance_above(lower)[lower > 0], (1 + level) / 2)
    assert_allclose(forecast.bounds(0.9), forecast.bounds())
    assert (forecast.chance_above(0) == 1).all() == (interval.log or interval.shift is not None)


def test_an_interval_of_one_width_is_read_as_normal():
    table = blended_mixes()
    forecast = model_of(table, Interval(0.9, norm.ppf(0.95) * 5)).forecast(columns_of(table))
    assert_allclose(forecast.chance_above(85), norm.sf(85, forecast.predicted, 5), atol=0.006)


@pytest.mark.parametrize("interval", INTERVALS)
def test_it_is_saved_as_json(interval):
    data = json.dumps(model_of(blended_mixes(), interval).to_data(), allow_nan=False)
    assert FittedModel.from_data(json.loads(data)).interval == interval


def test_a_blend_adds_its_members_disagreement_to_their_spread():
    plain = model_of(blended_mixes()).predictor
    other = replace(plain, expression=plain.expression + 10)
    rows = {"clay": np.array([30.0])}
    assert Ensemble.of([0.5, 0.5], [plain, other]).spread(rows) is None
    blend = Ensemble.of([0.8, 0.2], [WithSpread(plain), other])
    assert_allclose(blend.spread(rows), np.hypot(3, 4))
