import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soilcli.analysis import statistics


@pytest.fixture
def soils():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.gamma(9, 3, 80) for name in ("LL", "PL", "dose", "days")})
    return frame.assign(
        PI=frame["LL"] - frame["PL"],
        mass=frame["dose"] + rng.normal(0, 1, 80),
        fibre=0.1,
        soil=["clay", "silt"] * 40,
    )


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_shape_matches_scipy_in_any_unit(soils, unit):
    row = statistics.describe(soils[["LL"]] * unit).iloc[0]
    assert row["skewness"] == pytest.approx(stats.skew(soils["LL"], bias=False))
    assert row["kurtosis"] == pytest.approx(stats.kurtosis(soils["LL"], bias=False))


def test_fences_tell_mild_from_extreme_outliers():
    row = statistics.describe(pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, 14, 30]})).iloc[0]
    assert row["q1":].tolist() == [3, 7, -3, 13, -9, 19, 1, 1]


def test_text_is_skipped_and_a_constant_has_no_shape(soils):
    table = statistics.describe(soils).set_index("column")
    assert "soil" not in table.index
    assert table.loc["fibre", ["skewness", "kurtosis"]].isna().all()


def test_correlations_match_scipy(soils):
    r = statistics.correlations(soils).set_index(["column", "other"])["r"]
    assert r["LL", "PI"] == pytest.approx(stats.pearsonr(soils["LL"], soils["PI"]).statistic)
    assert np.isnan(r["LL", "fibre"])


def test_vif_of_a_pair(soils):
    pair = soils[["dose", "mass"]]
    expected = 1 / (1 - stats.pearsonr(pair["dose"], pair["mass"]).statistic ** 2)
    assert statistics.variance_inflation(pair).tolist() == pytest.approx([expected] * 2)


def test_clusters_join_close_pairs_and_exact_relations(soils):
    expected = [["LL", "PL", "PI"], ["dose", "mass"], ["days"], ["fibre"], ["soil"]]
    assert statistics.collinear_clusters(soils) == expected
    assert statistics.collinear_clusters(soils[["soil"]]) == [["soil"]]


def test_the_filter_keeps_the_input_nearer_the_target(soils):
    assert statistics.correlation_filter(soils, soils["mass"], 0.95) == {"dose": "mass"}
    assert statistics.correlation_filter(soils, soils["dose"], 0.95) == {"mass": "dose"}
