"""The predictor of a neural network, and of a support vector model: a layer of its vectors."""

import inspect
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from soilcli.expression.javascript import literal
from soilcli.expression.trees import packed
from soilcli.expression.walking import unpacked
from soilcli.models.network.forward import through_layers
from soilcli.models.predictor import Columns, Predictor

_THROUGH_LAYERS = """((inputs, layers) => (row) => {
  let x = inputs.map(([name, level, mean, deviation]) =>
    ((level === null ? row[name] : row[name] === level ? 1 : 0) - mean) / deviation);
  for (const [activation, parameter, biases, weights] of layers) {
    const squares = x.reduce((sum, value) => sum + value * value, 0);
    const activate = {
      identity: (z) => z,
      rbf: (z) => Math.exp(z - parameter * squares),
      power: (z) => z ** parameter,
      tanh: Math.tanh,
      logistic: (z) => 0.5 + 0.5 * Math.tanh(0.5 * z),
      relu: (z) => Math.max(z, 0),
    }[activation];
    x = biases.map((bias, j) =>
      activate(x.reduce((sum, value, i) => sum + value * weights[i * biases.length + j], bias)));
  }
  return x[0];
})"""


class StandardInput(NamedTuple):
    """A numeric column, or the indicator of a level, and how it is standardised."""

    column: str
    level: str | None
    mean: float
    deviation: float


class Layer(NamedTuple):
    """`activation(x @ weights + biases)`. See `through_layers` for the activations."""

    activation: str
    parameter: float
    biases: np.ndarray
    weights: np.ndarray
    """(n_inputs, n_outputs), or the same as one row after another."""


@dataclass(frozen=True, eq=False)
class Network(Predictor):
    kind = "network"
    inputs: tuple[StandardInput, ...]
    layers: tuple[Layer, ...]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(each.column for each in self.inputs))

    @property
    def seconds_per_row(self) -> float:
        return sum(5e-9 * layer.biases.size + 2e-10 * layer.weights.size for layer in self.layers)

    def predict(self, columns: Columns) -> np.ndarray:
        with np.errstate(all="ignore"):
            return through_layers(columns, self.inputs, self.layers)

    def to_data(self) -> Any:
        layers = [[name, number, packed(b), packed(w)] for name, number, b, w in self.layers]
        return {"inputs": [list(each) for each in self.inputs], "layers": layers}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        layers = (Layer(name, n, unpacked(*b), unpacked(*w)) for name, n, b, w in data["layers"])
        return cls(tuple(StandardInput(*each) for each in data["inputs"]), tuple(layers))

    def to_python(self, name: str) -> list[str]:
        inputs = "".join(f"    {tuple(each)!r},\n" for each in self.inputs)
        layers = "".join(
            f"    ({activation!r}, {number!r}, unpacked{(*b,)!r}, unpacked{(*w,)!r}),\n"
            for activation, number, b, w in self.to_data()["layers"]
        )
        return [
            f"def {name}(rows):\n    return through_layers(rows, {name}_inputs, {name}_layers)",
            "from base64 import b64decode",
            "from collections.abc import Mapping",
            "from collections.abc import Sequence",
            inspect.getsource(through_layers),
            inspect.getsource(unpacked),
            f"{name}_inputs = [\n{inputs}]",
            f"{name}_layers = [\n{layers}]",
        ]

    def to_javascript(self) -> str:
        layers = [(name, n, b.tolist(), w.ravel().tolist()) for name, n, b, w in self.layers]
        return f"{_THROUGH_LAYERS}({literal(self.inputs)}, {literal(layers)})"
