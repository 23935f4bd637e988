"""A given equation as a model: its scaling folded in and its constants fitted."""

from typing import Any

import numpy as np

from soilcli.errors import SettingError
from soilcli.expression.graph import Expression, variable, weighted_sum
from soilcli.expression.parse import parse
from soilcli.models.base import Regressor
from soilcli.models.formula.constants import constants_by_group, overall_constants
from soilcli.models.formula.fitting import fit_constants
from soilcli.models.formula.levels import check_spelling, without_pooled_terms
from soilcli.models.formula.predictor import FormulaPredictor
from soilcli.models.formula.settings import FormulaSettings
from soilcli.models.predictor import GROUP, FittedConstant
from soilcli.models.training import Solution, TrainingData, scaled, span


class FormulaRegressor(FormulaSettings, Regressor):
    """Predicts with `expression`, after fitting the `constants` in it by least squares."""

    _scale_free = True  # Scaling is part of what the equation means, so it is done here.

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # A given equation need not suit a given table.
        return tags

    @property
    def constants_(self) -> list[FittedConstant]:
        """The fitted constants, with their confidence intervals."""
        return self.predictor_.constants

    def _solve(
        self, settings: FormulaSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        expression = parse(settings.expression)
        check_spelling(expression, data.columns)
        expression = without_pooled_terms(expression, settings.constants, data.columns)
        expression = _with_scaling(expression, settings, data)
        fitted = _fitted_constants(expression, settings, data, rng)
        group_by = (settings.group_by or GROUP) if settings.per_group else None
        return Solution(FormulaPredictor(expression, tuple(fitted), group_by), in_table_units=True)


def _fitted_constants(
    expression: Expression, settings: FormulaSettings, data: TrainingData, rng: np.random.Generator
) -> list[FittedConstant]:
    given, used = settings.constants, expression.columns
    starts = given if isinstance(given, dict) else dict.fromkeys(given, 1.0)
    if not (starts := {name: value for name, value in starts.items() if name in used}):
        return []
    found = fit_constants(expression, starts, data, rng)
    values = {name: float(found[name]) for name in starts}
    per_group = [name for name in values if name in settings.per_group]
    if not per_group:
        return overall_constants(expression, values, data)
    labels = data.columns[settings.group_by] if settings.group_by else data.groups
    if labels is None:
        raise SettingError(
            "per_group: the rows have no groups. Set split.group (in Python, pass `groups` to "
            "fit), or name a text input under group_by.",
            "per_group",
        )
    return constants_by_group(expression, values, data, labels, per_group)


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
