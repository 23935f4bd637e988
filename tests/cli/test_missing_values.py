"""Codes for a gap hold for new rows too, and Excel can read the names in what is written."""

import numpy as np
import pandas as pd
import pytest

from soilcli.cli.predict import predict
from soilcli.errors import TableError


def test_declared_codes_hold_for_the_rows_to_predict(fitted, lab, tmp_path):
    lab.loc[3, "water"] = -999
    run = fitted(lab, data={"missing_values": [-999], "missing": "drop"})
    assert len(run.predictions) == 59
    new = lab.iloc[2:4]
    new.to_csv(tmp_path / "new.csv", index=False)
    predict(run.path, tmp_path / "new.csv", output=tmp_path / "out.csv")
    for result in pd.read_csv(tmp_path / "out.csv"), run.predict(new):
        assert np.isnan(result["predicted"]).tolist() == [False, True]


def test_an_undeclared_code_in_the_rows_to_predict_is_refused(fitted, lab, tmp_path):
    run = fitted(lab, data={"missing": "drop"})
    lab[:1].assign(water=-99, γ=1).to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(TableError, match="--missing-value=-99"):
        predict(run.path, tmp_path / "new.csv")
    predict(run.path, tmp_path / "new.csv", output=tmp_path / "out.csv", missing_value=["-99"])
    assert pd.read_csv(tmp_path / "out.csv")["predicted"].isna().all()
    for file in tmp_path / "out.csv", *(run.path / "tables").glob("*.csv"):
        assert file.read_bytes().startswith(b"\xef\xbb\xbf")


def test_an_equation_says_which_inputs_it_needs(lab, fitted):
    run = fitted(lab, models={"law": {"type": "formula", "expression": "80*cement + 4*days"}})
    page = (run.path / "report.html").read_text(encoding="utf-8")
    assert "It needs cement and days. It does not use water." in page
    for name in ("model.py", "model.c", "model.m"):
        lines = next(run.path.glob(f"models/*/law/{name}")).read_text(encoding="utf-8").splitlines()
        assert ["water" in line for line in lines if line.endswith("(not used)")] == [True]


def test_the_gaps_of_many_inputs_are_reported_together(lab, fitted):
    lab = lab.assign(
        **{
            name: lab["water"].sample(frac=1, random_state=at).to_numpy()
            for at, name in enumerate("uvw")
        }
    )
    for row, name in enumerate(["water", *"uvw"]):
        lab.loc[row, name] = np.nan
    run = fitted(lab, data={"inputs": ["cement", "days", "water", *"uvw"]})
    (finding,) = (finding for finding in run.findings if finding.check == "missing")
    assert finding.message.endswith("rows 1-4.") and len(finding.columns) == 4


def test_the_audit_counts_rows_from_one_and_past_those_left_out(lab, fitted):
    lab.loc[2, "UCS"], lab.loc[7, "UCS"] = np.nan, 5000
    (finding,) = (finding for finding in fitted(lab).findings if finding.check == "outlier")
    assert "in row 8," in finding.message
