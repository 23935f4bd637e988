import json

import pandas as pd
import pytest

from soilcli.cli.design import design
from soilcli.report.findings import summary
from soilcli.report.view import TargetView


def test_the_proposal_agrees_with_predict_and_is_charted(fitted, lab, command, tmp_path):
    run = fitted(lab.rename(columns={"days": "t=days"}))
    asked = "design", run.path, "--at-least", 600, "--minimise", "cement", "--fix", "t=days=28"
    answer = json.loads(command(*asked, "--json").stdout)
    mix = answer["proposal"]["inputs"]
    lower = run.predict(pd.DataFrame([mix, mix | {"cement": mix["cement"] - 0.01}]))["lower"]
    assert mix["t=days"] == 28 and lower[1] < 600 <= lower[0]
    assert answer["proposal"]["lower"] == pytest.approx(lower[0])
    assert "Least dose" in (run.path / "figures/design-UCS-cement.svg").read_text(encoding="utf-8")

    beyond = "design", run.path, "--at-least", 9000, "--minimise", "cement"
    assert "cannot be reached" in command(*beyond, "--chart", "mine.png").stdout
    assert (tmp_path / "mine.png").is_file()
    assert "INPUT=VALUE" in command(*beyond, "--fix", "water", status=2).stderr


def test_a_model_that_the_report_warns_of_gives_no_dose(fitted, lab, capsys):
    run = fitted(lab, models={"wrong": {"type": "formula", "expression": "300*cement"}})
    design(run.path, 100, "cement", as_json=True)
    answer = json.loads(capsys.readouterr().out)
    assert (answer["dose"], answer["proposal"], answer["strongest"]) == (None, None, None)
    reason = "no better than their mean"
    assert reason in answer["message"] and reason in summary(TargetView(run, "UCS")).cautions[0]
