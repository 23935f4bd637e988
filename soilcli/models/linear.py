"""Ordinary least squares, with coefficients in the table's units."""

import numpy as np
from sklearn.linear_model import LinearRegression

from soilcli.expression.graph import weighted_sum
from soilcli.expression.rounding import allowed_shift, rms, rounded_within
from soilcli.models.base import Regressor
from soilcli.models.settings import Settings
from soilcli.models.training import ROUNDING, Solution, TrainingData


class LinearRegressor(Settings, Regressor):
    """A constant plus a multiple of each input.

    The inputs are standardised for the solver, so that their units do not decide which of them
    count as collinear. Collinear inputs share their effect, and a constant input gets none.
    The constants are rounded to the digits that matter.
    """

    _scale_free = True

    def _solve(self, settings: Settings, data: TrainingData, rng: np.random.Generator) -> Solution:
        # Counting from the first row makes a constant input exactly zero.
        X = data.X - data.X[0]
        shifts, y_mean = X.mean(axis=0), data.y.mean()
        X -= shifts
        means = data.X[0] + shifts
        spreads = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
        varies = spreads > ROUNDING * np.abs(means)
        factors = np.divide(1.0, spreads, out=np.zeros(len(means)), where=varies)
        X *= factors
        # A difference between inputs that is no larger than their rounding is not information.
        tolerance = np.clip(ROUNDING * np.abs(means * factors).max(), 1e-11, 1e-6)
        solver = LinearRegression(fit_intercept=False, copy_X=False, tol=tolerance)
        slopes = solver.fit(X, data.y - y_mean).coef_
        # Each constant gets an equal part of the shift. The offset makes up for the others' mean.
        shift = allowed_shift(X @ slopes + y_mean - data.y, rms(data.y)) / np.sqrt(len(slopes) + 1)
        weights = list(map(_rounded, slopes * factors, shift * factors))
        offset = _rounded(y_mean - weights @ means, shift)
        return Solution(weighted_sum(weights, data.features, offset))


def _rounded(value: float, tolerance: float) -> float:
    return 0.0 if abs(value) <= tolerance else rounded_within(value, tolerance)
