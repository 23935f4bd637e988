"""`soilcli init` writes a config that the loader takes as it is."""

import numpy as np
import pandas as pd
import pytest
import yaml

from soilcli.cli.init import init
from soilcli.errors import InputError
from soilcli.runner.sources import read_sources
from soilcli.spec.load import load_spec

ROW = np.arange(24)
UCS = np.random.default_rng(0).uniform(100, 900, 24).round(1)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = {"No": ROW + 1, "Study": ROW // 4, "lime (%)": ROW % 4, "UCS (kPa)": UCS}
    pd.DataFrame(columns).to_csv("lab.csv", index=False)
    return tmp_path / "lab.csv"


def written(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def test_the_config_has_inputs_units_group_and_reasons(lab):
    config = lab.parent / "configs" / "lime.yaml"
    init(lab, ["ucs"], config)
    assert written(config)["data"] == {
        "source": "../lab.csv",
        "targets": ["UCS (kPa)"],
        "inputs": ["lime (%)"],
        "units": {"lime (%)": "%", "UCS (kPa)": "kPa"},
        "missing": "keep",
    }
    assert written(config)["split"]["group"] == "Study"
    assert "transform" not in written(config)
    assert "# - 'No'  # a serial number" in config.read_text(encoding="utf-8")


def test_any_name_survives_in_the_config(lab):
    names = ["on", "1e-3", "a: b #c", "γd", "two\nlines (m)", "*x", 'say "hi"', "E", "e", "~x"]
    table = pd.DataFrame(np.random.default_rng(1).uniform(size=(24, 10)), columns=names)
    table.assign(**{"empty\nx: 1": None, "y": UCS}).to_csv(lab, index=False)
    init(lab, ["y"])
    (source,) = read_sources(load_spec(lab.with_suffix(".yaml")))
    assert source.data.inputs == written(lab.with_suffix(".yaml"))["data"]["inputs"] == names


def test_reading_options_are_kept(lab):
    table = pd.DataFrame({"d (µm)": ROW % 5 / 8 + 1, "UCS": UCS})
    table.to_csv(lab, sep="\t", decimal=",", encoding="cp1252", index=False)
    init(lab, ["UCS"], encoding="cp1252", decimal=",", separator="\t", header_row=1)
    (source,) = read_sources(load_spec(lab.with_suffix(".yaml")))
    assert source.table.numbers("d").tolist() == table["d (µm)"].tolist()


def test_inputs_group_and_several_targets_can_be_given(lab):
    columns = {"a,b": ROW % 3, "batch": ROW // 4, "lime": ROW % 4, "w": ROW, "E": UCS[::-1]}
    pd.DataFrame(columns).assign(UCS=UCS).to_csv(lab, index=False)
    init(lab, ["UCS,E"], inputs=["a,b, Lime"], group="Batch")
    config = written(lab.with_suffix(".yaml"))
    assert (config["data"]["targets"], config["data"]["inputs"]) == (["UCS", "E"], ["a,b", "lime"])
    assert config["split"]["group"] == "batch"
    with pytest.raises(InputError, match="two roles"):
        init(lab, ["UCS"], force=True, inputs=["lime,UCS"])


def test_a_config_is_replaced_only_by_force_and_the_table_never(lab):
    config = lab.with_suffix(".yaml")
    config.write_text("mine: 1", encoding="utf-8")
    with pytest.raises(InputError, match="--force"):
        init(lab, ["UCS"])
    assert written(config) == {"mine": 1}
    init(lab, ["UCS"], force=True)
    assert written(config)["name"] == "lab"
    with pytest.raises(InputError, match="the table itself"):
        init(lab, ["UCS"], lab, force=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n5,3\n2,9\n", "too few rows"),
        ("x,y\n" + "1,2\n5,2\n" * 6, "constant"),
        ("x,y\n" + "1,2\n1,3\n" * 6, "no column looks like an input"),
        ("x,x,y\n" + "1,2,3\n5,4,2\n" * 6, "duplicate"),
        ("x,y\n" + "1,2\n5,3\n" * 6 + "inf,4\n", "infinite"),
        ("x,y\n" + "1,\n5,\n" * 6, "is empty"),
        ("x,y\n" + "1,weak\n5,firm\n" * 6, "not a number"),
    ],
)
def test_no_config_is_written_for_a_table_that_cannot_run(lab, text, message):
    lab.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        init(lab, ["y"])
    assert not lab.with_suffix(".yaml").exists()
