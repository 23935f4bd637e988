"""The mixes along a rising dose, built and screened so that they resemble the tested rows."""

import numpy as np
import pandas as pd

from soilcli.analysis.statistics import variance_inflation, varying
from soilcli.models.fitted import FittedModel
from soilcli.models.mixes import Mixes

# An input moves with the dose if the dose explains this share of its variance.
_MIN_EXPLAINED_SHARE = 0.5
# An input counts as derived from the others if its variance inflation factor is above this.
_DERIVED_VIF = 100
_EXACT_VIF = 1e4  # The same for an input that moves with the dose, which needs stronger proof.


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


def nearest_rows(
    mixes: pd.DataFrame, rows: pd.DataFrame, model: FittedModel, same: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each mix is in the model's range, and the label of the nearest of `rows`.

    If `same` names an input, a row that is near must also have exactly the mix's value of it.
    """

    def columns(frame: pd.DataFrame) -> dict[str, np.ndarray]:
        found = {column.name: frame[column.name].to_numpy() for column in model.inputs}
        return found | ({same: found[same].astype(str)} if same else {})  # Compared as a level.

    spans = {name: span for name, span in model.domain.mixes.spans.items() if name != same}
    points, measured = columns(mixes), rows[model.target].to_numpy()
    tested = Mixes.of(columns(rows), measured, rows.index.to_numpy(), spans).stored()
    nearest, distance = tested.nearest(points)
    in_range = model.judge({name: mixes[name].to_numpy() for name in mixes.columns}).in_range
    if same:
        in_range &= tested.columns[same][nearest] == points[same]
        in_range &= tested.beyond_levels(points, distance) <= model.domain.radius
    return in_range, tested.rows[nearest]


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
