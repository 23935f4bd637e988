"""Each way of saving a table gives the clean table's values, or a message that names the cause."""

import csv
import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from soilcli.errors import TableError
from soilcli.locations import builtin
from soilcli.tabular import delimited, grid, reader
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.reader import read_table

NAMES = ["flyash", "harha", "borassus_strength", "borassus_modulus"]


@pytest.fixture
def read(tmp_path):
    def read(text, expect=(), **options):
        path = tmp_path / "lab.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, ReadOptions(**options), expect)

    return read


def saved(rows, separator=",", end="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, **dialect).writerows(rows)
    return text.getvalue()


def numbers_as(rows, change):
    return [rows[0], *([*map(change, row[:-1]), row[-1]] for row in rows[1:])]


def grouped(cell, group, decimal):
    return f"{float(cell):,.4f}".translate({ord(","): group, ord("."): decimal})


FORMS = {
    "clean": saved,
    "tabs": lambda rows: saved(rows, "\t"),
    "semicolons": lambda rows: saved(rows, ";"),
    "bars": lambda rows: saved(rows, "|"),
    "decimal commas": lambda rows: saved(rows, ";").replace(".", ","),
    "quoted decimal commas": lambda rows: saved(numbers_as(rows, lambda c: grouped(c, "", ","))),
    "thousands commas": lambda rows: saved(numbers_as(rows, lambda c: grouped(c, ",", "."))),
    "thousands points": lambda rows: saved(numbers_as(rows, lambda c: grouped(c, ".", ",")), ";"),
    "thousands spaces": lambda rows: saved(numbers_as(rows, lambda c: grouped(c, "\u202f", ","))),
    "thousands apostrophes": lambda rows: saved(numbers_as(rows, lambda c: grouped(c, "'", "."))),
    "percent signs": lambda rows: saved(numbers_as(rows, lambda c: f"{c}%")),
    "byte-order mark": lambda rows: "\ufeff" + saved(rows, quoting=csv.QUOTE_ALL),
    "windows": lambda rows: saved(rows, end="\r\n"),
    "old mac": lambda rows: saved(rows, end="\r"),
    "titles": lambda rows: "Soil lab, site B, 2024\nOperator:,Jo\nDepth,3\n\n" + saved(rows),
    "separator line": lambda rows: "sep=;\n" + saved(rows, ";"),
    "group names": lambda rows: saved([["Mix", "", "Results"], *rows]),
    "units row": lambda rows: saved([rows[0], ["%", "-", "(days)", "kPa"], *rows[1:]]),
    "no units": lambda rows: saved([rows[0], ["-"] * len(rows[0]), *rows[1:]]),
    "empty rows": lambda rows: saved([[], *rows[:5], [""] * 3, [" "], *rows[5:], [], ["", ""]]),
    "empty columns": lambda rows: saved(["", *row[:2], "", *row[2:], ""] for row in rows),
    "notes": lambda rows: saved(rows) + "\nCured at 20 C, sealed, in the dark\nTested by:,2024\n",
    "statistics": lambda rows: saved([*rows, ["Mean", *rows[1][1:]], ["SD", *rows[2][1:]]]),
    "spaces": lambda rows: saved([f" {cell}\u00a0" for cell in row] for row in rows),
    "another case": lambda rows: saved([[name.swapcase() for name in rows[0]], *rows[1:]]),
    "units in headers": lambda rows: saved([[f"{name} [kPa]" for name in rows[0]], *rows[1:]]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("hinted", [True, False])
def test_each_form_gives_the_clean_values(read, name, form, hinted):
    path = builtin("datasets") / f"{name}.csv"
    clean = pd.read_csv(path).drop(columns="correction", errors="ignore")[:40]
    text = FORMS[form](list(csv.reader(clean.to_csv(index=False).splitlines())))
    table = read(text, expect=list(clean)[-2:-1] if hinted else [])
    assert len(table.names) == clean.shape[1]
    for column in clean:
        assert table.column(column).tolist() == clean[column].tolist()


@settings(max_examples=30)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20))
@pytest.mark.parametrize("decimal", ".,")
def test_floats_are_read_exactly(tmp_path_factory, decimal, values):
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    text = saved([["x", "y"], *([value, 1] for value in values)], ";")
    path.write_text(text.replace(".", decimal), encoding="utf-8")
    assert (
        read_table(path, ReadOptions(decimal=decimal, last_row=99, missing_values=[]))
        .numbers("x")
        .tolist()
        == values
    )


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*',;\t\n\n\n" .-%\ufeff', "x", "1", "234", "kPa", "Mean", "é"])))
def test_any_text_gives_a_table_or_a_table_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces), encoding="utf-8")
    try:
        table = read_table(path, expect=["x"])
        assert table.frame().shape == (len(table), len(table.names))
        assert all(len(table.column(name)) == len(table) > 0 for name in table.names)
    except TableError as error:
        assert "any.csv" in str(error)


def test_a_fault_far_down_a_long_file_is_placed(read):
    rows = [["x", "y"], *([row, row / 8] for row in range(60_000))]
    assert_array_equal(read(saved(rows)).numbers("y"), np.arange(60_000) / 8)
    rows[55_000][1] = "NP"
    with pytest.raises(TableError, match="line 55001, column 'y': 'NP'"):
        read(saved(rows)).numbers("y")


def test_lines_are_counted_through_titles_gaps_and_line_breaks_in_cells(read):
    table = read('Title\n\nx,note\n1,"two\nlines"\n\n2,b\n')
    assert table.place(1, "x").endswith("lab.csv, line 7, column 'x'")


def test_lines_are_counted_through_many_line_breaks_in_cells(read):
    text = "x,note\r\n" + '1,"two\r\nlines"\r\n\r\n2,b\r\n' * 400
    assert read(text).place(799).endswith("line 1601")
    with pytest.raises(TableError, match="line 1602: the row cannot be split"):
        read(text + '3,"open\n4,b\n')


@pytest.mark.parametrize("text", ["a,b\n1,2", "Title\na;b\n%;kPa\n1;2\n", "b\n2\n", "s,b\nclay,2"])
def test_one_row_is_a_table(read, text):
    assert read(text).numbers("b").tolist() == [2]


def test_a_table_of_text_keeps_its_last_rows(read):
    table = read("soil,binder\nclay,lime\nsilty clay loam,cement\nvery soft peat,\n", ["soil"])
    assert table.labels("binder").tolist() == ["lime", "cement", None]


@pytest.mark.parametrize("last", ["CV", "Max", "*S3", "Source 3"])
def test_a_last_specimen_is_not_taken_for_a_note(read, last):
    assert read(f"soil,x,y\nCH,1,2\nCL,3,4\n{last},5,6\n").numbers("y").tolist() == [2, 4, 6]


def test_rows_that_are_passed_over_are_listed(read):
    table = read("id,x,y\nA,1,2\nB,3,4\nTotal,4,6\n* soaked\n")
    assert [note.split(", line ")[1][0] for note in table.notes] == ["4", "5"]


def test_averages_inside_the_table_are_refused_and_a_level_called_average_is_not(read):
    text = "id,x,y\nA,1,2\nB,3,4\nAverage,2,{}\nC,5,6\n"
    with pytest.raises(TableError, match="line 4 sums up the rows above"):
        read(text.format(3))
    assert len(read(text.format(9))) == 4


def test_a_line_that_names_the_test_is_not_the_header(read):
    assert read("Test,UCS\nlime,UCS\n1,2\n3,4\n", ["UCS"]).names == ["lime", "UCS"]


def test_a_header_in_two_rows_is_joined(read):
    table = read("Sample,Limits,,UCS\n,LL,PL,\n,%,%,kPa\nA,40,20,100\nB,50,25,80\n", ["UCS"])
    assert table.names == ["Sample", "LL", "PL", "UCS"]
    assert [table.unit(name) for name in table.names] == [None, "%", "%", "kPa"]


def test_header_row_settles_two_tables_in_one_file(read):
    text = "a,b\n1,2\n3,4\n5,6\n\nx,y,z\n7,8,9\n10,11,12\n"
    with pytest.raises(TableError, match="header_row"):
        read(text, ["x"])
    assert read(text, header_row=6).numbers("x").tolist() == [7, 10]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_needs_its_key(read, encoding):
    data = "d (µm)\ty\n1\t2\n".encode(encoding)
    with pytest.raises(TableError, match="`encoding`"):
        read(data)
    assert read(data, encoding=encoding).names == ["d (µm)", "y"]


def test_utf8_is_read_under_an_ascii_locale(tmp_path):
    (tmp_path / "a.csv").write_text("γd,y\n1,2\n", encoding="utf-8")
    code = (
        "import pathlib; from soilcli.tabular.reader import read_table;"
        "print(ascii(read_table(pathlib.Path('a.csv')).names))"
    )
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env)
    assert printed.strip() == b"['\\u03b3d', 'y']"


def test_spaces_separate_cells_on_request(read):
    assert read("a   b\n1   2\n10  20\n", separator="space").numbers("b").tolist() == [2, 20]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n ,\n", {}, "is empty"),
        ("a,b\n", {}, "no rows of data"),
        ("1,2\n3,4\n", {}, "no row of column names"),
        ("a,b\n1,2\n1,234,5\n3,4\n", {}, "line 3 has 3 cells, and the header on line 1 has 2"),
        ("a,b,c\n1,2,3\n4,6\n7,8,9\n", {}, "line 3 has 2 cells"),
        ('a,b\n1,"x\n2,y\n', {}, "line 2: the row cannot be split"),
        ("a,b\n1,2\n3,x\0\n", {}, "line 3 holds a NUL character"),
        ("a,b\n1,2\n", {"header_row": 9}, "line 9 is empty"),
        ("a,b\n1,2\n", {"encoding": "klingon"}, "not a text encoding"),
        ("a,b\n1,2\n", {"separator": "::"}, "one character"),
    ],
)
def test_a_broken_file_gets_a_plain_message(read, text, options, message):
    with pytest.raises(TableError, match=message):
        read(text, **options)


def test_a_row_may_omit_a_last_remark(read):
    assert read("a,b,remark\n1,2\n3,4,cracked\n").labels("remark").tolist() == [None, "cracked"]


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(TableError, match="does not exist"):
        read_table(tmp_path / "lab.csv")
    with pytest.raises(TableError, match="is not a file"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("module", "limit", "word"),
    [
        (grid, "MAX_ROWS", "rows"),
        (grid, "MAX_COLUMNS", "columns"),
        (grid, "MAX_CELLS", "cells"),
        (reader, "MAX_FILE_BYTES", "larger"),
        (delimited, "MAX_LINE_BYTES", "a line"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, module, limit, word):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(TableError, match=f"{word}.*limit"):
        read("a,b,c,d\n" + "1,2,3,4\n" * 5)
