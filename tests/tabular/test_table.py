"""Columns by name: as numbers, as labels, and as the user's rows."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.errors import TableError
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.reader import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, expect=(), **options):
        (tmp_path / "lab.csv").write_text(text, encoding="utf-8")
        return read_table(tmp_path / "lab.csv", ReadOptions(**options), expect)

    return read


@pytest.fixture
def with_cells(read):
    """Return a table whose column x holds the cells, beside whole numbers."""

    def with_cells(cells, separator=",", name="x", **options):
        rows = "".join(f'{row}{separator}"{cell}"\n' for row, cell in enumerate(cells))
        return read(f"n{separator}{name}\n{rows}", **options)

    return with_cells


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1e-9", "+2", ".5", "3.", "−4", "１２"], [1e-9, 2, 0.5, 3, -4, 12], None),
        (["5%", "7.5 %", "0"], [5, 7.5, 0], "%"),
        (["7 days", "1 day", "28 Days"], [7, 1, 28], "days"),
        (["850.5", "1,020"], [850.5, 1020], None),
        (["1,23,456.5", "1,000,000"], [123456.5, 1e6], None),
        (["2×10⁻⁹", "3.5 x 10^4", "10⁻³"], [2e-9, 35000, 0.001], None),
        (["28:00:00", "0:30:00"], [28, 0.5], "h"),
        (["1.5 g/cm³", "2 g/cm³"], [1.5, 2], "g/cm3"),
        (["1,5", "1,250"], [1.5, 1.25], None),
        (["1.686", "1.250"], [1.686, 1.25], None),
        (["1", "", "NA", "n/a", "-", "—", "#N/A", "NaN", "?", "'-"], [1, *[np.nan] * 9], None),
    ],
)
def test_numbers_as_people_write_them(with_cells, cells, values, unit):
    table = with_cells(cells)
    assert_array_equal(table.column("x"), values)
    assert table.unit("x") == unit


@pytest.mark.parametrize(
    "stray",
    [
        "NP",
        "<high",
        "inf",
        "-Infinity",
        "1e999",
        "#DIV/0!",
        "1_000",
        "10³",
        "412₁",
        "412①",
        "412ᵈ",
        "²412",
        "1,5",
        "2-3",
        "1e",
        "N",
        "1\n2",
    ],
)
def test_a_stray_cell_is_an_error_that_names_it(with_cells, stray):
    table = with_cells(["1.5", "2.5", stray, "3.5"])
    with pytest.raises(TableError, match="line 4, column 'x'") as error:
        table.column("x")
    assert repr(stray) in str(error.value)
    assert table.numbers("n").tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("cells", [["NP"] * 6 + ["12", "15"], ["1", "2b"], ["28:00", "7:30"]])
def test_many_stray_words_still_make_no_categories(with_cells, cells):
    with pytest.raises(TableError, match=r"data\.categories"):
        with_cells(cells).column("x")


def test_names_with_an_odd_number_among_them_are_labels(with_cells):
    cells = ["lime", "cement", "0", "lime"]
    assert with_cells(cells).column("x").tolist() == cells


@pytest.mark.parametrize(
    ("cells", "separator", "as_point", "as_comma"),
    [
        (["1,250", "850"], ",", [1250, 850], [1.25, 850]),
        (["1.250", "850"], ";", [1.25, 850], [1250, 850]),
        (["1,250", "2,500"], "\t", [1250, 2500], [1.25, 2.5]),
    ],
)
def test_decimal_settles_a_number_with_two_readings(
    with_cells, cells, separator, as_point, as_comma
):
    with pytest.raises(TableError, match=r"line 2.*`decimal`"):
        with_cells(cells, separator).numbers("x")
    assert with_cells(cells, separator, decimal=".").numbers("x").tolist() == as_point
    assert with_cells(cells, separator, decimal=",").numbers("x").tolist() == as_comma


def test_another_column_shows_the_decimal_mark(read):
    assert read("w;load\n12,5;1.250\n13;850\n").numbers("load").tolist() == [1250, 850]
    assert read("w;load\n12.5;1.250\n13;850\n").numbers("load").tolist() == [1.25, 850]


@pytest.mark.parametrize(
    ("cells", "name", "message"),
    [
        (["1.65", "1,702", "1.71"], "x", "`decimal`"),
        (["10%", "0.05", "15%"], "x", "fraction or a percentage"),
        (["900 kPa", "1.2 MPa", "800 kPa"], "x", "not in kPa"),
        (["900", "1.2 MPa", "800"], "x (kPa)", "not in kPa"),
    ],
)
def test_a_cell_on_another_scale_is_not_misread(with_cells, cells, name, message):
    with pytest.raises(TableError, match=f"line 3.*{message}"):
        with_cells(cells, name=name).numbers("x")


@pytest.mark.parametrize("code", ["-999", "-99.0", "-9999"])
def test_a_code_for_a_gap_is_refused_until_it_is_declared(with_cells, code):
    cells = ["12", code, "30.5", "not tested"]
    with pytest.raises(TableError, match=r"line 3.*`missing_values: \[-99"):
        with_cells(cells[:3]).numbers("x")
    table = with_cells(cells, missing_values=[f"{float(code):g}", "Not tested"])
    assert_array_equal(table.numbers("x"), [12, np.nan, 30.5, np.nan])
    assert table.labels("x").tolist() == ["12", None, "30.5", None]
    assert with_cells(cells[:3], missing_values=[]).numbers("x")[1] == float(code)


@pytest.mark.parametrize(
    ("cells", "notes"), [(["-99", "-150"], 0), (["999", "850"], 0), (["9999", "35"], 1)]
)
def test_a_number_that_may_be_measured_is_kept(with_cells, cells, notes):
    table = with_cells(cells)
    assert table.numbers("x").tolist() == list(map(float, cells))
    assert len(table.notes) == notes


@pytest.mark.parametrize(
    ("name", "cell", "value"),
    [
        ("PI (%)", "NP", 0),
        ("Plastic limit", "N.P.", np.nan),
        ("x", "<0.5", 0.25),
        ("x", "> 100", 100),
        ("x", "412 ± 15", 412),
        ("x (kPa)", "412.5 +/- 15 kPa", 412.5),
        ("x", "trace", 0.1),
        ("x", "<2", 0),
    ],
)
def test_laboratory_notation_has_a_reading_that_is_announced(with_cells, name, cell, value):
    table = with_cells([cell, "12.5", cell, cell], name=name, read_as={"Trace": 0.1, "< 2": 0})
    assert_array_equal(table.column(name), [value, 12.5, value, value])
    assert f"read {cell!r} as" in table.notes[0]
    assert table.frame()[name][0] == cell


def test_notation_follows_the_decimal_mark(with_cells):
    assert with_cells(["<0,5", "1,5 ± 0,2", "2,5"], ";").numbers("x").tolist() == [0.25, 1.5, 2.5]


def test_labels_keep_their_text(with_cells):
    cells = ["007", "7.0", "1.10", "NA", "Na", "None", "'=1+1", "a", "A"]
    expected = ["007", "7", "1.10", None, "Na", "None", "=1+1", "a", "A"]
    assert with_cells(cells).labels("x").tolist() == expected


def test_spellings_of_one_label_are_merged_and_reported(with_cells):
    table = with_cells(["Fly  Ash", "fly ash", "fly ash", "limé", "lime\u0301"])
    assert table.labels("x").tolist() == ["fly ash"] * 3 + ["limé"] * 2
    assert "'Fly  Ash' as 'fly ash'" in table.notes[0]
    assert table.labels("x", known=["FLY ASH"])[0] == "FLY ASH"


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("E", "E"),
        ("e", "e"),
        ("ucs", "UCS (kPa)"),
        ("Lime", "lime_pct"),
        ("UCS(kpa)", "UCS (kPa)"),
        (" d50 [μm]", "d50 [µm]"),
        ("γd (kN/m³)", "γd"),
        ("=1+1", "=1+1"),
    ],
)
def test_a_name_is_found_as_people_type_it(read, asked, found):
    assert read("E,e,UCS (kPa),d50 [µm],γd,'=1+1,lime_pct\n1,2,3,4,5,6,7\n").find(asked) == found


def test_a_name_in_another_unit_is_not_found(read):
    table = read("UCS (MPa),load\n,N\n1,2\n")
    assert not table.has("UCS (kPa)")
    assert not table.has("load (kN)")
    assert table.has("load (N)")


def test_one_column_does_not_answer_for_two_names(read):
    assert not read("E,y\n1,2\n", expect=["E", "e"]).has("e")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("cemnet", "Did you mean 'cement'"),
        ("w", "'w' is a duplicate, in columns B and C"),
        ("CBR", r"could be 'CBR \(soaked\)' or 'CBR \(dry\)'"),
    ],
)
def test_a_name_that_fits_no_one_column_is_an_error(read, asked, message):
    table = read("cement,w,w,CBR (soaked),CBR (dry)\n1,2,3,4,5\n")
    with pytest.raises(TableError, match=message):
        table.numbers(asked)
    assert table.numbers("cement").tolist() == [1]


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("UCS (kPa)", "kPa"),
        ("γd [kN/m³]", "kN/m³"),
        ("Strength (28-day)(MPa, megapascals)", "MPa"),
        ("ucs_kpa", "kPa"),
        ("Cement %", "%"),
        ("CBR (soaked)", None),
        ("Cement (component 1)", None),
    ],
)
def test_units_come_from_headers(with_cells, name, unit):
    assert with_cells(["1"], separator=";", name=name).unit(name) == unit


def test_the_frame_loses_nothing(read):
    frame = read(
        "id;code;w;days;PL;w\n007;12345678901234567891;1,5;7;NP;'=a\n010;2;2,25;;20;b\n"
    ).frame()
    assert frame.to_csv(index=False).splitlines() == [
        "id,code,w,days,PL,w",
        "007,12345678901234567891,1.5,7,NP,=a",
        "010,2,2.25,,20,b",
    ]
