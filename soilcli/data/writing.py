"""Write soilcli's own CSV files, and read them back exactly."""

from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import pandas as pd
from pandas.api.types import is_string_dtype

from soilcli.data.apostrophes import protect, restore

# These hold users' names, which may look like numbers or like `NA`.
TEXT_COLUMNS = ("target", "model", "input", "column", "columns", "other", "equation", "message")


def write_csv(frame: pd.DataFrame, path: Path | TextIO) -> None:
    """Write UTF-8 with every digit of each float, and no text that a spreadsheet would run."""
    # The csv module quotes only the line ends that it writes itself, so it has to write both.
    _with_text(frame, protect).to_csv(path, index=False, encoding="utf-8", lineterminator="\r\n")


def read_csv(path: Path) -> pd.DataFrame:
    """Read a file from `write_csv`. Only an empty cell is missing."""
    frame = pd.read_csv(
        path,
        encoding="utf-8",
        dtype=dict.fromkeys(TEXT_COLUMNS, "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    return _with_text(frame, restore)


def _with_text(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """Return the frame with `change` applied to its headers and its text cells."""
    changed = frame.rename(columns=lambda name: change(str(name)))
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind == "O":
            column = column if is_string_dtype(column.dtype) else column.astype(object)
            texts = (cell for cell in column.unique() if isinstance(cell, str))
            if swaps := {text: new for text in texts if (new := change(text)) != text}:
                changed.isetitem(position, column.mask(column.isin(swaps), column.map(swaps)))
    return changed
