import json

import pandas as pd
import pytest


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
