"""Planted typing errors are found at their cells, and a sound table gets no finding."""

import numpy as np
import pandas as pd
import pytest

from soilcli.runner.auditing import audit_experiment
from soilcli.runner.experiment import prepare
from soilcli.runner.observer import Observer
from soilcli.spec.load import load_spec


@pytest.fixture
def audit(experiment):
    def audit(table, check="typo", **keys):
        findings = audit_experiment(
            prepare(load_spec(experiment(table, data={"missing": "keep"}, **keys))), Observer()
        )
        return [finding.message for finding in findings if finding.check == check]

    return audit


@pytest.fixture
def soil(lab):
    rng = np.random.default_rng(3)
    limit, sand, silt = rng.integers([15, 5, 10], [30, 40, 45], (60, 3)).T
    index = rng.integers(5, 40, 60)
    limits = {"LL": limit + index, "PL": limit, "PI": index}
    return lab.assign(**limits, sand=sand, silt=silt, clay=100 - sand - silt).astype(float)


def test_a_sound_table_has_no_typing_error(audit, soil):
    assert audit(soil) == []


@pytest.mark.parametrize(
    ("column", "change", "message"),
    [
        ("PI", lambda x: x + 9, "PL + PI = LL in all but 1 row: lab.csv, line 9 "),
        ("silt", lambda x: x + 5, "sand + silt + clay = 100 in all but 1 row: lab.csv, line 9 "),
        ("water", lambda x: x * 10, "about 10 times too large"),
        ("water", lambda x: x / 100, "about 100 times too small"),
        ("UCS", lambda x: x / 1000, "about 1,000 times too small"),
        ("UCS", lambda x: x * 10, "line 9, column 'UCS'"),
    ],
)
def test_one_mistyped_cell_is_named(audit, soil, column, change, message):
    soil.loc[7, column] = change(soil.loc[7, column])
    soil.loc[20:30, "PL"] = np.nan
    (found,) = audit(soil)
    assert message in found and "line 9" in found


def test_a_result_ten_times_too_large_is_found_inside_a_wide_range(audit, lab):
    lab["UCS"] = (10 ** (lab["cement"] / 4) * lab["UCS"] ** 0.1).round(2)
    row = lab["cement"].idxmin()
    lab.loc[row, "UCS"] *= 10
    assert f"line {row + 2}, column 'UCS'" in audit(lab)[0]


def test_filled_gaps_do_not_turn_measured_values_into_outliers(audit, lab):
    lab.loc[:27, "water"] = np.nan
    assert not any("water" in message for message in audit(lab, "outlier"))


def test_two_units_in_one_column(audit, lab):
    lab.loc[40:, "UCS"] /= 1000
    (found,) = audit(lab)
    assert "line 42, column 'UCS'" in found and "19 more" in found and "two units" in found


def test_a_row_that_was_entered_twice(audit, lab):
    (found,) = audit(pd.concat([lab, lab[4:5]]))
    assert "1 row repeats an earlier row" in found and "line 62" in found


def test_blocks_of_one_soil_are_offered_and_can_be_the_group(audit, lab, experiment):
    assert audit(lab, "blocks") == []
    soils = lab.assign(
        LL=np.repeat([35, 42, 50, 61, 70], 12), PL=np.repeat([18, 25, 22, 30, 28], 12)
    )
    assert 'split.group to "LL + PL"' in audit(soils, "blocks")[0]
    (setup,) = prepare(load_spec(experiment(soils, split={"group": "LL + PL"}))).targets
    is_train = setup.partitions[0].is_train
    assert set(soils["LL"][is_train]).isdisjoint(soils["LL"][~is_train])
    assert "LL" in setup.dataset.columns
