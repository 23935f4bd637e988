"""A table as plain text with aligned columns."""

from itertools import zip_longest

from rich.cells import cell_len

from soilcli.render.table import ShownTable
from soilcli.render.words import EMPTY


def to_lines(table: ShownTable, most_rows: int | None = None) -> list[str]:
    """Return the heading, the rows and the notes. No figure is cut, however wide the table is.

    Past `most_rows`, only the marked row is kept.
    """
    kept = [i for i in range(len(table.rows)) if i < (most_rows or i + 1) or i == table.marked]
    # An ASCII minus can be pasted into another program, and every terminal shows it.
    rows = [["" if c == EMPTY else c.replace("−", "-") for c in table.printed[i]] for i in kept]
    if table.marked is not None:
        for position, row in zip(kept, rows, strict=True):
            row[0] += " *" if position == table.marked else "  "
    upward = zip_longest(*(lines[::-1] for lines in table.headings), fillvalue="")
    heading = [list(line) for line in upward][::-1]
    widths = [max(map(cell_len, column)) for column in zip(*heading, *rows, strict=True)]

    def aligned(row: list[str]) -> str:
        cells = (
            " " * (width - cell_len(text)) + text
            if right
            else text + " " * (width - cell_len(text))
            for text, width, right in zip(row, widths, table.numeric, strict=True)
        )
        return "  ".join(cells).rstrip()

    rule = "─" * (sum(widths) + 2 * len(widths) - 2)
    cut = f"{len(rows)} of {len(table.rows):,} rows are shown; the report's files have them all."
    notes = [cut] * (len(rows) < len(table.rows)) + table.notes
    return [*map(aligned, heading), rule, *map(aligned, rows), *notes]
