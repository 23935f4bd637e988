"""Where an equation is infinite or undefined inside a box of inputs.

Interval arithmetic on ever smaller boxes proves that an operator is safe. Where it cannot, a
search for a failing point tells a real pole from one that is only not ruled out.
"""

import math
from dataclasses import dataclass, field

from soilcli.expression.evaluate import Box, interval
from soilcli.expression.graph import Expression, variable
from soilcli.expression.interval_rules import Range
from soilcli.expression.pole_search import (
    DIVISIONS,
    Failure,
    Point,
    critical_argument,
    find_failure,
    unprotected,
)
from soilcli.expression.text import to_text

MAX_EXAMINED = 12
"""The operators that `find_poles` looks into. Any further doubtful ones are counted together."""
_WORK = 10_000  # The nodes that one proof may visit, summed over its boxes.
_MAX_HALVINGS = 24


@dataclass(frozen=True)
class Pole:
    message: str
    certain: bool
    """Whether the equation was seen to fail there. If not, it is only not proven safe."""
    columns: tuple[str, ...] = ()
    """The inputs that decide where the pole lies."""
    point: Point = field(default_factory=dict)
    """Their values at the pole, if a point was found."""


def is_finite(expression: Expression, box: Box) -> bool:
    """Return whether interval arithmetic proves the expression finite over the whole box."""
    if _is_bounded(expression, box):
        return True
    doubtful = _doubtful(expression, box)
    columns = dict.fromkeys(name for node in doubtful[:MAX_EXAMINED] for name in _columns(node))
    return _bisect(_without_guards(expression, doubtful), box, list(columns))


def find_poles(expression: Expression, box: Box) -> list[Pole]:
    """Return the places where the equation is not proven finite, the certain ones first."""
    if _is_bounded(expression, box):
        return []
    doubtful = _doubtful(expression, box)
    poles: dict[Expression, Pole] = {}
    for node in doubtful[:MAX_EXAMINED]:
        argument = critical_argument(node)
        if argument in poles and poles[argument].certain:
            continue
        failure = find_failure(expression, node, box)
        if failure or not _bisect(_without_guards(node, doubtful), box, _columns(node)):
            poles[argument] = _pole(node, failure)
    found = sorted(poles.values(), key=lambda pole: not pole.certain)
    if rest := doubtful[MAX_EXAMINED:]:
        message = f"The equation may have poles in {len(rest)} more terms, which were not examined."
        found.append(Pole(message, False, tuple(expression.columns)))
    return found


def _is_bounded(expression: Expression, box: Box) -> bool:
    return not math.isnan(interval(expression, box)[0])


def _columns(node: Expression) -> list[str]:
    return critical_argument(node).columns


def _doubtful(expression: Expression, box: Box) -> list[Expression]:
    """Return the operators that interval arithmetic cannot clear on the whole box, inner first."""
    doubtful = []

    def visit(node: Expression, ranges: list[Range]) -> Range:
        names = {arg: str(i) for i, arg in enumerate(node.args)}
        alone = node.with_args(variable(names[arg]) for arg in node.args)
        result = interval(alone, {str(i): ends for i, ends in enumerate(ranges)} or box)
        if not math.isnan(result[0]):
            return result
        doubtful.append(node)
        # Going on with a wide range lets the operators further out be judged separately.
        return -1e6, 1e6

    expression.fold(visit)
    return doubtful


def _without_guards(expression: Expression, doubtful: list[Expression]) -> Expression:
    """On small enough boxes a guard would clear the very pole that it covers."""
    bare = set(doubtful)
    return expression.fold(
        lambda node, args: (
            unprotected(node.with_args(args)) if node in bare else node.with_args(args)
        )
    )


def _bisect(expression: Expression, box: Box, columns: list[str]) -> bool:
    """Halve the unproven boxes, along each of the columns in turn, until none is left."""
    axes = [name for name in columns if name in box and box[name][0] < box[name][1]]
    waiting = [(dict(box), 0)]
    for _ in range(max(8, _WORK // len(expression.nodes()))):
        part, depth = waiting.pop()
        if not _is_bounded(expression, part):
            if depth >= _MAX_HALVINGS * len(axes):
                return False
            name = axes[depth % len(axes)]
            low, high = part[name]
            halves = (low, (low + high) / 2), ((low + high) / 2, high)
            waiting.extend(({**part, name: half}, depth + 1) for half in halves)
        if not waiting:
            return True
    return False


def _pole(node: Expression, failure: Failure | None) -> Pole:
    argument = critical_argument(node)
    role = "divisor" if node.op in DIVISIONS else f"argument of {node.op}"
    subject = f"{role}, {_short(argument)},"
    columns = tuple(argument.columns)
    if failure is None:
        fault = "reach zero" if node.op in DIVISIONS else "leave the range where it is defined"
        return Pole(f"The {subject} may {fault}: it is not proven safe.", False, columns)
    point = {name: failure.point[name] for name in columns}
    values = (f"{n} = {v if isinstance(v, str) else format(v, '.4g')}" for n, v in point.items())
    place = f"at {', '.join(values)}" if point else "everywhere"
    if failure.kind == "undefined":
        return Pole(f"The {subject} leaves the equation undefined {place}.", True, columns, point)
    if argument.op == "sub" and [arg.op for arg in argument.args] == ["variable"] * 2:
        place = f"wherever {columns[0]} = {columns[1]}, as {place}"
    state = "a right angle" if node.op == "tan" else "zero"
    certain = failure.kind == "pole"
    effect = "the equation has a pole" if certain else "the equation may be undefined"
    return Pole(f"The {subject} is {state} {place}: {effect} there.", certain, columns, point)


def _short(expression: Expression) -> str:
    text = to_text(expression.rounded(4)) if expression.is_equation else ""
    if 0 < len(text) <= 80:
        return text
    return f"a long term in {', '.join(expression.columns)}"
