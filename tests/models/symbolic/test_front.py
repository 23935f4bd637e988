import numpy as np
import pytest

from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.expression.text import to_text
from soilcli.models.symbolic.front import finish
from soilcli.models.symbolic.settings import SymbolicSettings
from soilcli.models.symbolic.task import Units, make_task
from soilcli.models.symbolic.tree import (
    ABS,
    NONE,
    PLAIN,
    POW,
    ROOT,
    TANH,
    TERM,
    append,
    arrange,
    blank,
)
from soilcli.models.training import encode

RNG = np.random.default_rng(0)
COLUMNS = {"LL": RNG.uniform(40, 90, 50), "PL": RNG.uniform(12, 28, 50)}
LL, PL = np.arange(2)


def function_of_sum(kind, exponent, weights):
    """Return `kind(a*LL + b*PL + c) + d`, leaving out the weights that are None."""
    tree = blank(16)
    append(tree, ROOT, TERM, NONE, 0.1)
    factor = append(tree, append(tree, ROOT, TERM, NONE, 1.0), kind, NONE, exponent)
    for feature, weight in zip((LL, PL, NONE), weights, strict=True):
        if weight is not None:
            term = append(tree, factor, TERM, NONE, weight)
            if feature != NONE:
                append(tree, term, PLAIN, feature, 0.0)
    arrange(tree, blank(16))
    return tree


def finished(tree, formula, **settings):
    problem = encode(COLUMNS, evaluate(parse(formula), COLUMNS), "y", "none", False)
    task = make_task(SymbolicSettings(**settings), problem)
    units = Units.of(task)
    (point,) = finish([tree], [], problem, task, None, task, units)
    return to_text(point.expression)


@pytest.mark.parametrize(
    ("exponent", "formula"),
    [
        (-1.02, "7/(LL - PL) + 3"),
        (-2.03, "700/(LL - PL)^2 + 3"),
        (0.51, "7*sqrt(LL - PL) + 3"),
        (-0.51, "7/sqrt(LL - PL) + 3"),
    ],
)
def test_a_round_exponent_is_written_with_its_own_operator(exponent, formula):
    assert finished(function_of_sum(POW, exponent, [1.0, -0.3, None]), formula) == formula


def test_a_power_stays_where_division_is_not_allowed():
    tree, formula = function_of_sum(POW, -1.02, [1.0, -0.3, None]), "7*(LL - PL)^(-1) + 3"
    assert finished(tree, formula, functions=("+", "*", "pow")) == formula


def test_constants_that_the_fit_leaves_at_almost_zero_vanish():
    formula = "7*(LL - PL)^1.3"
    assert finished(function_of_sum(POW, 1.31, [1.0, -0.3, 0.01]), formula) == formula


def test_tanh_gives_up_a_minus_sign():
    formula = "7*tanh(0.02*LL) + 3"
    assert finished(function_of_sum(TANH, 0.0, [-1.2, None, None]), formula) == formula


def test_abs_gives_up_a_minus_sign():
    formula = "7*abs(LL - 60) + 3"
    assert finished(function_of_sum(ABS, 0.0, [-1.0, None, 0.9]), formula) == formula
