"""Shorten an expression with rewrites that are exact in floating point.

Terms are never regrouped, as algebra would: a last digit that moves can cross the threshold of a
protected operator, or be all that a cancellation leaves.
"""

import math
from collections.abc import Callable

import numpy as np

from soilcli.expression.graph import Expression, apply, constant
from soilcli.expression.interval_rules import UNDEFINED, Range
from soilcli.expression.operators import OPERATORS

_LARGEST_INPUT = 1e15  # A term counts as finite if it is so for all inputs up to this size.
_COMMUTATIVE = ("add", "mul", "min", "max")
_ZERO, _ONE, _MINUS_ONE = constant(0), constant(1), constant(-1)


def simplify(expression: Expression, *, assume_defined: bool = False) -> Expression:
    """Return an expression with the same values, in time linear in the distinct nodes.

    What is undefined stays so: `x/x` is kept, as it has no value at 0. With `assume_defined` it
    becomes 1, and values are kept on the rows where every term of the original is finite.
    """
    ranges: dict[Expression, Range] = {}
    first_order: dict[tuple[str, frozenset[Expression]], Expression] = {}

    def finite(term: Expression) -> bool:
        return assume_defined or all(map(math.isfinite, _range(term, ranges)))

    def visit(node: Expression, args: list[Expression]) -> Expression:
        node = node.with_args(args)
        while node.op in OPERATORS and (shorter := _rewrite(node, finite, assume_defined)):
            node = shorter
        if node.op in _COMMUTATIVE:
            node = first_order.setdefault((node.op, frozenset(node.args)), node)
        _range(node, ranges)
        return node

    with np.errstate(all="ignore"):
        return expression.fold(visit)


def _range(node: Expression, known: dict[Expression, Range]) -> Range:
    """Return bounds on a node for any inputs. Its arguments are known, or one rewrite from it."""
    if node not in known:
        ends = [np.float64(end) for arg in node.args for end in _range(arg, known)]
        if node.op == "constant":
            known[node] = node.value, node.value
        elif not node.args:
            known[node] = -_LARGEST_INPUT, _LARGEST_INPUT
        elif node.op in OPERATORS and all(map(math.isfinite, ends)):
            known[node] = OPERATORS[node.op].interval(*ends)
        else:
            known[node] = UNDEFINED
    return known[node]


def _rewrite(
    node: Expression, finite: Callable[[Expression], bool], defined: bool
) -> Expression | None:
    """Return a simpler form of an operator whose arguments are simple, or None."""
    a, b = node.args[0], node.args[-1]
    if all(arg.op == "constant" for arg in node.args):
        value = OPERATORS[node.op].compute(*(np.float64(arg.value) for arg in node.args))
        return constant(value) if np.isfinite(value) else None
    match node.op:
        case "add" | "sub":
            return _sum(node.op, a, b, finite)
        case "mul":
            return _product(a, b, finite)
        case "div" | "div0" | "pdiv":
            return _quotient(node.op, a, b, finite, defined)
        case "min" | "max" if a is b:
            return a
        case "pow" if b is _ONE:
            return a
        case "neg" if a.op == "neg":
            return a.args[0]
        case "abs" if a.op == "square":
            return a
        case "abs" | "square" | "plog" if a.op in ("neg", "abs"):
            return node.with_args(a.args)
    return None


def _sum(
    op: str, a: Expression, b: Expression, finite: Callable[[Expression], bool]
) -> Expression | None:
    if b is _ZERO:
        return a
    if a is _ZERO:
        return b if op == "add" else apply("neg", b)
    if b.op == "neg":
        return apply("sub" if op == "add" else "add", a, b.args[0])
    if a.op == "neg" and op == "add":
        return b - a.args[0]
    if a is b and op == "sub":
        return _ZERO if finite(a) else None
    (left, term), (right, other) = _exact_multiple(a), _exact_multiple(b)
    if term is other and op == "add":
        return (left + right) * term
    return 2 * a if a is b else None


def _exact_multiple(term: Expression) -> tuple[float, Expression]:
    """Split off a small power of two, the one kind of factor that causes no rounding."""
    if term.op == "mul" and term.args[0].op == "constant" and term.args[0].value in (2, 4, 8, 16):
        return term.args[0].value, term.args[1]
    return 1.0, term


def _product(
    a: Expression, b: Expression, finite: Callable[[Expression], bool]
) -> Expression | None:
    if b.op == "constant":
        return b * a
    if a is _ONE:
        return b
    if a is _MINUS_ONE:
        return apply("neg", b)
    if a is _ZERO and finite(b):
        return _ZERO
    if a is b:
        return apply("square", a)
    if a.op == b.op == "neg":
        return a.args[0] * b.args[0]
    factor, term = _exact_multiple(b)
    if a.op == "constant" and factor != 1 and 1 < abs(a.value) < _LARGEST_INPUT:
        return (a.value * factor) * term
    return None


def _quotient(
    op: str, a: Expression, b: Expression, finite: Callable[[Expression], bool], defined: bool
) -> Expression | None:
    if b is _ONE:
        return a
    if op != "div" and b.op == "constant":
        # Whether the protection acts is settled, and shows in what it makes of a NaN.
        fallback = OPERATORS[op].compute(np.float64("nan"), np.float64(b.value))
        return a / b if np.isnan(fallback) else constant(fallback)
    if a is b and ((op == "pdiv" and finite(a)) or (op == "div" and defined)):
        return _ONE
    if a is _ZERO and ((op == "div0" and finite(b)) or (op == "div" and defined)):
        return _ZERO
    return None
