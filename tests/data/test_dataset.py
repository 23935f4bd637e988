import numpy as np
import pytest

from soilcli.data import dataset
from soilcli.errors import TableError
from soilcli.spec.schema import Data, Split
from soilcli.tabular.reader import read_table


@pytest.fixture
def take(tmp_path):
    def take(frame, **keys):
        frame.to_csv(tmp_path / "lab.csv", index=False)
        table = read_table(tmp_path / "lab.csv")
        data = Data(source="lab.csv", targets=["UCS"], inputs=["cement", "water", "soil"], **keys)
        return dataset.take(table, dataset.read_inputs(table, data), data, "UCS", Split())[0]

    return take


def test_gaps_are_filled_from_the_training_rows_before_levels_are_pooled(take, lab):
    lab["soil"] = ["clay", "clay", "silt", None] + ["peat"] * 56
    lab.loc[0, "water"] = np.nan
    taken, is_train = take(lab, missing="fill"), np.arange(60) < 4
    filled = taken.filled(is_train)
    assert (filled["water"][0], filled["soil"][3]) == (lab["water"][:4].median(), "clay")
    assert taken.pooled("soil", is_train) == ["peat", "silt"]


@pytest.mark.parametrize(("missing", "rows"), [("keep", 59), ("fill", 59), ("drop", 58)])
def test_a_gap_costs_no_row_but_a_dose_is_never_made_up(take, lab, missing, rows):
    lab.loc[3, "water"] = lab.loc[5, "cement"] = np.nan
    taken = take(lab.assign(soil="clay"), missing=missing)
    everything = np.ones(rows, bool)
    assert len(taken.y) == rows and 6 not in taken.rows
    assert np.isnan(taken.columns["water"]).sum() == rows - 58
    assert taken.stand_in("cement", everything) is None


def test_one_enormous_label_is_refused_at_its_cell(take, lab, monkeypatch):
    monkeypatch.setattr(dataset, "MAX_TEXT", 6000)
    lab["soil"] = ["clay", "x" * 101] + ["peat"] * 58
    with pytest.raises(TableError, match=r"line 3, column 'soil'.*101 characters.* is 100"):
        take(lab)
