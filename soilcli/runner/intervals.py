"""A fit's prediction intervals, from what its folds predicted."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from soilcli.analysis.conformal import WithheldRows, calibrate
from soilcli.analysis.input_effects import input_effects
from soilcli.data.split import Partition
from soilcli.models.fitted import FittedModel
from soilcli.models.interval import Interval, signs_of
from soilcli.models.mixes import Mixes
from soilcli.runner.trials import TrialFit

_DISTANCES: WeakKeyDictionary[Partition, dict[int, np.ndarray]] = WeakKeyDictionary()
"""All models with the same partition and number of folds share them."""


class Calibration:
    """The out-of-fold errors of one fit. It looks at no row outside the training part."""

    def __init__(self, fit: TrialFit) -> None:
        self.fit, self.is_train = fit, fit.plan.partition.is_train
        self.level, self.log = fit.plan.model.validation.level, fit.plan.model.logged
        self.dataset = fit.plan.setup.dataset
        self.columns = {name: c[self.is_train] for name, c in self.dataset.columns.items()}
        self.folds = [held[self.is_train] for held in fit.plan.folds]

    def interval(self, out_of_fold: np.ndarray | None = None) -> Interval | None:
        """`out_of_fold` replaces the fit's own predictions, for another equation of its front."""
        if not self.fit.validated:
            return None
        return calibrate(self._withheld(out_of_fold), self.level, self.log)

    def tested_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each training row's bounds, calibrated on the other folds alone."""
        lower, upper = np.full((2, self.is_train.sum()), np.nan)
        if not self.fit.validated:
            return lower, upper
        rows = self._withheld()
        for held in self.folds:
            if interval := calibrate(rows.take(~held), self.level, self.log):
                tested = rows.take(held)
                with np.errstate(all="ignore"):
                    margins = interval.calibrated(tested.signs)
                lower[held], upper[held] = interval.around(tested.predicted, margins)
        return lower, upper

    def _withheld(self, out_of_fold: np.ndarray | None = None) -> WithheldRows:
        fit, is_train = self.fit, self.is_train
        predicted = (fit.out_of_fold if out_of_fold is None else out_of_fold)[is_train]
        spread = fit.out_of_fold_spread[is_train]
        has_spread = out_of_fold is None and np.isfinite(spread[np.isfinite(predicted)]).all()
        has_spread = has_spread and _has_spread(fit)
        signs = signs_of(
            predicted, self._distances, spread if has_spread else None, self.columns, self.log
        )
        units = fit.plan.partition.groups[is_train]
        return WithheldRows(self.dataset.y[is_train], predicted, signs, units)

    @property
    def _distances(self) -> np.ndarray:
        """From each row to the nearest mix that its fold's model was fitted to."""
        by_count = _DISTANCES.setdefault(self.fit.plan.partition, {})
        if len(self.folds) not in by_count:
            by_count[len(self.folds)] = self._find_distances()
        return by_count[len(self.folds)]

    def _find_distances(self) -> np.ndarray:
        y = self.dataset.y[self.is_train]
        spans, distances = Mixes.spans_of(self.columns), np.zeros(len(y))
        for held in self.folds:
            given = {name: column[~held] for name, column in self.columns.items()}
            mixes = Mixes.of(given, y[~held], np.flatnonzero(~held), spans).stored()
            distances[held] = mixes.nearest({n: c[held] for n, c in self.columns.items()})[1]
        return distances


def _has_spread(fit: TrialFit) -> bool:
    """A blend has none if the members that have one end with no weight."""
    if fit.members:
        return any(_has_spread(fit.members[name]) for name, w in fit.weights.items() if w > 0)
    return bool(np.isfinite(fit.out_of_fold_spread).any())


def for_new_and_known_groups(main: Calibration, others: Sequence[TrialFit]) -> Interval | None:
    """Join the intervals of a cross-validation by group and one by mix, if the run has both.

    Beside a test part, another split would train on the test rows, so it is not used.
    """
    by_split = {fit.plan.partition.split: fit for fit in reversed([main.fit, *others])}
    new, known = by_split.get("new_group"), by_split.get("grouped") or by_split.get("random")
    if not (new and known and main.fit.plan.partition.folds) or main.dataset.groups is None:
        return main.interval()
    for_new, for_known = (
        (main if fit is main.fit else Calibration(fit)).interval() for fit in (new, known)
    )
    if not (for_new and for_known):
        return for_new
    if for_known.uses_spread and not _has_spread(main.fit):
        return for_new
    groups = sorted(set(main.dataset.groups.tolist()) - {""})
    return replace(for_new, known=replace(for_known, multiples=[]), groups=groups)


def with_interval(model: FittedModel, interval: Interval | None) -> FittedModel:
    """Return the model with this interval, widened for the errors that no fold can show."""
    if interval is None:
        return replace(model, interval=None)
    effects = list(input_effects(model, interval.log, interval.uses_spread))
    return replace(model, interval=replace(interval, effects=effects))
