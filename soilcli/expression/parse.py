"""Reading an equation's text. Nothing in the text is ever run."""

import json
import math
import re
from collections.abc import Callable, Collection
from typing import NamedTuple, NoReturn

from soilcli.errors import FormulaError, suggest
from soilcli.expression.graph import Expression, apply, constant, level, variable
from soilcli.expression.operators import OPERATORS, SYMBOLS

MAX_LENGTH = 200_000
MAX_DEPTH = 100

_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|\#[^\n]*)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<word>\w+)
    |(?P<quoted>`(?:[^`]|``)+`)
    |(?P<text>"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")
    |(?P<unclosed>[`"](?s:.*))
    |(?P<end>[\n;])
    |(?P<sign>\*\*|==|.)""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "−": "-", "×": "*", "·": "*", "÷": "/", "ln": "log", "arctan": "atan"}


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def parse(text: str, names: Collection[str] = ()) -> Expression:
    """Read an equation. Lines of the form `name = ...` name terms; the last line is the result.

    `names` are the columns and constants that it may use. If one is `pi`, a bare `pi` is refused.
    """
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The equation is longer than the limit of {MAX_LENGTH:,} characters.")
    return _Parser(text, names).equation()


class _Parser:
    def __init__(self, text: str, names: Collection[str]) -> None:
        self.source = text
        self.names = names
        found = (_Token(str(m.lastgroup), m.group(), m.start()) for m in _TOKEN.finditer(text))
        self.tokens = [token for token in found if token.kind != "space"]
        self.tokens.append(_Token("stop", "", len(text)))
        self.at = 0
        self.depth = 0
        self.brackets = 0
        self.terms: dict[str, Expression] = {}

    def equation(self) -> Expression:
        result = None
        while self.skip_line_ends().kind != "stop":
            if result is not None:
                self.fail("only the last line may be without a name, as in 't1 = ...'")
            name = None
            if self.next.kind in ("word", "quoted") and self.tokens[self.at + 1].text == "=":
                name = self.name()
                self.at += 1
            value = self.sum()
            if self.next.kind not in ("end", "stop"):
                self.fail("expected an operator; write products with *, odd names in `backticks`")
            if name is None or self.skip_line_ends().kind == "stop":
                result = value
            else:
                self.terms[name] = value
        return result or self.fail("it is empty")

    def sum(self) -> Expression:
        return self.chain(self.product, "+", "-")

    def product(self) -> Expression:
        return self.chain(self.signed, "*", "/")

    def chain(self, operand: Callable[[], Expression], *signs: str) -> Expression:
        result = operand()
        while sign := self.take(*signs):
            result = apply(SYMBOLS[sign], result, operand())
        return result

    def signed(self) -> Expression:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
        self.skip_line_ends()
        if sign := self.take("-", "+"):
            result = self.signed()
            if sign == "-":
                negative = result.op == "constant"
                result = constant(-result.value) if negative else apply("neg", result)
        else:
            result = self.atom()
            if self.take("^"):
                power = self.signed()
                squared = power is constant(2)
                result = apply("square", result) if squared else apply("pow", result, power)
        self.depth -= 1
        return result

    def atom(self) -> Expression:
        token = self.next
        if token.kind == "number":
            if not math.isfinite(float(token.text)):
                self.fail("this number is too large")
            self.at += 1
            return constant(float(token.text))
        if token.text == "(":
            inside = self.arguments()
            return inside[0] if len(inside) == 1 else self.fail("write decimals with a point")
        if token.kind not in ("word", "quoted"):
            self.fail("expected a number, a name or an opening bracket")
        if token.kind == "word" and self.tokens[self.at + 1].text == "(":
            return self.call()
        name = self.name()
        if self.take("=="):
            if self.next.kind != "text":
                self.fail('expected a level in double quotes, as in (soil == "CL")')
            self.at += 1
            return level(name, json.loads(self.tokens[self.at - 1].text))
        if name in self.terms or token.text != "pi":
            return self.terms.get(name) or variable(name)
        if name in self.names:
            self.fail(
                "pi can mean the number 3.14159..., or your own column or constant of that name. "
                "Write `pi` in backticks for yours, or 3.141592653589793 for the number",
                token,
            )
        return constant(math.pi)

    def call(self) -> Expression:
        token = self.next
        name = _SPELLINGS.get(token.text.lower(), token.text.lower())
        if name not in OPERATORS:
            self.fail(f"{token.text!r} is not a function. {suggest(name, OPERATORS)}")
        self.at += 1
        args = self.arguments()
        if len(args) != OPERATORS[name].arity:
            self.fail(f"{name} takes {OPERATORS[name].arity} arguments, not {len(args)}", token)
        return apply(name, *args)

    def arguments(self) -> list[Expression]:
        self.at += 1
        self.brackets += 1
        args = [self.sum()]
        while self.take(","):
            args.append(self.sum())
        if not self.take(")"):
            self.fail("expected an operator or a closing bracket")
        self.brackets -= 1
        return args

    def name(self) -> str:
        token = self.next
        self.at += 1
        return token.text[1:-1].replace("``", "`") if token.kind == "quoted" else token.text

    @property
    def next(self) -> _Token:
        return self.tokens[self.at]

    def skip_line_ends(self) -> _Token:
        while self.next.kind == "end":
            self.at += 1
        return self.next

    def take(self, *signs: str) -> str | None:
        token = self.skip_line_ends() if self.brackets else self.next
        sign = _SPELLINGS.get(token.text, token.text)
        if token.kind != "sign" or sign not in signs:
            return None
        self.at += 1
        return sign

    def fail(self, cause: str, token: _Token | None = None) -> NoReturn:
        token = token or self.next
        if token.kind == "unclosed":
            cause = f"the text after {token.text[0]} is not closed, or is not a name or a level"
        position = token.position
        near = self.source[position : position + 20]
        place = f"character {position + 1} ({near!r})" if near else "its end"
        stop = "" if cause.endswith((".", "?")) else "."
        raise FormulaError(f"Cannot read the equation at {place}: {cause}{stop}")
