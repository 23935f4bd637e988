"""A table as Markdown."""

import html
import re

from soilcli.render.table import ShownTable
from soilcli.render.words import one_line

# An underscore inside a word marks nothing up, and is common in column names.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")


def to_markdown(table: ShownTable) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    header, *rows = ([escape(cell) for cell in row] for row in [table.header, *table.printed])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    return "\n\n".join([f"**{escape(table.caption)}**", grid, *map(escape, table.notes)]) + "\n"


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", html.escape(one_line(text), quote=False))
