"""An equation as text that `parse` reads back to the same values, and the size of that text."""

import json
from collections import Counter
from itertools import count

from soilcli.expression.graph import Expression, constant, variable
from soilcli.expression.operators import OPERATORS, SYMBOLS

_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
_INFIX = {name: symbol for symbol, name in SYMBOLS.items()}


def to_text(expression: Expression) -> str:
    """Return the equation on one line or, if it is very large, named terms and then the result."""
    terms, result = named_terms(expression)
    return "\n".join([*(f"{name} = {_line(term)}" for name, term in terms), _line(result)])


def size(expression: Expression) -> int:
    """Count each operator, input and constant of the printed equation once."""
    terms, result = named_terms(expression)
    return _written_size(result) + sum(_written_size(term) for _, term in terms)


def named_terms(
    expression: Expression, max_size: int = 1000, max_depth: int = 60
) -> tuple[list[tuple[str, Expression]], Expression]:
    """Split an expression into named terms and a result that reads them as variables.

    An expression within both limits stays whole. Otherwise every term that is used twice is
    named, and so is every term at which a line would pass a limit.
    """
    depth: int = expression.fold(lambda _, depths: 1 + max(depths, default=0))
    if _written_size(expression) <= max_size and depth <= max_depth:
        return [], expression
    uses = Counter(arg for node in expression.nodes() for arg in node.args)
    taken = set(expression.columns)
    names = (name for i in count(1) if (name := f"t{i}") not in taken)
    terms: list[tuple[str, Expression]] = []

    def visit(
        node: Expression, args: list[tuple[Expression, int, int]]
    ) -> tuple[Expression, int, int]:
        term = node.with_args(arg[0] for arg in args)
        nodes, depth = 1 + sum(arg[1] for arg in args), 1 + max((a[2] for a in args), default=0)
        full = 2 * nodes >= max_size or depth >= max_depth
        if args and node is not expression and (uses[node] > 1 or full):
            terms.append((next(names), term))
            return variable(terms[-1][0]), 1, 1
        return term, nodes, depth

    return terms, expression.fold(visit)[0]


def with_subtractions(expression: Expression) -> Expression:
    """Turn `a + -2*b` into `a - 2*b` and the reverse, which changes no bit of any value."""

    def visit(node: Expression, args: list[Expression]) -> Expression:
        if node.op in ("add", "sub") and (positive := _without_minus(args[1])):
            return args[0] - positive if node.op == "add" else args[0] + positive
        return node.with_args(args)

    return expression.fold(visit)


def number_text(value: float) -> str:
    """Return the shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def name_text(column: str) -> str:
    """Return a column's name as an equation holds it: in backticks unless it is one plain word."""
    plain = column.isidentifier() and column.replace("_", "a").isalnum() and column != "pi"
    return column if plain else "`" + column.replace("`", "``") + "`"


def _without_minus(term: Expression) -> Expression | None:
    """Return minus the term, if it is a product that starts with a negative constant."""
    factors = []
    while term.op in ("mul", "div"):
        factors.append(term)
        term = term.args[0]
    if term.op != "constant" or term.value >= 0:
        return None
    term = constant(-term.value)
    for factor in reversed(factors):
        term = factor.with_args((term, factor.args[1]))
    return term


def _written_size(expression: Expression) -> int:
    return expression.fold(lambda _, sizes: 1 + sum(sizes))


def _line(expression: Expression) -> str:
    return with_subtractions(expression).fold(_write)[0]


def _write(node: Expression, args: list[tuple[str, int]]) -> tuple[str, int]:
    """Return a node's text and how tightly it binds."""

    def arg(position: int, least: int) -> str:
        text, binding = args[position]
        signed = position > 0 and text.startswith("-")
        return f"({text})" if binding < least or signed else text

    match node.op:
        case "constant":
            return number_text(node.value), _SIGN if node.value < 0 else _ATOM
        case "variable":
            return name_text(node.value), _ATOM
        case "level":
            text = json.dumps(node.value[1], ensure_ascii=False)
            return f"({name_text(node.value[0])} == {text})", _ATOM
        case "add" | "sub":
            return f"{arg(0, _SUM)} {_INFIX[node.op]} {arg(1, _PRODUCT)}", _SUM
        case "mul" | "div":
            return f"{arg(0, _PRODUCT)}{_INFIX[node.op]}{arg(1, _POWER)}", _PRODUCT
        case "neg":
            return f"-{arg(0, _POWER)}", _SIGN
        case "square":
            return f"{arg(0, _ATOM)}^2", _POWER
        case "pow":
            return f"{arg(0, _ATOM)}^{arg(1, _ATOM)}", _POWER
    return f"{OPERATORS[node.op].name}({', '.join(text for text, _ in args)})", _ATOM
