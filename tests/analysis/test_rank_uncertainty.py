import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from soilcli.analysis.sensitivity.importance import ModelAndRows
from soilcli.analysis.sensitivity.ranking import sensitivity
from soilcli.analysis.uncertainty import half_widths, jackknife_errors, resampling_errors
from soilcli.models.fold_model import FoldModel


def table(n_rows, names="abc", seed=0):
    values = np.random.default_rng(seed).uniform(1, 2, (n_rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


def noise(rows, sd):
    return np.random.default_rng(1).normal(0, sd, len(rows))


def run(method, model, rows, seed=0):
    return sensitivity(method, ModelAndRows(model, rows, rows[:0], seed))


def test_the_jackknife_of_a_mean_gives_students_interval():
    x = np.random.default_rng(0).normal(size=7)
    repeats = [[np.delete(x, i).mean()] for i in range(7)]
    low, high = stats.t.interval(0.95, 6, scale=stats.sem(x))
    assert half_widths(jackknife_errors(repeats, 7)) == approx([(high - low) / 2])


def test_an_undefined_repeat_is_left_out():
    widths = half_widths(resampling_errors([[1, 1], [2, np.nan], [4, 2], [np.inf, 4]]))
    assert widths == approx([stats.t.ppf(0.975, 2) * np.std([1, 2, 4], ddof=1)] * 2)


def test_equal_effects_share_a_rank_and_unequal_ones_do_not(fitted):
    rows = table(200, "abcd")
    rows["UCS"] = 30 * rows["a"] + 10 * rows["b"] + 10 * rows["c"] + 3 * rows["d"] + noise(rows, 1)
    run = fitted(rows, split=None)
    assert set(run.sensitivity["method"]) == {"shap", "permutation"}
    for _, found in run.sensitivity.groupby("method"):
        assert found["value"].is_unique
        places = found[["rank", "rank_low", "rank_high"]].to_numpy().tolist()
        assert places == [[1, 1, 1], [2, 2, 3], [2, 2, 3], [4, 4, 4]]
    assert "2 to 3" in (run.path / "tables" / "inputs-UCS.csv").read_text(encoding="utf-8")


def test_the_intervals_of_shap_values_hold_the_truth_in_about_95_percent(modelled):
    def line(inputs, y):
        slopes = np.linalg.lstsq(inputs.assign(one=1.0), y)[0]
        return modelled("{}*a + {}*b + {}*c + {}".format(*slopes), inputs)[0]

    hits, masks = [], [np.arange(60) % 5 == fold for fold in range(5)]
    for seed in range(40):
        inputs = table(60, seed=seed)
        y = inputs @ [8, 4, 2] + np.random.default_rng([seed, 1]).normal(0, 1, 60)
        folds = [FoldModel(line(inputs[~held], y[~held]).predictor, held) for held in masks]
        rows = inputs.assign(y=y)
        found = sensitivity("shap", ModelAndRows(line(inputs, y), rows, rows[:0], 0, folds=folds))
        # The mean distance of a uniform input from its middle is a quarter of its range.
        hits += [abs(f.value - t) < f.margin for f, t in zip(found, [2, 1, 0.5], strict=True)]
    assert 0.9 <= np.mean(hits) < 1


def test_permutation_gives_no_credit_for_noise_that_a_model_has_learned(fitted):
    rows = table(150)
    rows["UCS"] = 10 * rows["a"] + noise(rows, 1)
    models = {"cart": {}, "linear": {}, "both": {"type": "ensemble", "members": ["cart", "linear"]}}
    run = fitted(rows, split=None, models=models, sensitivity="permutation")
    found = run.sensitivity.set_index("input")
    assert (found.loc["a", "low"] > 1.5).all()
    # On its training rows this tree has no error, and shuffling b or c would raise that to 0.7.
    assert (found.loc[["b", "c"], "value"].abs() < 0.2).all()


def test_permutation_says_when_it_has_only_the_training_rows(modelled):
    assert "training rows" in run("permutation", *modelled("a + 2*b + 3*c", table(50)))[0].note


def test_inputs_that_always_move_together_share_a_rank_but_not_in_a_papers_method(modelled):
    rows = table(100, "ab").assign(twin=lambda rows: 2 * rows["a"])
    model, rows = modelled("9*a + 3*b + 0.1*twin", rows)
    assert [each.rank for each in run("shap", model, rows)] == [1, 2, 1]
    for method in ("range", "perturbation"):
        assert [each.rank for each in run(method, model, rows)] == [1, 2, 3]


def test_sobol_intervals_hold_the_true_indices_and_equal_ones_share_a_rank(modelled):
    found = run("sobol", *modelled("a + b + 2*c", table(2000).round(1)))
    for each, truth in zip(found, [1 / 6, 1 / 6, 4 / 6], strict=True):
        assert abs(each.value - truth) < each.margin < 0.05
        assert abs(each.first_order - truth) < each.first_order_margin < 0.05
    assert [(each.rank, each.note) for each in found] == [(2, ""), (2, ""), (1, "")]


@pytest.mark.parametrize("third", ["6 - a - b", "a + 0.3*c"])
def test_sobol_says_when_the_inputs_are_too_correlated(third, modelled):
    rows = table(100).eval(f"c = {third}")
    assert "too correlated" in run("sobol", *modelled("a + b*c", rows))[0].note
