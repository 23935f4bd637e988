import numpy as np
import pytest
from scipy import stats

from soilcli.analysis.comparison import beats_the_mean, paired_rows, paired_splits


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
        paired_rows(y, a, b * np.nan),
    ]
    assert {result.verdict for result in results} == {"no clear difference"}


@pytest.mark.parametrize(
    "sizes",
    [
        [60, 4, 3, 3, 2, 2, 1, 1],
        [40, 30, 20, 10, 10, 10, 5, 5, 5, 3, 2, 1],
        [30, 30, 30] + [2] * 20,
        [30, 25, 20, 15, 12, 10, 8],
        [3, 1, 6, 2] * 5,
    ],
)
def test_equally_good_models_get_at_most_5_percent_false_verdicts(sizes):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    by_source = rng.normal(0, 1, (1000, 2, len(sizes)))[:, :, groups]
    errors = by_source + rng.normal(0, 0.5, by_source.shape)
    verdicts = [paired_rows(np.zeros(len(groups)), a, b, groups).verdict for a, b in errors]
    assert np.isin(verdicts, ["better", "worse"]).mean() <= 0.05


def test_a_clear_win_on_unequal_groups_is_found():
    groups = np.repeat(np.arange(20), [3, 1, 6, 2] * 5)
    a, b = np.random.default_rng(0).normal(0, [[1], [3]], (2, len(groups)))
    assert paired_rows(np.zeros(len(groups)), a, b, groups).verdict == "better"


@pytest.mark.parametrize("sizes", [[30], [10, 10, 10], [23, 1, 1, 1, 1, 1, 1, 1]])
def test_few_sources_or_one_large_one_give_no_verdict(sizes, rows):
    result = paired_rows(*rows, np.repeat(np.arange(len(sizes)), sizes))
    assert result.verdict == "too few sources to tell" and np.isnan(result.p_value)


def test_a_lucky_test_score_does_not_outweigh_cross_validation(rows):
    y, close, _ = rows
    is_train, useless = np.arange(30) < 15, y[::-1]
    lucky = y[15:].mean() + np.where(np.arange(30) == 20, y - y[15:].mean(), 0)
    assert not beats_the_mean(y, lucky, useless, is_train)
    assert not beats_the_mean(y, useless, close, is_train)
    assert beats_the_mean(y, close, useless, is_train)
    assert beats_the_mean(y, lucky, y * np.nan, is_train)
