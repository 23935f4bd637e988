"""The `symbolic` model as a scikit-learn estimator."""

import numpy as np

from soilcli.expression.graph import constant
from soilcli.models.base import Regressor
from soilcli.models.problem import Problem, Solution
from soilcli.models.symbolic.front import choose, finish
from soilcli.models.symbolic.search import search
from soilcli.models.symbolic.settings import SymbolicSettings
from soilcli.models.symbolic.task import Units, make_task


class SymbolicRegressor(SymbolicSettings, Regressor):
    """Searches for short equations that are proven finite over the box of the inputs.

    `front_` holds the most accurate equation of each size, and `expression_` is the one of them
    that promises the least error on new rows. The parameters are those of `SymbolicSettings`.
    """

    _settings = SymbolicSettings
    _scale_free = True

    def _solve(
        self, settings: SymbolicSettings, problem: Problem, rng: np.random.Generator
    ) -> Solution:
        task = make_task(settings, problem)
        if np.ptp(task.y) == 0:
            mean = constant(task.y[0])
            return Solution(mean, 1, [float(problem.y.std())], [mean])
        sample, units = task.sample(rng), Units.of(task)
        budget = settings.evaluations(len(task.y))
        found = search(units.removed_from(sample), budget, settings.time_limit, rng)
        front = finish(found.trees, problem, task, sample, units)
        best = choose(front, task)
        history = [(error * units.y**2 + task.scatter) ** 0.5 for error in found.history]
        equations = [point.expression for point in front]
        return Solution(best.expression, found.n_evaluations, history, equations)
