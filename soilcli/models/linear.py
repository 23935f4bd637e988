"""Ordinary least squares, with coefficients in the table's units."""

import numpy as np
from sklearn.linear_model import LinearRegression

from soilcli.expression.graph import weighted_sum
from soilcli.models.base import Regressor
from soilcli.models.problem import Problem, Solution
from soilcli.models.settings import Settings

_ROUNDING = 16 * np.finfo(np.float64).eps


class LinearRegressor(Settings, Regressor):
    """A constant plus a multiple of each input.

    The inputs are standardised for the solver, so that their units do not decide which of them
    count as collinear. Collinear inputs share their effect, and a constant input gets none.
    """

    _settings = Settings
    _scale_free = True

    def _solve(self, settings: Settings, problem: Problem, rng: np.random.Generator) -> Solution:
        means = problem.X.mean(axis=0)
        X = problem.X - means
        spreads = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
        varies = (problem.X[0] != problem.X).any(axis=0) & (spreads > _ROUNDING * np.abs(means))
        factors = np.divide(1.0, spreads, out=np.zeros(len(means)), where=varies)
        X *= factors
        # A difference between inputs that is no larger than their rounding is not information.
        tolerance = np.clip(_ROUNDING * np.abs(means * factors).max(), 1e-11, 1e-6)
        fitted = LinearRegression(copy_X=False, tol=tolerance).fit(X, problem.y)
        weights = fitted.coef_ * factors
        offset = fitted.intercept_ - weights @ means
        return Solution(weighted_sum(weights, problem.features, offset))
