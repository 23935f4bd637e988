"""The `symbolic` model as a scikit-learn estimator."""

import time

import numpy as np

from soilcli.errors import SettingError
from soilcli.expression.graph import constant
from soilcli.models.base import Regressor
from soilcli.models.symbolic.front import choose, finish, front_through, notes
from soilcli.models.symbolic.search import Budget
from soilcli.models.symbolic.seeds import with_seeds
from soilcli.models.symbolic.settings import SymbolicSettings
from soilcli.models.symbolic.stages import search_in_stages
from soilcli.models.symbolic.task import Units, make_task
from soilcli.models.training import Solution, TrainingData

FORMULA_EFFORT = 8.0
"""A table that seems to follow a formula exactly may take this many times the default budget."""


class SymbolicRegressor(SymbolicSettings, Regressor):
    """Searches for short equations that are smooth, and sane beyond the tested range.

    `front_` holds the most accurate equation of each size, and `equation_` is the one of them
    with the least expected error on new rows. The parameters are those of `SymbolicSettings`.
    """

    _scale_free = True

    def _solve(
        self, settings: SymbolicSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        task = make_task(settings, data)
        if np.ptp(task.y) == 0:
            mean = constant(task.y[0])
            return Solution(mean, 1, [float(data.y.std())], [mean])
        sample, units = task.sample(rng), Units.of(task)
        deadline = time.monotonic() + (settings.time_limit or np.inf)
        budget = Budget(settings.evaluations(len(task.y)), deadline)
        first = with_seeds(units.removed_from(sample), settings, data, units)
        effort = 1.0 if settings.max_evaluations or settings.time_limit else FORMULA_EFFORT
        forms, searches, last = search_in_stages(first, budget, rng, effort * _is_computed(data))
        guided = last if last.n_guiding else None
        points = finish(searches[-1].trees, forms, data, task, guided, sample, units)
        if not points:
            setting = "form" if settings.form else "required"
            raise SettingError(
                f"{setting}: no such equation for {data.target} is smooth, and finite wherever "
                "it may be used. For example, log(days) is not finite at 0 days. Give the range "
                "of use under bounds, raise max_size, or ask for less.",
                setting,
            )
        best = choose(points, task)
        front = front_through(best, points)
        errors = np.minimum.accumulate([error for found in searches for error in found.errors])
        history = np.sqrt(errors * units.y**2 + task.scatter)
        n_evaluations = sum(found.n_evaluations for found in searches)
        equations = [point.expression for point in front]
        return Solution(
            best.expression,
            n_evaluations,
            history.tolist(),
            equations,
            front_notes=notes(front, best, task),
        )


def _is_computed(data: TrainingData) -> bool:
    """Return whether most targets have more than the six digits that a measurement could have."""
    values = data.measured[:100]
    return bool(np.mean(values != [float(f"{value:.6g}") for value in values]) > 0.8)
