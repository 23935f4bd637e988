import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.model_selection import GroupKFold

from benchmarks import tables
from soilcli.models.domain import FAR, Domain
from soilcli.models.mixes import MAX_MIXES
from tests.models.tables import blended_mixes, columns_of, model_of, probes


def reasons(table, *rows):
    return (
        model_of(table).judge(columns_of(pd.DataFrame(rows, columns=list(table)))).reason.tolist()
    )


def test_shares_must_keep_their_total():
    table = blended_mixes()
    fine, too_much = reasons(table, (81, 15, 4, 21, "CL"), (100, 30, 8, 28, "CL"))
    assert fine == "" and "does not fit the other inputs" in too_much


def test_an_input_past_a_designed_level_is_named_with_its_range():
    found = reasons(blended_mixes(), (82, 10, 8, 29, "CL"))
    assert found == ["days is outside its tested range of 7 to 28"]


def test_two_binders_that_were_never_combined_are_out_of_range():
    doses = [(dose, 0) for dose in range(9)] + [(0, dose) for dose in range(1, 9)]
    rows = [(*pair, days) for pair, days in product(doses, (7, 28, 90))]
    table = pd.DataFrame(rows, columns=["lime", "cement", "days"], dtype=float)
    both = "no tested mix has both lime and cement"
    assert reasons(table, (1, 6, 28), (5.5, 0, 59)) == [both, ""]


def test_a_hole_among_the_mixes_is_far():
    rows = [
        row
        for row in product(range(11), range(11), (7, 28))
        if max(abs(row[0] - 5), abs(row[1] - 5)) > 3
    ]
    table = pd.DataFrame(rows, columns=["lime", "cement", "days"], dtype=float)
    assert reasons(table, (5, 5, 28), (5, 1.5, 17)) == [FAR, ""]


def test_a_row_with_gaps_is_judged_on_what_it_has():
    table = blended_mixes()
    table.loc[::9, "ash"] = table.loc[1::7, "days"] = np.nan
    rows = (86, np.nan, 4, 7, ""), (100, 30, 8, np.nan, "CL"), (np.nan,) * 4 + ("",)
    assert [bool(reason) for reason in reasons(table, *rows)] == [False, True, False]
    assert model_of(table).judge(columns_of(table)).in_range.all()


def test_one_mistyped_row_does_not_open_the_range():
    table = blended_mixes()
    table.loc[50, "clay"] += 10
    assert model_of(table).judge(columns_of(table)).in_range.all()
    assert reasons(table, (90, 15, 4, 14, "CL")) != [""]


def test_the_nearest_mix_is_that_of_a_full_search():
    table = blended_mixes()
    rows, model = probes(table, gaps=False), model_of(table)

    def scaled(frame):
        numbers = frame.iloc[:, :4] / np.ptp(table.iloc[:, :4].to_numpy(), axis=0)
        return numbers.assign(soil=frame["soil"] == "CL").to_numpy(float)

    distances, check = cdist(scaled(rows), scaled(table)), model.judge(columns_of(rows))
    assert_allclose(check.distance, distances.min(axis=1), atol=1e-12)
    nearest = model.domain.mixes.rows[check.nearest] - 1
    assert_allclose(distances[np.arange(len(rows)), nearest], check.distance, atol=1e-12)


def test_it_is_saved_as_json_and_does_not_depend_on_units():
    table = blended_mixes()
    table.loc[3, "ash"] = np.nan
    model, rows = model_of(table), probes(table)
    expected = model.judge(columns_of(rows)).codes
    loaded = Domain.from_data(json.loads(json.dumps(model.domain.to_data(), allow_nan=False)))
    assert_array_equal(loaded.judge(model.inputs, columns_of(rows)).codes, expected)
    table["days"], rows["days"] = table["days"] * 86400, rows["days"] * 86400
    assert_array_equal(model_of(table).judge(columns_of(rows)).codes, expected)


def test_a_large_table_is_stored_as_a_sample_that_accepts_the_rest():
    table = pd.DataFrame(np.random.default_rng(0).lognormal(size=(12_000, 4)), columns=[*"abcd"])
    model = model_of(table[:10_000])
    assert len(model.domain.mixes) == MAX_MIXES
    assert model.judge(columns_of(table[10_000:])).in_range.mean() > 0.95


def test_test_rows_have_no_say_in_the_range(lab, fitted):
    lab["part"] = np.where(lab.index < 45, "train", "test")
    moved = lab.assign(cement=lab["cement"].where(lab.index < 45, 50.0))
    first, second = (fitted(t, split={"column": "part"}).model() for t in (lab, moved))
    assert first.domain.to_data() == second.domain.to_data()
    assert first.domain.mixes.rows.tolist() == list(range(1, 46))


def test_the_untreated_dose_with_treated_properties_is_refused(data_dir):
    table = pd.read_csv(data_dir / "harha" / "harha.csv")
    table = table[["HARHA", "LL", "PL", "PI", "OMC", "AC", "MDD"]].astype(float)
    check = model_of(table).judge(columns_of(table[table["HARHA"] >= 1].assign(HARHA=0.0)))
    assert all(reason.startswith("HARHA does not fit") for reason in check.reason)


@pytest.mark.parametrize("name", ["kaolin", "stabilised", "slump"])
def test_withheld_real_mixes_are_accepted(data_dir, name):
    table = tables.load(name)[0].astype(float)
    mixes = table.groupby(list(table)).ngroup()
    accepted = [
        model_of(table.iloc[given]).judge(columns_of(table.iloc[withheld])).in_range
        for given, withheld in GroupKFold(5, shuffle=True, random_state=0).split(
            table, groups=mixes
        )
    ]
    assert np.concatenate(accepted).mean() >= 0.95
