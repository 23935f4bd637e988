"""Tables on the terminal."""

from soilcli.cli.console import out
from soilcli.render.table import ShownTable
from soilcli.render.terminal import to_lines


def print_table(table: ShownTable, most_rows: int | None = None, caption: bool = True) -> None:
    """Print a table without its empty columns, or nothing if it has no rows."""
    if table.rows:
        if caption:
            out.print(f"\n{table.caption}", style="bold")
        out.print("\n".join(to_lines(table.without_empty_columns(), most_rows)))
