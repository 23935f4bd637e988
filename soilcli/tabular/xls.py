"""Read the formatting of a sheet in an xls file."""

from io import StringIO
from itertools import pairwise
from pathlib import Path

from soilcli.tabular.formats import Formatting, percent_text, shows_percent, superscript_text

_SUPERSCRIPT = 1  # A font's `escapement`.


def read_formatting(path: Path, sheet_name: str) -> Formatting:
    from xlrd import XL_CELL_NUMBER, open_workbook

    with open_workbook(
        str(path),
        logfile=StringIO(),  # By default it prints.
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,  # A fault of the container, which exporters often make.
    ) as book:
        sheet = book.sheet_by_name(sheet_name)
    formatting = Formatting()
    formatting.hidden_rows = [row for row, info in sheet.rowinfo_map.items() if info.hidden]
    codes = {key: entry.format_str or "" for key, entry in book.format_map.items()}
    formats = [codes.get(style.format_key, "") for style in book.xf_list]
    if "%" in "".join(formats):
        for row, cells in enumerate(sheet.get_rows()):
            for column, cell in enumerate(cells):
                is_number = cell.ctype == XL_CELL_NUMBER
                if is_number and shows_percent(formats[cell.xf_index], cell.value):
                    formatting.texts[row][column] = percent_text(cell.value)
    for (row, column), runs in sheet.rich_text_runlist_map.items():
        cell = sheet.cell(row, column)
        starts = [(0, book.xf_list[cell.xf_index].font_index), *runs, (len(cell.value), 0)]
        parts = (
            (cell.value[start:stop], book.font_list[font].escapement == _SUPERSCRIPT)
            for (start, font), (stop, _) in pairwise(starts)
        )
        if text := superscript_text(parts):
            formatting.texts[row][column] = text
    return formatting
