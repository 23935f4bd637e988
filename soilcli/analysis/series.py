"""Predictions around one tested mix: along the dose at each age, and over a grid of two inputs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilcli.analysis.effects import Effect
from soilcli.analysis.links import Links
from soilcli.models.fitted import FittedModel
from soilcli.models.folds import mix_numbers

ENOUGH_DOSES = 3
"""So many measured values of an input show a curve."""

_CURVE_POINTS = 41
_GRID_POINTS = 25
_MAX_AGES = 6
_USUAL_AGE = 0.1  # The least share of the mixes.
_EXTREME = 0.03


@dataclass(frozen=True)
class MixSeries:
    model: FittedModel
    links: Links
    groups: pd.Series | None = None
    """The `split.group` of each row number."""

    def dose_curves(self, dose: str, age: str | None) -> Effect:
        varied = [dose, age] if age else [dose]
        base, series = self._largest(varied)
        doses = self.links.tested[dose].iloc[series].dropna().unique()[:_CURVE_POINTS]
        axes = {dose: np.union1d(self._evenly(dose, series, _CURVE_POINTS), doses)}
        if age:
            axes[age] = _ages(self.links.tested[age], series)
        return self._around(base, axes)

    def contour(self, x: str, y: str) -> Effect:
        base, series = self._largest([x, y])
        return self._around(base, {n: self._evenly(n, series, _GRID_POINTS) for n in (x, y)})

    def _evenly(self, name: str, series: np.ndarray, count: int) -> np.ndarray:
        """Span the series' own values, and all others but a few extreme ones."""
        tested = self.links.tested[name]
        usual = tested.quantile([_EXTREME, 1 - _EXTREME], "nearest")
        ends = pd.concat([usual, tested.iloc[series]])
        ends = ends if ends.nunique() > 1 else tested
        return np.linspace(ends.min(), ends.max(), count)

    def _largest(self, varied: list[str]) -> tuple[int, np.ndarray]:
        """Return the most typical mix of the series that tests most values of these inputs, and
        all of its mixes. The mixes of a series are equal in every input that is held."""
        mixes, tested = self.model.domain.mixes, self.links.tested
        swapped = {name: mixes.columns[name][::-1] for name in varied}
        move = self.links.move(varied)
        moving = [*varied, *move.others(mixes.columns, move.of(mixes.columns, swapped))]
        held = pd.DataFrame(mixes.columns).drop(columns=moving)
        numbers = mix_numbers(held) if len(held.columns) else np.zeros(len(mixes), dtype=int)
        known = tested[varied].notna().all(axis=1)
        counts = tested[varied].where(known).groupby(numbers).transform("nunique")
        shows_a_curve = counts[varied[0]].clip(upper=ENOUGH_DOSES) * known
        # A gap counts as far from the middle, so that a complete mix is preferred.
        distance = (((tested - tested.median()) / tested.std()) ** 2).fillna(9).sum(axis=1)
        base = int(np.lexsort((distance, -counts.prod(axis=1), -shows_a_curve))[0])
        return base, np.flatnonzero(numbers == numbers[base])

    def _around(self, base: int, axes: dict[str, np.ndarray]) -> Effect:
        (name, *other), model = axes, self.model
        grid = {n: v.ravel() for n, v in zip(axes, np.meshgrid(*axes.values()), strict=True)}
        mixes = model.domain.mixes.take(np.full(len(grid[name]), base))
        move, row = self.links.move(list(axes)), int(mixes.rows[0])
        moved = move.of(mixes.columns, grid)
        if model.group and self.groups is not None:
            moved[model.group] = np.full(len(mixes), self.groups[row])
        values = dict(zip(("value", "other_value"), grid.values(), strict=False))
        points = pd.DataFrame(values | model.predict(moved))
        return Effect(points, name, move.others(mixes.columns, moved), next(iter(other), None), row)


def _ages(tested: pd.Series, series: np.ndarray) -> np.ndarray:
    """Return the series' own ages and the table's usual ones, or three if ages are not set."""
    shares = tested.value_counts(normalize=True)
    if shares.iloc[:_MAX_AGES].sum() < 0.5:
        return np.unique(tested.quantile([0.1, 0.5, 0.9], "nearest"))
    in_series = tested.iloc[series].value_counts().index
    return np.sort(in_series.append(shares.index[shares >= _USUAL_AGE]).unique()[:_MAX_AGES])
