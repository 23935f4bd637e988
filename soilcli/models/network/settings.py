"""The settings of `svr` and `ann`, under scikit-learn's names.

Inputs and target are standardised, so no setting has a unit.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator

from soilcli.errors import SettingError
from soilcli.models.settings import Count, Number, Settings, about

MAX_SVR_ROWS = 20_000
MAX_WEIGHTS = 1_000_000

_Tolerance = Annotated[Number, about("The solver stops when it gains less than this.", gt=0)]


def _as_list(sizes: Any) -> Any:
    return sizes if isinstance(sizes, list | tuple) else [sizes]


@dataclass(kw_only=True, eq=False, repr=False)
class SVRSettings(Settings):
    """Support vector regression."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "C": {"low": 0.3, "high": 300.0, "log": True},
        "gamma": {"low": 0.003, "high": 1.0, "log": True},
        "epsilon": {"low": 0.003, "high": 0.3, "log": True},
    }

    kernel: Annotated[
        Literal["rbf", "linear", "poly", "sigmoid"], about("How the likeness of rows is measured.")
    ] = "rbf"
    C: Annotated[Number, about("The cost of an error; higher fits the rows closer.", gt=0)] = 20.0
    epsilon: Annotated[
        Number, about("The error that costs nothing, in standard deviations of the target.", ge=0)
    ] = 0.03
    gamma: Annotated[
        Annotated[Number, about("A number.", gt=0)] | Literal["scale", "auto"] | None,
        about("Higher is less smooth. For n inputs, null is 0.5 / n; scale and auto are 1 / n."),
    ] = None
    degree: Annotated[Count, about("The power of the poly kernel.", le=10)] = 3
    coef0: Annotated[Number, about("The constant in the poly and sigmoid kernels.")] = 0.0
    tol: _Tolerance = 1e-3

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        return 0.003 + 1e-9 * n_rows**2 * (n_inputs + 20) * max(1.0, self.C) ** 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class ANNSettings(Settings):
    """A neural network: a multilayer perceptron."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "hidden_layer_sizes": {"low": 4, "high": 128, "log": True},
        "activation": ["tanh", "relu"],
        "alpha": {"low": 0.003, "high": 10.0, "log": True},
    }

    hidden_layer_sizes: Annotated[
        tuple[Count, ...], BeforeValidator(_as_list), about("The neurons in each hidden layer.")
    ] = (64,)
    activation: Annotated[
        Literal["tanh", "relu", "logistic", "identity"], about("The function of a hidden neuron.")
    ] = "relu"
    alpha: Annotated[Number, about("The penalty on the squares of the weights.", ge=0)] = 0.1
    solver: Annotated[
        Literal["lbfgs", "adam", "sgd"], about("lbfgs suits small tables, and adam large ones.")
    ] = "lbfgs"
    max_iter: Annotated[Count, about("The most steps of lbfgs, or passes over the rows.")] = 500
    tol: _Tolerance = 1e-4
    learning_rate_init: Annotated[Number, about("The step size of adam and sgd.", gt=0)] = 1e-3
    batch_size: Annotated[
        Count | Literal["auto"], about("The rows in a step of adam and sgd; auto is up to 200.")
    ] = "auto"

    def check(self) -> None:
        if (weights := self._n_weights(1)) > MAX_WEIGHTS:
            cause = f"The network would have {weights:,} weights, above the limit of"
            raise SettingError(f"{cause} {MAX_WEIGHTS:,}. Use fewer neurons.", "hidden_layer_sizes")

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        per_row = 1e-8 * sum(self.hidden_layer_sizes) + 3e-10 * self._n_weights(n_inputs)
        return 0.005 + self.max_iter * (2e-4 + n_rows * per_row)

    def _n_weights(self, n_inputs: int) -> int:
        return sum((a + 1) * b for a, b in pairwise([n_inputs, *self.hidden_layer_sizes, 1]))
