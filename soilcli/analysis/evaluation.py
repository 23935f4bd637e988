"""Scoring stored models on measured rows that they were not fitted to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from soilcli.analysis.metrics import interval_scores, score
from soilcli.errors import TableError
from soilcli.models.fitted import FittedModel
from soilcli.models.new_rows import NewRows


@dataclass(frozen=True)
class Evaluation:
    metrics: pd.DataFrame
    """A row for each target, model and `rows`, which is `all` or `in_range`."""
    predictions: pd.DataFrame
    """A row for each target, model and row that has a result. Rows are numbered from 1."""

    @classmethod
    def of(cls, cases: Iterable[tuple[FittedModel, NewRows]]) -> Self:
        metrics, predictions = [], []
        for model, rows in cases:
            predictions.append(found := _predictions(model, rows))
            # A row that lacks a needed input is no failure of the model.
            lacking = model.lacks_input(model.read(rows.columns))
            found = found[~lacking[found.index]]
            for name, part in (("all", found), ("in_range", found[found["in_range"]])):
                metrics.append(_metrics(model, name, part))
        return cls(pd.DataFrame(metrics), pd.concat(predictions, ignore_index=True))

    @property
    def outside(self) -> pd.DataFrame:
        """The rows that are out of range, once for each target."""
        rows = self.predictions.drop_duplicates(["target", "row"])
        return rows.loc[~rows["in_range"], ["target", "row", "why_outside", "nearest_row"]]


def _predictions(model: FittedModel, rows: NewRows) -> pd.DataFrame:
    assert rows.measured is not None
    if np.isnan(rows.measured).all():
        raise TableError(f"No row has a measured {model.target}, so there is nothing to score.")
    forecast, mixes = model.forecast(rows.columns, rows.place), model.domain.mixes
    table = pd.DataFrame(
        {
            "target": model.target,
            "model": model.name,
            "row": np.arange(1, len(rows.measured) + 1),
            "measured": rows.measured,
            **forecast.columns(),
            **forecast.explanation(mixes),
            "tested_mix": forecast.check.distance < 1e-9,
        }
    )
    return table[table["measured"].notna()]


def _metrics(model: FittedModel, name: str, rows: pd.DataFrame) -> dict[str, Any]:
    scores = score(rows["measured"], rows["predicted"])
    return {
        "target": model.target,
        "model": model.name,
        "rows": name,
        "n": len(rows),
        **scores.values,
        "level": model.interval.level if model.interval else np.nan,
        **interval_scores(rows),
        "note": scores.reasons.get("rmse", ""),
    }
