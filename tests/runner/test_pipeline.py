import hashlib
import json
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

import soilcli
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.results.tables import TABLES

EVERY_MODEL = {
    "linear": {"type": "linear", "scale": "minmax"},
    "cart": {"type": "cart", "grid": {"max_leaf_nodes": [2, 8]}},
    "gbr": {"type": "gbr", "n_estimators": 15, "subsample": 0.8},
    "forest": {"type": "forest", "n_estimators": 5},
    "blend": {"type": "ensemble", "members": ["linear", "cart", "gbr", "gp"]},
    "stack": {"type": "ensemble", "members": ["blend", "forest"], "weighting": "stacking"},
    "gp": {"type": "gp", "population": 30, "generations": 4, "runs": 2, "validation": "none"},
    "gplearn": {"type": "gplearn", "population_size": 30, "generations": 2},
    "mep": {"type": "mep", "runs": 2, "trials": [{"generations": 2}, {"generations": 8}]},
    "symbolic": {"type": "symbolic", "max_evaluations": 3000},
    "mine": {"type": "formula", "expression": "a + b*cement*log(1 + days)", "fit": ["a", "b"]},
}


def same_results(first, second, tables=TABLES):
    for name in tables:
        a, b = (run.table(name).drop(columns="seconds", errors="ignore") for run in (first, second))
        assert_frame_equal(a, b, check_exact=True, obj=name)


@pytest.mark.parametrize("transform", ["none", "log"])
def test_what_is_written_is_the_model(lab, fitted, transform):
    run = fitted(lab, models=EVERY_MODEL, transform=transform)
    assert run.status == "complete", run.record.failures
    assert run.models() == list(EVERY_MODEL)
    for name, rows in run.predictions.groupby("model"):
        folder, expected = run.path / "models" / "UCS" / name, rows["predicted"].to_numpy()
        assert_allclose(rows["measured"], lab["UCS"][rows["row"] - 1])
        assert_allclose(runpy.run_path(folder / "model.py")["predict"](lab), expected, rtol=1e-9)
        assert_allclose(run.predict(lab, model=name)["predicted"], expected, rtol=1e-12)
        if name in set(run.equations["model"]):
            text = (folder / "equation.txt").read_text(encoding="utf-8")
            assert_allclose(evaluate(parse(text), lab), expected, rtol=1e-9)
    for row in run.metrics.itertuples():
        rows = run.predictions.query("model == @row.model and part == @row.part")
        pair = rows["measured"], rows["predicted"]
        expected = root_mean_squared_error(*pair), mean_absolute_error(*pair), r2_score(*pair)
        assert_allclose((row.rmse, row.mae, row.r2), expected)


def test_jobs_and_a_rerun_from_the_moved_folder_change_nothing(lab, experiment, tmp_path):
    config = experiment(lab, models=EVERY_MODEL, sensitivity=["perturbation", "impurity"])
    first = soilcli.run(config, out=tmp_path / "runs", jobs=1)
    moved = shutil.move(first.path, tmp_path / "moved")
    config.unlink()
    config.with_suffix(".csv").unlink()
    second = soilcli.run(moved / "config.yaml", out=tmp_path / "runs", jobs=2)
    same_results(soilcli.load_run(moved), second)
    assert second.config == soilcli.load_run(moved).config
    for file in moved.rglob("*.*"):
        assert str(tmp_path).encode() not in file.read_bytes(), file


def test_a_model_does_not_depend_on_what_else_is_in_the_config(lab, fitted):
    alone = fitted(lab, models={"mep": {"type": "mep", "runs": 2, "generations": 8}})
    among = fitted(lab, models={name: EVERY_MODEL[name] for name in ("gbr", "mep")})
    assert among.trials.query("model == 'mep'")["mse"].iloc[1] == alone.trials["mse"].iloc[0]


def test_test_rows_change_no_model_scaler_weight_or_choice(lab, fitted):
    table = lab.assign(part=np.where(lab.index % 5, "train", "test"), wet=lab["water"] * 1.1)
    table.loc[[3, 11], "water"] = np.nan
    changed = table.copy()
    is_test = table["part"] == "test"
    changed.loc[is_test, ["cement", "days", "water", "wet"]] = [500.0, 1.0, -3.0, 9.0]
    changed.loc[is_test, "UCS"] = np.arange(12.0) * 1e4
    keys = {"split": {"column": "part"}, "data": {"missing": "fill", "correlation_filter": 0.9}}
    first, second = (fitted(own, models=EVERY_MODEL, **keys) for own in (table, changed))
    for name in EVERY_MODEL:
        a, b = (
            (run.model_path("UCS", name) / "model.json").read_bytes() for run in (first, second)
        )
        assert a == b, name
    same_results(first, second, ["trials", "weights", "equations", "convergence"])
    assert first.record.targets["UCS"].reason == second.record.targets["UCS"].reason
    assert not first.metrics.equals(second.metrics)


def test_a_sweep_is_chosen_by_validation_or_else_by_training_error(lab, fitted):
    noise = lab.assign(UCS=np.random.default_rng(0).normal(100, 10, len(lab)))
    sweep = {"type": "cart", "grid": {"max_depth": [1, 20]}}
    run = fitted(noise, models={"validated": sweep, "plain": sweep | {"validation": "none"}})
    chosen = run.trials[run.trials["chosen"]].set_index("model")["max_depth"]
    assert chosen.to_dict() == {"validated": 1, "plain": 20}
    assert run.model(model="plain").interval is None
    assert run.record.targets["UCS"].recommended == "validated"


def test_a_blend_is_its_members_weighted_by_out_of_fold_error(lab, fitted):
    members = {name: EVERY_MODEL[name] for name in ("linear", "cart")}
    run = fitted(lab, models=members | {"blend": {"type": "ensemble", "members": list(members)}})
    inverse = run.trials[run.trials["chosen"]].set_index("model")["validation_rmse"][:2] ** -2
    weights = run.weights.set_index("member")["weight"]
    assert_allclose(weights, inverse / inverse.sum())
    predicted = run.predictions.pivot(index="row", columns="model", values="predicted")
    assert_allclose(predicted["blend"], predicted[list(members)] @ weights)


def test_replicates_flatter_a_random_split_and_the_grouped_score_shows_it(lab, fitted):
    mixes = lab.assign(UCS=np.random.default_rng(1).normal(100, 10, len(lab)))
    table = pd.concat([mixes] * 5, ignore_index=True)
    run = fitted(table, models={"cart": {}}, split={"method": "random", "repeats": 3})
    errors = run.summary.query("metric == 'rmse' and part == 'test'").set_index("split")
    assert errors.loc["random", "mean"] < 2 < 8 < errors.loc["grouped", "mean"]
    assert list(errors["n"]) == [3, 3]


def test_a_group_gives_the_score_on_a_new_soil_beside_a_new_mix(lab, fitted):
    table = lab.assign(site=np.repeat(list("abcdef"), 10))
    run = fitted(table, split={"group": "site"})
    parts = run.predictions.groupby(table["site"].to_numpy())["part"].nunique()
    assert (parts == 1).all()
    assert set(run.summary["split"]) == {"new_group", "grouped"}


def test_the_paired_comparison_tells_a_real_gain(lab, fitted):
    exact = {"type": "formula", "expression": "a + b*cement*log(days) + c*water", "fit": [*"abc"]}
    run = fitted(lab, models={"linear": {}, "exact": exact}, split={"folds": 5, "repeats": 2})
    (row,) = run.comparison.itertuples()
    assert (row.model, row.other, row.verdict, row.n) == ("exact", "linear", "better", 10)


def test_a_log_target_has_errors_in_its_own_units_and_a_relative_interval(lab, fitted):
    noise = np.random.default_rng(2).normal(0, 0.1, len(lab))
    run = fitted(lab.assign(UCS=1e-9 * np.exp(lab["cement"] + noise)), transform="log")
    rows = run.predictions
    assert_allclose(rows["predicted"], rows["measured"], rtol=0.4)
    assert_allclose(rows["upper"] / rows["predicted"], rows["predicted"] / rows["lower"])
    assert run.equations["equation"][0].startswith("exp(")


@pytest.mark.usefixtures("all_digits")
def test_the_refit_uses_all_rows_and_leaves_the_scored_model_alone(lab, fitted):
    models = {"linear": {}, "blend": {"type": "ensemble", "members": ["linear"]}}
    plain, refit = fitted(lab, models=models), fitted(lab, models=models, refit="all")
    same_results(plain, refit)
    X = lab.drop(columns="UCS")
    for name in models:
        predicted = refit.model(model=name, final=True).predict(lab)["predicted"]
        assert_allclose(predicted, LinearRegression().fit(X, lab["UCS"]).predict(X))


def test_an_undefined_metric_is_empty_and_says_why(lab, fitted):
    row = fitted(lab.assign(UCS=lab["UCS"] - 600)).metrics.iloc[0]
    assert np.isnan(row["msle"])
    assert "msle" in row["note"]
    assert "negative" in row["note"]


def test_rows_are_left_out_target_by_target_and_listed(lab, fitted):
    table = lab.assign(CBR=lab["UCS"] / 10)
    table.loc[[1, 2, 3], "CBR"] = table.loc[9, "water"] = np.nan
    keys = {"inputs": ["cement", "water"], "targets": ["UCS", "CBR"], "missing": "drop"}
    run = fitted(table, data=keys)
    rows = run.predictions.groupby("target")["row"].agg(set)
    assert set(range(1, 61)) - rows["UCS"] == {10}
    assert set(range(1, 61)) - rows["CBR"] == {2, 3, 4, 10}
    assert "3 rows without CBR left out: rows 2-4." in set(run.audit["message"])


def test_gaps_are_filled_with_the_training_median_on_request(lab, fitted):
    table = lab.assign(water=lab["water"].mask(lab.index < 4))
    run = fitted(table, data={"missing": "fill"})
    rows = run.rows()
    assert_allclose(rows.frame["water"][:4], table["water"][rows.is_train].median())
    assert_allclose(run.predict(table)["predicted"], run.predictions["predicted"])


def test_levels_are_pooled_when_rare_and_refused_when_unknown(lab, fitted):
    soil = np.array(["CL", "CH"] * 29 + ["peat", "silt"])
    table = lab.assign(soil=soil, UCS=lab["cement"] + 100 * (soil == "CH"))
    run = fitted(
        table.assign(part=["test"] * 9 + ["train"] * 50 + ["test"]), split={"column": "part"}
    )
    assert "peat, silt" in run.audit.query("check == 'pooled'")["message"].iloc[0]
    predicted = run.predict(table)
    assert_allclose(predicted["predicted"], table["UCS"], atol=1e-6)
    assert not predicted["in_range"].iloc[-1]
    with pytest.raises(soilcli.InputError, match=r"row 1.*never had the soil 'ML'"):
        run.predict(table.assign(soil="ML"))


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_the_fit_is_as_good_in_any_units(lab, fitted, factor):
    models = {name: EVERY_MODEL[name] for name in ("linear", "cart", "gbr", "gp", "symbolic")}
    plain, scaled = fitted(lab, models=models), fitted(lab * factor, models=models)
    assert_allclose(scaled.metrics["r2"], plain.metrics["r2"], atol=0.02)


def test_any_name_stays_text_and_inside_the_folder(lab, fitted, tmp_path):
    names = {"cement": "=1+1", "days": "γd <script>", "water": "w/c", "UCS": "../x"}
    table = lab.rename(columns=names).assign(E=lab["UCS"] * 2, e=lab["UCS"] + 1, NA=lab["UCS"] / 2)
    data = {"inputs": list(names.values())[:3], "targets": ["../x", "E", "e", "NA"]}
    run = fitted(table, data=data, models={"a/b": {"type": "linear"}, "NO": {"type": "cart"}})
    assert run.status == "complete", run.record.failures
    assert list(run.metrics["target"].unique()) == data["targets"]
    assert set(run.sensitivity["input"]) == set(data["inputs"])
    assert len({path.name.lower() for path in (run.path / "models").iterdir()}) == 4
    assert [path.name for path in (tmp_path / "runs").iterdir()] == [run.path.name]
    assert ",'=1+1," in (run.path / "sensitivity.csv").read_text(encoding="utf-8")
    assert_allclose(
        run.predict(table, "e", "a/b")["predicted"],
        run.predict(table, "../x", "a/b")["predicted"] + 1,
    )


@pytest.mark.parametrize(
    ("change", "keys", "words"),
    [
        (lambda t: t.head(3), {}, "too few rows"),
        (lambda t: t.assign(UCS=5), {}, "constant"),
        (lambda t: t.assign(cement=1, days=1, water=1), {}, "every input is constant"),
        (lambda t: t.assign(water=np.nan), {}, "'water' is empty"),
        (lambda t: t.assign(water=t["water"] * 1e200), {}, "limit"),
        (lambda t: t.assign(UCS=t["UCS"] - 600), {"transform": "log"}, "positive"),
        (lambda t: t, {"data": {"inputs": ["cement", "UCS"]}}, "already a target"),
        (lambda t: t, {"data": {"inputs": ["cemnt"]}}, "line 4.*Did you mean 'cement'"),
        (lambda t: t, {"data": {"targets": ["CBR"]}}, "CBR"),
        (lambda t: t, {"data": {"source": "lab.cvs"}}, "Did you mean 'lab.csv'"),
        (lambda t: t.assign(part="maybe"), {"split": {"column": "part"}}, "neither train nor"),
        (lambda t: t, {"models": {"gp": {"runs": 100_000}}}, "tasks, above the limit"),
    ],
)
def test_unusable_input_is_refused_before_any_folder_is_made(
    lab, fitted, tmp_path, change, keys, words
):
    with pytest.raises(soilcli.InputError, match=words):
        fitted(change(lab), **keys)
    assert not (tmp_path / "runs").exists()


def test_the_record_says_what_was_run(lab, fitted, tmp_path):
    run = fitted(lab, seed=4)
    record = json.loads((run.path / "run.json").read_text(encoding="utf-8"))
    digest = hashlib.sha256((tmp_path / "lab.csv").read_bytes()).hexdigest()
    assert (record["format"], record["status"], record["provenance"]) == (2, "complete", "user")
    assert (record["sha256"], record["seeds"]) == (digest, {"models": 4, "split": 4})
    assert not (run.path / "tasks").exists()


def test_a_model_that_is_undefined_on_a_row_is_not_recommended(lab, fitted):
    table = lab.assign(cement=lab["cement"].mask(lab.index < 20, 0))
    models = {
        "linear": {"validation": "none"},
        "pole": {"type": "formula", "expression": "1/cement"},
    }
    assert fitted(table, models=models).record.targets["UCS"].recommended == "linear"


def test_arithmetic_on_a_text_input_is_refused_before_fitting(lab, fitted):
    with pytest.raises(soilcli.InputError, match=r"line \d+.*'soil' holds text"):
        fitted(lab.assign(soil=["CL", "CH"] * 30), models={"formula": {"expression": "2*soil"}})


def test_the_api_predicts_from_the_runs_own_table_however_it_spells_it(lab, fitted):
    table = lab.rename(columns={"cement": "Cement (%)"})
    run = fitted(table, data={"inputs": ["cement", "days"], "categories": ["days"]})
    assert_allclose(run.predict(table)["predicted"], run.predictions["predicted"])


def test_a_skipped_target_leaves_a_config_that_runs(lab, fitted, tmp_path):
    data = {"targets": ["UCS", "R"], "optional_targets": ["R"], "units": {"R": "%", "ucs": "kPa"}}
    models = {"linear": {}, "cart": {"targets": ["R"]}}
    run = fitted(lab, data=data, models=models, rank_sum=["cart"], sensitivity=["perturbation"])
    assert run.model().unit == "kPa"
    same_results(run, soilcli.run(run.path / "config.yaml", out=tmp_path, jobs=1))
