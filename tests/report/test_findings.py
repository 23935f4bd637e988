from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import soilcli
from soilcli.report.findings import summary, verdict
from soilcli.report.tables.scores import metrics, overview, spread
from soilcli.report.view import TargetView


def test_beside_a_tree_the_page_offers_no_equation_with_a_pole(fitted):
    dose = np.r_[1:5:0.1, 6:10:0.1]
    table = pd.DataFrame({"dose": dose, "UCS": np.where(dose < 5.5, 100.0, 200.0)})
    models = {
        "tree": {"type": "cart"},
        "linear": {"type": "linear"},
        "step": {"type": "formula", "expression": "150 + 50*tanh(dose - 5.5) + 0.1/(dose - 5.5)"},
    }
    run = fitted(table, models=models)
    errors = run.trials.set_index("model")["validation_rmse"]
    assert errors["tree"] < errors["step"] < errors["linear"]
    assert TargetView(run, "UCS").leading_equation == "linear"


def test_a_folder_without_verdicts_is_given_none():
    run = soilcli.load_run(Path(__file__).parents[1] / "folder" / "format_1")
    results = TargetView(run, next(iter(run.record.targets)))
    assert verdict(results).grade == "No verdict"
    tested = run.metrics.query("part == 'test'").set_index("model")["rmse"]
    assert summary(results).scores[0][1].startswith(f"{tested[results.about.recommended]:#.4g}")


def test_the_headline_error_is_labelled_where_a_models_own_differs(lab, fitted):
    run = fitted(lab, split=None)
    run.verdicts.loc[0, "rmse"] = 543.2  # As if some folds had chosen another model.
    results = TargetView(run, "UCS")
    assert summary(results).scores[0][1] == "543.2"
    (table,) = overview(results)
    assert "The typical error to quote is 543.2" in table.notes[0]


@pytest.mark.parametrize(
    ("column", "grade"), [("water", "Not usable"), ("UCS", "Rough guide only")]
)
def test_a_test_row_without_a_relative_error_still_gets_a_verdict(lab, fitted, column, grade):
    table = lab.assign(part=["train"] * 59 + ["test"])
    table.loc[59, column] = 0  # The formula divides by the water, and the error by the strength.
    law = {"type": "formula", "expression": "a*cement*log(days) + b/water", "fit": ["a", "b"]}
    run = fitted(table, models={"law": law}, split={"column": "part"})
    assert run.status == "complete"
    assert verdict(TargetView(run, "UCS")).grade == grade


def test_a_table_says_why_a_metric_is_empty(lab, fitted):
    lab.loc[5, "UCS"] = 0
    law = {"type": "formula", "expression": "1/(days - 7)"}
    results = TargetView(fitted(lab, models={"linear": {}, "law": law}, split=None), "UCS")
    *_, of_linear, of_law = metrics("metrics", [results]).notes
    assert of_linear == "There is no MAPE (%) for linear where a measured value is zero."
    at_the_pole = (lab["days"] == 7).sum()
    assert of_law.endswith(f"law where {at_the_pole} of 60 predictions are infinite or undefined.")


def test_a_group_with_a_long_name_reads_as_a_group(lab, fitted):
    table = lab.assign(**{"Name of Soil": np.repeat([*"ABCDEF"], 10)})
    split = {"method": "cross_validation", "group": "Name of Soil"}
    results = TargetView(fitted(table, data={"inputs": ["cement", "days"]}, split=split), "UCS")
    assert results.tested_on() == "a new group (Name of Soil)"
    assert verdict(results).reason.startswith("On a new group (Name of Soil) the model")


def test_an_exact_fit_shows_no_rounding_noise_as_the_spread_of_its_error(lab, fitted):
    run = fitted(lab.assign(UCS=lab["cement"] / 3 + lab["days"] / 7), split=None)
    assert run.summary.query("metric == 'rmse' and part == 'validation'")["high"].item() > 0
    (table,) = spread(TargetView(run, "UCS"))
    assert table.printed[0][2:] == ["0"] * 4


def test_the_printed_forms_of_an_equation_say_that_it_stops_at_zero(lab, fitted):
    run = fitted(lab)
    folder = run.model_path("UCS", "linear")
    for path in (
        folder / "equation.txt",
        folder / "model.tex",
        run.path / "tables/equations-UCS.md",
    ):
        assert "A value below 0 is taken as 0." in path.read_text(encoding="utf-8")


def test_targets_whose_names_differ_only_by_a_slash_keep_their_own_tables(lab, fitted):
    table = lab.assign(**{"q/u": lab["UCS"], "q-u": 2 * lab["UCS"]})
    run = fitted(table, data={"inputs": ["cement", "days"], "targets": ["q/u", "q-u"]})
    found = [
        pd.read_csv(path)["Test RMSE"].item() for path in run.path.glob("tables/overview*.csv")
    ]
    assert sorted(found) == pytest.approx(run.metrics.query("part == 'test'")["rmse"].tolist())
