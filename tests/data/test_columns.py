import numpy as np
import pandas as pd
import pytest

from soilcli.data.columns import choose_inputs
from soilcli.errors import TableError
from soilcli.tabular.reader import read_table

N = 60
ROW = np.arange(N)
NOISE = np.random.default_rng(0).uniform(1, 9, (4, N)).round(3)


@pytest.fixture
def choose(tmp_path):
    def choose(before=None, after=None, design=None):
        design = design or {"lime": ROW % 4 * 2, "age": ROW // 20 * 7}
        columns = {**(before or {}), **design, "UCS (kPa)": 100 * NOISE[0], **(after or {})}
        pd.DataFrame(columns).to_csv(tmp_path / "lab.csv", index=False)
        return choose_inputs(read_table(tmp_path / "lab.csv"), ["UCS"])

    return choose


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Nr.", np.r_[ROW[:30], ROW[30:] + 5], "serial number"),
        ("Probe", ROW + 101, "serial number"),
        ("Mix ID", ROW // 3, "sample label"),
        ("Éprouvette", [f"S{row}" for row in ROW], "sample label"),
        ("Specimen", [f"M{row // 6}" for row in ROW], "sample label"),
        ("blank", np.nan, "empty"),
        ("mould", 38, "constant"),
        ("", NOISE[1], "no header"),
        ("UCS_pred", NOISE[1], "prediction"),
        ("Calculated UCS", NOISE[1], "prediction"),
        ("CBR (%)", NOISE[1], "another test result"),
        ("UCS (MPa)", NOISE[0] / 10, "another test result"),
        ("Remarks", ["ok", "cracked"] * 30, "a note"),
        ("cast", ["2024-01-02", "2024-02-03"] * 30, "a date"),
        ("set", ["train", "test"] * 30, "kind of row"),
        ("clay", np.where(ROW < 20, NOISE[1], np.nan), "missing in 40 of 60 rows"),
        ("curing", ["7", "14", "28", "air dried"] * 15, "mixes numbers with text"),
    ],
)
def test_a_column_is_left_out_with_its_reason(tmp_path, name, values, reason):
    table = pd.DataFrame({name: values, "lime": ROW % 4, "UCS (kPa)": 100 * NOISE[0]})
    table.to_csv(tmp_path / "lab.csv", index=False)
    choice = choose_inputs(read_table(tmp_path / "lab.csv"), ["UCS (kPa)"])
    assert choice.inputs == ["lime"]
    assert reason in "".join(choice.left_out.values())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("N", ROW * 7 % 50),
        ("NO", NOISE[1]),
        ("NO", ROW % 5 * 10),
        ("E", NOISE[1]),
        ("Cycle number", ROW % 6),
        ("Depth (m)", ROW + 1),
        ("Sample height", ROW % 3 + 76),
        ("Fibre tensile strength", ROW % 3 * 100),
        ("Calculated porosity", NOISE[1]),
        ("Fly ash source", ["north", "south"] * 30),
        ("Soil name", ["clay", "silt", "peat"] * 20),
        ("PL", np.where(ROW < 55, NOISE[1], np.nan)),
    ],
)
def test_an_input_is_kept_whatever_its_name_resembles(choose, name, values):
    assert choose({name: values}).inputs == [name, "lime", "age"]


def test_in_a_designed_experiment_later_measurements_are_results(choose):
    choice = choose(after={"Tt": NOISE[1], "water content": NOISE[2], "T": ROW % 3 * 20})
    assert choice.left_out == {"Tt": "looks like another test result"}


def test_among_measured_inputs_a_later_column_is_an_input_too(choose):
    assert choose(design={"a": NOISE[1]}, after={"b": NOISE[2]}).inputs == ["a", "b"]


def test_a_short_series_of_whole_doses_is_no_serial_number(tmp_path):
    table = pd.DataFrame({"No": ROW + 1, "RHA": ROW, "UCS": NOISE[0]})[:13]
    table.to_csv(tmp_path / "lab.csv", index=False)
    assert choose_inputs(read_table(tmp_path / "lab.csv"), ["UCS"]).inputs == ["RHA"]


def test_the_source_study_is_the_group_and_never_an_input(choose):
    choice = choose({"DOI": [f"10.1/{row // 6}x" for row in ROW], "Reference": ROW // 6 + 1})
    assert (choice.group, choice.inputs) == ("Reference", ["lime", "age"])


def test_columns_whose_gaps_add_up_to_most_rows_are_not_all_kept(choose):
    gappy = {f"x{k}": np.where(k == ROW % 4, np.nan, NOISE[k + 1]) for k in range(3)}
    assert list(choose(gappy).left_out) == ["x1", "x2"]


def test_what_the_studies_varied_is_kept_before_a_fuller_property_of_their_soils(choose):
    liquid_limit, dose = np.where(ROW < 12, np.nan, ROW // 6), np.where(ROW > 44, np.nan, ROW % 3)
    choice = choose({"Study": ROW // 6, "LL": liquid_limit, "dose": dose})
    assert list(choice.left_out) == ["LL"]


def test_one_stray_word_in_an_input_is_an_error(choose):
    with pytest.raises(TableError, match="line 61, column 'PL': 'NP'"):
        choose({"PL": [*NOISE[1, 1:], "NP"]})


@pytest.mark.parametrize(
    ("file", "target", "left_out"),
    [
        ("harha/harha.csv", "UCS", ["CBR"]),
        ("tables/kaolin_rha.csv", "UCS", ["Number", "Predicted"]),
        ("tables/cement_soil.csv", "UCS", ["Specimen", "Tp", "Tt"]),
        ("tables/stabilised.csv", "UCS", []),
        ("tables/slump.csv", "Compressive Strength (28-day)", ["No", "SLUMP(cm)", "FLOW(cm)"]),
        ("tables/concrete.xls", "Concrete compressive strength", []),
    ],
)
def test_measured_tables_get_their_studies_inputs(data_dir, file, target, left_out):
    assert list(choose_inputs(read_table(data_dir / file), [target]).left_out) == left_out


def test_a_sparse_compilation_keeps_most_of_its_rows(data_dir):
    table = read_table(data_dir / "tables" / "biopolymer.xlsx", expect=["ucs_kpa"])
    choice = choose_inputs(table, ["ucs_kpa"])
    assert choice.group == "study_id"
    assert {"curing_days", "additive1_dosage_pct"} <= set(choice.inputs)
    assert len(table.frame()[choice.inputs].dropna()) > len(table) / 2
