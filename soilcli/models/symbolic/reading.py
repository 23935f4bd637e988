"""An expression as a tree: the reverse of `writing`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from soilcli.errors import FormulaError
from soilcli.expression.compiled import CODES
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression, apply, constant
from soilcli.expression.text import to_text
from soilcli.models.symbolic.settings import FUNCTIONS
from soilcli.models.symbolic.tidy import tidy
from soilcli.models.symbolic.tree import (
    NONE,
    PLAIN,
    POW,
    ROOT,
    TERM,
    Tree,
    append,
    blank,
)


class _Function(NamedTuple):
    """A factor: a function of a feature's number, or of a sum."""

    kind: int
    argument: "int | _Sum"
    exponent: float = 0.0
    divides: bool = False


_Sum = list[tuple[float, list[_Function]]]
"""Terms, each as its weight and its factors."""


def to_tree(expression: Expression, features: Sequence[Expression], allowed: np.ndarray) -> Tree:
    """Return a tidy tree with the expression's values. `allowed` is by operator code."""
    positions = {feature: j for j, feature in enumerate(features)}

    def visit(node: Expression, args: list[_Sum]) -> _Sum:
        if node in positions:
            return [(1.0, [_Function(PLAIN, positions[node])])]
        if not node.columns:
            return [(float(evaluate(node, {"": [0]})[0]), [])]
        if not args:
            raise FormulaError(f"{to_text(node)} is not a level with enough training rows.")
        return _operation(node.op, args)

    terms = expression.fold(visit)
    tree = blank(_n_nodes(terms) + 4)
    _append_sum(tree, ROOT, terms)
    tidy(tree, blank(len(tree)), allowed)
    return tree


def with_plain_operators(expression: Expression) -> Expression:
    """Write `log10(a)` and a power with a variable exponent by `log` and `exp`."""

    def visit(node: Expression, args: list[Expression]) -> Expression:
        if node.op == "log10":
            return constant(1 / math.log(10)) * apply("log", *args)
        if node.op == "pow" and args[1].columns:
            return apply("exp", args[1] * apply("log", args[0]))
        return node.with_args(args)

    return expression.fold(visit)


def _operation(name: str, args: list[_Sum]) -> _Sum:
    a, b = args[0], args[-1]
    match name:
        case "add":
            return a + b
        case "sub" | "neg":
            return (a if name == "sub" else []) + [(-weight, factors) for weight, factors in b]
        case "mul" | "div":
            (weight, factors), (other, others) = _as_term(a), _as_term(b)
            if name == "mul":
                return [(weight * other, factors + others)]
            inverse = [factor._replace(divides=not factor.divides) for factor in others]
            return [(weight / other if other else math.nan, factors + inverse)]
        case "pow":
            return [(1.0, [_Function(POW, a, b[0][0])])]
    assert name in FUNCTIONS, name  # The settings have checked this.
    return [(1.0, [_Function(CODES[name], a)])]


def _as_term(terms: _Sum) -> tuple[float, list[_Function]]:
    return terms[0] if len(terms) == 1 else (1.0, [_Function(PLAIN, terms)])


def _n_nodes(terms: _Sum) -> int:
    sums = (f.argument for _, factors in terms for f in factors if isinstance(f.argument, list))
    return sum(1 + len(factors) for _, factors in terms) + sum(map(_n_nodes, sums))


def _append_sum(tree: Tree, parent: int, terms: _Sum) -> None:
    for weight, factors in terms:
        term = append(tree, parent, TERM, NONE, weight)
        for kind, argument, exponent, divides in factors:
            i = append(tree, term, kind, NONE if isinstance(argument, list) else argument, exponent)
            tree["divides"][i] = divides
            if isinstance(argument, list):
                _append_sum(tree, i, argument)
