"""`gp` as a scikit-learn estimator: one run, from random trees to the best equation."""

import math

import numpy as np

from soilcli.errors import SettingError
from soilcli.expression.graph import constant
from soilcli.expression.simplify import simplify
from soilcli.models.base import Regressor
from soilcli.models.gp.population import Breeder
from soilcli.models.gp.scoring import Scorer
from soilcli.models.gp.search import evolve
from soilcli.models.gp.settings import GPSettings
from soilcli.models.training import Solution, TrainingData


class GPRegressor(GPSettings, Regressor):
    """Evolves an equation as a tree, with the settings of GPdotNET. docs/gp.md explains each."""

    def _solve(
        self, settings: GPSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        constants = draw_constants(settings, rng)
        leaves = [*data.features, *map(constant, constants)]
        breeder = Breeder(settings.operator_names(), len(leaves), rng)
        scorer = Scorer(data.X, data.y, constants, squared=settings.error == "rmse")
        progress = evolve(settings, breeder, scorer, rng)
        if progress.best is None:
            raise SettingError(
                "No tree had a finite error on the training rows. Add functions that are defined "
                "everywhere, such as add and mul, or set scale: minmax.",
                "functions",
            )
        expression = simplify(progress.best.expression(0, leaves))
        return Solution(expression, progress.n_evaluations, progress.history)


def draw_constants(settings: GPSettings, rng: np.random.Generator) -> np.ndarray:
    """Return a run's constants. Those that are drawn keep five decimals of their range."""
    if not isinstance(settings.constants, int):
        return np.array(settings.constants, np.float64)
    low, high = settings.constant_range
    decimals = 5 - math.floor(math.log10(high - low))
    drawn = rng.uniform(low, high, settings.constants).tolist()
    return np.clip([round(value, decimals) for value in drawn], low, high)
