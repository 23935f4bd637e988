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
    definition: str | None = None
    """A protected operator in terms of ordinary ones, as equation text."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Templates in $a to $d by language, where an export does not write it as `name(a, b)`."""
    chain_rule: Callable[[float, float, float, float], float] | None = None
    """Takes a factor g, then a, b and the value y. Returns g times the derivative by a."""
    slope_interval: Callable[[float, float, float], rules.Range] | None = None
    """The range of that derivative. Takes the two ends of a, and b."""


OPERATORS = {
    operator.name: operator
    for operator in (
        Operator("add", 2, lambda a, b: a + b, rules.add),
        Operator("sub", 2, lambda a, b: a - b, rules.sub),
        Operator("mul", 2, lambda a, b: a * b, rules.mul),
        Operator("div", 2, lambda a, b: a / b, rules.div),
        Operator(
            "pow",
            2,
            lambda a, b: np.power(a, b),
            rules.power,
            chain_rule=lambda g, a, b, y: g * (b * y / a if a else 0.0),
            slope_interval=rules.power_slope,
            spellings={
                "python": "np.power($a, $b)",
                "matlab": "real_power($a, $b)",
                # Math.pow alone gives NaN for 1^NaN and for (-1)^Infinity.
                "javascript": "((a, b) => a === 1 || (a === -1 && Math.abs(b) === Infinity) "
                "? 1 : Math.pow(a, b))($a, $b)",
                "excel": "POWER($a,$b)",
            },
        ),
        Operator(
            "min",
            2,
            lambda a, b: np.minimum(a, b),
            rules.minimum,
            spellings={
                "python": "np.minimum($a, $b)",
                "c": "minimum($a, $b)",
                "matlab": "minimum($a, $b)",
            },
        ),
        Operator(
            "max",
            2,
            lambda a, b: np.maximum(a, b),
            rules.maximum,
            spellings={
                "python": "np.maximum($a, $b)",
                "c": "maximum($a, $b)",
                "matlab": "maximum($a, $b)",
            },
        ),
        Operator("neg", 1, lambda a: -a, rules.neg),
        Operator(
            "abs",
            1,
            lambda a: np.abs(a),
            rules.absolute,
            chain_rule=lambda g, a, b, y: g * np.sign(a),
            slope_interval=rules.absolute_slope,
            spellings={
                "c": "fabs($a)",
                "latex": r"\left|$a\right|",
                "mathml": "<mrow><mo>|</mo>$a<mo>|</mo></mrow>",
            },
        ),
        Operator(
            "square",
            1,
            lambda a: a * a,
            rules.square,
            chain_rule=lambda g, a, b, y: g * (2 * y / a if a else 0.0),
            slope_interval=rules.square_slope,
            spellings={
                "c": "pow($a, 2.0)",
                "javascript": "Math.pow($a, 2)",
                "matlab": "power($a, 2)",
                "excel": "POWER($a,2)",
            },
        ),
        Operator(
            "sqrt",
            1,
            lambda a: np.sqrt(a),
            rules.sqrt,
            chain_rule=lambda g, a, b, y: g * (0.5 * y / a if a else 0.0),
            slope_interval=rules.sqrt_slope,
            spellings={
                "matlab": "real_or_nan(sqrt($a))",
                "latex": r"\sqrt{$a}",
                "mathml": "<msqrt>$a</msqrt>",
            },
        ),
        Operator(
            "log",
            1,
            lambda a: np.log(a),
            rules.log,
            chain_rule=lambda g, a, b, y: g / a,
            slope_interval=rules.log_slope,
            spellings={
                "matlab": "real_or_nan(log($a))",
                "excel": "LN($a)",
                "latex": r"\ln\left($a\right)",
                "mathml": "<mi>ln</mi><mrow><mo>(</mo>$a<mo>)</mo></mrow>",
            },
        ),
        Operator(
            "log10",
            1,
            lambda a: np.log10(a),
            rules.log10,
            spellings={
                "matlab": "real_or_nan(log10($a))",
                "latex": r"\log_{10}\left($a\right)",
                "mathml": "<msub><mi>log</mi><mn>10</mn></msub><mrow><mo>(</mo>$a<mo>)</mo></mrow>",
            },
        ),
        Operator(
            "exp",
            1,
            lambda a: np.exp(a),
            rules.exp,
            chain_rule=lambda g, a, b, y: g * y,
            slope_interval=rules.exp_slope,
        ),
        Operator("sin", 1, lambda a: np.sin(a), rules.sin),
        Operator("cos", 1, lambda a: np.cos(a), rules.cos),
        Operator(
            "tan",
            1,
            lambda a: np.tan(a),
            rules.tan,
            chain_rule=lambda g, a, b, y: g * (1 + y * y),
            slope_interval=rules.tan_slope,
        ),
        Operator(
            "tanh",
            1,
            lambda a: np.tanh(a),
            rules.tanh,
            chain_rule=lambda g, a, b, y: g * (1 - y * y),
            slope_interval=rules.tanh_slope,
        ),
        Operator(
            "atan",
            1,
            lambda a: np.arctan(a),
            rules.atan,
            spellings={"python": "np.arctan($a)"},
        ),
        Operator(
            "if_le",
            4,
            lambda a, b, c, d: if_le(a, b, c, d),
            rules.if_le,
            spellings={
                "python": "np.where($a <= $b, $c, $d)",
                "c": "($a <= $b ? $c : $d)",
                "javascript": "($a <= $b ? $c : $d)",
                "excel": "IF(GESTEP($b,$a),$c,$d)",  # Exact, while <= compares only 15 digits.
                "latex": r"\begin{cases}$c & \text{if } $a \le $b \\ "
                r"$d & \text{otherwise}\end{cases}",
                "mathml": "<mrow><mo>(</mo>$c<mtext>&#160;if&#160;</mtext>$a<mo>≤</mo>$b"
                "<mtext>,&#160;else&#160;</mtext>$d<mo>)</mo></mrow>",
            },
        ),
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
