"""What LaTeX and MathML share: an equation cut into pieces that fit a line."""

from collections.abc import Iterator

import numpy as np

from soilcli.expression.graph import Expression, apply, constant, variable
from soilcli.expression.notation import ATOM, POWER, SUM, Notation, Written, with_subtractions
from soilcli.expression.operators import OPERATORS
from soilcli.expression.program import definition
from soilcli.expression.text import term_names

Piece = tuple[str, int]
"""A term of a sum with its sign, and about how many characters wide it is."""


class Typeset(Notation):
    """Mathematical notation, with constants rounded to `digits` significant digits."""

    def __init__(self, digits: int, width: int) -> None:
        self.digits, self.width = digits, width
        self.terms: dict[str, Expression] = {}

    def equations(self, expression: Expression, target: str) -> Iterator[tuple[str, list[Piece]]]:
        """Yield both sides of the equation, then of its named terms and protected operators."""
        yield self.text(target), self._pieces(self._narrowed(with_subtractions(expression)))
        for name, term in self.terms.items():
            yield self.variable(name), self._pieces(term)
        for op in protected_operators(expression):
            call = apply(op, *map(variable, "abcd"[: OPERATORS[op].arity]))
            yield self.line(call), self._pieces(definition(op))

    def write(self, node: Expression, args: list[Written]) -> Written:
        text, binding = super().write(node, args)
        return (self.conditional(text) if node.op == "if_le" else text), binding

    def conditional(self, text: str) -> str:
        """Finish the text of an `if_le`."""
        return text

    def number(self, value: float) -> Written:
        rounded = float(f"{value:.{self.digits}g}")
        plain = rounded == 0 or 1e-4 <= rounded < 1e7
        text = (np.format_float_positional if plain else np.format_float_scientific)(
            rounded, trim="-"
        )
        mantissa, _, exponent = text.partition("e")
        if plain:
            return self.numeral(mantissa), ATOM
        power = self.power(self.numeral("10"), self.write(constant(int(exponent)), []))
        return self.numeral(mantissa) + self.signs["times"] + power, POWER

    def variable(self, name: str) -> str:
        return self.term(name.removeprefix("t")) if name in self.terms else self.text(name)

    def numeral(self, digits: str) -> str:
        raise NotImplementedError

    def text(self, text: str) -> str:
        raise NotImplementedError

    def term(self, number: str) -> str:
        raise NotImplementedError

    def _narrowed(self, expression: Expression) -> Expression:
        """Name parts of the expression until each term of each sum fits a line."""
        names = term_names(expression)
        named: dict[Expression, Expression] = {}

        def visit(node: Expression, args: list[tuple[Expression, int]]) -> tuple[Expression, int]:
            terms, widths = [term for term, _ in args], [width for _, width in args]
            # A sum can break before its last term, so only that term has to fit.
            free = [1] if node.op in ("add", "sub") else list(range(len(args)))
            while free and self._width(node, [widths[i] for i in free]) > self.width:
                free.remove(i := max(free, key=widths.__getitem__))
                if terms[i].args:
                    if terms[i] not in named:
                        self.terms[name := next(names)] = terms[i]
                        named[terms[i]] = variable(name)
                    terms[i], widths[i] = named[terms[i]], 3
            return node.with_args(terms), self._width(node, widths)

        return expression.fold(visit)[0]

    def _pieces(self, expression: Expression) -> list[Piece]:
        pieces = []
        while expression.op in ("add", "sub"):
            op, (expression, term) = expression.op, expression.args
            text = self.infix(op, ("", ATOM), term.fold(self.write), SUM, SUM + 1)[0]
            pieces.append((text, term.fold(self._width) + 2))
        return [(self.line(expression), expression.fold(self._width)), *reversed(pieces)]

    def _width(self, node: Expression, widths: list[int]) -> int:
        match node.op:
            case "constant":
                return len(f"{node.value:.{self.digits}g}".replace("e", "e10"))
            case "variable" | "level":
                return len(node.value) + 1 if node.op == "variable" else len(str(node.value))
            case "div":
                return max(widths) + 6  # The margin also limits how many fractions are stacked.
            case "add" | "sub" | "mul" | "neg" | "square" | "pow":
                return sum(widths) + 2
        return sum(widths) + len(node.op) + 3 * len(widths)


def protected_operators(expression: Expression) -> list[str]:
    used = {node.op for node in expression.nodes()}
    return [name for name, operator in OPERATORS.items() if operator.definition and name in used]
