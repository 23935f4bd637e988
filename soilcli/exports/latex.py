"""model.tex: an equation or a single tree as a LaTeX document, and any text made safe for one."""

import re
import unicodedata
from functools import cache

from soilcli.exports.digits import digits_needed
from soilcli.exports.symbols import paper_equation
from soilcli.expression.graph import constant
from soilcli.expression.notation import POWER, Written
from soilcli.expression.single_tree import SingleTree, Test
from soilcli.expression.typeset import Piece, Typeset
from soilcli.models.fitted import FittedModel
from soilcli.models.not_negative import floor_notes
from soilcli.tabular.names import holds_unit

_LINE_WIDTH = 64  # Characters.
_MAX_INDENT = 20

_MATH = {
    **{sign: sign for sign in "<>|"},
    "−": "-",
    "°": r"^\circ",
    "′": "'",
    "∆": r"\Delta",
    "ς": r"\varsigma",
    "ε": r"\varepsilon",
    "φ": r"\varphi",
    "ϕ": r"\phi",
    "ο": "o",
    "\\": r"\backslash",
    **{
        sign: f"\\{name}"
        for sign, name in re.findall(
            r"(\S)(\w+)", "±pm ×times ÷div ·cdot ≤le ≥ge ≈approx ≠ne ∞infty √surd →to ∂partial"
        )
    },
}
_TEXT = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # After \\ they would be read as its options.
    **{sign: rf"\ensuremath{{{code}}}" for sign, code in _MATH.items()},
    **{sign: rf"\texttt{{\symbol{{{ord(sign)}}}}}" for sign in '"~^'},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)),
    **dict(zip("–—‘’“”`⁄", ["--", "---", "`", "'", "``", "''", r"\`{}", "/"], strict=True)),
    **{
        sign: f"\\{name}{{}}"
        for sign, name in re.findall(r"(\S)(\w+)", "ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi §S")
    },
    "‰": r"\ensuremath{^0\!/\!_{00}}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def escape(text: str) -> str:
    """Return LaTeX that prints the text under pdflatex, with no package.

    A character that LaTeX's standard fonts lack is printed as its code, such as [U+571F].
    """
    runs = re.split(r"(?<=-)(?=-)|(?<=')(?=')", unicodedata.normalize("NFC", text))  # No ligatures.
    return "{}".join("".join(map(_character, run)) for run in runs)


@cache
def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character.isspace():
        return " "
    if " " < character <= "~":
        return character
    if greek := re.fullmatch(r"GREEK (\w+) LETTER (\w+)", unicodedata.name(character, "")):
        name = greek[2].lower().replace("lamda", "lambda")
        if "Α" <= character <= "ω":
            return "\\ensuremath{\\" + (name if greek[1] == "SMALL" else name.title()) + "}"
    parts = unicodedata.normalize("NFKD", character)
    kind = unicodedata.decomposition(character).partition(" ")[0]
    if kind in ("<super>", "<sub>"):
        return rf"\text{'superscript' if kind == '<super>' else 'subscript'}{{{escape(parts)}}}"
    if parts[0].isascii() and len(parts) == 2 and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{_character(parts[0])}}}"
    if parts != character:
        return "".join(_character(part) for part in parts if not unicodedata.combining(part))
    return f"{{[}}U+{ord(character):04X}{{]}}"


def to_latex(model: FittedModel) -> str:
    """Return a whole document, whose body can be pasted into any that loads amsmath."""
    tree = model.predictor.tree
    body = _rules(tree, model.target) + _units(model) if tree else _equations(model)
    head = [r"\documentclass{article}", r"\usepackage{amsmath}", r"\allowdisplaybreaks"]
    head += [r"\addtolength{\textwidth}{100pt}", r"\addtolength{\hoffset}{-50pt}"]
    return "\n".join([*head, r"\begin{document}", *body, r"\end{document}", ""])


def _units(model: FittedModel) -> list[str]:
    units = [(model.target, model.unit), *((column.name, column.unit) for column in model.inputs)]
    unstated = [(name, unit) for name, unit in units if unit and not holds_unit(name, unit)]
    notes = [f"{escape(name)} in {escape(unit)}" for name, unit in unstated]
    return ["", rf"\noindent Units: {', '.join(notes)}."] if notes else []


def _equations(model: FittedModel) -> list[str]:
    paper, digits = paper_equation(model), digits_needed(model)
    lines = [f"% Constants have {digits} significant digits here, and all in equation.txt."]
    for left, pieces in _Latex(digits, _LINE_WIDTH - 8).equations(paper.equation, paper.target):
        rows = " \\\\\n  &\\quad ".join(_rows(pieces, _LINE_WIDTH - len(paper.target)))
        lines += [r"\begin{align*}", f"  {left} &= {rows}", r"\end{align*}"]
    if legend := [f"{escape(entry.symbol)} is {escape(entry.meaning)}" for entry in paper.legend]:
        lines.append(f"where {'; '.join(legend)}.")
    return lines + floor_notes(model.predictor)


def _rows(pieces: list[Piece], room: int) -> list[str]:
    rows, used = [""], 0
    for text, width in pieces:
        if used and used + width > room:
            rows.append("")
            used = 0
        rows[-1] += text
        used += width
    return rows


def _rules(tree: SingleTree, target: str) -> list[str]:
    exact, rounded = _Latex(17, _LINE_WIDTH), _Latex(6, _LINE_WIDTH)
    lines = []
    for depth, item in tree.outline():
        if not isinstance(item, Test):
            text = f"${exact.text(target)} = {rounded.write(constant(tree.values[item]), [])[0]}$"
        elif isinstance(item.value, str):
            text = f"if {escape(item.column)} {item.relation} ``{escape(item.value)}'':"
        else:
            relation = item.relation.replace("<=", r"\le")
            threshold = exact.write(constant(item.value), [])[0]
            text = f"if ${exact.text(item.column)} {relation} {threshold}$:"
        # Deep levels are drawn closer together, to stay on the page.
        indent = min(depth, _MAX_INDENT) + 0.2 * max(depth - _MAX_INDENT, 0)
        lines.append(rf"\noindent\hspace*{{{min(indent, 30):g}em}}{text}\par")
    return lines


class _Latex(Typeset):
    language = "latex"
    signs = Typeset.signs | {"mul": r" \cdot ", "times": r"{\times}"}

    def numeral(self, digits: str) -> str:
        return digits

    def text(self, text: str) -> str:
        return rf"\text{{{escape(text)}}}"

    def term(self, number: str) -> str:
        return f"t_{{{number}}}"

    def conditional(self, text: str) -> str:
        return self.bracketed(text)

    def level(self, column: str, text: str) -> str:
        return f"[{self.text(column)} = {self.text(text)}]"

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"

    def call(self, name: str, args: list[str]) -> str:
        return super().call(rf"\operatorname{{{name}}}", args)

    def quotient(self, top: Written, bottom: Written) -> Written:
        return rf"\frac{{{top[0]}}}{{{bottom[0]}}}", POWER

    def power(self, base: str, exponent: Written) -> str:
        return f"{base}^{{{exponent[0]}}}"
