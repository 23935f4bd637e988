import numpy as np
import pytest

from soilcli.analysis.conformal import conformal_interval


@pytest.mark.parametrize("log", [False, True])
def test_a_new_row_is_covered_at_the_nominal_level(log):
    draws = np.random.default_rng(0).lognormal(3, 1, (4000, 20))
    covered = []
    for y in draws:
        lower, upper = conformal_interval(y[1:], np.full(19, 20.0), 0.9, log).around(20.0)
        covered.append(lower <= y[0] <= upper)
    assert np.mean(covered) == pytest.approx(0.9, abs=0.015)  # Three standard errors.


def test_ninety_percent_needs_nine_rows():
    assert conformal_interval(np.arange(8), np.zeros(8), 0.9, False) is None
    assert conformal_interval(np.arange(9), np.zeros(9), 0.9, False).margin == 8


def test_an_undefined_prediction_counts_as_the_worst():
    predicted = np.array([np.nan, *[0.0] * 18])
    assert conformal_interval(np.arange(19), predicted, 0.9, False).margin == 18
    assert conformal_interval(np.arange(19), predicted, 0.95, False) is None
