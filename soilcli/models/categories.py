"""The categories among an estimator's inputs: finding them, and reading their levels again."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from soilcli.errors import TableError, suggest
from soilcli.tabular.gaps import as_level, as_text


def find_categories(X: Any) -> dict[int, list[str]]:
    """Return the levels of a DataFrame's text and categorical columns, by position.

    A categorical column has all the levels that it declares, also those without a row.
    """
    if not isinstance(X, pd.DataFrame) or _is_numeric(X):
        return {}
    return {
        i: [str(value) for value in column.astype("category").cat.categories]
        for i, (_, column) in enumerate(X.items())
        if pd.api.types.infer_dtype(column) in ("string", "categorical")
    }


def split_categories(X: Any, positions: Collection[int]) -> tuple[Any, dict[int, np.ndarray]]:
    """Return X with zeros in place of the columns at these positions, and those as text."""
    if not positions:  # scikit-learn takes a millisecond to check a frame.
        return (X.to_numpy() if isinstance(X, pd.DataFrame) and _is_numeric(X) else X), {}
    numbers, texts = pd.DataFrame(X).copy(deep=False), {}
    for i in positions:
        column = numbers.iloc[:, i]
        texts[i] = as_text(column.to_numpy(dtype=object))
        numbers.isetitem(i, np.where(column.isna(), np.nan, 0.0))
    return numbers, texts


def match_levels(name: str, labels: np.ndarray, levels: list[str], may_be_new: bool) -> np.ndarray:
    """Return the level that each label stands for. The numbers 7 and 7.0 are one level."""
    distinct, position = np.unique(labels, return_inverse=True)
    spellings = {level.strip().removesuffix(".0"): level for level in levels}
    short = list(spellings)
    matched = np.array(
        [
            label if label in levels else spellings.get(as_level(label, short), label)
            for label in distinct.tolist()
        ]
    )
    if not may_be_new and (unknown := np.setdiff1d(matched, levels).tolist()):
        raise TableError(
            f"The model was fitted without the {name} {unknown[0]!r}. {suggest(unknown[0], levels)}"
            " To predict for levels that have no training rows, as in cross-validation, declare "
            f"them before the fit: X[{name!r}] = X[{name!r}].astype('category') on the whole table."
        )
    return matched[position]


def _is_numeric(X: pd.DataFrame) -> bool:
    return all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in X.dtypes)
