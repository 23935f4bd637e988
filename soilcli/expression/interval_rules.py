"""The range of each operator over ranges of its arguments.

A rule takes the low and high end of each argument and returns the low and high end of the
result, or `UNDEFINED` if the operator may be undefined or unbounded there. Arguments are finite.
The rules are scalar code that numba can compile. They use the same rounding as the evaluator.
It is monotonic, so they bound what the evaluator returns.
"""

import math

import numpy as np

Range = tuple[float, float]
UNDEFINED = (math.nan, math.nan)
_ROUNDING = 1e-15  # The relative error of an angle that took a few operations to compute.


def add(a: float, A: float, b: float, B: float) -> Range:
    return a + b, A + B


def sub(a: float, A: float, b: float, B: float) -> Range:
    return a - B, A - b


def mul(a: float, A: float, b: float, B: float) -> Range:
    return _hull(a * b, a * B, A * b, A * B)


def div(a: float, A: float, b: float, B: float) -> Range:
    return UNDEFINED if b <= 0.0 <= B else _hull(a / b, a / B, A / b, A / B)


def power(a: float, A: float, b: float, B: float) -> Range:
    whole = b == B and b == np.floor(b)
    if (a < 0.0 and not whole) or (a <= 0.0 <= A and b < 0.0):
        return UNDEFINED
    low, high = _hull(np.power(a, b), np.power(a, B), np.power(A, b), np.power(A, B))
    return (min(low, 0.0), high) if a < 0.0 < A and b > 0.0 else (low, high)


def minimum(a: float, A: float, b: float, B: float) -> Range:
    return min(a, b), min(A, B)


def maximum(a: float, A: float, b: float, B: float) -> Range:
    return max(a, b), max(A, B)


def neg(a: float, A: float) -> Range:
    return -A, -a


def absolute(a: float, A: float) -> Range:
    return max(a, -A, 0.0), max(-a, A)


def square(a: float, A: float) -> Range:
    low, high = absolute(a, A)
    return low * low, high * high


def sqrt(a: float, A: float) -> Range:
    return UNDEFINED if a < 0.0 else (np.sqrt(a), np.sqrt(A))


def log(a: float, A: float) -> Range:
    return UNDEFINED if a <= 0.0 else (np.log(a), np.log(A))


def log10(a: float, A: float) -> Range:
    return UNDEFINED if a <= 0.0 else (np.log10(a), np.log10(A))


def exp(a: float, A: float) -> Range:
    return np.exp(a), np.exp(A)


def tanh(a: float, A: float) -> Range:
    return np.tanh(a), np.tanh(A)


def atan(a: float, A: float) -> Range:
    return np.arctan(a), np.arctan(A)


def sin(a: float, A: float) -> Range:
    return _wave(a, A, np.sin(a), np.sin(A), np.cos(a), np.cos(A))


def cos(a: float, A: float) -> Range:
    return _wave(a, A, np.cos(a), np.cos(A), -np.sin(a), -np.sin(A))


def tan(a: float, A: float) -> Range:
    low, high = cos(a, A)
    return UNDEFINED if low <= 0.0 <= high else (np.tan(a), np.tan(A))


def if_le(a: float, A: float, b: float, B: float, c: float, C: float, d: float, D: float) -> Range:
    if b >= A:
        return c, C
    return (d, D) if a > B else (min(c, d), max(C, D))


# A guard that replaces the value at a pole leaves the values beside the pole as large as ever.
# These rules therefore call a range undefined whenever the unguarded operator has a pole in it.


def div0(a: float, A: float, b: float, B: float) -> Range:
    return (0.0, 0.0) if b == 0.0 and B == 0.0 else div(a, A, b, B)


def sqrt0(a: float, A: float) -> Range:
    return sqrt(max(a, 0.0), max(A, 0.0))


def log0(a: float, A: float) -> Range:
    return (0.0, 0.0) if A < 0.0 else log(a, A)


def pdiv(a: float, A: float, b: float, B: float) -> Range:
    return _guarded(div(a, A, b, B), b, B, 1.0)


def pinv(a: float, A: float) -> Range:
    return _guarded(div(1.0, 1.0, a, A), a, A, 0.0)


def plog(a: float, A: float) -> Range:
    low, high = absolute(a, A)
    return _guarded(log(low, high), a, A, 0.0)


# The ranges of derivatives, where the operator is defined from a to A. `b` is a power's exponent.


def power_slope(a: float, A: float, b: float) -> Range:
    if a < 0.0:
        return -np.inf, np.inf
    # A root is infinitely steep at 0. A huge slope has the same sign, and keeps 0*slope at 0.
    left = 0.0 if a == 0.0 and b > 1.0 else b * max(a, 1e-60) ** (b - 1)
    right = b * max(A, 1e-60) ** (b - 1)
    return min(left, right), max(left, right)


def absolute_slope(a: float, A: float, b: float) -> Range:
    return (1.0, 1.0) if a >= 0.0 else (-1.0, 1.0 if A > 0.0 else -1.0)


def square_slope(a: float, A: float, b: float) -> Range:
    return 2 * a, 2 * A


def sqrt_slope(a: float, A: float, b: float) -> Range:
    return power_slope(a, A, 0.5)


def log_slope(a: float, A: float, b: float) -> Range:
    return 1 / A, 1 / a


def exp_slope(a: float, A: float, b: float) -> Range:
    return exp(a, A)


def tan_slope(a: float, A: float, b: float) -> Range:
    low, high = square(*tan(a, A))
    return 1 + low, 1 + high


def tanh_slope(a: float, A: float, b: float) -> Range:
    low, high = square(*tanh(a, A))
    return 1 - high, 1 - low


def _guarded(plain: Range, a: float, A: float, fallback: float) -> Range:
    """Widen `plain` by the fallback that gplearn returns within 0.001 of zero."""
    nearest, farthest = absolute(a, A)
    if farthest <= 0.001:
        return fallback, fallback
    if nearest > 0.001 or np.isnan(plain[0]):
        return plain
    return min(plain[0], fallback), max(plain[1], fallback)


def _hull(p: float, q: float, r: float, s: float) -> Range:
    return min(min(p, q), min(r, s)), max(max(p, q), max(r, s))


def _wave(a: float, A: float, left: float, right: float, slope_a: float, slope_A: float) -> Range:
    """Return the range of a sine or cosine, from its values and slopes at the two ends.

    The slopes show a peak between the ends at any size of angle. Adding up periods would round.
    """
    peak, trough = slope_a > 0.0 > slope_A, slope_a < 0.0 < slope_A
    if A - a >= math.tau or (A - a >= math.pi and peak == trough):
        return -1.0, 1.0
    low, high = min(left, right), max(left, right)
    # No float is exactly a right angle, so an end within rounding of a zero counts as that zero.
    if abs(left) <= _ROUNDING * abs(a) or abs(right) <= _ROUNDING * abs(A):
        low, high = min(low, 0.0), max(high, 0.0)
    return -1.0 if trough else low, 1.0 if peak else high
