"""The mixes along a rising dose, built and screened so that they resemble the tested rows."""

import numpy as np
import pandas as pd

from soilcli.analysis.statistics import variance_inflation, varying

# An input moves with the dose if the dose explains this share of its variance.
_MIN_EXPLAINED_SHARE = 0.5
# An input counts as derived from the others if its variance inflation factor is above this.
_DERIVED_VIF = 100
_EXACT_VIF = 1e4  # The same for an input that moves with the dose, which needs stronger proof.
_MIN_RADIUS = 0.1  # A mix this close to a tested row is always near, as a share of each range.
_MAX_ROWS = 2000  # Mixes are compared with at most so many tested rows, to bound the time.


def mixes_along(
    doses: np.ndarray, dose: str, fixed: dict[str, float], tested: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return a mix per dose, and where each input's values come from. All inputs are numeric."""
    free = [name for name in tested.columns if name != dose and name not in fixed]
    explained = _explained_share(tested[dose], varying(tested[free]))
    followers = list(explained.index[explained >= _MIN_EXPLAINED_SHARE])
    held = {name: tested[name].quantile(0.5, interpolation="lower") for name in free}
    mixes = pd.DataFrame({dose: doses, **fixed, **held})
    sources = {dose: "minimised", **dict.fromkeys(fixed, "fixed"), **dict.fromkeys(free, "held")}
    if followers:
        # Average these inputs at each tested dose, or in bins of doses if they scatter. Using the
        # same rows for all of them keeps their relations, such as PI = LL - PL.
        smooth = explained[followers].min() >= 0.9
        groups = tested[dose] if smooth else _dose_bins(tested[dose])
        means = tested.groupby(groups.to_numpy()).mean()
        for name in followers:
            mixes[name], sources[name] = np.interp(doses, means[dose], means[name]), "follows"
    for name, others in reversed(_derived_inputs(tested, sources)):
        mean, sd = tested[others].mean(), tested[others].std()
        centre = tested[name].mean()
        slopes = np.linalg.lstsq((tested[others] - mean) / sd, tested[name] - centre)[0]
        values = centre + ((mixes[others] - mean) / sd).to_numpy() @ slopes
        low, high = tested[name].min(), tested[name].max()
        if not np.allclose(values, mixes[name], rtol=0, atol=1e-9 * (high - low)):
            mixes[name], sources[name] = values.clip(low, high), "derived"
    return mixes[tested.columns], sources


def distinct_rows(tested: pd.DataFrame) -> pd.DataFrame:
    """Return the different tested mixes, or a fixed sample of them if there are very many."""
    rows = tested.drop_duplicates()
    return rows.sample(min(len(rows), _MAX_ROWS), random_state=0).sort_index()


def compare_with_tested(
    mixes: pd.DataFrame, tested: pd.DataFrame, same: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each mix is like the tested rows, and the label of the nearest one.

    It must lie as near to a row as the rows lie to each other, and keep their correlations.
    If `same` names an input, that row must have exactly the mix's value of it.
    """
    rows = distinct_rows(tested)
    span = (tested.max() - tested.min()).to_numpy()
    span = np.where(span > 0, span, 1e-9 * np.abs(tested.iloc[0].to_numpy()) + 1e-300)
    known, points = rows.to_numpy() / span, mixes.to_numpy() / span
    # The usual distance from a tested row to the next one, measured on about 300 rows.
    between = _distances(known[:: 1 + len(known) // 300], known, to_nearest_level=False)
    spacing = np.quantile(np.sort(between, axis=1)[:, min(1, len(known) - 1)], 0.9)
    distances = _distances(points, known, to_nearest_level=True)
    squares = np.zeros_like(distances)
    for i in range(len(span)):
        squares += (points[:, [i]] - known[:, i]) ** 2
    if same is not None:
        differs = mixes[[same]].to_numpy() != rows[same].to_numpy()
        distances[differs] = squares[differs] = np.inf
    near = distances.min(axis=1) <= max(spacing, _MIN_RADIUS)
    nearest = rows.index.to_numpy()[np.argmin(squares, axis=1)]
    return near & _keeps_correlations(points, known), nearest


def _dose_bins(dose: pd.Series) -> pd.Series:
    """Return a label per row: its dose if there are few, or else one of 2 to 12 equal bins."""
    count = int(np.clip(len(dose) // 3, 2, 12))
    return dose if dose.nunique() <= min(count, 12) else dose.rank() * count // (len(dose) + 1)


def _explained_share(dose: pd.Series, others: pd.DataFrame) -> pd.Series:
    """Return the share of each input's variance that the dose explains, by any curve."""
    bins = _dose_bins(dose).to_numpy()
    if others.empty:
        return pd.Series(dtype=float)
    within = ((others - others.groupby(bins).transform("mean")) ** 2).sum()
    return 1 - within / max(1, len(dose) - len(np.unique(bins))) / others.var()


def _derived_inputs(tested: pd.DataFrame, sources: dict[str, str]) -> list[tuple[str, list[str]]]:
    """Return each input that others determine, with the names of those others.

    Examples are PI = LL - PL, and shares that add up to 100.
    """
    limits = {"held": _DERIVED_VIF, "follows": _EXACT_VIF}
    remaining, derived = varying(tested), []
    while len(remaining) >= len(remaining.columns) + 5:
        vif = variance_inflation(remaining)
        candidates = [name for name in vif.index if vif[name] > limits.get(sources[name], np.inf)]
        if not candidates:
            break
        name = vif[candidates].idxmax()
        remaining = remaining.drop(columns=name)
        derived.append((name, list(remaining.columns)))
    return derived


def _distances(points: np.ndarray, rows: np.ndarray, to_nearest_level: bool) -> np.ndarray:
    """Return the largest difference in any input, for each point and row.

    With `to_nearest_level`, the distance to an input's nearest tested value does not count. A mix
    at 21 days is then near to the rows at 14 and 28 days.
    """
    largest = np.zeros((len(points), len(rows)))
    for values, known in zip(points.T, rows.T, strict=True):
        gaps = np.abs(values[:, None] - known)
        if to_nearest_level and np.ptp(known) > 0:
            gaps -= gaps.min(axis=1, keepdims=True)
        np.maximum(largest, gaps, out=largest)
    return largest


def _keeps_correlations(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return whether each point's Mahalanobis distance is at most about the farthest row's."""
    mean = rows.mean(axis=0)
    covariance = (rows - mean).T @ (rows - mean) / len(rows)
    # The small diagonal keeps the matrix invertible, and allows for rounded values in the table.
    precision = np.linalg.inv(covariance + 1e-5 * np.eye(len(mean)))
    of_points, of_rows = (((x - mean) @ precision * (x - mean)).sum(axis=1) for x in (points, rows))
    return of_points <= 1.2 * of_rows.max()
