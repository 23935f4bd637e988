"""The expression type: an immutable graph in which equal subexpressions are one object.

Sharing keeps an equation small however often it reuses a term, and makes `is` the test for
equality. Nothing here recurses, so depth is no limit.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from soilcli.expression.operators import OPERATORS
from soilcli.expression.trees import Trees

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """A node and everything below it. Build one with the functions of this module.

    | `op`          | `value`          | `args`                        |
    | `constant`    | a float          |                               |
    | `variable`    | a column's name  |                               |
    | `level`       | (column, level)  |                               |
    | `trees`       | a `Trees`        | the features that they split  |
    | an operator   | None             | its arguments                 |
    """

    op: str
    args: tuple["Expression", ...] = ()
    value: Any = None

    def nodes(self) -> list["Expression"]:
        """Return each distinct node once, arguments first and this node last."""
        done: dict[Expression, None] = {}
        stack = [self]
        while stack:
            if waiting := [arg for arg in stack[-1].args if arg not in done]:
                stack.extend(reversed(waiting))
            else:
                done[stack.pop()] = None
        return list(done)

    def fold(self, visit: Callable[["Expression", list[T]], T]) -> T:
        """Return `visit(node, its arguments' results)`, worked out once per distinct node."""
        results: dict[Expression, T] = {}
        for node in self.nodes():
            results[node] = visit(node, [results[arg] for arg in node.args])
        return results[self]

    def with_args(self, args: Iterable["Expression"]) -> "Expression":
        return _intern(self.op, tuple(args), self.value)

    def substitute(self, replacements: Mapping["Expression", "Expression"]) -> "Expression":
        """Replace nodes, all at once: a replacement is not searched in its turn."""
        return self.fold(lambda node, args: replacements.get(node) or node.with_args(args))

    def renamed(self, names: Mapping[str, str]) -> "Expression":
        """Give each column its new name."""
        leaves = {n: variable(names[n.value]) for n in self.nodes() if n.op == "variable"}
        levels = (node for node in self.nodes() if node.op == "level")
        return self.substitute(leaves | {n: level(names[n.value[0]], n.value[1]) for n in levels})

    def rounded(self, digits: int) -> "Expression":
        """Round every constant to so many significant digits."""
        constants = (node for node in self.nodes() if node.op == "constant")
        return self.substitute({c: constant(float(f"{c.value:.{digits}g}")) for c in constants})

    @property
    def columns(self) -> list[str]:
        """The table's columns that it reads."""
        leaves = [node for node in self.nodes() if node.op in ("variable", "level")]
        return list(dict.fromkeys(n.value if n.op == "variable" else n.value[0] for n in leaves))

    @property
    def is_equation(self) -> bool:
        return not self.uses("trees")

    def uses(self, op: str) -> bool:
        return any(node.op == op for node in self.nodes())

    def to_data(self) -> list[list[Any]]:
        """Return JSON data: a list of `[op, positions of its arguments, value]`."""
        position = {node: i for i, node in enumerate(self.nodes())}
        return [
            [
                node.op,
                [position[arg] for arg in node.args],
                node.value.to_data() if node.op == "trees" else node.value,
            ]
            for node in position
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return from_data, (self.to_data(),)

    def __repr__(self) -> str:
        return f"<Expression {self.op if self.args else self.value}>"

    def __add__(self, other: "Expression | float") -> "Expression":
        return apply("add", self, other)

    def __radd__(self, other: float) -> "Expression":
        return apply("add", other, self)

    def __sub__(self, other: "Expression | float") -> "Expression":
        return apply("sub", self, other)

    def __rsub__(self, other: float) -> "Expression":
        return apply("sub", other, self)

    def __mul__(self, other: "Expression | float") -> "Expression":
        return apply("mul", self, other)

    def __rmul__(self, other: float) -> "Expression":
        return apply("mul", other, self)

    def __truediv__(self, other: "Expression | float") -> "Expression":
        return apply("div", self, other)

    def __rtruediv__(self, other: float) -> "Expression":
        return apply("div", other, self)


_NODES: WeakValueDictionary[tuple[Any, ...], Expression] = WeakValueDictionary()


def _intern(op: str, args: tuple[Expression, ...], value: Any) -> Expression:
    return _NODES.setdefault((op, args, value), Expression(op, args, value))


def constant(value: float) -> Expression:
    return _intern("constant", (), float(value) + 0.0)  # The sum turns -0.0 into 0.0.


def variable(column: str) -> Expression:
    return _intern("variable", (), str(column))


def level(column: str, text: str) -> Expression:
    """Return the indicator that is 1 where a text column holds `text`, and 0 elsewhere."""
    return _intern("level", (), (str(column), str(text)))


def column_uses(expression: Expression) -> list[tuple[str, str | None]]:
    """Return each column that is read, with the level that it is tested for, if it is."""
    leaves = [node for node in expression.nodes() if node.op in ("variable", "level")]
    return [(node.value, None) if node.op == "variable" else node.value for node in leaves]


def tree_sum(trees: Trees, features: Iterable[Expression]) -> Expression:
    return _intern("trees", tuple(features), trees)


def apply(name: str, *args: Expression | float) -> Expression:
    if len(args) != OPERATORS[name].arity:
        raise ValueError(f"{name} takes {OPERATORS[name].arity} arguments, not {len(args)}")
    nodes = tuple(arg if isinstance(arg, Expression) else constant(arg) for arg in args)
    return _intern(name, nodes, None)


def weighted_sum(
    weights: Iterable[float], terms: Iterable[Expression], offset: float = 0.0
) -> Expression:
    """Return `w1*t1 + w2*t2 + ... + offset`, without the zeros and ones that change nothing."""
    parts = [
        term if weight == 1 else constant(weight) * term
        for weight, term in zip(weights, terms, strict=True)
        if weight != 0
    ]
    if offset != 0 or not parts:
        parts.append(constant(offset))
    return reduce(Expression.__add__, parts)


def from_data(data: list[list[Any]]) -> Expression:
    """Rebuild an expression from `Expression.to_data`."""
    nodes: list[Expression] = []
    for op, positions, value in data:
        args = [nodes[position] for position in positions]
        match op:
            case "constant":
                nodes.append(constant(value))
            case "variable":
                nodes.append(variable(value))
            case "level":
                nodes.append(level(*value))
            case "trees":
                nodes.append(tree_sum(Trees.from_data(value), args))
            case _:
                nodes.append(apply(op, *args))
    return nodes[-1]
