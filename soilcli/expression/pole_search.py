"""The search for a point of a box at which one operator of an equation fails."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from soilcli.expression.evaluate import Box, evaluate
from soilcli.expression.graph import Expression, apply

Point = dict[str, float | str]
_Points = dict[str, np.ndarray]

DIVISIONS = {"div": 1, "div0": 1, "pdiv": 1, "pinv": 0}
"""The operators that divide, and the position of the divisor."""
_SINGULAR = {*DIVISIONS, "log", "log10", "log0", "plog", "pow", "tan"}
_SEGMENTS = 256
_APPROACH = 10.0 ** -np.arange(4, 9)  # Distances from a zero, as shares of a segment.


@dataclass(frozen=True)
class Failure:
    point: Point
    kind: Literal["undefined", "pole", "zero"]
    """No value in a whole region; growth without limit; or a zero that may be harmless."""


def critical_argument(node: Expression) -> Expression:
    """Return the argument on which it depends whether the operator fails."""
    return node.args[DIVISIONS.get(node.op, 0)] if node.args else node


def find_failure(equation: Expression, node: Expression, box: Box) -> Failure | None:
    """Look along random segments of the box for a failure of `node` that reaches `equation`."""
    starts, ends = _segments(equation, box)
    failed = ~np.isfinite(evaluate(node, starts))
    if failed.any():
        failed &= ~np.isfinite(evaluate(equation, starts))
        for arg in node.args:
            failed &= np.isfinite(evaluate(arg, starts))
        if failed.any():
            return Failure(_point(starts, int(failed.argmax())), "undefined")
    failure = None
    for factor in _factors(node) if node.op in _SINGULAR else ():
        if (found := _zero(factor, starts, ends)) is None:
            continue
        zero, start = found
        near = _between(zero, start, _APPROACH)
        plain = unprotected(node)
        whole = evaluate(equation.substitute({node: plain}), near)
        if _diverges(evaluate(plain, near), 1e-2) and _diverges(whole, 1e-9):
            return Failure(zero, "pole")
        failure = failure or Failure(zero, "zero")
    return failure


def _segments(equation: Expression, box: Box) -> tuple[_Points, _Points]:
    """Return points inside the box, and for each a corner with the same text inputs."""
    rng = np.random.default_rng(0)
    levels = [node.value for node in equation.nodes() if node.op == "level"]
    starts, ends = {}, {}
    for name in equation.columns:
        if name in box:
            starts[name] = rng.uniform(*box[name], _SEGMENTS)
            ends[name] = rng.choice(np.array(box[name], dtype=float), _SEGMENTS)
        else:
            texts = [text for column, text in levels if column == name]
            starts[name] = ends[name] = rng.choice(np.array(texts, dtype=object), _SEGMENTS)
    return (starts, ends) if starts else ({"": np.zeros(1)},) * 2


def _factors(node: Expression) -> Iterator[Expression]:
    """Yield a few terms whose zeros are the operator's poles, as x - 1 is for 1/(x - 1)^2."""
    waiting = [apply("cos", *node.args) if node.op == "tan" else critical_argument(node)]
    for _ in range(8):
        if not waiting:
            return
        term = waiting.pop()
        if term.op == "mul":
            waiting.extend(dict.fromkeys(term.args))
        elif term.op in ("square", "abs", "neg", "sqrt", "pow", "div"):
            waiting.append(term.args[0])
        elif term.op != "constant":
            yield term


def _zero(term: Expression, starts: _Points, ends: _Points) -> tuple[Point, Point] | None:
    """Return a zero of the term, and the start of the segment that it lies on."""
    first, last = evaluate(term, starts), evaluate(term, ends)
    last[np.abs(last) < 1e-14 * np.abs(first)] = 0.0  # The cosine of a right angle is 6e-17.
    # A zero inside the box is better evidence than one in a corner, where other terms vanish.
    crossing = np.flatnonzero(np.sign(first) * np.sign(last) < 0)
    for row in [*crossing[:3], *np.flatnonzero((last == 0) & (first != 0))[:1]]:
        start = near = _point(starts, row)
        far, value = _point(ends, row), last[row]
        for _ in range(5):
            if value == 0:
                break
            points = _between(near, far, np.linspace(0, 1, 1025))
            values = evaluate(term, points)
            past = np.sign(values) != np.sign(first[row])
            past[0], past[-1] = False, True
            at = int(past.argmax())
            near, far, value = _point(points, at - 1), _point(points, at), values[at]
        if abs(value) <= 1e-9 * abs(first[row]):  # Otherwise the sign changed in a jump.
            return far, start
    return None


def unprotected(node: Expression) -> Expression:
    """Drop gplearn's guard, which hides a pole but not the huge values beside it."""
    match node.op:
        case "pdiv":
            return apply("div", *node.args)
        case "pinv":
            return 1.0 / node.args[0]
        case "plog":
            return apply("log", apply("abs", *node.args))
    return node


def _diverges(values: np.ndarray, least_share: float) -> bool:
    """Return whether the values keep moving one way, by steps that hardly shrink."""
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        steady = (steps[1:] / steps[:-1] >= 0.9).all()
    return bool(steady and abs(steps[-1]) > least_share * abs(values[0]))


def _point(points: _Points, row: int) -> Point:
    return {name: values.item(row) for name, values in points.items()}


def _between(start: Point, end: Point, shares: np.ndarray) -> _Points:
    return {
        name: np.full(len(shares), value, dtype=object)
        if isinstance(value, str)
        else value + shares * (float(end[name]) - value)
        for name, value in start.items()
    }
