import numpy as np
import pytest
from numpy.testing import assert_allclose

from soilcli.analysis.conformal import WithheldRows, calibrate
from soilcli.models.interval import signs_of


def withheld(measured, predicted, units=None, distance=0.1, spread=None, inputs=None, log=False):
    measured = np.asarray(measured, dtype=float)
    predicted, distance = (np.full(len(measured), v, dtype=float) for v in (predicted, distance))
    signs = signs_of(predicted, distance, spread, inputs or {}, log)
    units = np.arange(len(measured)) if units is None else units
    return WithheldRows(measured, predicted, signs, units)


def covered(interval, rows):
    lower, upper = interval.around(rows.predicted, interval.calibrated(rows.signs))
    return (lower <= rows.measured) & (rows.measured <= upper)


def test_rows_that_are_alike_get_the_conformal_rank():
    errors = np.arange(1, 20) * (-1) ** np.arange(19)
    lower, upper = calibrate(withheld(errors, 0), 0.9, False).around(np.zeros(1))
    assert_allclose([*lower, *upper], [-18, 18])


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("count", [8, 12])
def test_a_small_table_has_its_coverage(count, log):
    rng = np.random.default_rng(0)

    def rows(n):
        predicted = rng.uniform(100, 500, n)
        return withheld(predicted * rng.lognormal(0, 0.1, n), predicted, log=log)

    shares = [covered(calibrate(rows(count), 0.9, log), rows(200)).mean() for _ in range(100)]
    assert 0.87 <= np.mean(shares) <= 0.94


def test_four_sites_count_as_four():
    rng = np.random.default_rng(0)

    def sites(count):
        site = np.repeat(np.arange(count), 15)
        return site, 300 + rng.normal(0, 30, count)[site] + rng.normal(0, 8, len(site))

    shares = []
    for _ in range(150):
        site, y = sites(4)
        others = [y[site != one].mean() for one in site]
        interval = calibrate(withheld(y, others, site), 0.9, False)
        shares.append(covered(interval, withheld(sites(40)[1], y.mean())).mean())
    assert 0.86 <= np.mean(shares) <= 0.94


@pytest.mark.parametrize("sign", ["size", "distance", "spread", "gaps"])
def test_the_hardest_quarter_is_covered(sign):
    rng = np.random.default_rng(1)

    def rows(n):
        hard = rng.uniform(1, 10, n)
        predicted = 100 * hard if sign == "size" else np.full(n, 500.0)
        sd = np.where(hard > 7.75, 30, 10) if sign == "gaps" else 8 * hard
        given = {
            "distance": {"distance": hard},
            "spread": {"spread": hard},
            "gaps": {"inputs": {"PI": np.where(hard > 7.75, np.nan, 1)}},
        }
        return withheld(rng.normal(predicted, sd), predicted, **given.get(sign, {})), hard > 7.75

    new, hardest = rows(4000)
    inside = covered(calibrate(rows(1000)[0], 0.9, False), new)
    assert 0.87 < inside.mean() < 0.93 and 0.85 < inside[hardest].mean() < 0.95


def test_the_correlation_within_a_site_is_measured():
    rng, site = np.random.default_rng(0), np.repeat(np.arange(400), 5)
    y = rng.normal(0, 2, 400)[site] + rng.normal(0, 2, 2000)
    assert calibrate(withheld(y, 0, site), 0.9, False).correlation == pytest.approx(0.5, abs=0.05)


def test_a_bound_is_negative_only_if_a_measurement_was():
    y, predicted = np.random.default_rng(0).exponential(10, 50), np.array([-30.0, 0, 1, 10])
    lower, upper = calibrate(withheld(y, 10), 0.9, False).around(predicted)
    assert (lower >= 0).all() and (upper > lower).all()
    assert (calibrate(withheld(y - 1, 9), 0.9, False).around(predicted)[0] < 0).all()


def test_undefined_predictions_count_as_the_worst_errors():
    y = np.arange(-10.0, 30)
    predicted = np.where(y < -8, np.nan, 0)
    assert calibrate(withheld(y, predicted), 0.9, False).margin > 27
    assert calibrate(withheld(y, predicted), 0.98, False) is None


def test_there_is_none_from_a_few_rows_or_one_group():
    assert calibrate(withheld(np.arange(5), 2), 0.9, False) is None
    assert calibrate(withheld(np.arange(50), 2, np.zeros(50)), 0.9, False) is None


def test_an_exact_model_has_no_width():
    y = np.arange(1.0, 20)
    assert_allclose(calibrate(withheld(y, y), 0.9, False).around(y), [y, y])
