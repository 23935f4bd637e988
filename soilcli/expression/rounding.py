"""How far a fitted constant is rounded, so that the equation that is printed is the model."""

import numpy as np

ERROR_SHARE = 0.002
"""Rounding may move the predictions by this share of the training RMSE."""
NOISE_SHARE = 1e-13
"""A share of the predictions that is only floating-point noise. It limits an exact fit's digits."""


def rounded_within(value: float, tolerance: float) -> float:
    """Return the value with the fewest digits, from three, that move it by at most so much."""
    numbers = (float(f"{value:.{digits}g}") for digits in range(3, 17))
    return next((number for number in numbers if abs(number - value) <= tolerance), value)


def allowed_shift(residuals: np.ndarray, size: float) -> float:
    """Return the root mean square by which rounding may move predictions of about this size."""
    return max(ERROR_SHARE * rms(residuals), NOISE_SHARE * size)


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
