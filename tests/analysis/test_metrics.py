import math

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from soilcli.analysis.metrics import METRICS, score


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_metrics_match_scikit_learn_and_scipy(unit):
    rng = np.random.default_rng(0)
    y = unit * rng.uniform(10, 90, 50)
    p = y * rng.uniform(0.7, 1.3, 50)
    rmse, r2 = metrics.root_mean_squared_error(y, p), metrics.r2_score(y, p)
    line = stats.linregress(y, p)
    (k,), (lost,), *_ = np.linalg.lstsq(p[:, None], y)
    through_origin = 1 - lost / (len(y) * y.var())
    potential = sum((abs(b - y.mean()) + abs(a - y.mean())) ** 2 for a, b in zip(y, p, strict=True))
    expected = {
        "rmse": rmse,
        "mae": metrics.mean_absolute_error(y, p),
        "mse": metrics.mean_squared_error(y, p),
        "r2": r2,
        "msle": metrics.mean_squared_log_error(y, p),
        "rmsle": metrics.root_mean_squared_log_error(y, p),
        "r": line.rvalue,
        "rse": 1 - r2,
        "rrmse": rmse / y.mean(),
        "nse": r2,
        "rho": rmse / y.mean() / (1 + line.rvalue),
        "slope": line.slope,
        "mape": 100 * metrics.mean_absolute_percentage_error(y, p),
        "bias": p.mean() - y.mean(),
        "a20": np.mean((y / p >= 0.8) & (y / p <= 1.2)),
        "a10": np.mean((y / p >= 0.9) & (y / p <= 1.1)),
        "vaf": 100 * metrics.explained_variance_score(y, p),
        "ia": 1 - sum((y - p) ** 2) / potential,
        "k": k,
        "k_prime": np.linalg.lstsq(y[:, None], p)[0][0],
        "rm": line.rvalue**2 * (1 - math.sqrt(line.rvalue**2 - through_origin)),
    }
    scores = score(y, p)
    assert scores.values == pytest.approx(expected, rel=1e-9, abs=0)
    assert not scores.reasons


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("y", "p", "undefined", "reason"),
    [
        ([1, 2, 4], [-0.5, 2, 3], "msle rmsle", "negative"),
        ([0.1, 0.1, 0.1], [1, 2, 3], "r2 r rse nse rho slope vaf ia rm", "all equal"),
        ([1, 2, 4], [2, 2, 2], "r rho rm", "predictions are all equal"),
        ([0, 2, 4], [1, 2, 3], "mape", "zero"),
        ([1, 2, 4], [0, 0, 0], "r rho k rm", "predictions are all"),
        ([1, 2, 3], [3, 2, 1], "rho", "-1"),
        ([2], [3], "r2 r rse nse rho slope vaf ia rm", "one row"),
        ([1, 2], [1, math.inf], " ".join(METRICS), "1 of 2 predictions"),
        ([], [], " ".join(METRICS), "no rows"),
    ],
)
def test_an_undefined_metric_is_empty_and_has_a_reason(y, p, undefined, reason):
    scores = score(y, p)
    empty = {name for name, value in scores.values.items() if math.isnan(value)}
    assert empty == set(scores.reasons) == set(undefined.split())
    assert all(reason in text for text in scores.reasons.values())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("y", "p", "a20"),
    [(100, 124, 1), (100, 82, 0), (0.08, 0.1, 1), (3.6, 3, 1), (1, 0, 0), (0, 0, 1), (1, -1, 0)],
)
def test_a20_is_measured_over_predicted_with_its_limits_included(y, p, a20):
    assert score([y], [p]).values["a20"] == a20


def test_overflow_is_undefined_rather_than_infinite():
    scores = score([1, 2, 3], [1, 2, 1e200])
    assert math.isnan(scores.values["rmse"]) and "too large" in scores.reasons["rmse"]
