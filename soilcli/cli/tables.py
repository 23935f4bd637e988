"""Tables on the terminal."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from soilcli.cli.console import out


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print rows under a header, leaving out columns that are empty. No figure is ever cut."""
    values = [list(row) for row in rows]
    cells = [[cell(value) for value in row] for row in values]
    kept = [i for i in range(len(header)) if any(row[i] for row in cells)]
    if not kept:
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for i in kept:
        numeric = not any(isinstance(row[i], str) and row[i][:1].isalpha() for row in values)
        table.add_column(Text(header[i]), justify="right" if numeric and i else "left")
    for row in cells:
        table.add_row(*(Text(row[i]) for i in kept))
    out.print(f"\n{title}", style="bold")
    table.width = out.measure(table, options=out.options.update_width(10_000)).maximum
    out.print(table, crop=False)


def cell(value: Any) -> str:
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return "" if value is None or str(value) == "<NA>" else str(value)
