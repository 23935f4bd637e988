"""Find the columns that an xlsx sheet shows as percentages, and stores as fractions."""

import re
import warnings
from collections import Counter
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

_SAMPLE_ROWS = 200
_PERCENT_STYLE = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
_LITERAL = re.compile(r'"[^"]*"|\\.')  # In `0"%"` the sign is shown, and nothing is scaled.


def percent_columns(path: Path, sheet: str) -> set[int]:
    """Return the columns, from 0, in which most of the first numbers have a percentage format."""
    with ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not _PERCENT_STYLE.search(styles):
        return set()
    from openpyxl import load_workbook  # It is slow to import, and few workbooks need it.

    votes: Counter[int] = Counter()
    # Its warnings are about what it would lose in saving.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        book[sheet].reset_dimensions()
        for row in book[sheet].iter_rows(max_row=_SAMPLE_ROWS):
            for column, cell in enumerate(row):
                if cell.data_type == "n" and cell.value:
                    votes[column] += 1 if "%" in _LITERAL.sub("", cell.number_format) else -1
    return {column for column, vote in votes.items() if vote > 0}
