"""The scikit-learn estimator for multi expression programming."""

import numpy as np

from soilcli.expression.simplify import simplify
from soilcli.models.base import Regressor
from soilcli.models.mep.search import MEPSearch
from soilcli.models.mep.settings import MEPSettings
from soilcli.models.training import Solution, TrainingData


class MEPRegressor(MEPSettings, Regressor):
    """Evolves an equation by multi expression programming. `MEPSettings` lists the parameters."""

    def _solve(
        self, settings: MEPSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        search = MEPSearch(settings, data.X, data.y, rng)
        search.run()
        # Repair has made every gene finite on the training rows, so `x/x` is just a way to write 1.
        expression = simplify(search.best(data.features), assume_defined=True)
        return Solution(expression, int(search.state["scored"]), np.sqrt(search.mse).tolist())
