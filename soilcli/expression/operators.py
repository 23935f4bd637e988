"""The operator table. Evaluation, compiled kernels, intervals, printers and exports all read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from soilcli.expression import interval_rules as rules


def if_le(a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return np.where(a <= b, then, otherwise)


@dataclass(frozen=True)
class Operator:
    """One operator. Texts call its arguments a, b, c and d."""

    name: str
    arity: int
    compute: Callable[..., Any]
    """Its value. NumPy runs this on arrays and numba compiles it for scalars."""
    interval: Callable[..., rules.Range]
    derivatives: tuple[str, ...] = ()
    """The partial derivative by each argument, as equation text; empty if it is not smooth."""
    definition: str | None = None
    """A protected operator in terms of ordinary ones, as equation text."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Templates by language, where an export writes it otherwise than as `name(a, b)`."""


OPERATORS = {
    operator.name: operator
    for operator in (
        Operator("add", 2, lambda a, b: a + b, rules.add, ("1", "1")),
        Operator("sub", 2, lambda a, b: a - b, rules.sub, ("1", "-1")),
        Operator("mul", 2, lambda a, b: a * b, rules.mul, ("b", "a")),
        Operator("div", 2, lambda a, b: a / b, rules.div, ("1/b", "-a/b^2")),
        Operator("pow", 2, lambda a, b: np.power(a, b), rules.power, ("b*a^(b - 1)", "a^b*log(a)")),
        Operator("min", 2, lambda a, b: np.minimum(a, b), rules.minimum),
        Operator("max", 2, lambda a, b: np.maximum(a, b), rules.maximum),
        Operator("neg", 1, lambda a: -a, rules.neg, ("-1",)),
        Operator("abs", 1, lambda a: np.abs(a), rules.absolute),
        Operator("square", 1, lambda a: a * a, rules.square, ("2*a",)),
        Operator("sqrt", 1, lambda a: np.sqrt(a), rules.sqrt, ("0.5/sqrt(a)",)),
        Operator("log", 1, lambda a: np.log(a), rules.log, ("1/a",)),
        Operator("log10", 1, lambda a: np.log10(a), rules.log10, ("1/(a*log(10))",)),
        Operator("exp", 1, lambda a: np.exp(a), rules.exp, ("exp(a)",)),
        Operator("sin", 1, lambda a: np.sin(a), rules.sin, ("cos(a)",)),
        Operator("cos", 1, lambda a: np.cos(a), rules.cos, ("-sin(a)",)),
        Operator("tan", 1, lambda a: np.tan(a), rules.tan, ("1 + tan(a)^2",)),
        Operator("tanh", 1, lambda a: np.tanh(a), rules.tanh, ("1 - tanh(a)^2",)),
        Operator("atan", 1, lambda a: np.arctan(a), rules.atan, ("1/(1 + a^2)",)),
        Operator("if_le", 4, lambda a, b, c, d: if_le(a, b, c, d), rules.if_le),
        # GPdotNET's protection.
        Operator(
            "div0",
            2,
            lambda a, b: if_le(np.abs(b), 0.0, 0.0, a / b),
            rules.div0,
            definition="if_le(abs(b), 0, 0, a/b)",
        ),
        Operator(
            "sqrt0",
            1,
            lambda a: if_le(0.0, a, np.sqrt(a), 0.0),
            rules.sqrt0,
            definition="if_le(0, a, sqrt(a), 0)",
        ),
        Operator(
            "log0",
            1,
            lambda a: if_le(0.0, a, np.log(a), 0.0),
            rules.log0,
            definition="if_le(0, a, log(a), 0)",
        ),
        # gplearn's protection.
        Operator(
            "pdiv",
            2,
            lambda a, b: if_le(np.abs(b), 0.001, 1.0, a / b),
            rules.pdiv,
            definition="if_le(abs(b), 0.001, 1, a/b)",
        ),
        Operator(
            "pinv",
            1,
            lambda a: if_le(np.abs(a), 0.001, 0.0, 1.0 / a),
            rules.pinv,
            definition="if_le(abs(a), 0.001, 0, 1/a)",
        ),
        Operator(
            "plog",
            1,
            lambda a: if_le(np.abs(a), 0.001, 0.0, np.log(np.abs(a))),
            rules.plog,
            definition="if_le(abs(a), 0.001, 0, log(abs(a)))",
        ),
    )
}

SYMBOLS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow"}
"""The operators that are written between their arguments."""
