"""The `symbolic` model as a scikit-learn estimator."""

import time

import numpy as np

from soilcli.expression.graph import constant
from soilcli.models.base import Regressor
from soilcli.models.symbolic.front import choose, finish
from soilcli.models.symbolic.search import Budget
from soilcli.models.symbolic.settings import SymbolicSettings
from soilcli.models.symbolic.stages import search_in_stages
from soilcli.models.symbolic.task import Units, make_task
from soilcli.models.training import Solution, TrainingData


class SymbolicRegressor(SymbolicSettings, Regressor):
    """Searches for short equations that are proven finite over the box of the inputs.

    `front_` holds the most accurate equation of each size, and `expression_` is the one of them
    with the least expected error on new rows. The parameters are those of `SymbolicSettings`.
    """

    _settings = SymbolicSettings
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
        stages, last = search_in_stages(units.removed_from(sample), budget, rng)
        fitted = last if last.n_guiding else units.removed_from(task)
        front = finish(stages[-1].trees, data, task, fitted, sample, units)
        errors = np.minimum.accumulate([error for stage in stages for error in stage.errors])
        history = np.sqrt(errors * units.y**2 + task.scatter)
        n_evaluations = sum(stage.n_evaluations for stage in stages)
        equations = [point.expression for point in front]
        return Solution(choose(front, task).expression, n_evaluations, history.tolist(), equations)
