"""Rows of totals and means are told from specimens by their arithmetic."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from soilcli.errors import TableError
from soilcli.tabular.reader import read_table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    def read(*parts, **dialect):
        pd.concat(parts).to_csv(tmp_path / "lab.csv", index=False, **dialect)
        return read_table(tmp_path / "lab.csv")

    return read


@pytest.mark.parametrize("digits", [2, 15])
@pytest.mark.parametrize(
    "statistics", [["sum"], ["mean"], ["sum", "mean"], ["min", "max", "mean", "median", "std"]]
)
def test_statistics_without_a_label_are_listed_and_not_read(read, lab, statistics, digits):
    table = read(lab, lab.agg(statistics).round(digits))
    assert table.numbers("UCS").tolist() == lab["UCS"].tolist()
    assert len(table.notes) == len(statistics)
    assert "line 62 is read as statistics of the rows above" in table.notes[0]


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_units_do_not_matter(read, lab, factor):
    assert len(read(lab * factor, (lab * factor).agg(["mean"]))) == 60


def test_a_label_in_another_language_with_decimal_commas(read, lab):
    specimens = lab.assign(Probe=[f"P{row}" for row in range(60)])
    means = lab.agg(["mean"]).round(2).assign(Probe="Mittelwert")
    assert len(read(specimens, means, sep=";", decimal=",")) == 60


def test_a_total_under_one_column_alone(read, lab):
    assert len(read(lab, lab[["UCS"]].agg(["sum"]).round(1))) == 60


def test_one_number_that_is_no_statistic_makes_the_row_a_specimen(read, lab):
    assert len(read(lab, lab.agg(["mean"]).assign(UCS=777.7))) == 61


def test_a_row_that_names_one_of_the_soils_is_a_specimen(read, lab):
    soils = lab.assign(soil=["clay", "silt"] * 30)
    assert len(read(soils, lab.agg(["mean"]).assign(soil="clay"))) == 61


@pytest.mark.parametrize(
    "rows",
    [
        [*product([1205, 1817], [0.351, 0.455], [21.5, 35.7]), (1511, 0.403, 28.6)],
        [*np.eye(3), *(1 - np.eye(3)) / 2, [1 / 3] * 3],
        [(2**power, 20, 5) for power in range(21)],
        [(4.25, 28, 17.5)] * 9,
    ],
    ids=["centre point", "centroid", "doubling", "replicates"],
)
def test_the_last_point_of_a_design_is_kept(read, rows):
    assert len(read(pd.DataFrame(rows, columns=list("abc")))) == len(rows)


@pytest.mark.parametrize("name", ["cement_soil", "kaolin_rha", "slump", "stabilised"])
def test_no_measured_row_is_taken_for_a_statistic(read, data_dir, name):
    table = read_table(data_dir / "tables" / f"{name}.csv").frame().select_dtypes("number")
    for count in range(4, len(table), 3):
        assert len(read(table.iloc[:count, -3:])) == count


@pytest.mark.parametrize("count", [3, 60])
def test_an_average_inside_the_table_is_refused_however_far_down(read, lab, count):
    specimens = pd.concat([lab, lab])[: 2 * count]
    average = specimens.agg(["mean"]).round(2).assign(id="Average")
    parts = specimens.assign(id="S"), average, lab.assign(id="T")
    with pytest.raises(TableError, match=f"line {2 * count + 2} sums up the rows above"):
        read(*(part[["id", *lab]] for part in parts))
