import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

import soilcli
from soilcli.cli.design import design
from soilcli.cli.suggest import suggest
from soilcli.errors import InputError


def strength(rows):
    return 200 + 30 * rows["cement"] * np.log(rows["days"]) - 4 * rows["water"]


def test_the_filled_sheet_goes_back_in(fitted, lab, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run = fitted(lab, split=None)
    asked = {"at_least": ["700"], "minimise": ["cement"], "fix": ["days=28"]}
    suggest(run.path, 4, **asked)
    sheet = pd.read_csv("next-tests.csv")
    assert list(sheet) == ["cement", "days", "water", "UCS", "reason"] and len(sheet) == 4
    filled = sheet.assign(UCS=strength(sheet).round())
    filled.to_csv("next-tests.csv", index=False)
    capsys.readouterr()

    suggest(run.path, 4, known=tmp_path / "next-tests.csv", as_json=True, **asked)
    answer = json.loads(capsys.readouterr().out)
    assert answer["sheet"] == "next-tests-2.csv" and pd.read_csv("next-tests.csv").equals(filled)
    assert answer["cheapest_tested"]["inputs"]["cement"] == filled.query("UCS >= 700").cement.min()
    assert not {mix["inputs"]["cement"] for mix in answer["mixes"]} & set(sheet["cement"])
    with pytest.raises(InputError, match="the table itself"):
        own = tmp_path / "next-tests.csv"
        suggest(run.path, known=own, output=own, force=True)

    inputs = {"inputs": None}
    again = fitted(pd.concat([lab, filled]), name="more", data=inputs)
    assert again.record.targets["UCS"].inputs == ["cement", "days", "water"]
    assert len(again.rows().frame) == 64


def test_candidates_come_from_a_file_and_names_stay_text(fitted, lab, tmp_path):
    table = lab.assign(soil=["=cmd()", "clay"] * 30).rename(columns={"water": "@water"})
    run, listed = fitted(table), table.drop(columns="UCS").assign(cement=np.arange(60) / 6 + 2.05)
    listed.to_csv(tmp_path / "list.csv", index=False)
    suggest(run.path, 20, candidates=tmp_path / "list.csv", output=tmp_path / "sheet.csv")
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    assert "'@water" in sheet and set(sheet["soil"]) == {"'=cmd()", "clay"}
    same = soilcli.suggest_mixes(run, count=20, candidates=listed).mixes
    assert sheet["cement"].tolist() == pytest.approx([listed.cement[m.candidate] for m in same])


def test_known_tests_set_the_soil_and_its_dose(fitted, tmp_path, capsys):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(product(range(12), (2.0, 4, 6, 8, 10)), columns=["site", "cement"])
    table["LL"] = 30.0 + 3 * table["site"]
    table["UCS"] = table.eval("500 + 50*cement - 3*LL") + rng.normal(0, 50, 12)[table["site"]]
    table["UCS"] += rng.normal(0, 4, 60)
    run = fitted(table, split={"group": "site", "method": "cross_validation"})
    tests = pd.DataFrame({"cement": [3, 6, 9], "LL": 40.0}).eval("UCS = 320 + 50*cement")
    tests.to_csv(tmp_path / "tests.csv", index=False)
    design(run.path, ["650"], ["cement"], known=tmp_path / "tests.csv", as_json=True)
    answer = json.loads(capsys.readouterr().out)
    mix = answer["proposal"]["inputs"]
    assert mix["LL"] == 40 and 6.6 < mix["cement"] < 7.4  # This soil reaches 650 at 6.6.
    assert answer["cheapest_tested"]["row"] == -3
    assert run.predict(pd.DataFrame([mix]), known=tests)["lower"][0] >= 650
    suggest(run.path, known=tmp_path / "tests.csv", output=tmp_path / "sheet.csv")
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    assert set(sheet["LL"]) == {40} and sheet["site"].isna().all()
    sheet.eval("UCS = 320 + 50*cement").to_csv(tmp_path / "sheet.csv", index=False)
    capsys.readouterr()
    design(run.path, ["650"], ["cement"], known=tmp_path / "sheet.csv", as_json=True)
    assert 6.6 < json.loads(capsys.readouterr().out)["dose"] < 7.4

    own = soilcli.design_mix(run, at_least=650, minimise="cement", fix={"site": 3})
    assert own.proposal.inputs["LL"] == own.cheapest_tested.inputs["LL"] == 39
    with pytest.raises(InputError, match="holds 3 values of site"):
        soilcli.suggest_mixes(run, known=tests.assign(site=[*"abc"]))
