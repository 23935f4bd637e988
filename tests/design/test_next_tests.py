from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import pdist

from soilcli.design.batch import most_informative, most_saving, shared_uncertainty
from soilcli.design.next_tests import next_tests
from soilcli.errors import InputError
from soilcli.models.new_rows import NameMap, NewRows
from tests.design.asking import TEN, basis_of


@pytest.fixture
def shares(modelled):
    levels = product((0.0, 4, 8, 12), (0.0, 10, 20, 30), (7.0, 14))
    inputs = pd.DataFrame(levels, columns=["cement", "ash", "days"]).eval(
        "clay = 100 - cement - ash"
    )
    return modelled("20*cement + 12*sqrt(ash) + days", inputs, TEN)


def among(basis, count, table):
    return next_tests(basis, count, lambda m: NewRows.of_frame(m, table, NameMap(), False), table)


def test_tests_for_a_requirement_are_cheaper_new_weighable_and_apart(shares):
    found = next_tests(basis_of(shares, at_least=170, minimise="9*cement + ash"), 6)
    sheet = found.sheet()
    best = shares[1].query("y >= 170").eval("9*cement + ash").min()
    assert found.cheapest_tested.costs == {"cost": best}
    assert (sheet.eval("9*cement + ash") < best).all() and found.mixes[0].chance > 0.5
    assert (sheet["cement"] % 0.5 == 0).all() and (sheet["ash"] % 1 == 0).all()
    assert (sheet.eval("cement + ash + clay") == 100).all()
    assert pdist(sheet[["cement", "ash"]] / [12, 30]).min() > 0.05
    assert sheet["y"].isna().all() and sheet["reason"].str.contains("below the best").all()


def test_without_a_requirement_tests_go_where_none_were_made(modelled):
    cells = pd.DataFrame(product(range(11), repeat=2), columns=["a", "b"], dtype=float)
    model = modelled("10*a + 10*b", cells.query("a < 5 or b < 5"), TEN)
    sheet = next_tests(basis_of(model), 3).sheet()
    assert (sheet[["a", "b"]] > 5).all(axis=None) and pdist(sheet[["a", "b"]]).min() > 1


def test_days_stay_whole_and_steps_and_fixed_values_hold(shares):
    sheet = next_tests(basis_of(shares, step={"cement": 3}, fix={"ash": 15}), 5).sheet()
    assert (sheet["days"] % 1 == 0).all() and (sheet["cement"] % 3 == 0).all()
    assert (sheet["ash"] == 15).all() and (sheet.eval("cement + ash + clay") == 100).all()


def test_candidates_that_are_tested_repeated_incomplete_or_ruled_out_are_passed_over(shares):
    rows = [(5, 20), (5, 20), (4, 20), (np.nan, 20), (11, 20), (6, 5), (3, 40)]
    table = pd.DataFrame(rows, columns=["cement", "ash"]).eval("clay = 100 - cement - ash")
    asked = {"at_least": 170, "minimise": "cement", "fix": {"days": 14}, "range": {"cement": ":10"}}
    found = among(basis_of(shares, **asked), 6, table)
    assert sorted(mix.candidate for mix in found.mixes) == [0, 5, 6]
    assert "Only 3 of the 6" in found.notes[0]
    assert "ash is outside" in next(mix.reason for mix in found.mixes if mix.candidate == 6)


def test_if_nothing_has_passed_the_likeliest_mix_comes_first(modelled):
    inputs = pd.DataFrame({"a": [0.0, 3, 6, 9, 12]})
    model = modelled("200 - 4*(a - 7.5)^2", inputs, TEN)
    found = next_tests(basis_of(model, at_least=195, minimise="a"), 2)
    assert found.cheapest_tested is None and found.mixes[0].inputs["a"] == approx(7.5, abs=0.5)


def test_a_space_that_is_all_tested_gives_repeats(shares):
    found = next_tests(basis_of(shares, step={"cement": 4}, fix={"ash": 10, "days": 7}), 2)
    assert len(found.mixes) == 2 and "repeats" in found.notes[0]


def test_a_batch_hedges_rather_than_asks_one_question_twice():
    # The first two mixes pass or fail together, and the third is on its own.
    points = np.array([[0.0], [0.2], [1.0]])
    covariance = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1.0]])
    savings = np.array([[10, 9.5, 7]])
    assert most_saving(points, covariance, np.full(3, 0.5), savings, 2) == [0, 2]


def test_each_informative_test_leaves_the_least_variance_given_those_before():
    rng = np.random.default_rng(0)
    points, tested = rng.random((25, 2)), 0.5 * rng.random((8, 2))
    covariance = shared_uncertainty(points, tested)

    def left(chosen):
        return shared_uncertainty(points, np.vstack([tested, points[chosen]])).trace()

    expected = []
    for _ in range(3):
        expected.append(min(range(25), key=lambda at: left([*expected, at])))
    widths = np.sqrt(covariance.diagonal() + 0.02)
    assert most_informative(points, covariance, widths, 3, []) == expected


@pytest.mark.parametrize(
    ("count", "keys", "message"),
    [
        (0, {}, "from 1 to 100"),
        (6, {"at_least": 100}, "--minimise"),
        (6, {"fix": {"cement": 4, "ash": 10, "days": 7}}, "left to vary"),
        (6, {"fix": {"cement": 4, "ash": 10, "clay": 80}}, "one total"),
    ],
)
def test_a_wrong_request_names_its_fault(count, keys, message, shares):
    with pytest.raises(InputError, match=message):
        next_tests(basis_of(shares, **keys), count)
