"""Accumulated local effects (Apley and Zhu 2020), with dependent inputs moved together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from soilcli.analysis.links import Links
from soilcli.analysis.uncertainty import half_widths, jackknife_errors
from soilcli.models.fitted import FittedModel
from soilcli.models.fold_model import FoldModel
from soilcli.models.predictor import Columns

_MAX_INTERVALS = 10
_STEPS = 3  # Each interval is crossed in so many steps, to show a curve between few tested levels.
_MAX_MOVED = 200
_MAX_FOLDS = 5


@dataclass(frozen=True)
class Effect:
    """Predictions along one input or two."""

    points: pd.DataFrame
    """`value`, `predicted`, `lower`, `upper` and `in_range`; for two inputs also `other_value`."""
    input: str
    moved: list[str]
    """The further inputs that move with it."""
    other: str | None = None
    row: int | None = None
    """The tested row that gives the inputs that are held."""


class LocalEffects:
    """With `logged`, effects are factors, and accumulate as logarithms."""

    def __init__(
        self, model: FittedModel, folds: Sequence[FoldModel], links: Links, logged: bool
    ) -> None:
        self._models = [model, *(replace(model, predictor=f.predictor) for f in folds[:_MAX_FOLDS])]
        self._n_folds, self._links, self._logged = len(folds), links, logged
        self._mixes = model.domain.mixes
        self._order = np.random.default_rng(0).permutation(len(self._mixes))
        some = self._mixes.take(self._order[:_MAX_MOVED]).columns
        self._means = np.array([self._predicted(each, some).mean() for each in self._models])

    def along(self, name: str) -> Effect | None:
        """Move the mixes of each interval across it, and add up the mean changes.

        Return nothing if a prediction is undefined.
        """
        tested = self._mixes.columns[name]
        knots = _knots(tested[~np.isnan(tested)])
        ends = list(pairwise(knots))
        shuffled, most = tested[self._order], _MAX_MOVED // len(ends)
        members = [self._order[(a <= shuffled) & (shuffled <= b)][:most] for a, b in ends]
        interval = np.repeat(np.arange(len(ends)), [len(each) for each in members])
        values = np.linspace(knots[:-1], knots[1:], _STEPS + 1)
        mixes = self._mixes.take(np.tile(np.concatenate(members), _STEPS + 1)).columns
        move = self._links.move([name])
        moved = move.of(mixes, {name: values[:, interval].ravel()})

        # Only the mixes that stay in range count, unless an interval has none.
        stays = self._models[0].judge(moved).in_range.reshape(_STEPS + 1, -1).all(axis=0)
        in_range = np.bincount(interval, stays) > 0
        counted = stays | ~in_range[interval]

        def curve(model: FittedModel, mean: float, steps: list[int]) -> np.ndarray:
            rows = {
                n: c.reshape(_STEPS + 1, -1)[steps][:, counted].ravel() for n, c in moved.items()
            }
            changes = np.diff(self._predicted(model, rows).reshape(len(steps), -1), axis=0)
            sums = np.array([np.bincount(interval[counted], change) for change in changes])
            y = np.append(0.0, (sums / np.bincount(interval[counted])).T.cumsum())
            at_knots = y[:: len(steps) - 1]
            return y - np.nanmean(np.interp(tested, knots, at_knots)) + mean

        x = np.append(knots[0], values[1:].T)
        with np.errstate(all="ignore"):
            y = curve(self._models[0], self._means[0], list(range(_STEPS + 1)))
            if not np.isfinite(y).all():
                return None
            margins = np.full(len(x), np.nan)
            if self._n_folds:
                folds = zip(self._models[1:], self._means[1:], strict=True)
                repeats = [curve(model, mean, [0, _STEPS]) for model, mean in folds]
                margins = np.interp(x, knots, half_widths(jackknife_errors(repeats, self._n_folds)))
            columns = {"predicted": y, "lower": y - margins, "upper": y + margins}
            columns = {key: self._in_units(column) for key, column in columns.items()}
        in_range = np.append(in_range[0], in_range.repeat(_STEPS))
        points = pd.DataFrame({"value": x, **columns, "in_range": in_range})
        return Effect(points, name, move.others(mixes, moved))

    def _predicted(self, model: FittedModel, rows: Columns) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.log(model.predicted(rows)) if self._logged else model.predicted(rows)

    def _in_units(self, values: np.ndarray) -> np.ndarray:
        if self._logged:
            return np.exp(values)
        return values.clip(min=0) if self._mixes.measured.min() >= 0 else values


def _knots(values: np.ndarray) -> np.ndarray:
    """Return tested values that part the mixes into intervals. Many equal values count as few."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) <= _MAX_INTERVALS + 1:
        return levels
    values = levels.repeat(np.minimum(counts, 1 + len(values) // _MAX_INTERVALS))
    return np.unique(np.quantile(values, np.linspace(0, 1, _MAX_INTERVALS + 1), method="nearest"))
