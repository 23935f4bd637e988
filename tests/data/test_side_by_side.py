"""A sheet with results side by side gives the same specimens as the long table."""

import numpy as np
import pytest
from openpyxl import Workbook

from soilcli.cli.init import init
from soilcli.errors import TableError
from soilcli.runner.sources import read_sources
from soilcli.spec.load import load_spec

CEMENT = [3, 5, 7, 9, 11]
RESULTS = np.random.default_rng(0).integers(100, 900, (5, 4))
AGES, PAIRS = {"Age (days)": [7, 14, 28, 56]}, {"Age (days)": [7, 7, 28, 28]}
_ = None


def read(tmp_path, header, suffix="xlsx", results=RESULTS):
    rows = [
        *header,
        *([cement, *row] for cement, row in zip(CEMENT, results.tolist(), strict=True)),
    ]
    path = tmp_path / f"lab.{suffix}"
    if suffix == "csv":
        lines = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
        path.write_text("\n".join(lines), encoding="utf-8")
    else:
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    init(path, ["UCS"], tmp_path / "lab.yaml")
    return read_sources(load_spec(tmp_path / "lab.yaml"))[0]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize(
    ("header", "levels"),
    [
        ([["cement", "UCS 7d", "UCS 14d", "UCS 28d", "UCS 56d"]], AGES),
        ([["cement", "UCS7", "UCS14", "UCS28", "UCS56"]], AGES),
        ([["cement", *(f"{age}-day UCS (kPa)" for age in (7, 14, 28, 56))]], AGES),
        ([["cement", *(f"UCS ({weeks} weeks)" for weeks in (1, 2, 4, 8))]], AGES),
        ([["cement", *(f"ucs_{age}d_kpa" for age in (7, 14, 28, 56))]], AGES),
        ([["Strength trial"], [], ["cement", "7 days", "14 days", "28 days", "56 days"]], AGES),
        ([["cement", "UCS (kPa)"], [_, "7 days", "14 days", "28 days", "56 days"]], AGES),
        ([["cement", "UCS (kPa)", _, _, _], [_, 7, 14, 28, 56]], AGES),
        ([[_, "UCS (kPa)"], ["cement", "Day 7", "Day 14", "Day 28", "Day 56"]], AGES),
        ([["cement", "UCS 7d", _, "UCS 28d", _]], PAIRS),
        (
            [
                ["cement", "UCS 7d", _, "UCS 28d", _],
                [_, "Trial 1", "Trial 2", "Trial 1", "Trial 2"],
            ],
            PAIRS,
        ),
        ([["cement", "UCS", _, _, _], [_, "7 d", _, "28 d", _], [_, 1, 2, 1, 2]], PAIRS),
        ([["cement", "UCS 1", "UCS 2", "UCS 3", "UCS 4"]], {}),
        ([["cement", "UCS", "UCS", "UCS", "UCS"]], {}),
        ([["cement", "Lime (%)"], [_, 0, 2, 4, 6]], {"Lime (%)": [0, 2, 4, 6]}),
        (
            [["cement", "Soil A", _, "Soil 2", _], [_, "UCS 7d", "UCS 28d", "UCS 7d", "UCS 28d"]],
            {"Age (days)": [7, 28, 7, 28], "Soil": ["soil a", "soil a", "soil 2", "soil 2"]},
        ),
        ([["cement", "UCS (kPa)", _, _, _], [_, "I", "II", "III", "IV"]], {}),
        ([["cement", "UCS (kPa)", _, _, _], [_, "A", "B", "C", "D"]], {}),
        (
            [["cement", "UCS untreated", "UCS 3% ash", "UCS 6% ash", "UCS 9% ash"]],
            {"Ash (%)": [0, 3, 6, 9]},
        ),
        (
            [
                ["UCS"],
                [],
                ["cement", "2% lime", _, "4% lime", _],
                [_, "7 d", "28 d", "7 d", "28 d"],
            ],
            {"Age (days)": [7, 28, 7, 28], "Lime (%)": [2, 2, 4, 4]},
        ),
        ([["cement", *(f"UCS {d}% ash" for d in (0, 5, 10, 15))]], {"Ash (%)": [0, 5, 10, 15]}),
        (
            [["cement", "UCS soaked 7d", "UCS dry 7d", "UCS soaked 28d", "UCS dry 28d"]],
            PAIRS | {"Condition": ["soaked", "dry"] * 2},
        ),
    ],
)
def test_each_layout_gives_one_row_for_each_specimen(tmp_path, header, levels, suffix):
    source = read(tmp_path, header, suffix)
    assert source.data.inputs == ["cement", *levels]
    assert source.table.unit("UCS") in (None, "kPa")
    assert source.table.numbers("UCS").tolist() == RESULTS.ravel().tolist()
    assert source.table.numbers("cement").tolist() == np.repeat(CEMENT, 4).tolist()
    for name, values in levels.items():
        assert source.table.column(name).tolist() == values * 5


def test_a_mean_and_another_result_by_age_are_neither_specimens_nor_inputs(tmp_path):
    source = read(tmp_path, [["cement", "UCS 7d", "UCS 28d", "UCS mean", "w 28d"]])
    assert source.table.numbers("UCS").tolist() == RESULTS[:, :2].ravel().tolist()
    assert source.data.inputs == ["cement", "Age (days)"]


def test_a_message_names_the_cell_of_the_sheet(tmp_path):
    results = RESULTS.astype(object)
    results[2, 1] = "broke"
    with pytest.raises(TableError, match=r"cell C4, column 'UCS 14d': 'broke'"):
        read(tmp_path, [["cement", "UCS 7d", "UCS 14d", "UCS 28d", "UCS 56d"]], results=results)


@pytest.mark.parametrize("name", ["UCS (kPa) mean", "Gain (%)"])
def test_a_result_of_the_whole_row_is_no_input_of_its_specimens(tmp_path, name):
    header = [["cement", "UCS (kPa) 1", "UCS (kPa) 2", "UCS (kPa) 3", "UCS (kPa) 4", name]]
    source = read(tmp_path, header, results=np.column_stack([RESULTS, RESULTS.mean(axis=1)]))
    assert source.data.inputs == ["cement"]


def test_a_table_with_a_column_for_each_specimen_is_refused(tmp_path):
    (tmp_path / "lab.csv").write_text("Specimen,S1,S2,S3\nLime,2,4,6\nDays,7,7,7\nUCS,90,150,210")
    with pytest.raises(TableError, match=r"'UCS' is the name of a row.*Transpose"):
        init(tmp_path / "lab.csv", ["UCS"], tmp_path / "lab.yaml")
