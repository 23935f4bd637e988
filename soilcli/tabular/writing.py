"""Write soilcli's own CSV files, and read them back exactly."""

import re
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from soilcli.tabular.apostrophes import protect, restore

# These hold users' names, which may look like numbers or like `NA`.
TEXT_COLUMNS = (
    "target",
    "model",
    "member",
    "input",
    "column",
    "columns",
    "other",
    "equation",
    "message",
)

_BLOCK_ROWS = 50_000
_QUOTED = re.compile(r'[",;\t\r\n]')  # Some spreadsheets split at semicolons or tabs.


def write_csv(frame: pd.DataFrame, path: Path | TextIO, byte_order_mark: bool = False) -> None:
    """Write UTF-8 with every digit of each float, and no text that a spreadsheet would run.

    Excel on Windows needs the byte-order mark to show anything but ASCII. Spelling each
    different value once makes this much faster than `to_csv`.
    """
    with _opened(path) as file:
        file.write("\ufeff" * byte_order_mark)
        file.write(",".join(_field(str(name)) for name in frame.columns) + "\n")
        for start in range(0, len(frame), _BLOCK_ROWS):
            block = frame.iloc[start : start + _BLOCK_ROWS]
            rows = zip(*(_fields(column) for _, column in block.items()), strict=True)
            # A row of one empty cell must not look like a blank line.
            file.write("\n".join([",".join(row) or '""' for row in rows]) + "\n")


def is_ascii(frame: pd.DataFrame) -> bool:
    texts = (column.unique() for _, column in frame.items() if column.dtype.kind == "O")
    return all(str(text).isascii() for text in chain(frame.columns, *texts))


def _opened(path: Path | TextIO) -> AbstractContextManager[TextIO]:
    if isinstance(path, Path):
        return path.open("w", encoding="utf-8", newline="")
    return nullcontext(path)


def _fields(column: pd.Series) -> list[str]:
    if column.dtype == object:  # Hashing would take 1, 1.0 and True for one value.
        gaps = column.isna().tolist()
        return ["" if gap else _field(cell) for cell, gap in zip(column, gaps, strict=True)]
    codes, values = pd.factorize(column)
    spelt = map(repr if column.dtype.kind == "f" else _field, values.tolist())
    return np.array([*spelt, ""], object)[codes].tolist()  # A missing value has the code -1.


def _field(value: Any) -> str:
    text = protect(value) if isinstance(value, str) else str(value)
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text


def read_csv(path: Path) -> pd.DataFrame:
    """Read a file from `write_csv`. Only an empty cell is missing."""
    frame = pd.read_csv(
        path,
        encoding="utf-8",
        dtype=dict.fromkeys(TEXT_COLUMNS, "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    ).rename(columns=restore)
    for name, column in frame.items():
        if column.dtype == "str" and any(text[0] == "'" for text in column.dropna().unique()):
            frame[name] = column.map(restore, na_action="ignore")
    return frame
