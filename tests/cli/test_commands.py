import io
import json
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import soilcli
from soilcli.cli import console


def folders(done, tmp_path, count=1):
    return [tmp_path / line for line in done.stdout.splitlines()[-count:]]


def test_run_prints_results_then_the_folder_and_show_prints_them_again(
    lab, experiment, command, tmp_path
):
    sweep = {"type": "cart", "grid": {"max_depth": [1, 3]}}
    done = command("run", experiment(lab, models={"linear": {}, "cart": sweep}), "--jobs", 1)
    (folder,) = folders(done, tmp_path)
    run = soilcli.load_run(folder)
    assert (folder.parent.name, folder.name[15:], run.status) == ("runs", "-lab", "complete")
    assert "Fitting: 18 tasks" in done.stderr
    assert "\x1b" not in done.stderr
    for text in (done.stdout, command("show", folder).stdout):
        assert f"{run.metrics['rmse'].iloc[-1]:.4g}" in text
        assert run.equations["equation"][0] in text
    assert "trials of cart" in command("show", folder, "--all").stdout


def test_quiet_prints_the_folder_alone_and_options_reach_the_run(
    lab, experiment, command, tmp_path
):
    lab.head(40).to_csv(tmp_path / "other.csv", index=False)
    options = ["--data", "other.csv", "--seed", 5, "--set", "split.test_size=0.5", "--out", "o"]
    done = command("run", experiment(lab), *options, "--quiet", "--jobs", 1)
    assert (done.stderr, len(done.stdout.splitlines())) == ("", 1)
    run = soilcli.load_run(*folders(done, tmp_path))
    assert (run.path.parent.name, list(run.metrics["n"])) == ("o", [20, 20])
    assert run.record.seeds == {"models": 5, "split": 5}


def test_a_dry_run_lists_the_tasks_and_writes_nothing(command, tmp_path):
    done = command("run", "flyash_trials", "--dry-run", "--jobs", 2)
    assert "360 tasks. Estimated fitting time with 2 jobs" in done.stdout
    assert done.stdout.count("UCS_kaolin") == 18
    assert not (tmp_path / "runs").exists()


def test_every_config_is_checked_before_any_is_run(lab, experiment, command, tmp_path):
    configs = [experiment(lab), experiment(lab, "b", sead=1), experiment(lab, "c", figurs=True)]
    done = command("run", *configs, status=2)
    assert "b.yaml, line" in done.stderr
    assert "Did you mean 'figures'?" in done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_failing_task_stops_no_other_task_or_config(lab, experiment, command, tmp_path):
    undefined = {"type": "formula", "expression": "a*sqrt(-cement)", "fit": ["a"]}
    bad = experiment(lab, "bad", models={"linear": {}, "broken": undefined})
    done = command("run", bad, experiment(lab, "good"), "--jobs", 1, status=1)
    failed, good = map(soilcli.load_run, folders(done, tmp_path, 2))
    assert (failed.status, good.status) == ("failed", "complete")
    assert set(failed.metrics["model"]) == {"linear"}
    assert "Traceback" in (failed.path / "log.txt").read_text(encoding="utf-8")
    assert "broken" in (failed.path / "report.html").read_text(encoding="utf-8")


def test_an_out_folder_that_cannot_be_made_is_named(lab, experiment, command):
    assert (
        "Cannot write in" in command("run", experiment(lab), "--out", "lab.csv/x", status=2).stderr
    )


def test_a_terminal_that_is_not_utf_8_is_no_obstacle(lab, experiment, command):
    config = experiment(lab.rename(columns={"days": "γd"}))
    done = command("run", config, "--jobs", 1, env={"PYTHONIOENCODING": "ascii"})
    assert "u03b3d" in done.stdout
    folder = done.stdout.splitlines()[-1]
    piped = command("predict", folder, "lab.csv", env={"PYTHONIOENCODING": "cp1252"})
    assert piped.stdout.startswith("cement,γd,water,UCS,predicted")


@pytest.mark.parametrize(
    ("system", "pasted"),
    [("posix", "soilcli resume 'my runs/a'"), ("nt", 'soilcli resume "my runs/a"')],
)
def test_a_command_to_paste_is_quoted_for_the_shell(monkeypatch, system, pasted):
    monkeypatch.setattr(console, "os", SimpleNamespace(name=system))
    assert console.to_paste("resume", "my runs/a") == pasted


def test_audit_writes_its_table_and_fits_nothing(lab, experiment, command, tmp_path):
    done = command("audit", experiment(lab.assign(UCS=lab["cement"] / lab["water"])))
    (folder,) = folders(done, tmp_path)
    assert "identity" in set(pd.read_csv(folder / "audit.csv")["check"])
    assert [file.name for file in folder.iterdir()] == ["audit.csv"]


def test_predict_matches_columns_by_name_and_marks_rows_out_of_range(
    lab, fitted, command, tmp_path
):
    run = fitted(lab, data={"missing": "drop"}, models={"linear": {}, "gbr": {"n_estimators": 20}})
    rows = lab.head(4).assign(label=["007", "=1+1", "c", "d"], predicted=1)
    rows.loc[2, "cement"], rows.loc[3, "water"] = 99, None
    rows.iloc[:, ::-1].rename(columns=str.upper).rename(columns={"PREDICTED": "predicted"}).to_csv(
        tmp_path / "new.csv", index=False, sep=";", decimal=","
    )
    done = command("predict", run.path, "new.csv", "--model", "gbr", "--output", "out.csv")
    result = pd.read_csv(tmp_path / "out.csv", dtype={"LABEL": str})
    stored = run.predictions.query("model == 'gbr'")[["predicted", "lower", "upper"]]
    added = ["predicted", "lower", "upper", "in_range", "why_outside", "nearest_row"]
    assert list(result)[-6:] == added
    assert_allclose(result[list(stored)][:2], stored[:2])
    assert list(result["LABEL"][:2]) == ["007", "'=1+1"]
    assert list(result["earlier predicted"]) == [1] * 4
    assert list(result["in_range"][2:]) == [False, False]
    assert result["predicted"].isna().tolist() == [False, False, False, True]
    assert "lacks water" in done.stderr


def test_predict_takes_any_point_of_the_front(lab, fitted, command):
    run = fitted(lab, models={"symbolic": {"max_evaluations": 3000}})
    printed = command("predict", run.path, "lab.csv", "--point", 2).stdout
    rows = pd.read_csv(io.StringIO(printed))[run.rows().is_train]
    rmse = ((rows["predicted"] - rows["UCS"]) ** 2).mean() ** 0.5
    assert rmse == pytest.approx(run.front["train_rmse"][1])
    assert (rows["lower"] < rows["upper"]).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["lab.csv", "--model", "linaer"], "Did you mean 'linear'?"),
        (["lab.csv", "--target", "CBR"], "no target 'CBR'"),
        (["lab.csv", "--point", "1"], "no accuracy-size front"),
        (["lab.csv", "--refit"], "refit: all"),
        (["lab.csv", "--output", "lab.csv"], "the table itself"),
        (["lab.csv", "--output", "out.xlsx"], "is a CSV file"),
        (["few.csv"], "water"),
    ],
)
def test_predict_refuses_what_it_cannot_do(lab, fitted, command, tmp_path, arguments, words):
    lab.drop(columns="water").to_csv(tmp_path / "few.csv", index=False)
    assert words in command("predict", fitted(lab).path, *arguments, status=2).stderr


def test_runs_and_compare_give_scores_and_differences(lab, fitted, command):
    first, second = fitted(lab), fitted(lab.head(50), seed=1)
    listed = json.loads(command("runs", "--json").stdout)
    assert [run["status"] for run in listed] == ["complete", "complete"]
    assert listed[0]["best"][0]["rmse"] == pytest.approx(first.metrics["rmse"][1])
    assert second.path.name in command("runs").stdout

    compared = json.loads(command("compare", first.path, second.path, "--json").stdout)
    assert compared["config"] == {"seed": [0, 1], "split.seed": [0, 1]}
    assert compared["data"]["rows"] == [60, 50]
    (rmse,) = [m for m in compared["metrics"] if (m["part"], m["metric"]) == ("test", "rmse")]
    assert rmse["values"] == [first.metrics["rmse"][1], second.metrics["rmse"][1]]
    assert "split.seed" in command("compare", first.path, second.path).stdout


def test_version_schema_and_completion(command):
    assert command("--version").stdout == f"soilcli {soilcli.__version__}\n"
    assert "data" in json.loads(command("schema").stdout)["required"]
    asked = {"_SOILCLI_COMPLETE": "complete_bash", "COMP_WORDS": "soilcli pre", "COMP_CWORD": "1"}
    assert command(env=asked).stdout.split() == ["predict"]


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("soilcli.cli.app", {"numpy", "pandas", "pydantic"}),
        ("soilcli.spec.json_schema", {"pandas", "scipy", "sklearn", "numba"}),
        ("soilcli.runner.plan", {"scipy", "sklearn", "numba", "matplotlib"}),
        ("soilcli.folder.run", {"scipy", "sklearn", "numba", "matplotlib", "pydantic"}),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not absent & set(loaded)


@pytest.mark.parametrize("repeats", [1, 2])
def test_the_score_on_a_new_site_is_shown_beside_that_on_a_new_mix(lab, fitted, command, repeats):
    table = lab.assign(site=[*"abcdef"] * 10)
    run = fitted(table, split={"group": "site", "repeats": repeats})
    shown = command("show", run.path).stdout
    new_mix = run.summary.query("split == 'grouped' and part == 'test' and metric == 'rmse'")
    assert "on a new site" in shown
    assert f"{new_mix['mean'].item():.4g}" in shown


def test_predict_refuses_a_column_in_another_unit(lab, fitted, command, tmp_path):
    table = lab.rename(columns={"water": "stress (kPa)"})
    run = fitted(table, data={"inputs": ["cement", "stress"]})
    lab.rename(columns={"water": "stress (MPa)"}).to_csv(tmp_path / "new.csv", index=False)
    assert "fitted in kPa" in command("predict", run.path, "new.csv", status=2).stderr


def test_each_table_of_a_workbook_keeps_its_sheet(lab, command, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        lab.head(10).to_excel(book, sheet_name="Cover", index=False)
        lab.head(30).to_excel(book, sheet_name="01", index=False)
        lab.head(20).rename(columns={"UCS": "CBR"}).to_excel(book, sheet_name="02", index=False)
    lab.head(25).to_excel(tmp_path / "more.xlsx", sheet_name="01", index=False)
    (tmp_path / "two.yaml").write_text(
        "data:\n- {source: book.xlsx, sheet: 01, inputs: [cement], targets: UCS}\n"
        "- {source: book.xlsx, sheet: 02, inputs: [cement], targets: CBR}\n"
        "models: {linear: }\nfigures: false\n"
    )

    def rows(config, **options):
        run = soilcli.run(config, out=tmp_path / "runs", jobs=1, **options)
        return run.path, [table.rows for table in run.record.tables]

    folder, counts = rows(tmp_path / "two.yaml")
    assert counts == rows(folder / "config.yaml")[1] == [30, 20]
    assert rows(tmp_path / "two.yaml", data=tmp_path / "more.xlsx")[1] == [25, 20]
    assert len(command("predict", folder, "book.xlsx", "--target", "CBR").stdout.splitlines()) == 21


@pytest.mark.parametrize(
    ("unit", "scale", "cell", "refusal"),
    [
        ({"cement": "%"}, 1, "0.05", "seems to hold fractions"),
        ({}, 0.01, "5%", "seems to hold percentages"),
        ({"cement": "%"}, 1, "5", None),
        ({"cement": "%"}, 1, "1", None),
        ({}, 1, "5%", None),
    ],
)
def test_predict_tells_fractions_from_percentages(
    lab, fitted, command, tmp_path, unit, scale, cell, refusal
):
    run = fitted(lab.assign(cement=lab["cement"] * scale), data={"units": unit})
    (tmp_path / "new.csv").write_text(f"cement,days,water\n{cell},7,20\n", encoding="utf-8")
    done = command("predict", run.path, "new.csv", status=2 if refusal else 0)
    assert refusal in done.stderr if refusal else len(done.stdout.splitlines()) == 2
