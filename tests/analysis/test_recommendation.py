import numpy as np
import pytest

from soilcli.analysis.recommendation import Candidate, recommend

MEASURED, SIGNS = np.arange(40.0), np.resize([1, -1], 40)


def recommended(process, trees, blend, by_group):
    """Each of the first three is that model's error on every row."""

    def candidate(name, error, stepped, members=()):
        return Candidate(name, MEASURED + error * SIGNS, True, False, stepped, members)

    candidates = [
        candidate("gpr", process, False),
        candidate("trees", trees, True),
        candidate("blend", blend, True, ("gpr", "trees")),
    ]
    return recommend(candidates, MEASURED, np.ones(40, bool), False, by_group).ranking[0].name


@pytest.mark.parametrize(
    ("errors", "on_new_mixes", "on_new_soils"),
    [
        ((1.0, 1.1, 1.02), "gpr", "blend"),
        ((1.0, 0.9, 0.88), "gpr", "blend"),
        ((1.0, 3.0, 1.0), "gpr", "gpr"),
        ((1.0, 0.5, 0.55), "trees", "trees"),
    ],
)
def test_a_smooth_model_wins_a_close_choice_except_to_a_blend_on_new_soils(
    errors, on_new_mixes, on_new_soils
):
    assert recommended(*errors, by_group=False) == on_new_mixes
    assert recommended(*errors, by_group=True) == on_new_soils


@pytest.mark.parametrize(
    ("error", "has_spread", "expected"),
    [(0.95, True, "other"), (0.8, True, "equation"), (0.95, False, "equation")],
)
def test_a_searched_equation_must_clearly_beat_a_process(error, has_spread, expected):
    equation = Candidate("equation", MEASURED + error * SIGNS, True, False, False, searched=True)
    other = Candidate("other", MEASURED + SIGNS, True, False, False, has_spread=has_spread)
    found = recommend([equation, other], MEASURED, np.ones(40, bool), False)
    assert found.ranking[0].name == expected
