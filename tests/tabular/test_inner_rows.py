"""Headings and ditto marks among the data give the same specimens as the plain table."""

import pytest

from soilcli.tabular.reader import read_table

HEADER = "lime,days,UCS"
BLOCKS = [["2,7,100", "4,7,170", "6,28,330"], ["2,7,120", "4,14,210", "6,28,390"]]


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (tmp_path / "lab.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_table(tmp_path / "lab.csv", expect=["UCS"])

    return read


@pytest.mark.parametrize(
    ("first", "second", "name", "labels"),
    [
        ([HEADER], ["", HEADER], None, None),
        ([HEADER, "Soil A"], ["Soil B,,"], "Soil", ["Soil A", "Soil B"]),
        (["Soaked", HEADER], ["", "Dry", HEADER], "Section", ["Soaked", "Dry"]),
    ],
)
def test_headings_among_the_data_are_no_specimens(read, first, second, name, labels):
    table = read(*first, *BLOCKS[0], *second, *BLOCKS[1], "", "Tested in May")
    assert table.names == ["lime", "days", "UCS", *filter(None, [name])]
    assert table.numbers("UCS").tolist() == [100, 170, 330, 120, 210, 390]
    assert table.place(3).endswith(f"line {len(first) + len(second) + 4}")
    assert any("repeated" in note or "titles" in note for note in table.notes)
    if name:
        assert table.labels(name).tolist() == [labels[0]] * 3 + [labels[1]] * 3


def test_specimens_without_values_are_no_section_titles(read):
    table = read("id,lime,UCS", "M1,,", "M2,2,100", "M3,,", "M4,4,170", "M5,6,250")
    assert (table.names, len(table)) == (["id", "lime", "UCS"], 5)


def test_a_ditto_mark_repeats_the_cell_above(read):
    table = read("soil,LL,UCS", "clay,52,100", '-do-,"""",170', "silt,31,90", "ditto,〃,140")
    assert table.labels("soil").tolist() == ["clay", "clay", "silt", "silt"]
    assert table.numbers("LL").tolist() == [52, 52, 31, 31]
    assert "in 4 cells" in table.notes[0]


@pytest.mark.parametrize("under", [["1,2,3,4"], ["S,C,t,qu", "-,%,day,kPa"]])
def test_column_numbers_and_symbols_belong_to_the_header(read, under):
    rows = [f"clay,{lime},7,{100 + 30 * lime}" for lime in range(10)]
    table = read("soil,lime,age,UCS", *under, *rows)
    assert table.numbers("lime").tolist() == list(range(10))
    assert table.unit("UCS") == ("kPa" if len(under) == 2 else None)


def test_nil_is_zero_and_a_range_is_its_middle(read):
    table = read("id,lime,Depth (m),UCS", "1-2,Nil,1.5-2,90", "1-3,4,3 to 4,170", "2-3,6,5,250")
    assert table.numbers("lime").tolist() == [0, 4, 6]
    assert table.numbers("Depth").tolist() == [1.75, 3.5, 5]
    assert table.is_text("id")
