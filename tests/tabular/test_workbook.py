"""Workbooks: sheets, cells that only a spreadsheet has, and files that would exhaust memory."""

import datetime
import re
import subprocess
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment

from soilcli.errors import TableError
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.reader import read_table
from tests import tools

ROWS = [["lime", "MDD", "UCS"], [2, 1.686, 120.5], [4, 1.702, 180], [6, 1.755, 1250]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.xlsx"


def book(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def untidy():
    rows = [[], ["Lime trial"], [], ROWS[0], ["%", "g/cm³", "kPa"], *ROWS[1:], [], ["Cured sealed"]]
    return book(Cover=[["Report"]], Data=[[None, *row] for row in rows])


def saved_as(workbook, path, suffix):
    workbook.save(path)
    return path if suffix == "xlsx" else converted(path, suffix)


def converted(path, suffix):
    office = tools.program("soffice")
    profile = f"-env:UserInstallation={(path.parent.parent / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", suffix, path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    return path.with_suffix(f".{suffix}")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_format_gives_the_clean_values(path, suffix):
    table = read_table(saved_as(untidy(), path, suffix))
    assert [table.names, *table.frame().to_numpy().tolist()] == ROWS
    assert table.unit("UCS") == "kPa"
    assert table.place(1, "UCS").endswith("sheet 'Data', cell D7, column 'UCS'")


def test_the_sheet_is_the_one_with_the_expected_columns(path):
    glossary = [["column", "unit"], ["UCS", "kPa"], ["lime", "%"]]
    book(Glossary=glossary, CBR=[["lime", "CBR"], [1, 2]], Strength=ROWS, Empty=[]).save(path)
    assert read_table(path, expect=["UCS"]).sheet == "Strength"
    with pytest.raises(TableError, match="`sheet` to one of 'CBR', 'Strength'"):
        read_table(path, expect=["lime"])
    with pytest.raises(TableError, match="no sheet has a column 'E'"):
        read_table(path, expect=["E"])


@pytest.mark.parametrize("sheet", ["Second", "second ", 2, "2"])
def test_a_sheet_is_chosen_by_name_or_number(path, sheet):
    book(First=ROWS, Second=ROWS[:2]).save(path)
    assert len(read_table(path, ReadOptions(sheet=sheet))) == 1


def test_a_wrong_sheet_gets_the_nearest_name(path):
    book(First=ROWS, Second=ROWS).save(path)
    with pytest.raises(TableError, match="Did you mean 'Second'"):
        read_table(path, ReadOptions(sheet="Secnd"))


def test_a_hidden_sheet_is_not_a_candidate(path):
    workbook = book(Data=ROWS, Old=ROWS)
    workbook["Old"].sheet_state = "hidden"
    workbook.save(path)
    assert read_table(path).sheet == "Data"


def test_the_decimal_mark_applies_only_to_numbers_typed_as_text(path):
    book(Data=[["MDD", "n"], [1.686, 1], ["1,7", 2]]).save(path)
    for decimal in [None, ","]:
        assert read_table(path, ReadOptions(decimal=decimal)).numbers("MDD").tolist() == [
            1.686,
            1.7,
        ]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_percentage_is_read_as_it_is_shown_cell_by_cell(path, suffix):
    columns = {
        "lime": [(0.07, "0.0%")] * 299 + [(0.125, "0.0%")],
        "ash": [(0.07, "0.0%")] * 300,
        "sign only": [(12, '0"%"')] * 300,
        "one plain": [(0.05, "0%")] * 299 + [(6, "General")],
        "one late": [(6, "General")] * 299 + [(0.05, "0.00%")],
        "doubtful": [(0.05, "0%")] * 299 + [(0.06, "General")],
    }
    workbook = book(Cover=[["Report"]], Data=[])
    for column, (name, cells) in enumerate(columns.items(), 2):
        workbook["Data"].cell(3, column, name)
        for row, (value, shown) in enumerate(cells, 4):
            workbook["Data"].cell(row, column, value).number_format = shown
    table = read_table(saved_as(workbook, path, suffix))
    ends = [table.numbers(name)[-2:].tolist() for name in list(columns)[:-1]]
    assert ends == [[7, 12.5], [7, 7], [12, 12], [5, 6], [6, 5]]
    assert table.unit("lime") == "%"
    with pytest.raises(TableError, match=r"cell G303.*a fraction or a percentage"):
        table.numbers("doubtful")


def raised(text, mark):
    return CellRichText(text, TextBlock(InlineFont(vertAlign="superscript"), mark))


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_what_only_the_formatting_shows_is_not_misread(path, suffix):
    hours = [datetime.timedelta(hours=h) for h in (28, 14, 0.5, 672)]
    columns = {
        "cycles": [raised("10", "3"), raised("10", "4"), raised("10", "5"), raised("10", "6")],
        "UCS": [338, 546, raised("412", "1"), 228],
        "age": [7, raised("14", "d"), 28, 56],
        "k": [raised("1.5×10", "-9"), raised("2 x 10", "−10"), raised("10", "-7"), 1e-8],
        "sections": [8.4, 0.5, 12, 3],
        "reversed": [8.4, 0.5, 12, 3],
        "signs": [0.08, -2, 0, 0.1],
        "time (hours)": hours,
    }
    formats = {"E": "[<1]0%;0.0", "F": "[>=1]0.0;0%", "G": '0%;-0.0;"-"', "H": "[h]:mm"}
    workbook = book(Data=[list(columns), *zip(*columns.values(), strict=True)])
    sheet = workbook["Data"]
    for letter, number_format in formats.items():
        for cell in sheet[letter][1:]:
            cell.number_format = number_format
    sheet["E2"].comment = Comment("about 5% too high", "lab")
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[4].hidden = True
    table = read_table(saved_as(workbook, path, suffix))
    for name, cell in [("cycles", "A2"), ("UCS", "B4"), ("age", "C3")]:
        with pytest.raises(TableError, match=f"cell {cell}.*a power or a footnote"):
            table.column(name)
    assert table.numbers("k").tolist() == [1.5e-9, 2e-10, 1e-7, 1e-8]
    assert table.numbers("sections").tolist() == [8.4, 50, 12, 3]
    assert table.numbers("reversed").tolist() == [8.4, 50, 12, 3]
    assert table.numbers("signs").tolist() == [8, -2, 0, 10]
    assert table.numbers("time").tolist() == [28, 14, 0.5, 672]
    assert "hidden rows are read like any other (rows 3-4)" in table.notes[0]


def rewritten(path, old, new):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, re.sub(old, new, content))


FORMULAS = [["lime", "UCS", "water"], *([n, 90 * n, f"=A{n}+10"] for n in range(2, 6))]


@pytest.mark.parametrize("saved", [b"", b"<v></v>", b"<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_refused(path, saved):
    book(Data=FORMULAS).save(path)
    rewritten(path, rb"</f><v ?/>|</f><v></v>", b"</f>" + saved)
    table = read_table(path)
    with pytest.raises(TableError, match=r"cell C2.*never calculated"):
        table.column("water")
    assert table.numbers("lime").tolist() == [2, 3, 4, 5]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_calculated_formula_may_be_zero_or_empty(path, suffix):
    rows = [["lime", "water"], [1, "=A2-1"], [2, '=IF(A3=2,"",1)'], [5, "=A4-5"]]
    calculated = saved_as(book(Data=rows), path, "ods")
    if suffix == "xlsx":
        calculated = converted(calculated, "xlsx")
    assert_array_equal(read_table(calculated).numbers("water"), [0, float("nan"), 0])
    if suffix == "ods":
        rewritten(calculated, rb'(table:formula="[^"]*A2[^"]*")[^>]*><text:p>0</text:p>', rb"\1>")
        with pytest.raises(TableError, match=r"cell B2.*never calculated"):
            read_table(calculated).numbers("water")


def test_number_formats_that_cannot_be_read_are_named_as_the_cause(path, tmp_path):
    workbook = book(Data=ROWS)
    workbook["Data"]["A2"].number_format = "0%"
    workbook.save(tmp_path / "sound.xlsx")
    with ZipFile(tmp_path / "sound.xlsx") as sound, ZipFile(path, "w") as damaged:
        for name in sound.namelist():
            damaged.writestr(name, sound.read(name).replace(b's="1"', b's="one"'))
    with pytest.raises(TableError, match=r"5% cannot be told from 0\.05"):
        read_table(path)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_cell_merged_down_stands_in_each_row(path, suffix):
    workbook = book(Data=[["soil", "UCS"], ["clay", 1], [None, 2], [None, 3]])
    workbook["Data"].merge_cells("A2:A3")
    path = saved_as(workbook, path, suffix)
    assert read_table(path).labels("soil").tolist() == ["clay", "clay", None]


@pytest.mark.parametrize("stray", ["#DIV/0!", datetime.date(2024, 1, 2), True])
def test_an_error_or_a_date_among_numbers_names_its_cell(path, stray):
    book(Data=[*ROWS, [8, stray, 300]]).save(path)
    with pytest.raises(TableError, match="cell B5, column 'MDD'"):
        read_table(path).column("MDD")


def test_a_damaged_workbook_gets_a_plain_message(path):
    book(Data=ROWS).save(path)
    whole = path.read_bytes()
    sheet = whole.index(b"sheet1.xml") + 20
    for content in [b"a,b\n1,2\n", whole[:500], whole[:sheet] + bytes(50) + whole[sheet + 50 :]]:
        path.write_bytes(content)
        with pytest.raises(TableError, match="cannot be opened as a workbook"):
            read_table(path)


def test_a_cell_far_from_the_table_is_refused(path):
    workbook = book(Data=ROWS)
    workbook["Data"]["BZ1000000"] = 1
    workbook.save(path)
    with pytest.raises(TableError, match="reaches to BZ1000000"):
        read_table(path)


def test_far_formatting_without_a_value_is_harmless(path):
    workbook = book(Data=ROWS)
    workbook["Data"]["BZ1000000"].number_format = "0.00"
    workbook.save(path)
    assert len(read_table(path)) == 3


def test_a_workbook_that_unpacks_enormously_is_refused(path):
    book(Data=ROWS).save(path)
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(40 * 2**20))
    with pytest.raises(TableError, match="unpacks to 40 MB"):
        read_table(path)


def test_an_ods_cell_repeated_enormously_is_refused(tmp_path):
    with ZipFile(tmp_path / "lab.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            '<table:table><table:table-row table:number-rows-repeated="1000000">'
            '<table:table-cell table:number-columns-repeated="90" office:value="1"/>',
        )
    with pytest.raises(TableError, match="reaches to CL1000000"):
        read_table(tmp_path / "lab.ods")


def test_an_ods_file_with_broken_markup_gets_a_plain_message(tmp_path):
    with ZipFile(tmp_path / "lab.ods", "w") as archive:
        archive.writestr("content.xml", "<table:table></table:table-row>")
    with pytest.raises(TableError, match="cannot be opened as a workbook"):
        read_table(tmp_path / "lab.ods")


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize(
    ("file", "sheet"),
    [
        ("concrete.xls", "Sheet1"),
        ("biopolymer.xlsx", "UCS_clean"),
        ("biopolymer.xlsx", "CBR_clean"),
    ],
)
def test_real_workbooks_agree_with_pandas(data_dir, file, sheet):
    expected = pd.read_excel(data_dir / "tables" / file, sheet, engine="calamine")
    table = read_table(data_dir / "tables" / file, expect=list(expected))
    assert table.sheet == sheet
    for name, column in expected.select_dtypes("number").items():
        assert_array_equal(table.numbers(name), column)
