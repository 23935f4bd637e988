"""The kernels for arithmetic on vectors: arrays with one value per row, in whole blocks of rows."""

from functools import partial

import numpy as np

from soilcli.models.memory import aligned
from soilcli.models.symbolic.compiling import inner, row_loop

BLOCK = 16
"""Vectors are padded to a multiple of this, so that a vectorised loop leaves no rows over."""
GROUP = 4
"""The vectors that `dots` takes at once."""

_summing = partial(row_loop, reordered=True)


def blank_vectors(n_vectors: int, n_rows: int, dtype: type = np.float64) -> np.ndarray:
    return aligned(n_vectors, n_rows + -n_rows % BLOCK, dtype)


@inner
def width(vector: np.ndarray) -> int:
    """Return a vector's length, in a way that tells the compiler that it is in whole blocks."""
    return len(vector) & -BLOCK


@row_loop
def fill(vector: np.ndarray, value: float) -> None:
    for k in range(width(vector)):
        vector[k] = value


@row_loop
def set_scaled(result: np.ndarray, vector: np.ndarray, scale: float) -> None:
    for k in range(width(result)):
        result[k] = scale * vector[k]


@row_loop
def multiply(product: np.ndarray, factor: np.ndarray, divides: bool) -> None:
    if divides:
        for k in range(width(product)):
            product[k] /= factor[k]
    else:
        for k in range(width(product)):
            product[k] *= factor[k]


@row_loop
def add_scaled(total: np.ndarray, vector: np.ndarray, scale: float) -> None:
    for k in range(width(total)):
        total[k] += scale * vector[k]


@row_loop
def eliminate(columns: np.ndarray, i: int, shares: np.ndarray, scale: float) -> None:
    """Take from column `i` these shares of the columns before it, and scale what is left."""
    column = columns[i]
    for j in range(0, i - i % GROUP, GROUP):
        a, b, c, d = columns[j], columns[j + 1], columns[j + 2], columns[j + 3]
        of_a, of_b, of_c, of_d = shares[j], shares[j + 1], shares[j + 2], shares[j + 3]
        for k in range(width(column)):
            column[k] -= of_a * a[k] + of_b * b[k] + of_c * c[k] + of_d * d[k]
    for j in range(i - i % GROUP, i):
        add_scaled(column, columns[j], -shares[j])
    for k in range(width(column)):
        column[k] *= scale


@row_loop
def set_product(result: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    for k in range(width(result)):
        result[k] = a[k] * b[k]


@_summing
def sum_of_squares(vector: np.ndarray) -> float:
    total = 0.0
    for k in range(width(vector)):
        total += vector[k] * vector[k]
    return total


@_summing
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
