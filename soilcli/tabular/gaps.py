"""Missing values: NaN in a numeric column, the empty string in a text column."""

from typing import Any

import numpy as np
import pandas as pd


def is_text(column: np.ndarray) -> bool:
    return column.dtype.kind in "OUT"


def is_missing(column: np.ndarray) -> np.ndarray:
    return column == "" if is_text(column) else np.isnan(column)


def fill_value(column: np.ndarray) -> Any:
    """Return the median of a column's values, or its most frequent level."""
    present = column[~is_missing(column)]
    if not is_text(column):
        return float(np.median(present)) if len(present) else 0.0
    levels, counts = np.unique(present, return_counts=True)
    return str(levels[counts.argmax()]) if len(present) else ""


def as_text(labels: np.ndarray) -> np.ndarray:
    return np.where(pd.isna(labels), "", labels).astype(str)


def as_level(value: object, levels: list[str]) -> str:
    """Return the level that a value stands for, "" if it is missing, or else its own text.

    pandas reads TRUE as `True`. In a column with gaps it reads TRUE as 1.0, and 7 as 7.0.
    """
    text = str(value).strip()
    if not isinstance(value, str) and text in ("None", "nan", "NaT", "<NA>"):
        return ""
    if text in levels:
        return text
    whole = text.removesuffix(".0")
    if whole in levels:
        return whole
    same = {"true": "1", "false": "0"}
    key = same.get(whole.casefold(), whole.casefold())
    found = [level for level in levels if same.get(level.casefold(), level.casefold()) == key]
    is_letter = len(text) == 1 and text.isalpha()  # The soils A and a may differ.
    return found[0] if len(found) == 1 and not is_letter else text
