"""How the inputs of the tested rows depend on each other: totals, and curves along a dose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from soilcli.models.predictor import Columns

_MAX_ROWS = 500
_MAX_TERMS = 60  # Totals are sought among so many inputs, since the work grows with their cube.
_MAX_DRIVERS = 10
_USUAL_ROWS = 0.75  # A total must hold in this share of the rows. Others may be mistyped.
_CLOSE = 0.1  # A relation that is no total may leave this share of an input's scatter.
_MIN_EXPLAINED = 0.5  # An input follows the varied ones if they explain this share of its variance.
_SMOOTH = 0.9  # Above this share, its curve passes through every tested dose.
_MAX_KNOTS = 12
_SCATTERED_KNOTS = 4
_MAX_SMOOTH_KNOTS = 200


@dataclass(frozen=True)
class Total:
    """A weighted sum of inputs that is the same in the tested rows."""

    weights: dict[str, float]
    value: float
    scatter: float = 0.0
    """It is 0 for an exact total, whose weights are 1 or -1: shares, or PI = LL - PL."""

    def solved(self, name: str, mixes: Columns) -> np.ndarray:
        """Return the values of one input that keep the total."""
        rest = sum(weight * mixes[other] for other, weight in self.weights.items() if other != name)
        return np.round((self.value - rest) / self.weights[name], 10) + 0.0

    def without(self, name: str, other: Self) -> Self:
        """Return this total with an input replaced by what `other` gives for it."""
        factor = self.weights.get(name, 0.0) / other.weights[name]
        weights = {
            key: self.weights.get(key, 0.0) - factor * other.weights.get(key, 0.0)
            for key in self.weights | other.weights
        }
        weights = {key: weight for key, weight in weights.items() if weight and key != name}
        return type(self)(weights, self.value - factor * other.value, self.scatter)

    def gives(self, name: str, tested: pd.DataFrame) -> bool:
        return self.scatter <= _CLOSE * abs(self.weights[name]) * tested[name].std()


def find_totals(tested: pd.DataFrame) -> list[Total]:
    """Regress each numeric input on those before it. The exact totals come first."""
    rows = tested.loc[:, tested.isna().mean() < 0.5].dropna().drop_duplicates()
    rows = rows.iloc[:: 1 + len(rows) // _MAX_ROWS]
    independent: list[str] = []
    totals = []
    for name in rows.columns[rows.max() > rows.min()]:
        if len(rows) < len(independent) + 4 or len(independent) >= _MAX_TERMS:
            break
        total = _total(rows[[*independent, name]]) if independent else None
        if total:
            totals.append(total)
        if not total or total.scatter:
            independent.append(name)
    return sorted(totals, key=lambda total: total.scatter > 0)


def _total(rows: pd.DataFrame) -> Total | None:
    values = rows.to_numpy()
    mean, sd = values.mean(axis=0), values.std(axis=0)
    standard = (values - mean) / sd
    others, last = np.column_stack([standard[:, :-1], np.ones(len(rows))]), standard[:, -1]
    # Least absolute deviations, by reweighting, so that a mistyped row does not bend the fit.
    trust = np.ones(len(rows))
    for _ in range(30):
        slopes = np.linalg.lstsq(others * trust[:, None], last * trust)[0]
        errors = np.abs(last - others @ slopes)
        if np.median(errors) > 0.5:
            return None
        trust = np.maximum(errors, 1e-6) ** -0.5
    weights = np.append(-slopes[:-1] * sd[-1] / sd[:-1], 1.0)
    signs = np.round(weights)
    sums, used = values @ signs, signs != 0
    centre = float(np.median(sums))
    rounding = min(0.25 * sd[used].min(), 0.005 * np.abs(mean[used]).sum())
    deviation = np.quantile(np.abs(sums - centre), _USUAL_ROWS)
    if np.abs(signs).max() == 1 and deviation <= rounding:
        plain = next(d for d in range(12) if abs(round(centre, d) - centre) <= deviation + 1e-10)
        members = dict(zip(rows.columns[used], signs[used].tolist(), strict=True))
        return Total(members, round(centre, plain))
    sums = values @ weights
    scatter = float(sums.std() * np.sqrt(len(rows) / (len(rows) - len(weights))))
    by_name = dict(zip(rows.columns, weights.tolist(), strict=True))
    return Total(by_name, float(np.median(sums)), max(scatter, 1e-300))


@dataclass(frozen=True)
class Curve:
    """An input as a sum of one broken line for each varied input."""

    knots: dict[str, np.ndarray]
    heights: np.ndarray

    def at(self, mixes: Columns) -> np.ndarray:
        return _hats(self.knots, mixes) @ self.heights


def find_curve(name: str, varied: Sequence[str], tested: pd.DataFrame) -> Curve | None:
    """Return how an input moves with the varied ones, or nothing if it does not."""
    if not 1 <= len(varied) <= _MAX_DRIVERS:
        return None
    rows = tested[[*varied, name]].dropna()
    values = rows[name].to_numpy()
    if len(rows) < 4 or not np.ptp(values):
        return None
    drivers = {driver: rows[driver].to_numpy() for driver in varied}

    def fitted(count: int) -> tuple[Curve, float]:
        knots = dict(_knots(drivers, count))
        hats = _hats(knots, drivers)
        heights, _, rank, _ = np.linalg.lstsq(hats, values)
        free = len(rows) - rank
        left = np.sum((values - hats @ heights) ** 2) / free if free >= 2 else np.inf
        return Curve(knots, heights), 1 - left / values.var(ddof=1)

    most = int(np.clip(len(rows) // (2 * len(varied)), 2, _MAX_KNOTS))
    curve, explained = fitted(most)
    if explained >= _SMOOTH and len(varied) == 1:
        return fitted(_MAX_SMOOTH_KNOTS)[0]
    # In few rows, one of several inputs is easily explained by chance.
    chance = 1 - (len(rows) - len(curve.heights)) / (4 * len(curve.heights))
    if explained < np.clip(chance, _MIN_EXPLAINED, _SMOOTH):
        return None
    # Through scattered rows, many knots would draw the scatter.
    return curve if explained >= _SMOOTH else fitted(min(most, _SCATTERED_KNOTS))[0]


def _knots(drivers: Mapping[str, np.ndarray], count: int) -> Iterator[tuple[str, np.ndarray]]:
    for name, values in drivers.items():
        levels = np.unique(values)
        chosen = np.linspace(0, len(levels) - 1, min(count, len(levels))).round().astype(int)
        yield name, levels[chosen]


def _hats(knots: Mapping[str, np.ndarray], mixes: Columns) -> np.ndarray:
    """Return each knot's share in each mix, as (n_mixes, n_knots)."""
    return np.column_stack(
        [np.interp(mixes[name], at, unit) for name, at in knots.items() for unit in np.eye(len(at))]
    )
