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
