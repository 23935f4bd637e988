import json
import re
from functools import partial

import pandas as pd
import pytest

import soilcli
from soilcli.cli.design import design
from soilcli.cli.suggest import suggest
from soilcli.errors import InputError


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
    design(run.path, ["100"], ["cement"], as_json=True)
    answer = json.loads(capsys.readouterr().out)
    assert (answer["dose"], answer["proposal"], answer["strongest"]) == (None, None, None)
    about = run.record.targets["UCS"]
    assert "no better than their mean" in answer["message"] and about.verdict == "not usable"
    assert answer["verdicts"] == {"UCS": about.message}


def test_a_file_and_options_make_one_request(fitted, lab, tmp_path, capsys):
    table = lab.rename(columns={"cement": "Cement (%)"}).assign(CBR=lab["UCS"] / 9 + lab["water"])
    run = fitted(table, data={"inputs": list(table)[:3], "targets": ["UCS", "CBR"]})
    file = tmp_path / "request.yaml"
    text = "minimise: {price: 110*cement + days}\nat_least: {UCS: 300}\nstep: {days: 7}\n"
    file.write_text(text, encoding="utf-8")
    design(run.path, ["ucs=600"], at_most=["CBR=150"], file=file, as_json=True)
    proposal = json.loads(capsys.readouterr().out)["proposal"]
    mix = pd.DataFrame([proposal["inputs"]])
    assert run.predict(mix, "UCS")["lower"][0] >= 600 and run.predict(mix, "CBR")["upper"][0] <= 150
    assert proposal["costs"]["price"] == pytest.approx(110 * mix["Cement (%)"][0] + mix["days"][0])
    assert mix["days"][0] % 7 == 0
    same = soilcli.design_mix(run, file, at_least={"UCS": 600}, at_most={"CBR": 150})
    assert same.proposal.inputs == proposal["inputs"]

    with pytest.raises(InputError, match="Say which target"):
        design(run.path, ["600"], ["cement"])
    with pytest.raises(InputError, match="twice"):
        design(run.path, ["UCS=600", "UCS=700"], ["cement"])
    with pytest.raises(InputError, match="twice"):
        design(run.path, ["600", "ucs=700"], ["cement"], target="UCS")
    file.write_text(text + "range: {days: [28, 7]}\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"line 4 \(range\): give days its lowest value first"):
        design(run.path, file=file)


def test_names_stay_text_in_the_note_and_the_front(fitted, lab, tmp_path):
    run = fitted(lab.rename(columns={"water": "<script>w", "days": "=1+days"}))
    costs = ["`<b>price` = 3*cement + `=1+days`", "cement"]
    note, front = tmp_path / "note.html", tmp_path / "front.csv"
    design(run.path, ["600"], costs, note=note, output=front)
    page = note.read_text(encoding="utf-8")
    assert "&lt;script&gt;w" in page and "<script" not in page and "<b>" not in page
    assert "The best compromises" in page and "data:image/svg+xml" in page
    rows = pd.read_csv(front)
    assert "'=1+days" in rows and len(rows) > 2 and (rows["lower UCS"] >= 600).all()
    with pytest.raises(InputError, match="--force"):
        design(run.path, ["600"], costs, note=note)
    with pytest.raises(InputError, match="force=True"):
        soilcli.write_design_note(soilcli.design_mix(run, at_least=600, minimise=costs), run, note)


def test_a_smooth_model_that_is_about_as_good_stands_in_for_a_stepped_one(fitted, lab):
    run = fitted(lab, split=None, models={"linear": {}, "gbr": {"n_estimators": 30}})
    run.record.targets["UCS"].recommended = "gbr"
    for rmse, used in ((1.2, "linear"), (1.3, "gbr")):
        run.ranking["rmse"] = run.ranking["model"].map({"gbr": 1.0, "linear": rmse})
        found = soilcli.design_mix(run, at_least=500, minimise="cement")
        assert found.basis.models[0].name == used
        assert any("about as accurate" in note for note in found.notes) == (used == "linear")
        assert (found.proposal.inputs["cement"] in set(lab["cement"])) == (used == "gbr")


def test_short_names_and_mapped_names_hold_in_every_option(fitted, lab, tmp_path, capsys):
    names = {"cement": "Cement (%)", "days": "Age, days", "water": "Water [%]", "UCS": "UCS (kPa)"}
    table = lab.rename(columns=names)
    run = fitted(table, data={"inputs": list(table)[:3], "targets": ["UCS (kPa)"]})
    own, theirs = tmp_path / "own.csv", tmp_path / "theirs.csv"
    table[:4].to_csv(own, index=False)
    table[:4].rename(columns={"Cement (%)": "OPC"}).to_csv(theirs, index=False)
    asked = {
        "at_least": ["500"],
        "minimise": ["9*Cement + water"],
        "fix": ["age=28"],
        "ranges": ["water=18:22"],
        "step": ["cement=0.5"],
    }
    for ask in design, partial(suggest, output=tmp_path / "next.csv", force=True):
        ask(run.path, **asked, known=own)
        printed = capsys.readouterr().out
        ask(run.path, **asked, known=theirs, renames=["OPC=Cement"])
        assert capsys.readouterr().out == printed
        assert "UCS of at least 500 kPa" in printed
        assert not re.search(r"%[)\]] \(%|days \(days", printed)
    mixes = pd.read_csv(tmp_path / "next.csv")
    assert (mixes["Cement (%)"] % 0.5 == 0).all() and (mixes["Age, days"] == 28).all()
    assert mixes["Water [%]"].between(18, 22).all()
