"""An equation in Word's own markup (OMML), made from the MathML that the page shows."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring
from xml.sax.saxutils import escape

from docx.oxml.ns import nsdecls

from soilcli.render.words import one_line

_LINE_WIDTH = 64  # Characters.
_BRACKETS = ("()", "[]", "||")
_LAYOUTS = {
    "mfrac": ("f", "num", "den"),
    "msup": ("sSup", "e", "sup"),
    "msub": ("sSub", "e", "sub"),
}
_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'


def math_paragraphs(mathml: str) -> Iterator[str]:
    """Yield a paragraph's XML for each equation of `exports.mathml.to_mathml`."""
    for block in fromstring(f"<all>{one_line(mathml).replace('<wbr>', '')}</all>"):
        lines = ["".join(map(_convert, line)) for line in _lines(list(block))]
        rows = "".join(_tag("e", line) for line in lines)
        equation = _tag("oMath", lines[0] if len(lines) == 1 else _tag("eqArr", rows))
        yield f"<w:p {nsdecls('w', 'm')}>{_tag('oMathPara', equation)}</w:p>"


def _lines(pieces: list[Element]) -> list[list[Element]]:
    """Share the terms among lines. The left side stays with the first term."""
    lines = [pieces[:2]]
    for piece in pieces[2:]:
        if sum(map(_width, [*lines[-1], piece])) > _LINE_WIDTH:
            lines.append([])
        lines[-1].append(piece)
    return lines


def _width(node: Element) -> int:
    widths = list(map(_width, node))
    return max(widths) if node.tag == "mfrac" else sum(widths) + len(node.text or "")


def _convert(node: Element) -> str:
    parts = list(map(_convert, node))
    if node.tag in _LAYOUTS:
        layout, *places = _LAYOUTS[node.tag]
        return _tag(layout, "".join(map(_tag, places, parts)))
    if node.tag == "msqrt":
        return _tag(
            "rad", '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>' + _tag("e", "".join(parts))
        )
    if not parts:
        return _run(node) if node.text else ""
    ends = "".join(end.text or "" for end in (node[0], node[-1]) if end.tag == "mo")
    if node.tag == "mrow" and ends in _BRACKETS:
        signs = _tag("dPr", f'<m:begChr m:val="{ends[0]}"/><m:endChr m:val="{ends[1]}"/>')
        return _tag("d", signs + _tag("e", "".join(parts[1:-1])))
    return "".join(parts)


def _run(node: Element) -> str:
    text = node.text or ""
    upright = node.tag == "mtext" or (node.tag == "mi" and len(text) > 1)
    style = "<m:rPr><m:nor/></m:rPr>" * upright
    return _tag("r", f'{style}{_FONT}<m:t xml:space="preserve">{escape(text)}</m:t>')


def _tag(name: str, content: str) -> str:
    return f"<m:{name}>{content}</m:{name}>"
