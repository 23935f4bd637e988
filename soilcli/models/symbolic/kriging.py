"""A Gaussian process: the smooth surface through the rows that helps to guide the search.

scikit-learn's cannot fit the noise of rows that stand for different numbers of replicates.
The covariance is Matérn 5/2, with a length for each feature.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

MAX_TRIALS = 30
"""How often the likelihood is worked out. More trials give no better guide."""
PRIOR_VARIANCE = 9.0
"""Of the logarithms of the parameters, which keeps them sane where the rows say little."""


class Surface:
    """Fitted to inputs of about unit spread. `left_out` predicts each row from the others."""

    def __init__(self, X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> None:
        self._X, self._counts = X, counts / counts.max()  # The noise has a floor in every row.
        self._mean, self._spread = y.mean(), y.std()
        self._y = (y - self._mean) / self._spread
        n_features = X.shape[1]
        # The logarithms of each feature's inverse squared length, the variance and the noise.
        start = np.r_[np.full(n_features, -2.0), 0.0, -3.0]
        limits = [(-12, 4)] * n_features + [(-4, 8), (-12, 1)]
        options = {"maxfun": MAX_TRIALS, "ftol": 1e-4}
        self.logs = minimize(self.cost, start, jac=True, bounds=limits, options=options).x
        inverse = self._inverse(self._covariance(X, self.logs)[0], self.logs)[0]
        self._weights = inverse @ self._y
        self.left_out = y - self._spread * self._weights / inverse.diagonal()

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._mean + self._spread * self._covariance(X, self.logs)[0] @ self._weights

    def cost(self, logs: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative logarithm of the parameters' posterior, and its gradient."""
        X = self._X
        covariance, decay = self._covariance(X, logs)
        inverse, log_determinant = self._inverse(covariance, logs)
        weights = inverse @ self._y
        pull = inverse - np.outer(weights, weights)
        pairs = pull * decay
        by_length = 2 * (np.sum(X * (pairs @ X), axis=0) - pairs.sum(axis=0) @ X**2)
        by_noise = pull.diagonal() @ (np.exp(logs[-1]) / self._counts)
        gradient = np.r_[by_length * np.exp(logs[:-2]), np.sum(pull * covariance), by_noise]
        unusual = np.r_[logs[:-2] + 3, logs[-2], 0.0]
        cost = self._y @ weights + log_determinant + unusual @ unusual / PRIOR_VARIANCE
        return cost / 2, gradient / 2 + unusual / PRIOR_VARIANCE

    def _covariance(self, X: np.ndarray, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the covariance with the rows, and its fall per unit of squared distance."""
        scale = np.sqrt(5 * np.exp(logs[:-2]))
        distance = cdist(X * scale, self._X * scale)
        fading = np.exp(logs[-2] - distance)
        return (1 + distance + distance**2 / 3) * fading, 5 / 6 * (1 + distance) * fading

    def _inverse(self, covariance: np.ndarray, logs: np.ndarray) -> tuple[np.ndarray, float]:
        """Add the noise, and return the inverse and the logarithm of the determinant."""
        factor = cho_factor(covariance + np.diag(np.exp(logs[-1]) / self._counts))
        return cho_solve(factor, np.eye(len(covariance))), 2 * np.log(factor[0].diagonal()).sum()
