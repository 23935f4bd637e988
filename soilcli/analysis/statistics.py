"""Descriptive statistics of a table's numeric columns, and how the columns move together."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from soilcli.analysis.uncertainty import t_multiple

COLLINEAR_R = 0.9
_PARTIAL_R = 0.99  # Reached by the members of an almost exact relation, such as PI = LL - PL.


def describe(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a row of statistics per numeric column. Skewness and kurtosis are bias-corrected."""
    numeric = frame.select_dtypes("number").astype(float)
    n, mean, sd = numeric.count(), numeric.mean(), numeric.std()
    varies = numeric.max() > numeric.min()
    standard = (numeric - mean) / sd.where(varies)
    q1, q3 = numeric.quantile(0.25), numeric.quantile(0.75)
    fences = {
        "inner_low": q1 - 1.5 * (q3 - q1),
        "inner_high": q3 + 1.5 * (q3 - q1),
        "outer_low": q1 - 3 * (q3 - q1),
        "outer_high": q3 + 3 * (q3 - q1),
    }
    inner = ((numeric < fences["inner_low"]) | (numeric > fences["inner_high"])).sum()
    outer = ((numeric < fences["outer_low"]) | (numeric > fences["outer_high"])).sum()
    table = {
        "n": n,
        "min": numeric.min(),
        "max": numeric.max(),
        "mean": mean,
        "median": numeric.median(),
        "sd": sd,
        "u95": t_multiple(n - 1, 0.95) * sd / np.sqrt(n),
        "skewness": standard.skew(),
        "kurtosis": standard.kurt(),
        "q1": q1,
        "q3": q3,
        **fences,
        "mild_outliers": inner - outer,
        "extreme_outliers": outer,
    }
    return pd.DataFrame(table).rename_axis("column").reset_index()


def correlations(frame: pd.DataFrame) -> pd.DataFrame:
    """Return Pearson's r for every ordered pair of numeric columns; NaN for a constant one."""
    names = list(frame.select_dtypes("number").columns)
    r = correlation_matrix(frame).reindex(index=names, columns=names).to_numpy()
    pairs = [(a, b, r[i, j]) for i, a in enumerate(names) for j, b in enumerate(names)]
    return pd.DataFrame(pairs, columns=["column", "other", "r"])


def varying(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the numeric columns that are not constant."""
    numeric = frame.select_dtypes("number")
    return numeric.loc[:, numeric.max() > numeric.min()].astype(float)


def correlation_matrix(frame: pd.DataFrame) -> pd.DataFrame:
    """Return Pearson's r between the numeric columns that are not constant."""
    numeric = varying(frame)
    if numeric.isna().any(axis=None):
        return numeric.corr()  # Takes each pair's complete rows, and is far slower.
    standard = ((numeric - numeric.mean()) / numeric.std(ddof=0)).to_numpy()
    r = np.clip(standard.T @ standard / max(len(standard), 1), -1, 1)
    np.fill_diagonal(r, 1)
    return pd.DataFrame(r, index=numeric.columns, columns=numeric.columns)


def variance_inflation(inputs: pd.DataFrame) -> pd.Series:
    """Return each varying input's VIF, 1/(1 - R²) on the others; over 1e6 in an exact relation."""
    r = correlation_matrix(inputs)
    return pd.Series(np.diag(_precision(r)), index=r.index)


def collinear_clusters(inputs: pd.DataFrame) -> list[list[str]]:
    """Group the inputs that move together. Every input is in one cluster, most of them alone."""
    r = correlation_matrix(inputs)
    linked = np.abs(r.to_numpy()) >= COLLINEAR_R
    if len(inputs) >= len(r) + 10:  # With fewer rows, partial correlations near 1 come by chance.
        precision = _precision(r)
        scale = np.sqrt(np.diag(precision))
        linked |= np.abs(precision) >= _PARTIAL_R * np.outer(scale, scale)
    for _ in range(len(r).bit_length()):
        linked = linked.astype(np.float32) @ linked > 0  # Far faster than a boolean product.
    members = {name: tuple(r.index[row]) for name, row in zip(r.index, linked, strict=True)}
    clusters = dict.fromkeys(members.get(name, (name,)) for name in inputs.columns)
    return [list(cluster) for cluster in clusters]


def correlation_filter(inputs: pd.DataFrame, target: ArrayLike, threshold: float) -> dict[str, str]:
    """Return the inputs to drop, each with the kept input that it has |r| > `threshold` with.

    Of two redundant inputs, the one that correlates better with the target is kept.
    """
    r = correlation_matrix(inputs).abs()
    with np.errstate(all="ignore"):
        relevance = inputs[r.index].corrwith(pd.Series(np.asarray(target), index=inputs.index))
    kept: list[str] = []
    dropped = {}
    # Rounding lets the table's order decide between copies, whatever their units.
    for name in relevance.abs().round(10).sort_values(ascending=False, kind="stable").index:
        if kept and r.loc[name, kept].max() > threshold:
            dropped[name] = r.loc[name, kept].idxmax()
        else:
            kept.append(name)
    return dropped


def _precision(r: pd.DataFrame) -> np.ndarray:
    # The ridge keeps the inverse finite when a relation is exact.
    return np.linalg.inv(r.to_numpy() + 1e-10 * np.eye(len(r)))
