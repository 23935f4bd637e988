"""The kernels for arithmetic on vectors: arrays with one value per row, in whole blocks of rows."""

import numpy as np

from soilcli.expression.compiled import kernel
from soilcli.models.memory import aligned
from soilcli.models.symbolic.tree import INNER

BLOCK = 16
"""Vectors are padded to a multiple of this, so that a vectorised loop leaves no rows over."""
GROUP = 4
"""The vectors that `dots` takes at once."""

# Only the order of the additions is left to the compiler, so NaN still spreads.
_SUMMING = INNER | {"fastmath": {"reassoc", "contract"}}


def blank_vectors(n_vectors: int, n_rows: int) -> np.ndarray:
    return aligned(n_vectors, n_rows + -n_rows % BLOCK, np.float64)


@kernel(**INNER)
def width(vector: np.ndarray) -> int:
    """Return a vector's length, in a way that tells the compiler that it is in whole blocks."""
    return len(vector) & -BLOCK


@kernel(**INNER)
def multiply(product: np.ndarray, factor: np.ndarray, divides: bool) -> None:
    if divides:
        for k in range(width(product)):
            product[k] /= factor[k]
    else:
        for k in range(width(product)):
            product[k] *= factor[k]


@kernel(**INNER)
def add_scaled(total: np.ndarray, vector: np.ndarray, scale: float) -> None:
    for k in range(width(total)):
        total[k] += scale * vector[k]


@kernel(**INNER)
def set_product(result: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    for k in range(width(result)):
        result[k] = a[k] * b[k]


@kernel(**_SUMMING)
def sum_of_squares(vector: np.ndarray) -> float:
    total = 0.0
    for k in range(width(vector)):
        total += vector[k] * vector[k]
    return total


@kernel(**_SUMMING)
def dots(vector: np.ndarray, others: np.ndarray, n: int, totals: np.ndarray) -> None:
    """Set the vector's dot product with the first `n` others, and up to the next whole `GROUP`."""
    for j in range(0, n, GROUP):
        a, b, c, d = others[j], others[j + 1], others[j + 2], others[j + 3]
        with_a = with_b = with_c = with_d = 0.0
        for k in range(width(vector)):
            with_a += vector[k] * a[k]
            with_b += vector[k] * b[k]
            with_c += vector[k] * c[k]
            with_d += vector[k] * d[k]
        totals[j], totals[j + 1], totals[j + 2], totals[j + 3] = with_a, with_b, with_c, with_d
