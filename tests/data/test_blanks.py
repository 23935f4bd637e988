"""A blank is none of a dose, the value above it, or unknown, as the table itself shows."""

import numpy as np
import pandas as pd
import pytest

from soilcli.cli.init import init
from soilcli.cli.predict import predict
from soilcli.data.blanks import find_blanks
from soilcli.errors import TableError
from soilcli.tabular.reader import read_table

ROW = np.arange(24)
AGE = np.tile([7, 14, 28], 8)
MEASURED = np.random.default_rng(0).uniform(10, 90, (2, 24)).round(1)


def only(rows, values):
    return pd.Series(values).where(rows)


def saved(tmp_path, columns):
    pd.DataFrame({**columns, "UCS": MEASURED[0]}).to_csv(tmp_path / "lab.csv", index=False)
    return tmp_path / "lab.csv"


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"ash": only(ROW > 5, ROW // 6 * 5)}, ["zero"]),
        ({"CKD": only(ROW % 4 > 0, ROW % 4 * 2.5)}, ["zero"]),
        ({"Freeze-thaw cycles": only(ROW % 3 > 0, ROW % 3 * 5)}, ["zero"]),
        ({"lime": only(ROW > 0, ROW)}, ["zero"]),
        ({"lime": only(ROW < 12, ROW % 3), "cement": only(ROW >= 12, ROW % 3)}, ["zero", "zero"]),
        (
            {"binder": only(ROW > 5, ["lime", "slag"] * 12), "dose": ROW // 6 * 2},
            ["zero"],
        ),
        ({"cement": only(ROW % 3 == 0, ROW // 3 % 4 + 2), "age": AGE}, ["above"]),
        (
            {
                "soil": only(np.isin(ROW, [0, 5, 16]), [f"S{row}" for row in ROW]),
                "LL": only(np.isin(ROW, [0, 5, 16]), MEASURED[1]),
            },
            ["above", "above"],
        ),
        ({"LL": only(np.isin(ROW, [0, 5, 6, 16, 21]), MEASURED[1]), "age": AGE}, ["unknown"]),
        ({"class": only(~np.isin(ROW, [4, 9, 13]), ["CH", "CL"] * 12)}, ["unknown"]),
        ({"lime": only(ROW != 9, ROW % 4)}, ["unknown"]),
        ({"slag": only(ROW != 9, MEASURED[1])}, ["unknown"]),
        ({"lime": only(ROW != 10, ROW % 4 + 1)}, [None]),
        ({"lime": only(ROW < 15, ROW % 4)}, [None]),
        ({"ash": only((ROW > 5) & (ROW != 14), ROW // 6 * 5)}, [None]),
        ({"cement": only(ROW != 23, MEASURED[1] + 200)}, ["unknown"]),
        ({"lime": only((ROW % 3 == 0) & (ROW > 0), ROW), "age": AGE}, [None]),
    ],
)
def test_the_meaning_of_a_blank_is_read_from_the_table(tmp_path, columns, expected):
    table = read_table(saved(tmp_path, columns))
    assert list(find_blanks(table, list(columns)).values()) == expected


def test_an_unclear_blank_dose_stops_init_until_its_meaning_is_given(tmp_path):
    path = saved(tmp_path, {"lime": only(ROW < 15, ROW % 4), "age": AGE})
    with pytest.raises(TableError, match=r'line 17.*`blanks`.*--blank "lime=zero"'):
        init(path, ["UCS"], tmp_path / "lab.yaml")
    init(path, ["UCS"], tmp_path / "lab.yaml", blank=["Lime=zero"])
    assert "    lime: zero\n" in (tmp_path / "lab.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize("keys", [{}, {"missing": "fill"}])
def test_untreated_specimens_are_kept_and_a_blank_dose_is_none_in_new_rows(fitted, tmp_path, keys):
    ash = ROW // 6 * 5.0
    rows = pd.DataFrame({"ash": only(ash > 0, ash), "age": AGE, "UCS": 100 + 20 * ash + 3 * AGE})
    run = fitted(rows, data=keys)
    assert len(run.predictions) == 24
    assert "a blank is read as none (0), in 6 rows" in "".join(run.record.notices)
    rows[:2].to_csv(tmp_path / "new.csv", index=False)
    predict(run.path, tmp_path / "new.csv", output=tmp_path / "out.csv")
    for result in pd.read_csv(tmp_path / "out.csv"), run.predict(rows[:2]):
        assert result["predicted"].tolist() == pytest.approx([121, 142], rel=1e-3)
