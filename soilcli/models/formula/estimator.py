"""A given equation as a model: its scaling folded in and its constants fitted."""

from typing import Any, Self

import numpy as np

from soilcli.expression.graph import Expression, apply, constant, variable, weighted_sum
from soilcli.expression.parse import parse
from soilcli.models.base import Regressor
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.formula.fitting import fit_constants
from soilcli.models.formula.levels import check_spelling, without_pooled_terms
from soilcli.models.formula.settings import FormulaSettings
from soilcli.models.training import Solution, TrainingData, scaled, span


class FormulaRegressor(FormulaSettings, Regressor):
    """Predicts with `expression`, after fitting the `constants` in it by least squares."""

    _settings = FormulaSettings
    _scale_free = True  # Scaling is part of what the equation means, so it is done here.

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # A given equation need not suit a given table.
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        super().fit(X, y, groups)
        if self.transform_target == "log":  # Of exp(log(equation)), keep the equation.
            self.predictor_ = ExpressionPredictor(self._equation().args[0].args[0])
        return self

    def _solve(
        self, settings: FormulaSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        expression = parse(settings.expression)
        check_spelling(expression, data.columns)
        given = settings.constants
        expression = without_pooled_terms(expression, given, data.columns)
        expression = _with_scaling(expression, settings, data)
        starts = given if isinstance(given, dict) else dict.fromkeys(given, 1.0)
        if starts := {name: value for name, value in starts.items() if name in expression.columns}:
            fitted = fit_constants(expression, starts, data, rng)
            numbers = {variable(name): constant(value) for name, value in fitted.items()}
            expression = expression.substitute(numbers)
        return Solution(apply("log", expression) if data.logged else expression)


def _with_scaling(
    expression: Expression, settings: FormulaSettings, data: TrainingData
) -> Expression:
    """Turn an equation in scaled columns into one in the table's units."""
    limits = {}
    if settings.scale == "minmax":
        ends = float(data.measured.min()), float(data.measured.max())
        limits = {**data.box, data.target: ends}
    limits |= settings.limits or {}
    inputs = [name for name in data.columns if name in limits]
    expression = expression.substitute(
        {variable(name): scaled(variable(name), *limits[name]) for name in inputs}
    )
    low, high = limits.get(data.target, (0.0, 1.0))
    return weighted_sum([span(low, high)], [expression], low)
