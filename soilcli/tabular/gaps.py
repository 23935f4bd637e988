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
