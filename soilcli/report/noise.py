"""Errors that are only the rounding of the arithmetic, such as 1e-14, are shown as 0."""

import pandas as pd

_TINY = 1e-10
_SCORE_TABLES = ("metrics", "repeats", "summary", "verdicts", "groups", "trials", "front")
_OF_AN_EXACT_FIT = ("mae", "bias", "msle", "rmsle", "rse", "rrmse", "rho", "mape", "obf")
_NEAR_ZERO = ("r2", "nse", "vaf", "slope")


def without_noise(name: str, table: pd.DataFrame, scale: float) -> pd.DataFrame:
    """Return one target's rows of a result table. `scale` is the target's standard deviation."""
    if name not in _SCORE_TABLES:
        return table
    least, table = _TINY * scale, table.copy()
    limits: dict[str, float | pd.Series] = dict.fromkeys(_NEAR_ZERO, _TINY)
    names = set(map(str, table["metric"] if name == "summary" else table))
    limits |= {metric: least**2 for metric in names if metric.endswith("mse")}
    limits |= {metric: least for metric in names if metric.endswith("rmse")}
    limits |= {"bias": least, "width": 100 * least}
    if name == "summary":
        of_metric = table["metric"].map(limits).astype(float)
        limits = dict.fromkeys(("mean", "sd", "low", "high", "median"), of_metric)
    elif "rmse" in table:
        table.loc[table["rmse"] < least, table.columns.intersection(_OF_AN_EXACT_FIT)] *= 0
    for column in table.columns.intersection(list(limits)):
        table[column] = table[column].mask(table[column].abs() <= limits[column], 0.0)
    return table
