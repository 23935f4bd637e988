"""The recommended model's effects, as their figure and their table take them."""

import pandas as pd

from soilcli.report.view import TargetView


def effect_curves(results: TargetView) -> dict[str, pd.DataFrame]:
    """Return the curve of each input that has an effect."""
    least = 1e-9 * results.rows.frame[results.target].std()
    curves = results.table("effects").groupby("input", sort=False)
    return {str(n): c for n, c in curves if results.usable and c["predicted"].std() > least}


def moved_inputs(results: TargetView, table: str, name: str) -> list[str]:
    return list(results.table("moved_inputs", table=table, input=name)["moved"])
