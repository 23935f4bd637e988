import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.metrics import r2_score, root_mean_squared_error

from soilcli import InputError

MODELS = {"linear": {"type": "linear"}, "tree": {"type": "cart"}}
MAP = {"OPC": "cement", "qu": "UCS", "Lean clay": "CL", "fat=clay": "soil:CH", "Pit": "site"}


@pytest.fixture
def tables(lab):
    lab = lab.assign(soil=np.resize(["CL", "CH"], 60), site=np.repeat([*"ABCDEF"], 10))
    lab["UCS"] += 50 * (lab["soil"] == "CH") + np.repeat([-200, 0, 200, 90, -90, 0], 10)
    other = lab[35:].reset_index(drop=True)
    other.loc[7, "cement"], other.loc[8, "UCS"] = 40, np.nan
    return lab[:40], other


@pytest.fixture
def run(tables, fitted):
    return fitted(tables[0], models=MODELS, split={"method": "cross_validation", "group": "site"})


def as_theirs(table):
    soils = table["soil"].map({"CL": "lean CLAY", "CH": "fat=clay"})
    return table.assign(soil=soils).rename(columns={"cement": "OPC", "UCS": "qu", "site": "Pit"})


def test_scores_are_those_of_predict(run, tables):
    other = tables[1]
    result, measured = run.evaluate(other), other.dropna()
    for name, scores in result.metrics.query("rows == 'all'").set_index("model").iterrows():
        y, found = measured["UCS"], run.predict(measured, model=name)
        expected = root_mean_squared_error(y, found.predicted), r2_score(y, found.predicted)
        assert_allclose([scores["rmse"], scores["r2"]], expected)
        assert scores["coverage"] == y.between(found.lower, found.upper).mean()
        assert scores["n"] == 24
    assert result.outside.set_index("row")["why_outside"][8].startswith("cement is outside")
    assert result.predictions.query("tested_mix")["row"].unique().tolist() == [1, 2, 3, 4, 5]
    assert_frame_equal(run.evaluate(as_theirs(other), map=MAP).metrics, result.metrics)
    blind = other.assign(UCS=0.0)
    assert_allclose(
        run.evaluate(blind).predictions.query("row != 9")["upper"], result.predictions["upper"]
    )


def test_a_wrong_name_gets_advice(run, tables):
    for mapping, advice in [({"cement": "OPC"}, "OPC=cement"), ({"x": "cemnt"}, "'cement'")]:
        with pytest.raises(InputError, match=advice):
            run.predict(tables[1], map=mapping)
    with pytest.raises(InputError, match="no column 'UCS'"):
        run.evaluate(tables[1].drop(columns="UCS"))


def test_both_commands_map_names_and_pass_the_group(run, tables, command, tmp_path):
    other = tables[1]
    as_theirs(other).to_csv(tmp_path / "theirs.csv", index=False)
    maps = [f"--map={theirs}={ours}" for theirs, ours in MAP.items()]
    done = command("evaluate", run.path, "theirs.csv", *maps, "--json", "--output", "rows.csv")
    found, expected = json.loads(done.stdout), run.evaluate(other)
    assert_frame_equal(pd.DataFrame(found["metrics"]), expected.metrics, check_dtype=False)
    assert [row["row"] for row in found["outside"]] == expected.outside["row"].tolist()
    assert all((tmp_path / path).is_file() for path in [*found["chart"], "rows.csv"])

    command("predict", run.path, "theirs.csv", *maps, "--output", "predicted.csv")
    upper = pd.read_csv(tmp_path / "predicted.csv")["upper"]
    assert_allclose(upper, run.predict(other)["upper"])
    assert (upper[:5] < run.predict(other.drop(columns="site"))["upper"][:5]).any()


def test_a_result_in_another_unit_is_refused(lab, fitted, command, tmp_path):
    run = fitted(lab, data={"units": {"UCS": "kPa"}})
    lab.rename(columns={"UCS": "qu (MPa)"}).to_csv(tmp_path / "other.csv", index=False)
    done = command("evaluate", run.path, "other.csv", "--map", "qu=UCS", status=2)
    assert "is in MPa" in done.stderr


def test_a_row_without_a_dose_is_not_scored_whatever_else_is_wrong_with_it(lab, fitted):
    run = fitted(lab, data={"inputs": ["water", "cement", "days"]})
    rows = lab[:8].copy()
    rows.loc[0, ["water", "cement"]] = 90, np.nan  # The water is out of range, and is named first.
    expected = root_mean_squared_error(rows["UCS"][1:], run.predict(rows[1:])["predicted"])
    scores = run.evaluate(rows).metrics.set_index("rows").loc["all"]
    assert (scores["n"], scores["rmse"]) == (7, pytest.approx(expected))
