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
        ("clay", np.where(ROW % 20 == 9, NOISE[1], np.nan), "only 3 values"),
        ("Year", 1995 + ROW % 20, "who, where or when"),
        ("Year of publication", 1995 + ROW // 6, "who, where or when"),
        ("Water content after test", NOISE[1], "another test result"),
        ("Jahr", 1995 + ROW % 20, "who, where or when"),
        ("Country", ["Chile", "Kenya", "Nepal"] * 20, "who, where or when"),
        ("Tested by", ["Ann", "Raj"] * 30, "who, where or when"),
        ("# of measurements", ROW % 2 + 2, "describes the measuring"),
        ("GWP", NOISE[1], "follows from the mix"),
        ("q", np.log10(NOISE[0]).round(3), "worked out from UCS"),
        ("R1", 100 * NOISE[0] + NOISE[1], "a replicate"),
        ("UCS soaked 28 days", NOISE[1], "another test result"),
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
        ("Date palm ash (%)", ROW % 3 * 5),
        ("Paper (%)", ROW % 5),
        ("Liquidity index", ROW % 3 + 1),
        ("Sr", ROW % 3 * 20 + 60),
        ("Silica modulus", ROW % 3 / 2 + 1),
        ("qc", NOISE[1]),
        ("Year", ROW % 3 + 1),
        ("clay", np.where(ROW % 4 == 1, NOISE[1], np.nan)),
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


def test_gaps_cost_no_input(choose):
    gappy = {f"x{k}": np.where(k == ROW % 4, np.nan, NOISE[k + 1]) for k in range(3)}
    assert choose(gappy).inputs == [*gappy, "lime", "age"]


def test_the_soil_is_the_group_before_the_study_and_the_site_number_is_no_input(choose):
    soils = [f"Soil {letter}" for letter in "ABCDEF" for _ in range(10)]
    choice = choose({"First author": ROW // 30, "Site no": ROW // 15, "Name of soil": soils})
    assert (choice.group, choice.inputs) == ("Name of soil", ["lime", "age"])


def test_citations_name_the_study_under_any_header(choose):
    assert choose({"Quelle": [f"Team {row // 10} et al." for row in ROW]}).group == "Quelle"


def test_a_ratio_of_the_target_to_an_input_is_left_out(choose):
    choice = choose(design={"p": NOISE[1].round(1)}, after={"r": NOISE[0] / NOISE[1].round(1)})
    assert choice.left_out == {"r": "is worked out from UCS (kPa) and p"}


def test_one_stray_word_in_an_input_is_a_gap_that_is_announced(choose):
    choice = choose({"w": [*NOISE[1, 1:], "spilt"]}, after={"CBR": [*NOISE[2, 1:], "broke"]})
    assert choice.table.options.missing_values == ["spilt"]
    assert np.isnan(choice.table.numbers("w")).tolist() == [False] * 59 + [True]
    assert "line 61, column 'w': 'spilt' is read as a gap" in choice.table.notes[0]


@pytest.mark.parametrize(("name", "cell"), [("w", "10³"), ("ash", "some")])
def test_a_doubtful_number_or_a_word_in_a_dose_remains_an_error(choose, name, cell):
    for cells in [*NOISE[1, 1:], cell], *([[cell] * N] if name == "w" else []):
        choice = choose({name: cells})
        assert name in choice.inputs
        with pytest.raises(TableError, match=f"column '{name}': '{cell}'"):
            choice.table.column(name)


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


@pytest.mark.parametrize(
    ("file", "target", "group", "inputs", "others"),
    [
        ("biopolymer.xlsx", "ucs_kpa", "study_id", "additive1_dosage_pct", "record_id"),
        ("lime_cement.xlsx", "UCS.psi", "Name of Soil", "Cement", "UCS_std_Soaked_28Days"),
        ("clay_10_7490.xlsx", "su(mob) (kN/m2)", "Site id", "OCR", "su,VST (kN/m2)"),
        ("boxcrete.csv", "Strength (Mean)", None, "Time", "Strength1 (psi)"),
        ("swelling.xlsx", "SP [%]", None, "e", None),
    ],
)
def test_compiled_databases_get_their_roles(data_dir, file, target, group, inputs, others):
    choice = choose_inputs(read_table(data_dir / "tables" / file, expect=[target]), [target])
    assert choice.group == group
    assert inputs in choice.inputs
    assert others in choice.left_out if others else not choice.left_out


def test_words_for_the_result_are_no_inputs_but_a_treatment_is(choose):
    after = {
        "Failure mode": ["shear", "bulging"] * 30,
        "Grade": np.where(NOISE[0] > 5, "high", "low"),
        "Mould": ["steel", "plastic", "steel"] * 20,
    }
    choice = choose({"Band": np.where(NOISE[0] > 3, "Treated", "Control")}, after)
    assert choice.inputs == ["Band", "lime", "age", "Mould"]
    assert choice.table.is_text("Band")


@pytest.mark.parametrize("name", ["Investigators", "Case history", "LOCA_ID", "Standort", "Suelo"])
def test_other_words_for_the_source_give_the_group(choose, name):
    record = {"Easting (m)": NOISE[1], "Logged by": ["JS", "AK"] * 30, "Cohesion c, kPa": NOISE[2]}
    choice = choose({name: [f"X{row // 12}" for row in ROW]}, record)
    assert (choice.group, choice.inputs) == (name, ["lime", "age"])


def test_a_dose_with_many_words_is_not_left_out(choose):
    choice = choose({"ash": ["some", "2", "4", "6"] * 15})
    assert "ash" in choice.inputs


@pytest.mark.parametrize("label", ["Li and Wu, {}", "Okoro {}a", "[{}]"])
def test_citations_give_the_group_under_any_name(choose, label):
    assert choose({"Taken from": [label.format(2000 + r // 10) for r in ROW]}).group == "Taken from"
