"""A model as short steps over safe names: what every export to code is written from."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from soilcli.expression.graph import Expression, constant, level, variable
from soilcli.expression.notation import ATOM, Notation, Written
from soilcli.expression.operators import OPERATORS
from soilcli.expression.parse import parse
from soilcli.expression.text import named_terms

# A step must fit an Excel cell (8,192 characters, 64 levels) and MATLAB's 32 levels of brackets.
_STEP_SIZE = 100
_STEP_DEPTH = 15


@dataclass(frozen=True)
class Program:
    names: dict[str, str]
    """The identifier of each column. No text of the user's is ever code."""
    steps: list[tuple[str, Expression]]
    result: Expression
    """It reads identifiers and steps, and has no protected operator."""
    nodes: list[Expression]
    """Every node of the steps and the result."""

    @classmethod
    def of(cls, expression: Expression, columns: Sequence[str]) -> "Program":
        names = {
            column: "_".join([f"x{i}", *re.findall("[A-Za-z0-9]+", column)])[:30]
            for i, column in enumerate(columns, 1)
        }

        def visit(node: Expression, args: list[Expression]) -> Expression:
            if node.op == "variable":
                return variable(names[node.value])
            if node.op == "level":
                return level(names[node.value[0]], node.value[1])
            if node.op in OPERATORS and OPERATORS[node.op].definition:
                letters = dict(zip(map(variable, "abcd"), args, strict=False))
                return definition(node.op).fold(lambda n, a: letters.get(n) or rebuild(n, a))
            return rebuild(node, args)

        rebuild = _Rebuilder()
        plain = expression.fold(visit)
        return cls(names, *named_terms(plain, _STEP_SIZE, _STEP_DEPTH), plain.nodes())

    def uses(self, op: str) -> bool:
        return any(node.op == op for node in self.nodes)

    def reads(self, column: str) -> bool:
        name = self.names[column]
        return any(name == (n.value[0] if n.op == "level" else n.value) for n in self.nodes)

    def lines(self, notation: Notation, step: str, result: str) -> list[str]:
        """Fill the template `step` with each step's name and text, and `result` with the last."""
        steps = [step.format(name, notation.line(term)) for name, term in self.steps]
        return [*steps, result.format(notation.line(self.result))]


class Code(Notation):
    """A programming language."""

    infinity: ClassVar[str]
    nan: ClassVar[str]

    def number(self, value: float) -> Written:
        if math.isfinite(value):
            return repr(float(value)), ATOM
        return self.nan if math.isnan(value) else self.infinity, ATOM

    def power(self, base: str, exponent: Written) -> str:
        return self.call("pow", [base, exponent[0]])


@cache
def definition(operator: str) -> Expression:
    """Return a protected operator as an expression in a and b."""
    return parse(str(OPERATORS[operator].definition))


class _Rebuilder:
    """Puts nodes together, working out constants such as 1/0 that some languages refuse."""

    def __init__(self) -> None:
        self.values: dict[Expression, float] = {}

    def __call__(self, node: Expression, args: list[Expression]) -> Expression:
        node = node if tuple(args) == node.args else node.with_args(args)
        if node.op == "constant":
            self.values[node] = np.float64(node.value)
        elif node.op in OPERATORS and all(arg in self.values for arg in args):
            with np.errstate(all="ignore"):
                value = OPERATORS[node.op].compute(*(self.values[arg] for arg in args))
            node = node if np.isfinite(value) else constant(value)
            self.values[node] = value
        return node
