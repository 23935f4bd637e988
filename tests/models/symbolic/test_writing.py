import numpy as np
from numpy.testing import assert_allclose

from soilcli.expression.evaluate import evaluate
from soilcli.expression.text import size
from soilcli.models.symbolic.task import Units
from soilcli.models.symbolic.tree import printed_size
from soilcli.models.symbolic.writing import in_table_units, to_expression

UNITS = Units(np.array([1e-9, 7.0, 1e9]), 300.0, 0.0)


def test_table_units_change_no_value(trees, problem):
    columns = dict(zip(problem.columns, (problem.X * UNITS.x).T, strict=True))
    for tree in trees:
        free = evaluate(to_expression(tree, problem.features), problem.columns)
        written = to_expression(in_table_units(tree, UNITS), problem.features)
        assert_allclose(evaluate(written, columns), UNITS.y * free, atol=1e-6)


def test_the_search_counts_the_size_that_is_printed(trees, problem):
    written = [to_expression(in_table_units(tree, UNITS), problem.features) for tree in trees]
    assert [printed_size(tree) for tree in trees] == [size(equation) for equation in written]
