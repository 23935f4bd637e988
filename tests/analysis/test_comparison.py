import numpy as np
import pytest
from scipy import stats

from soilcli.analysis.comparison import paired_rows, paired_splits


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    y = rng.normal(50, 10, 30)
    return y, y + rng.normal(0, 1, 30), y + rng.normal(0, 3, 30)


def test_overlapping_splits_widen_the_plain_t_test():
    a, b = np.random.default_rng(0).normal([[5], [7]], 0.5, (2, 10))
    t = stats.ttest_rel(a, b).statistic / np.sqrt(1 + 10 * 0.2 / 0.8)
    assert paired_splits(a, b, 0.2).p_value == pytest.approx(2 * stats.t.sf(abs(t), 9))
    assert [paired_splits(*pair, 0.2).verdict for pair in ((a, b), (b, a))] == ["better", "worse"]


def test_rows_are_compared_by_a_t_test_of_squared_errors(rows):
    y, a, b = rows
    result = paired_rows(y, a, b, np.arange(30))
    assert result.p_value == pytest.approx(stats.ttest_rel((a - y) ** 2, (b - y) ** 2).pvalue)
    rmse_a, rmse_b = (np.sqrt(np.mean((p - y) ** 2)) for p in (a, b))
    assert result.low < result.difference == pytest.approx(rmse_a - rmse_b)


def test_copies_within_a_group_add_no_evidence(rows):
    copied = paired_rows(*(np.repeat(v, 6) for v in (*rows, np.arange(30))))
    assert (copied.n, copied.p_value) == (30, pytest.approx(paired_rows(*rows).p_value))


@pytest.mark.filterwarnings("error")
def test_no_verdict_without_evidence(rows):
    y, a, b = rows
    results = [
        paired_splits([1.0], [9.0], 0.2),
        paired_splits([1, 2, 3], np.array([1, 2, 3]) * (1 + 1e-13), 0.2),
        paired_rows(y, a, a),
        paired_rows(y, a, b, np.zeros(30)),
        paired_rows(y, a, b * np.nan),
    ]
    assert {result.verdict for result in results} == {"no clear difference"}
