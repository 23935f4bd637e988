from pathlib import Path

import numpy as np
import pandas as pd

import soilcli
from soilcli.report.findings import summary, verdict
from soilcli.report.tables.scores import overview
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
