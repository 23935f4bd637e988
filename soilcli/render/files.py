"""Writes the tables and the methods paragraph into a folder, in every format but Word."""

from pathlib import Path

import pandas as pd

from soilcli.exports.latex import escape
from soilcli.folder.storage import replacing, write_text
from soilcli.render import markdown
from soilcli.render.excel import write_workbook
from soilcli.render.latex import to_latex
from soilcli.render.table import ShownTable
from soilcli.render.words import STAND_IN
from soilcli.tabular.writing import write_csv


def write_tables(methods: str, tables: list[ShownTable], folder: Path) -> None:
    for table in tables:
        frame = pd.DataFrame(table.rows, columns=table.header, dtype=object)
        if STAND_IN in table.notes:
            frame.insert(len(table.header), "Note", STAND_IN, allow_duplicates=True)
        with replacing(folder / f"{table.stem}.csv") as path:
            write_csv(frame, path, byte_order_mark=True)
        write_text(folder / f"{table.stem}.md", markdown.to_markdown(table))
        write_text(folder / f"{table.stem}.tex", to_latex(table))
    write_text(folder / "methods.md", markdown.escape(methods) + "\n")
    write_text(folder / "methods.tex", escape(methods) + "\n")
    write_workbook(tables, folder / "tables.xlsx")
