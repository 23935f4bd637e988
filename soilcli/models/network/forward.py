"""Passing rows through layers. This source is also written into model.py, so it stands alone."""

from collections.abc import Mapping, Sequence

import numpy as np


def through_layers(
    rows: Mapping[str, np.ndarray], inputs: Sequence[Sequence], layers: Sequence[Sequence]
) -> np.ndarray:
    """Standardise the inputs, pass them through each layer, and return the one output of the last.

    An input is (column, level or None, mean, standard deviation). A layer is (activation, its
    parameter, biases, weights), with the weights of the first input first.
    """
    columns = [
        ((rows[name] if level is None else rows[name] == level) - mean) / deviation
        for name, level, mean, deviation in inputs
    ]
    X = np.column_stack(columns)
    result = np.empty(len(X))
    block = max(1, 65_536 // max(len(layer[2]) for layer in layers))  # It fits the cache.
    for start in range(0, len(X), block):
        x = X[start : start + block]
        for activation, parameter, biases, weights in layers:
            z = x @ weights.reshape(-1, len(biases)) + biases
            if activation == "rbf":
                z = np.exp(z - parameter * np.square(x).sum(axis=1, keepdims=True))
            elif activation == "power":
                z = z**parameter
            elif activation == "tanh":
                z = np.tanh(z)
            elif activation == "logistic":
                z = 0.5 + 0.5 * np.tanh(0.5 * z)
            elif activation == "relu":
                z = np.maximum(z, 0.0)
            x = z
        result[start : start + block] = x[:, 0]
    return result
