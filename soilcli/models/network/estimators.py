"""scikit-learn's `SVR` and `MLPRegressor`, on standardised inputs and target."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from soilcli.errors import SettingError
from soilcli.expression.graph import constant
from soilcli.models.base import Regressor
from soilcli.models.network.predictor import Layer, Network, StandardInput
from soilcli.models.network.settings import MAX_SVR_ROWS, ANNSettings, SVRSettings
from soilcli.models.settings import Settings
from soilcli.models.training import ROUNDING, Solution, TrainingData


class _StandardisedRegressor(Regressor):
    _scale_free = True

    def _layers(self, settings: Any, X: np.ndarray, y: np.ndarray) -> list[Layer]:
        """Fit to standardised rows. The last layer has one output and no activation."""
        raise NotImplementedError

    def _solve(self, settings: Settings, data: TrainingData, rng: np.random.Generator) -> Solution:
        means, deviations = data.X.mean(axis=0), data.X.std(axis=0)
        varying = np.flatnonzero(np.ptp(data.X, axis=0) > ROUNDING * np.abs(means))
        y_mean, y_deviation = data.y.mean(), data.y.std()
        if not len(varying) or np.ptp(data.y) == 0:
            return Solution(constant(y_mean))
        X = (data.X[:, varying] - means[varying]) / deviations[varying]
        *hidden, last = self._layers(settings, X, (data.y - y_mean) / y_deviation)
        output = Layer(
            "identity", 0, last.biases * y_deviation + y_mean, last.weights * y_deviation
        )
        inputs = []
        for i in varying:
            feature = data.features[i]
            column, level = feature.value if feature.op == "level" else (feature.value, None)
            inputs.append(StandardInput(column, level, means.item(i), deviations.item(i)))
        return Solution(Network(tuple(inputs), (*hidden, output)))


class SVRRegressor(SVRSettings, _StandardisedRegressor):
    """Support vector regression by scikit-learn's `SVR`."""

    def _layers(self, settings: SVRSettings, X: np.ndarray, y: np.ndarray) -> list[Layer]:
        if len(y) > MAX_SVR_ROWS:
            raise SettingError(
                f"svr takes at most {MAX_SVR_ROWS:,} training rows, because its time grows with "
                f"their square, and this fit has {len(y):,}. Use ann or xgboost."
            )
        gamma = settings.gamma
        if not isinstance(gamma, float):  # With standardised inputs, scale and auto are the same.
            gamma = (0.5 if gamma is None else 1.0) / X.shape[1]
        fitted = SVR(**settings.parameters(beyond=Settings) | {"gamma": gamma}).fit(X, y)
        vectors, weights = fitted.support_vectors_.T, fitted.dual_coef_.T
        if settings.kernel == "linear" or not len(weights):
            return [Layer("identity", 0, fitted.intercept_, vectors @ weights)]
        if settings.kernel == "rbf":  # -|x - v|² is 2xv - |v|² - |x|².
            biases = -gamma * np.square(vectors).sum(axis=0)
            kernel = Layer("rbf", gamma, biases, 2 * gamma * vectors)
        else:
            activation = "power" if settings.kernel == "poly" else "tanh"
            biases = np.full(len(weights), settings.coef0)
            kernel = Layer(activation, settings.degree, biases, gamma * vectors)
        return [kernel, Layer("identity", 0, fitted.intercept_, weights)]


class ANNRegressor(ANNSettings, _StandardisedRegressor):
    """A neural network, trained by scikit-learn's `MLPRegressor`."""

    def _layers(self, settings: ANNSettings, X: np.ndarray, y: np.ndarray) -> list[Layer]:
        parameters = settings.parameters(beyond=Settings)
        if settings.batch_size != "auto":
            parameters["batch_size"] = min(settings.batch_size, len(y))
        network = MLPRegressor(**parameters, random_state=settings.random_state)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # `max_iter` is a budget.
            # adam and sgd catch Ctrl-C, warn, and return a network that is half trained.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.fit(X, y)
            except UserWarning as warning:
                raise warning.__context__ or warning from None
        self.n_iter_ = network.n_iter_
        activations = [settings.activation] * len(settings.hidden_layer_sizes) + ["identity"]
        layers = zip(activations, network.intercepts_, network.coefs_, strict=True)
        return [Layer(activation, 0, biases, weights) for activation, biases, weights in layers]
