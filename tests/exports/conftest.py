import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from soilcli.exports.files import write_exports
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import apply, constant, variable, weighted_sum
from soilcli.expression.operators import OPERATORS
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.fitted import FittedModel, Input, Interval
from soilcli.models.linear import LinearRegressor
from soilcli.models.trees.estimators import BoostingRegressor, CartRegressor, ForestRegressor
from tests import tools
from tests.expression.samples import LEVELS, NAMES, TEXT, doubling, random_expression, random_rows

INPUTS = [
    *(Input(name, "m³ %", -1.5, 3.5, 1.0) for name in NAMES),
    Input(TEXT, typical="CL", levels=LEVELS, pooled=["cl"]),
]


@dataclass
class Case:
    model: FittedModel
    folder: Path
    rows: dict

    @property
    def expected(self):
        return evaluate(self.model.predictor.expression, self.rows)

    def check(self, values, rows=slice(None)):
        expected = self.expected[rows]
        np.testing.assert_allclose(values[rows], expected, rtol=1e-9, err_msg=str(self.folder))


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    """Write an expression's exports, and return them with rows to try them on."""

    def export(expression, rows=None, inputs=INPUTS, log=False):
        interval = Interval(0.9, 0.12345678901234568, log)
        model = FittedModel(
            "=q_u <b>%", "../m", "formula", ExpressionPredictor(expression), inputs, "kPa", interval
        )
        folder = tmp_path_factory.mktemp("model")
        write_exports(model, folder)
        return Case(model, folder, rows or random_rows(np.random.default_rng(1), 8))

    return export


@pytest.fixture(scope="session")
def fit():
    X = pd.DataFrame(random_rows(np.random.default_rng(2), 300))
    X["w/c"] *= 1e-9
    y = np.exp(X["w/c"] * 1e9 + (X[TEXT] == "cl") - 2 * (X[TEXT] == "=A1") + X["two\nlines"] / 2)
    return lambda estimator: estimator.fit(X, y).predictor_.expression


@pytest.fixture(scope="session")
def trees(export, fit):
    """Single trees, with rows on the root's threshold and just above it."""
    cases = []
    for settings in ({"max_leaf_nodes": 8}, {"transform_target": "log"}, {"ccp_alpha": 1e9}):
        expression = fit(CartRegressor(**settings, random_state=0))
        rows = random_rows(np.random.default_rng(3), 8)
        rows["w/c"] *= 1e-9
        node = next(node for node in expression.nodes() if node.op == "trees")
        if (feature := node.value.feature[0]) >= 0:
            rows[node.args[feature].value][:2] = node.value.threshold[0] * np.array([1, 1 + 1e-12])
        cases.append(export(expression, rows, log="transform_target" in settings))
    return cases


@pytest.fixture(scope="session")
def equations(export, fit):
    rng = np.random.default_rng(0)
    a, b, c, d = map(variable, NAMES[:4])
    chosen = [
        *(apply(name, *(a, b, c, d)[: op.arity]) for name, op in OPERATORS.items()),
        apply("neg", apply("square", a)) - apply("square", constant(-2)) / (b / c) - (c - d),
        apply("pdiv", 1.0, 0.0) + apply("log0", -1.0) * a,
        constant(7),
        (a + 1234567.5) - 1234567.1234567891,  # Wrong with a constant of 15 digits.
        weighted_sum(rng.normal(size=400), [apply("sin", a * k) for k in range(400)]),
        doubling(70),
        fit(LinearRegressor()),
    ]
    return [export(e) for e in (*chosen, *(random_expression(rng, 4) for _ in range(50)))]


@pytest.fixture(scope="session")
def ensembles(export, fit, trees):
    boosted = fit(BoostingRegressor(n_estimators=20, transform_target="log", random_state=0))
    forest = fit(ForestRegressor(n_estimators=4, random_state=0))
    blend = weighted_sum([0.2, 0.3, 0.5], [fit(LinearRegressor()), boosted, forest])
    return [export(expression, trees[0].rows) for expression in (boosted, forest, blend)]


@pytest.fixture
def run(tmp_path):
    """Run a program in the test's folder and return its output, or skip if it is not installed."""

    def run(program, *arguments):
        command = [tools.program(program), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace"
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    return run
