"""The kernels for a factor's function: its value, its derivative and the range of that.

They come from the operator table, except the values of exp, log, pow and tanh. The C library takes
one number at a time for those. The series here have no calls, so the compiler works on several
rows at once. They have ten or more correct digits, and serve the search only: a finished equation
is evaluated by NumPy.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from soilcli.expression.compiled import CODES
from soilcli.expression.interval_rules import UNDEFINED, Range
from soilcli.expression.operators import OPERATORS, Operator
from soilcli.models.symbolic.compiling import inner, row_loop
from soilcli.models.symbolic.settings import FUNCTIONS
from soilcli.models.symbolic.tree import EXP, LOG, POW, TANH
from soilcli.models.symbolic.vector_ops import width

_LOG_2 = math.log(2)
_EXP_SERIES = np.array([1 / math.factorial(n) for n in range(11, -1, -1)])
_ATANH_SERIES = 1 / np.arange(17.0, 0.0, -2.0)
_ROOT_HALF_BITS = np.float64(0.5**0.5).view(np.int64)


@row_loop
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


@row_loop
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


def _value_case(operator: Operator, others: Any) -> Any:
    code, compute = CODES[operator.name], inner(operator.compute)

    @row_loop
    def case(kind: int, argument: np.ndarray, result: np.ndarray) -> None:
        if kind == code:
            for k in range(width(result)):
                result[k] = compute(argument[k])
        else:
            others(kind, argument, result)

    return case


def _chain_case(operator: Operator, others: Any) -> Any:
    code, rule = CODES[operator.name], inner(operator.chain_rule)

    @row_loop
    def case(
        kind: int, exponent: float, argument: np.ndarray, value: np.ndarray, slope: np.ndarray
    ) -> None:
        if kind == code:
            for k in range(width(slope)):
                slope[k] = rule(slope[k], argument[k], exponent, value[k])
        else:
            others(kind, exponent, argument, value, slope)

    return case


def _range_case(operator: Operator, others: Any) -> Any:
    code, is_power = CODES[operator.name], operator.arity == 2
    value: Any = operator.interval
    slope: Any = operator.slope_interval

    def case(kind: int, exponent: float, low: float, high: float, of_slope: bool) -> Range:
        if kind != code:
            return others(kind, exponent, low, high, of_slope)
        if of_slope:
            return slope(low, high, exponent)
        return value(low, high, exponent, exponent) if is_power else value(low, high)

    return inner(case, no_rewrites=False)  # The rewrites drop the branch that does not apply.


@partial(inner, no_rewrites=False)
def _unknown(kind: int, *_: Any) -> Range:
    if kind >= 0:  # It always is, but numba needs a result to find the type of.
        raise NotImplementedError("The symbolic model does not have this operator.")
    return UNDEFINED


def _switch(make_case: Callable[[Operator, Any], Any], names: Sequence[str]) -> Any:
    """Return a chain of kernels: each handles one operator, and passes the others on."""
    return make_case(OPERATORS[names[0]], _switch(make_case, names[1:])) if names else _unknown


_WITHOUT_SERIES = [name for name in FUNCTIONS if name not in ("exp", "log", "pow", "tanh")]
_values = _switch(_value_case, _WITHOUT_SERIES)
apply_chain_rule = _switch(_chain_case, FUNCTIONS)
"""Multiply `slope` by the function's derivative."""
function_range = _switch(_range_case, FUNCTIONS)
"""Return the range of the function, or of its derivative, for an argument from low to high."""


@row_loop
def apply_function(kind: int, exponent: float, argument: np.ndarray, result: np.ndarray) -> None:
    """Fill `result`, which is another vector than `argument`."""
    n = width(result)
    if kind == LOG:
        logarithms(argument, result, np.nan)
    elif kind == POW:
        logarithms(argument, result, 0.0)
        _exponentiate(result, exponent)
        sign = (-1.0) ** exponent if exponent == np.floor(exponent) else np.nan
        for k in range(n):
            result[k] *= sign if argument[k] < 0 else 1.0
    elif kind in (EXP, TANH):
        for k in range(n):
            result[k] = argument[k]
        _exponentiate(result, 1.0 if kind == EXP else 2.0)
        for k in range(n if kind == TANH else 0):
            x = argument[k]  # Near 0 the difference would cancel, and tanh(x) is x.
            result[k] = x if abs(x) < 1e-5 else 1 - 2 / (result[k] + 1)
    else:
        _values(kind, argument, result)
