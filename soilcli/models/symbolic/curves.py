"""The kernels that apply a factor's function to a line of values.

The C library's exp, log, pow and tanh take one number at a time. The series here have no calls,
so the compiler works on several rows at once. They have ten or more correct digits, and
serve the search only: a finished equation is evaluated by NumPy.
"""

import math

import numpy as np

from soilcli.expression.compiled import kernel
from soilcli.models.symbolic.lines import width
from soilcli.models.symbolic.tree import ABS, EXP, INNER, LEAN, LOG, POW, SQRT, SQUARE, TANH

_FUSED = INNER | {"fastmath": {"contract"}}
_LOG_2 = math.log(2)
_EXP_SERIES = np.array([1 / math.factorial(n) for n in range(11, -1, -1)])
_ATANH_SERIES = 1 / np.arange(17.0, 0.0, -2.0)
_ROOT_HALF_BITS = np.float64(0.5**0.5).view(np.int64)


@kernel(**LEAN)
def apply_curve(kind: int, exponent: float, argument: np.ndarray, result: np.ndarray) -> None:
    """Fill `result`, which is another line than `argument`."""
    n = width(result)
    if kind == SQUARE:
        for k in range(n):
            result[k] = argument[k] * argument[k]
    elif kind == SQRT:
        for k in range(n):
            result[k] = np.sqrt(argument[k])
    elif kind == ABS:
        for k in range(n):
            result[k] = abs(argument[k])
    elif kind == LOG:
        logarithms(argument, result, np.nan)
    elif kind == POW:
        logarithms(argument, result, 0.0)
        _exponentiate(result, exponent)
        sign = (-1.0) ** exponent if exponent == np.floor(exponent) else np.nan
        for k in range(n):
            result[k] *= sign if argument[k] < 0 else 1.0
    else:
        for k in range(n):
            result[k] = argument[k]
        _exponentiate(result, 1.0 if kind == EXP else 2.0)
        for k in range(n if kind == TANH else 0):
            x = argument[k]  # Near 0 the difference would cancel, and tanh(x) is x.
            result[k] = x if abs(x) < 1e-5 else 1 - 2 / (result[k] + 1)


@kernel(**_FUSED)
def _exponentiate(result: np.ndarray, scale: float) -> None:
    """Replace each x by exp(scale*x), as a whole power of 2 times a series for the rest."""
    for k in range(width(result)):
        x = scale * result[k]
        twos = np.rint(x * (1 / _LOG_2))
        rest, series = x - twos * _LOG_2, 0.0
        for i in range(len(_EXP_SERIES)):
            series = series * rest + _EXP_SERIES[i]
        # Adding 2^52 leaves a whole number in the lowest bits, from where it moves to the exponent.
        bits = np.float64(twos + (2.0**52 + 1023)).view(np.int64) << 52
        value = series * np.int64(bits).view(np.float64)
        result[k] = 0.0 if x < -708 else np.inf if x > 709 else value


@kernel(**_FUSED)
def logarithms(argument: np.ndarray, result: np.ndarray, if_negative: float) -> None:
    """Set log(abs(x)), plus `if_negative` where x < 0, by a series for x's binary fraction."""
    for k in range(width(result)):
        x = abs(argument[k])
        bits = np.float64(x).view(np.int64)
        twos = (bits - _ROOT_HALF_BITS) >> 52
        fraction = np.int64(bits - (twos << 52)).view(np.float64)
        ratio, series = (fraction - 1) / (fraction + 1), 0.0
        for i in range(len(_ATANH_SERIES)):
            series = series * (ratio * ratio) + _ATANH_SERIES[i]
        ordinary = np.int32(twos) * _LOG_2 + 2 * ratio * series
        value = -np.inf if x == 0 else ordinary if x < np.inf else x
        result[k] = value + (if_negative if argument[k] < 0 else 0.0)
