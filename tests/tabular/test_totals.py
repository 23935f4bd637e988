"""Rows of totals and means are never read as specimens, and no specimen is dropped as one."""

from itertools import product

import pandas as pd
import pytest

from soilcli.errors import TableError
from soilcli.tabular.options import ReadOptions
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
def test_statistics_without_a_label_are_asked_about(read, lab, tmp_path, statistics, digits):
    last = 61 + len(statistics)
    with pytest.raises(
        TableError, match=f"line 62 may be a specimen.*61 to leave it out, or {last}"
    ):
        read(lab, lab.agg(statistics).round(digits))
    for last_row in (61, last):
        assert len(read_table(tmp_path / "lab.csv", ReadOptions(last_row=last_row))) == last_row - 1


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_units_do_not_matter(read, lab, factor):
    with pytest.raises(TableError, match="`last_row`"):
        read(lab * factor, (lab * factor).agg(["mean"]))


def test_a_label_in_another_language_with_decimal_commas(read, lab):
    specimens = lab.assign(Probe=[f"P{row}" for row in range(60)])
    means = lab.agg(["mean"]).round(2).assign(Probe="Mittelwert")
    with pytest.raises(TableError, match="`last_row`"):
        read(specimens, means, sep=";", decimal=",")


def test_a_total_under_one_column_alone(read, lab):
    with pytest.raises(TableError, match="`last_row`"):
        read(lab, lab[["UCS"]].agg(["sum"]).round(1))


def test_a_row_labelled_like_the_specimens_is_a_specimen(read, lab):
    specimens = lab.assign(mix=[f"M{row}" for row in range(60)])
    assert len(read(specimens, lab.agg(["mean"]).assign(mix="M60"))) == 61


def test_one_number_that_is_no_statistic_makes_the_row_a_specimen(read, lab):
    assert len(read(lab, lab.agg(["mean"]).assign(UCS=777.7))) == 61


def test_a_row_that_names_one_of_the_soils_is_a_specimen(read, lab):
    soils = lab.assign(soil=["clay", "silt"] * 30)
    assert len(read(soils, lab.agg(["mean"]).assign(soil="clay"))) == 61


def test_a_centre_point_with_a_result_of_its_own_and_replicates_are_kept(read):
    corners = [(*x, 90 + x[0] * x[1]) for x in product([2, 6], [7, 21])]
    for rows in [*corners, (4, 14, 171)], [(4.25, 28, 17.5)] * 9:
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
