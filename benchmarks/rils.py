"""RILS-ROLS, a second peer of the equation search.

It builds with `pip install pybind11 setuptools wheel` and then
`pip install --no-build-isolation rils-rols`.
"""

import io
from contextlib import redirect_stdout

import numpy as np


class RilsRols:
    """RILS-ROLS with its default settings. It needs rows in C order, and prints as it goes."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RilsRols":
        from rils_rols.rils_rols import RILSROLSRegressor
        from sympy import preorder_traversal

        with redirect_stdout(io.StringIO()):
            self.model = RILSROLSRegressor(random_state=self.seed)
            self.model.fit(np.ascontiguousarray(X), y)
        # SymPy has one node for a whole sum or product, where the printed equation has several.
        nodes = preorder_traversal(self.model.model_string())
        self.size_ = sum(max(1, len(node.args) - 1) for node in nodes)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.ravel(self.model.predict(np.ascontiguousarray(X)))
