"""Read a laboratory's table from a text file or a workbook."""

from collections.abc import Sequence
from pathlib import Path

from soilcli.errors import TableError
from soilcli.tabular.delimited import read_delimited
from soilcli.tabular.layout import find_layout
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.table import Table
from soilcli.tabular.workbook import SUFFIXES, read_workbook

MAX_FILE_BYTES = 2 * 2**30

_DEFAULTS = ReadOptions()


def read_table(path: Path, options: ReadOptions = _DEFAULTS, expect: Sequence[str] = ()) -> Table:
    """Read the file. `expect` names needed columns, which helps to find the sheet and header."""
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise TableError(f"{path} {cause}. Give the path of a CSV, TSV, xlsx, xls or ods file.")
    size = path.stat().st_size
    if size == 0:
        raise TableError(f"{path} is empty. It needs a header row and rows of data.")
    if size > MAX_FILE_BYTES:
        raise TableError(
            f"{path} is larger than {MAX_FILE_BYTES // 2**30} GB, which is the limit. "
            "Split the table."
        )
    # The sheet and the header are found by the names that the file itself has.
    stacked = [header for headers in (options.side_by_side or {}).values() for header in headers]
    expect = [*expect, *stacked]
    read = read_workbook if path.suffix.lower() in SUFFIXES else read_delimited
    try:
        grid = read(path, options, expect)
    except OSError as error:
        raise TableError(
            f"{path} cannot be read ({error.strerror or error}). "
            "Check its permissions, and close it in any program that locks it."
        ) from None
    return Table(path, *find_layout(grid, options, expect), options, expect)
