"""Least squares whose numbers are as round as the rows allow: 100 and 2, not 99.98 and 2.0003."""

import math
from collections.abc import Iterator

import numpy as np

_PLAIN_EXPONENTS = (0.5, 1, 2, 3)
_MAX_DIGITS = 10
_F_LIMIT = 15  # Rounding may worsen the fit by this many variances of one row.


def least_squares(design: np.ndarray, response: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients, and their variances for residuals of variance one."""
    norms = np.linalg.norm(design, axis=0) + 1e-300
    inverse = np.linalg.pinv(design / norms) / norms[:, None]
    return inverse @ response, (inverse**2).sum(axis=1)


def rounded_fit(design: np.ndarray, response: np.ndarray, is_product: bool) -> np.ndarray:
    """Round one coefficient after another, refitting the rest. The intercept's column is last.

    In a product the coefficients are exponents, and the intercept is the factor's logarithm.
    """
    n_rows, count = design.shape
    numbers = np.zeros(count)
    order = list(range(count)) if is_product else [count - 1, *range(count - 1)]
    for done, position in enumerate(order):
        free = design[:, order[done:]]
        fitted, variances = least_squares(free, response)
        noise = np.sum((response - free @ fitted) ** 2) / (n_rows - count)
        room = math.sqrt(variances[0] * max(noise, 1e-14) * max(_F_LIMIT, n_rows / 2))
        if is_product and position == count - 1:
            options = np.log(list(_shorter(np.exp(fitted[0]))))
        else:
            simple = [np.round(fitted[0] * parts) / parts for parts in (1, 2) if is_product]
            options = np.array([*(simple or [0.0]), *_shorter(fitted[0])])
        numbers[position] = [*options[np.abs(options - fitted[0]) <= room], fitted[0]][0]
        response = response - numbers[position] * design[:, position]
    return numbers


def count_fitted(numbers: np.ndarray, is_product: bool) -> int:
    """Count the numbers that come from the rows, unlike a square, a sign or a factor of 100."""
    if is_product:
        exponents = np.isin(np.abs(numbers[:-1]), _PLAIN_EXPONENTS)
        return int(np.sum(~exponents)) + count_fitted(np.array([np.exp(numbers[-1]), 0]), False)
    factors = np.isclose(np.abs(numbers[:-1, None]), 10.0 ** np.arange(-3, 4), rtol=1e-9, atol=0)
    return int(np.sum(~factors.any(axis=1))) + (abs(numbers[-1]) not in (0, 1, 100))


def _shorter(value: float) -> Iterator[float]:
    for digits in range(_MAX_DIGITS):
        yield float(f"{value:.{digits}e}")
