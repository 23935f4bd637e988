"""The mathematics of one process, against scikit-learn, differences and plain refitting."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import boxcox
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, Matern

from soilcli.models.gpr import search
from soilcli.models.gpr.features import starting_features
from soilcli.models.gpr.fitting import fit_process
from soilcli.models.gpr.forward import (
    JITTER,
    Warp,
    covariance,
    feature_values,
    filled,
    same_labels,
    unwarped,
    warped,
)
from soilcli.models.gpr.likelihood import likelihood
from soilcli.models.gpr.mixes import MergedReplicates, Specimens
from soilcli.models.predictor import GROUP


def specimens(n_mixes=30, seed=0, replicates=(1, 2, 3), grouped=True):
    rng = np.random.default_rng(seed)
    mixes = np.repeat(np.arange(n_mixes), np.resize(replicates, n_mixes))
    dose, days, heat = rng.uniform([0, 3, -5], [9, 90, 30], (n_mixes, 3))[mixes].T
    soil = mixes % 4
    y = 9 + 3 * np.sin(dose / 2) + np.log(days) + 0.1 * heat + rng.normal(0, 0.3, len(mixes))
    columns = {"dose": dose, "days": days, "heat": heat}
    if grouped:
        return Specimens.of(columns | {GROUP: soil.astype(str)}, y + soil)
    return Specimens.of(columns, y)


def columns_of(rows):
    return {**rows.columns, GROUP: rows.labels}


def specimen_covariance(process, rows):
    """The covariance of every specimen, with no replicates merged."""
    kernel, points = process.kernel, feature_values(rows.columns, process.features)
    same_mix = (points[:, None] == points).all(axis=2)
    return (
        covariance(kernel, points, points, same_labels(rows.labels, rows.labels))
        + (kernel.mix_noise + JITTER) * same_mix
        + np.diag(kernel.specimen_noise / rows.counts)
    )


def by_plain_algebra(process, rows, new):
    known, at = (feature_values(r.columns, process.features) for r in (rows, new))
    cross = covariance(process.kernel, at, known, same_labels(new.labels, rows.labels))
    weights = np.linalg.solve(specimen_covariance(process, rows), warped(rows.y, process.target))
    return unwarped(cross @ weights, process.target)


@pytest.mark.parametrize("power", [0, 0.5, 1, -0.7])
def test_a_warp_is_box_and_coxs_and_is_undone(power):
    warp, x = Warp(1.0, 4.0, power, 0.2, 0.3, 2.0), np.linspace(-3, 9, 25)
    inside = x[x >= 0]
    assert_allclose(warped(inside, warp), (boxcox((inside + 1) / 4, power) - 0.3) / 2)
    assert (np.diff(warped(x, warp)) > 0).all()
    assert_allclose(unwarped(warped(x, warp), warp), x, atol=1e-12)


@pytest.mark.parametrize("few_centres", [0, 1000], ids=["by SciPy", "by NumPy"])
def test_mean_and_spread_are_scikit_learns_for_the_same_kernel(few_centres, monkeypatch):
    monkeypatch.setattr("soilcli.models.gpr.predictor._FEW_CENTRES", few_centres)
    rows, new = (specimens(seed=seed, replicates=[1], grouped=False) for seed in (0, 1))
    process = fit_process(rows).process
    k, target = process.kernel, process.target
    # Inputs are scaled by the slopes, since scikit-learn's linear kernel has only one.
    scale, noise = k.slopes**0.5, k.mix_noise + k.specimen_noise + JITTER
    kernel = (
        DotProduct(1.0)
        + k.smooth * Matern(scale / k.smooth_rates, nu=1.5)
        + k.rough * Matern(scale / k.rough_rates, nu=0.5)
    )
    known, at = (feature_values(r.columns, process.features) * scale for r in (rows, new))
    oracle = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)
    mean, deviation = oracle.fit(known, warped(rows.y, target)).predict(at, return_std=True)
    # Ours rounds off the rough term's tip, by a thousandth of its variance.
    assert_allclose(process.predict(new.columns), unwarped(mean, target), rtol=1e-3)
    expected = np.sqrt(deviation**2 + noise) * target.deviation * target.unit
    assert_allclose(process.spread(new.columns), expected, rtol=5e-3)


def test_the_likelihood_is_the_normal_density_of_the_covariance():
    rows = specimens(replicates=[1])
    process = fit_process(rows).process
    y, pairs = warped(rows.y, process.target), np.nonzero(same_labels(rows.labels, rows.labels))
    cost = likelihood(process.kernel, process.centres.points, y, rows.counts, pairs).cost
    density = multivariate_normal(cov=specimen_covariance(process, rows)).logpdf(y)
    assert cost == pytest.approx(-density - len(y) / 2 * np.log(2 * np.pi))


@pytest.mark.parametrize("block_rows", [400, 12])
@pytest.mark.parametrize("grouped", [False, True])
def test_the_gradient_matches_differences(monkeypatch, block_rows, grouped):
    monkeypatch.setattr(search, "BLOCK_ROWS", block_rows)
    rows, rng = specimens(grouped=grouped), np.random.default_rng(0)
    rows.columns["days"][:6] = np.nan
    mixes = MergedReplicates.of(replace(rows, y=(rows.y - rows.y.mean()) / rows.y.std()))
    features = starting_features(rows.columns, curved=True)
    objective = search.Objective(mixes, features, search.Prior(), rng)
    vector = rng.normal(0, 0.5, len(objective.reach))
    expected = approx_fprime(vector, lambda v: objective(v)[0], 1e-6)
    assert_allclose(objective(vector)[1], expected, rtol=1e-3, atol=1e-3)


def test_merging_replicates_changes_no_prediction():
    rows, new = specimens(), specimens(seed=1)
    process = fit_process(rows, power=0.5).process
    assert len(process.centres.points) == 30 < len(rows.y)
    assert_allclose(process.predict(columns_of(new)), by_plain_algebra(process, rows, new))


def test_a_left_out_specimen_is_predicted_as_by_solving_without_it():
    rows = specimens()
    rows = replace(rows, counts=np.resize([1.0, 2.0], len(rows.y)))
    fit = fit_process(rows)
    inverse = np.linalg.inv(specimen_covariance(fit.process, rows))
    y = warped(rows.y, fit.process.target)
    expected = unwarped(y - inverse @ y / inverse.diagonal(), fit.process.target)
    assert_allclose(fit.left_out, expected, rtol=1e-5)


def test_further_rows_give_what_solving_with_all_rows_gives():
    rows, tests, new = specimens(), specimens(3, seed=1), specimens(seed=2)
    tests, new = (replace(r, labels=np.full(len(r.y), "new soil")) for r in (tests, new))
    process = fit_process(rows, power=0.5).process
    told = process.with_rows(columns_of(tests), tests.y)
    joined = {name: np.r_[c, columns_of(tests)[name]] for name, c in columns_of(rows).items()}
    expected = by_plain_algebra(process, Specimens.of(joined, np.r_[rows.y, tests.y]), new)
    assert_allclose(told.predict(columns_of(new)), expected)
    assert told.spread(columns_of(new)).mean() < 0.8 * process.spread(columns_of(new)).mean()


def test_a_gap_is_filled_with_its_conditional_mean():
    moments = np.array([[1, 0.8, 0.3], [0.8, 1, 0.1], [0.3, 0.1, 1]])
    means, variances = filled(np.array([[2.0, np.nan, np.nan]]), np.linalg.inv(moments))
    assert_allclose(means, [[2, 1.6, 0.6]])
    assert_allclose(variances, [[0, 1 - 0.8**2, 1 - 0.3**2]])


def test_the_approximation_uses_all_rows():
    rows, new = (specimens(300, seed, [1], grouped=False) for seed in (0, 1))
    exact, sparse = (fit_process(rows, max_rows=n, max_steps=10).process for n in (300, 40))
    few = fit_process(rows.take(np.arange(40))).process
    gap, gap_of_few = (
        np.std(p.predict(new.columns) - exact.predict(new.columns)) for p in (sparse, few)
    )
    assert len(sparse.centres.points) == 40
    assert gap < 0.6 * gap_of_few
