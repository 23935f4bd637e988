"""Predicting very many rows on several cores. NumPy lets threads compute side by side."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from soilcli.models.predictor import Columns, Predictor

_PART_SECONDS = 0.25
_MAX_THREADS = 8


def predict_in_threads(
    predictor: Predictor, columns: Columns, with_spread: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the predictions and, if it is asked for and the predictor has one, the spread."""
    count = len(next(iter(columns.values())))
    step = max(1000, int(_PART_SECONDS / max(predictor.seconds_per_row, 1e-9)))

    def predict_part(start: int) -> tuple[np.ndarray, np.ndarray | None]:
        part = {name: column[start : start + step] for name, column in columns.items()}
        if with_spread:
            return predictor.predict_with_spread(part)
        return predictor.predict(part), None

    if count <= step:
        return predict_part(0)
    with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as threads:
        predicted, spreads = zip(*threads.map(predict_part, range(0, count, step)), strict=True)
    return np.concatenate(predicted), None if spreads[0] is None else np.concatenate(spreads)
