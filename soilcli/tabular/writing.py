"""Write soilcli's own CSV files, and read them back exactly."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from soilcli.tabular.apostrophes import protect, restore

_BLOCK_ROWS = 50_000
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
    # pandas writes Python's floats faster than NumPy's, and blocks keep their memory small.
    for start in range(0, max(len(frame), 1), _BLOCK_ROWS):
        frame.iloc[start : start + _BLOCK_ROWS].astype(object).to_csv(
            path,
            mode="a" if start else "w",
            header=not start,
            index=False,
            encoding="utf-8-sig" if byte_order_mark and not start else "utf-8",
            lineterminator="\n",
            quoting=csv.QUOTE_NONNUMERIC if has_separator else csv.QUOTE_MINIMAL,
            compression=None,  # By default the file's ending decides.
        )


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
