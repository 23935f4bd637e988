"""A table as LaTeX that needs only booktabs."""

import re

from soilcli.exports.latex import escape
from soilcli.render.table import PROSE, ShownTable
from soilcli.render.words import one_line

_SIZES = {66: r"\small", 74: r"\footnotesize", 86: r"\scriptsize"}
"""The characters that a line of LaTeX's article class holds at each size."""
_LINES = 40


def to_latex(table: ShownTable) -> str:
    """Return a float, or several if the table is wider or longer than a page."""
    pieces = table.pieces(max(_SIZES), _LINES)
    return "\n".join(_float(piece, continued=index > 0) for index, piece in enumerate(pieces))


def _float(table: ShownTable, continued: bool) -> str:
    width = next((w for w in _SIZES if sum(table.widths) + 2 * len(table.widths) <= w), max(_SIZES))
    header = " & ".join(map(_heading, table.headings, table.numeric)) + r" \\"
    rows = (" & ".join(map(_latex, row)) + r" \\" for row in table.printed)
    lines = [
        r"\begin{table}[!htbp]",
        *[r"\addtocounter{table}{-1}"] * continued,
        *[rf"\renewcommand{{\thetable}}{{{escape(table.number or '')}}}"] * bool(table.number),
        rf"\caption{{{escape(one_line(table.title))}{' (continued)' * continued}}}",
        rf"\smallskip\centering{_SIZES[width]}\setlength{{\tabcolsep}}{{4pt}}",
        r"\hyphenpenalty=10000",  # In an equation, a hyphen would read as a minus sign.
        rf"\begin{{tabular}}{{{_columns(table, width)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        *[rf"\par\smallskip {escape(one_line(' '.join(table.notes)))}"] * bool(table.notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _heading(lines: list[str], numeric: bool) -> str:
    text = r"\\".join(map(_latex, lines))
    if len(lines) < 2:
        return text
    return rf"\begin{{tabular}}[b]{{@{{}}{'r' if numeric else 'l'}@{{}}}}{text}\end{{tabular}}"


def _latex(cell: str) -> str:
    text = escape(cell)
    if len(cell) > PROSE:
        text = re.sub(r"[*/]", r"\g<0>\\allowbreak{}", text)
    # The braces keep these from being read as an option of the rule or line end before them.
    return "{}" * text.startswith(("[", "*", "(")) + text


def _columns(table: ShownTable, width: int) -> str:
    prose = [characters > PROSE for characters in table.widths]
    fixed = sum(2 + (0 if wraps else n) for n, wraps in zip(table.widths, prose, strict=True))
    share = max(0.15, (1 - fixed / width) / max(1, sum(prose)))
    return "".join(
        rf"p{{{share:.2f}\linewidth}}" if wraps else "r" if numeric else "l"
        for wraps, numeric in zip(prose, table.numeric, strict=True)
    )
