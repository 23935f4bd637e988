"""An equation as MathML, which browsers typeset without a script or a font from the network."""

import re
from html import escape
from typing import ClassVar

from soilcli.expression.graph import Expression
from soilcli.expression.notation import POWER, Written
from soilcli.expression.typeset import Typeset

_TERM_WIDTH = 44  # Characters: about a phone's screen.


def to_mathml(expression: Expression, target: str, digits: int = 6) -> str:
    """Return HTML: a `div.equation` for the equation, and one for each term that it names.

    Each term of a sum is a `math` element of its own, so that the lines wrap like text.
    `soilcli.exports.digits.digits_needed` gives `digits` that are safe for a model.
    """
    blocks = []
    for left, pieces in _MathML(digits, _TERM_WIDTH).equations(expression, target):
        # The empty name makes a sign at the start of a piece an operator between two terms.
        parts = [f"{left}<mo>=</mo><mi></mi>", f"<mrow>{pieces[0][0]}</mrow>"]
        parts += [f"<mi></mi>{text}" for text, _ in pieces[1:]]
        elements = "<wbr>".join(f'<math displaystyle="true">{part}</math>' for part in parts)
        blocks.append(f'<div class="equation">{elements}</div>')
    return "\n".join(blocks)


class _MathML(Typeset):
    language = "mathml"
    signs: ClassVar = {
        "add": "<mo>+</mo>",
        "sub": "<mo>−</mo>",
        "neg": '<mo form="prefix">−</mo>',
        "mul": "<mo>⋅</mo>",
        "times": "<mo>×</mo>",
    }

    def write(self, node: Expression, args: list[Written]) -> Written:
        text, binding = super().write(node, args)
        if "<mfrac>" not in text:  # Chromium leaves room for the widest form of a stretchy bracket.
            text = re.sub(r"<mo>(?=[][()|])", '<mo stretchy="false">', text)
        return text, binding

    def numeral(self, digits: str) -> str:
        return f"<mn>{digits}</mn>"

    def text(self, text: str) -> str:
        return f"<mtext>{escape(text)}</mtext>"

    def term(self, number: str) -> str:
        return f"<msub><mi>t</mi><mn>{number}</mn></msub>"

    def level(self, column: str, text: str) -> str:
        return f"<mrow><mo>[</mo>{self.text(column)}<mo>=</mo>{self.text(text)}<mo>]</mo></mrow>"

    def bracketed(self, text: str) -> str:
        return f"<mrow><mo>(</mo>{text}<mo>)</mo></mrow>"

    def call(self, name: str, args: list[str]) -> str:
        return f"<mi>{name}</mi>" + self.bracketed("<mo>,</mo>".join(args))

    def quotient(self, top: Written, bottom: Written) -> Written:
        return f"<mfrac><mrow>{top[0]}</mrow><mrow>{bottom[0]}</mrow></mfrac>", POWER

    def power(self, base: str, exponent: Written) -> str:
        return f"<msup><mrow>{base}</mrow><mrow>{exponent[0]}</mrow></msup>"
