"""The recommended model's Shapley values, as its figures and its table take them."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from soilcli.report.view import TargetView


@dataclass(frozen=True)
class ShapView:
    model: str
    values: pd.DataFrame
    """By row number, for the inputs that have an effect, the most important first."""
    rows: pd.DataFrame
    """The same rows of the table, with their gaps."""
    base: float
    scope: str
    """A sentence that says which rows were explained, and whether exactly."""

    @classmethod
    def of(cls, results: TargetView) -> Self | None:
        """Return nothing if the model is not worth explaining."""
        model = str(results.about.recommended)
        table = results.table("shap", model=model)
        sizes = results.table("sensitivity", model=model, method="shap").query("value > 0")
        if table.empty or sizes.empty or not results.usable:
            return None
        names = list(sizes.sort_values("value", ascending=False, kind="stable")["input"])
        values = table.pivot(index="row", columns="input", values="value")[names]
        fitted = int(results.rows.is_train.sum())
        count = f"{len(values):,} of the" if len(values) < fitted else "the"
        kind = "exact" if table["exact"].all() else "estimated by sampling"
        scope = f"The values are {kind}, for {count} {fitted:,} rows that {model} was fitted to."
        if results.fitted(model).predictor.uses_groups:
            scope += f" They leave out what is special to each {results.fitted(model).group}."
        rows = results.rows.as_measured.loc[values.index]
        return cls(model, values, rows, float(table["base"].iloc[0]), scope)

    def is_text(self, name: str) -> bool:
        return not pd.api.types.is_numeric_dtype(self.rows[name])
