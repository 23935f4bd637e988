"""The generated tables keep to what the papers print."""

import runpy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from soilcli.data.named import DATASETS, HARHA_STATISTICS
from soilcli.locations import builtin

FOLDER = builtin("datasets")


def load(name):
    return pd.read_csv(FOLDER / f"{name}.csv")


def test_the_script_reproduces_the_files(tmp_path):
    runpy.run_path(str(FOLDER / "generate.py"))["main"](tmp_path)
    for name in DATASETS:
        assert_frame_equal(pd.read_csv(tmp_path / f"{name}.csv"), load(name), check_exact=True)


@pytest.mark.parametrize("name", [name for name in DATASETS if name != "harha"])
def test_printed_rows_are_as_printed(name):
    table, printed = load(name), load(f"printed/{name}")
    table = table.assign(row=table.index + 1)
    kept = table.loc[table.origin == "printed", list(printed)].reset_index(drop=True)
    assert_frame_equal(kept, printed, check_exact=True)
    assert set(table.origin) == {"printed", "generated"}


@pytest.mark.parametrize("name", HARHA_STATISTICS)
def test_harha_is_near_table_1(name):
    low, high, mean, sd = HARHA_STATISTICS[name]
    column = load("harha")[name]
    assert_allclose([column.min(), column.max()], [low, high], atol=0.03 * (high - low))
    # CBR follows Eq. 8, which on these inputs lies a tenth of a standard deviation high.
    assert_allclose([column.mean(), column.std()], [mean, sd], atol=0.1 * sd)


def test_harha_inputs_move_with_the_dose():
    table = load("harha")
    assert_allclose(table.HARHA, np.arange(121) / 10)
    assert_allclose(table.PI, table.LL - table.PL)
    assert (table[["LL", "PL", "PI", "AC", "MDD"]].corrwith(table.HARHA).abs() > 0.985).all()
    assert 0 < table.OMC.idxmax() < 120


@pytest.mark.parametrize(
    ("name", "mean", "sd", "limits", "r"),
    [
        ("UCS_BC", 379.51, 109.14, (44, 750), [0.724809, 0.270496, 0.321986]),
        ("UCS_kaolin", 369.06, 183.30, (119, 1040), [0.589906, 0.508303, 0.185189]),
    ],
)
def test_flyash_is_near_tables_4_and_5(name, mean, sd, limits, r):
    table, inputs = load("flyash"), ["fly_ash", "alkali", "days"]
    assert table.groupby(inputs).size().tolist() == [6] * 64
    assert_allclose([table[name].mean(), table[name].std()], [mean, sd], rtol=0.02)
    assert table[name].between(*limits).all()
    assert_allclose(table[inputs].corrwith(table[name]), r, atol=0.07)


def test_the_equation_called_kaolin_describes_the_bc_column():
    table = load("flyash").query("origin == 'generated'")
    equation_1 = table.rename(columns={"fly_ash": "F", "alkali": "A", "days": "D"}).eval(
        "7*F - 10*A + D - 5*(F - A)/(A + 2*D) + (A*D + 2*F*A/D)/(F - D) + F*A + F*A*D/8 + 258"
    )
    assert (table.UCS_BC - equation_1).std() < 30 < 80 < (table.UCS_kaolin - equation_1).std()


@pytest.mark.parametrize(
    ("target", "identity", "tolerance"),
    [
        ("absorption", lambda t: 100 * (t.wet_mass - t.dry_mass) / t.dry_mass, {"atol": 0.02}),
        ("strength", lambda t: t.load / t.area, {"atol": 0.0051}),
        ("modulus", lambda t: 2.13767025 * t.mass**2, {"rtol": 1e-7}),
    ],
)
def test_borassus_targets_are_identities_of_one_mix(target, identity, tolerance):
    table = load(f"borassus_{target}")
    assert table.days.value_counts().to_dict() == {14: 36, 90: 36}
    assert (set(table.fibre), set(table.activator)) == ({0.5}, {0.03})
    assert_allclose(table[target], identity(table), **tolerance)
