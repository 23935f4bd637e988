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
        data = Data(source="lab.csv", targets=["UCS"], inputs=["cement", "soil"], **keys)
        return dataset.take(table, dataset.read_inputs(table, data), data, "UCS", Split())[0]

    return take


def test_gaps_are_filled_from_the_training_rows_before_levels_are_pooled(take, lab):
    lab["soil"] = ["clay", "clay", "silt", None] + ["peat"] * 56
    lab.loc[0, "cement"] = np.nan
    taken, is_train = take(lab, missing="fill"), np.arange(60) < 4
    filled = taken.filled(is_train)
    assert (filled["cement"][0], filled["soil"][3]) == (lab["cement"][:4].median(), "clay")
    assert taken.pooled("soil", is_train) == ["peat", "silt"]


def test_one_enormous_label_is_refused_at_its_cell(take, lab, monkeypatch):
    monkeypatch.setattr(dataset, "MAX_TEXT", 6000)
    lab["soil"] = ["clay", "x" * 101] + ["peat"] * 58
    with pytest.raises(TableError, match=r"line 3, column 'soil'.*101 characters.* is 100"):
        take(lab)
