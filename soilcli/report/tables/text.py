"""A table as text: CSV, Markdown, and LaTeX that needs only booktabs."""

import html
import re
from pathlib import Path

import pandas as pd

from soilcli.exports.latex import escape
from soilcli.folder.storage import replacing, write_text
from soilcli.report.tables.table import PROSE, Table
from soilcli.report.words import STAND_IN, one_line
from soilcli.tabular.writing import write_csv

# An underscore inside a word marks nothing up, and is common in column names.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_SIZES = {66: r"\small", 74: r"\footnotesize", 86: r"\scriptsize"}
"""The characters that a line of LaTeX's article class holds at each size."""
_LINES = 40


def write_texts(table: Table, folder: Path) -> None:
    frame = pd.DataFrame(table.rows, columns=table.header, dtype=object)
    if STAND_IN in table.notes:
        frame.insert(len(table.header), "Note", STAND_IN, allow_duplicates=True)
    with replacing(folder / f"{table.stem}.csv") as path:
        write_csv(frame, path, byte_order_mark=True)
    write_text(folder / f"{table.stem}.md", to_markdown(table))
    write_text(folder / f"{table.stem}.tex", to_latex(table))


def write_methods(methods: str, folder: Path) -> None:
    write_text(folder / "methods.md", _markdown(methods) + "\n")
    write_text(folder / "methods.tex", escape(methods) + "\n")


def to_markdown(table: Table) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    header, *rows = ([_markdown(cell) for cell in row] for row in [table.header, *table.printed])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    return (
        "\n\n".join([f"**{_markdown(table.caption)}**", grid, *map(_markdown, table.notes)]) + "\n"
    )


def _markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", html.escape(one_line(text), quote=False))


def to_latex(table: Table) -> str:
    """Return a float, or several if the table is wider or longer than a page."""
    pieces = table.pieces(max(_SIZES), _LINES)
    return "\n".join(_float(piece, continued=index > 0) for index, piece in enumerate(pieces))


def _float(table: Table, continued: bool) -> str:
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


def _columns(table: Table, width: int) -> str:
    prose = [characters > PROSE for characters in table.widths]
    fixed = sum(2 + (0 if wraps else n) for n, wraps in zip(table.widths, prose, strict=True))
    share = max(0.15, (1 - fixed / width) / max(1, sum(prose)))
    return "".join(
        rf"p{{{share:.2f}\linewidth}}" if wraps else "r" if numeric else "l"
        for wraps, numeric in zip(prose, table.numeric, strict=True)
    )
