"""An equation as text that `parse` reads back to the same values, and the size of that text."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count

from soilcli.expression.graph import Expression, variable
from soilcli.expression.notation import Notation

_CHAINS = ({"add", "sub"}, {"mul", "div"})


def to_text(expression: Expression) -> str:
    """Return the equation on one line or, if it is very large, named terms and then the result."""
    terms, result = named_terms(expression)
    line = _Text().line
    return "\n".join([*(f"{name} = {line(term)}" for name, term in terms), line(result)])


def size(expression: Expression) -> int:
    """Count each operator, input and constant of the printed equation once."""
    terms, result = named_terms(expression)
    return _written_size(result) + sum(_written_size(term) for _, term in terms)


def named_terms(
    expression: Expression, max_size: int = 1000, max_depth: int = 45
) -> tuple[list[tuple[str, Expression]], Expression]:
    """Split an expression into named terms and a result that reads them as variables.

    An expression within both limits stays whole. Otherwise every term that is used twice is
    named, and so is every term at which a line would pass a limit. No line has more than twice
    `max_size` nodes.
    """
    if _written_size(expression) <= max_size and expression.fold(_depth) <= max_depth:
        return [], expression
    uses = Counter(arg for node in expression.nodes() for arg in node.args)
    names = term_names(expression)
    terms: list[tuple[str, Expression]] = []

    def visit(
        node: Expression, args: list[tuple[Expression, int, int]]
    ) -> tuple[Expression, int, int]:
        if not args:
            return node, 1, 1
        term = node.with_args(arg[0] for arg in args)
        nodes, depth = 1 + sum(arg[1] for arg in args), _depth(term, [arg[2] for arg in args])
        full = 2 * nodes >= max_size or depth >= max_depth
        if node is not expression and (uses[node] > 1 or full):
            terms.append((next(names), term))
            return variable(terms[-1][0]), 1, 1
        return term, nodes, depth

    return terms, expression.fold(visit)[0]


def term_names(expression: Expression) -> Iterator[str]:
    """Yield t1, t2, ..., leaving out the names of the expression's columns."""
    taken = set(expression.columns)
    return (name for i in count(1) if (name := f"t{i}") not in taken)


def name_text(column: str) -> str:
    """Return a column's name as an equation holds it: in backticks unless it is one plain word."""
    plain = column.isidentifier() and column.replace("_", "a").isalnum() and column != "pi"
    return column if plain else "`" + column.replace("`", "``") + "`"


def _written_size(expression: Expression) -> int:
    return expression.fold(lambda _, sizes: 1 + sum(sizes))


def _depth(node: Expression, depths: list[int]) -> int:
    """Return how deeply the node's text nests. A chain such as `a + b - c` is one level."""
    if depths and any(node.op in chain and node.args[0].op in chain for chain in _CHAINS):
        return max(depths[0], 1 + depths[1])
    return 1 + max(depths, default=0)


class _Text(Notation):
    def variable(self, name: str) -> str:
        return name_text(name)

    def level(self, column: str, text: str) -> str:
        return f"({name_text(column)} == {json.dumps(text, ensure_ascii=False)})"
