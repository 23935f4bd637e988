"""The one printer: where brackets go. A language is a subclass that says how its parts look."""

from string import Template
from typing import ClassVar

from soilcli.expression.graph import Expression, constant
from soilcli.expression.operators import OPERATORS, SYMBOLS

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)
Written = tuple[str, int]
"""A piece of text, and how tightly it binds."""


class Notation:
    """Writes an expression on one line, with its operations in the evaluator's order."""

    language: ClassVar[str] = ""
    """The key of this language in the operators' `spellings`."""
    signs: ClassVar[dict[str, str]] = {
        **{name: f" {sign} " if sign in "+-" else sign for sign, name in SYMBOLS.items()},
        "neg": "-",
    }

    def line(self, expression: Expression) -> str:
        return with_subtractions(expression).fold(self.write)[0]

    def write(self, node: Expression, args: list[Written]) -> Written:
        texts = [text for text, _ in args]
        match node.op:
            case "constant":
                text, binding = self.number(abs(node.value))
                return (self.signs["neg"] + text, SIGN) if node.value < 0 else (text, binding)
            case "variable":
                return self.variable(node.value), ATOM
            case "level":
                return self.level(*node.value), ATOM
            case "trees":
                return self.trees(node, texts), ATOM
            case _ if spelling := OPERATORS[node.op].spellings.get(self.language):
                return Template(spelling).substitute(dict(zip("abcd", texts, strict=False))), ATOM
            case "add" | "sub":
                return self.infix(node.op, args[0], args[1], SUM, PRODUCT)
            case "mul":
                return self.infix(node.op, args[0], args[1], PRODUCT, POWER)
            case "div":
                return self.quotient(*args)
            case "neg":
                return self.signs["neg"] + self.operand(args[0], POWER), SIGN
            case "square" | "pow":
                exponent = args[1] if node.op == "pow" else self.number(2)
                return self.power(self.operand(args[0], ATOM), exponent), POWER
        return self.call(node.op, texts), ATOM

    def operand(self, arg: Written, least: int) -> str:
        return self.bracketed(arg[0]) if arg[1] < least else arg[0]

    def infix(self, op: str, left: Written, right: Written, binding: int, least: int) -> Written:
        signed = right[0].startswith(self.signs["neg"])
        second = self.bracketed(right[0]) if signed else self.operand(right, least)
        return self.operand(left, binding) + self.signs[op] + second, binding

    def quotient(self, top: Written, bottom: Written) -> Written:
        return self.infix("div", top, bottom, PRODUCT, POWER)

    def power(self, base: str, exponent: Written) -> str:
        return base + self.signs["pow"] + self.operand(exponent, ATOM)

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def call(self, name: str, args: list[str]) -> str:
        return name + self.bracketed(", ".join(args))

    def number(self, value: float) -> Written:
        """Write a number that is not negative."""
        return number_text(value), ATOM

    def variable(self, name: str) -> str:
        return name

    def level(self, column: str, text: str) -> str:
        raise NotImplementedError

    def trees(self, node: Expression, features: list[str]) -> str:
        raise ValueError("A sum of trees is not an equation.")


def number_text(value: float) -> str:
    """Return the shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def with_subtractions(expression: Expression) -> Expression:
    """Turn `a + -2*b` into `a - 2*b` and the reverse, which changes no bit of any value."""

    def visit(node: Expression, args: list[Expression]) -> Expression:
        if node.op in ("add", "sub") and (positive := _without_minus(args[1])):
            return args[0] - positive if node.op == "add" else args[0] + positive
        return node if tuple(args) == node.args else node.with_args(args)

    return expression.fold(visit)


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
