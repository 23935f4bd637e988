"""Write soilcli's own CSV files, and read them back exactly."""

import csv
import re
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from soilcli.tabular.apostrophes import protect, restore

_BLOCK_ROWS = 50_000  # For more rows than these, polars saves more time than its import takes.
_SEPARATOR = re.compile(r"[;\t\r]")  # Some spreadsheets split at these too, unless in quotes.


def write_csv(frame: pd.DataFrame, path: Path | TextIO, byte_order_mark: bool = False) -> None:
    """Write UTF-8 with every digit of each float, and no text that a spreadsheet would run.

    Excel on Windows needs the byte-order mark to show anything but ASCII.
    """
    has_separator = any(map(_SEPARATOR.search, _texts(frame)))
    frame = frame.rename(columns=_protected)
    for at, (_, column) in enumerate(frame.items()):
        if column.dtype.kind == "O" and any(protect(text) != text for text in _distinct(column)):
            frame.isetitem(at, np.array([_protected(cell) for cell in column.tolist()], object))
    encoding = "utf-8-sig" if byte_order_mark else "utf-8"
    with (
        path.open("w", encoding=encoding, newline="")
        if isinstance(path, Path)
        else nullcontext(path)
    ) as file:
        # polars has other rules for quoting all text, and for a gap that is alone on its line.
        is_long = len(frame) > _BLOCK_ROWS and frame.shape[1] > 1 and not has_separator
        quoting = csv.QUOTE_NONNUMERIC if has_separator else csv.QUOTE_MINIMAL
        by_pandas = frame.iloc[:0] if is_long else frame
        by_pandas.to_csv(file, index=False, lineterminator="\n", quoting=quoting)
        for start in range(len(by_pandas), len(frame), _BLOCK_ROWS):
            file.write(_lines_by_polars(frame.iloc[start : start + _BLOCK_ROWS]))


def _lines_by_polars(rows: pd.DataFrame) -> str:
    """Return the lines that pandas would write, in a tenth of the time."""
    import polars as pl

    def series(column: pd.Series) -> pl.Series:
        if column.dtype.kind == "i":
            return pl.Series(column.to_numpy(object, na_value=None).tolist(), dtype=pl.Int64)
        # polars would write 1e-05 as 0.00001, True as true, and empty text in quotes.
        if column.dtype == float and not column.abs().between(0, 1e-4, "neither").any():
            return pl.Series(column.to_numpy(), nan_to_null=True)
        cells = column.to_numpy(object, na_value="").tolist()
        return pl.Series(list(map(str, cells)), dtype=pl.String).replace("", None)

    columns = {str(at): series(column) for at, (_, column) in enumerate(rows.items())}
    return pl.DataFrame(columns).write_csv(include_header=False)


def _protected(cell: object) -> object:
    return protect(cell) if isinstance(cell, str) else cell


def is_ascii(frame: pd.DataFrame) -> bool:
    return all(map(str.isascii, _texts(frame)))


def _texts(frame: pd.DataFrame) -> set[str]:
    columns = (column for _, column in frame.items() if column.dtype.kind == "O")
    return _distinct(frame.columns).union(*map(_distinct, columns))


def _distinct(cells: pd.Series | pd.Index) -> set[str]:
    return {cell for cell in set(np.asarray(cells).tolist()) if isinstance(cell, str)}


def read_csv(path: Path, text_columns: Iterable[str] = ()) -> pd.DataFrame:
    """Read a file from `write_csv`. Only an empty cell is missing.

    `text_columns` hold users' names, which may look like numbers or like `NA`.
    """
    frame = pd.read_csv(
        path,
        encoding="utf-8",
        dtype=dict.fromkeys(text_columns, "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    ).rename(columns=restore)
    for name, column in frame.items():
        if column.dtype == "str" and any(text[0] == "'" for text in column.dropna().unique()):
            frame[name] = column.map(restore, na_action="ignore")
    return frame
