"""The categories among an estimator's inputs: finding them, and reading their levels again."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from soilcli.errors import TableError, suggest
from soilcli.tabular.gaps import as_text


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


def match_levels(name: str, labels: np.ndarray, levels: Sequence[str]) -> np.ndarray:
    """Return the level that each label stands for. The numbers 7 and 7.0 are one level."""
    distinct, position = np.unique(labels, return_inverse=True)
    known = set(levels)
    matched = [
        label if label in known else _same_number(name, label, levels)
        for label in distinct.tolist()
    ]
    return np.array(matched)[position]


def _same_number(name: str, label: str, levels: Sequence[str]) -> str:
    equal = []
    for level in levels:
        with suppress(ValueError):
            if float(level) == float(label):
                equal.append(level)
    if len(equal) != 1:
        raise TableError(
            f"The model was fitted without the {name} {label!r}. {suggest(label, levels)} To "
            "predict for levels that have no training rows, as in cross-validation, declare them "
            f"before the fit: X[{name!r}] = X[{name!r}].astype('category') on the whole table."
        )
    return equal[0]


def _is_numeric(X: pd.DataFrame) -> bool:
    return all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in X.dtypes)
