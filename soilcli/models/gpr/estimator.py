"""`gpr` as an estimator: the mean of a bold Gaussian process and a cautious one."""

from dataclasses import replace
from typing import Any

import numpy as np

from soilcli.models.base import Regressor
from soilcli.models.ensemble.predictor import Ensemble
from soilcli.models.gpr.fitting import ProcessFit, fit_process
from soilcli.models.gpr.mixes import Specimens
from soilcli.models.gpr.outliers import fit_without_outliers
from soilcli.models.gpr.search import Prior
from soilcli.models.gpr.settings import GPRSettings
from soilcli.models.not_negative import NotNegative
from soilcli.models.predictor import GROUP
from soilcli.models.training import Solution, TrainingData, spans_decades

BOLD = Prior()
"""It follows a trend beyond the rows."""
CAUTIOUS = Prior(length=1.5, trend=1e-4, rough=0.5, warp_deviation=0.25)
"""Beyond the rows it levels off, and far away returns to their mean."""


class GPRRegressor(GPRSettings, Regressor):
    """Gaussian process regression, with a length for each input and a spread for each prediction.

    Once fitted, `outliers_` holds the positions of the training rows that it left out.
    """

    _scale_free = True
    _takes_gaps = True

    def _solve(
        self, settings: GPRSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        groups = {} if data.groups is None else {GROUP: data.groups}
        specimens = Specimens.of({**data.columns, **groups}, data.y)
        never_negative = not data.logged and data.y.min() >= 0
        bold_power, cautious_power = _powers(settings, data, never_negative)
        seed = int(rng.integers(2**31 - 1))

        def fit(rows: Specimens, power: float = bold_power, prior: Prior = BOLD) -> ProcessFit:
            prior = replace(
                prior,
                length=prior.length * settings.smoothness,
                rough_length=prior.rough_length * settings.smoothness,
                warp_deviation=prior.warp_deviation if settings.warp_inputs else None,
            )
            return fit_process(rows, power, prior, settings.max_steps, settings.max_rows, seed)

        kept = every = np.arange(len(data.y))
        if settings.outliers == "drop":
            bold, kept = fit_without_outliers(specimens, fit)
        else:
            bold = fit(specimens)
        cautious = fit(specimens.take(kept), cautious_power, CAUTIOUS)
        self.outliers_ = np.setdiff1d(every, kept)
        # The cautious process expects one scatter at every size, so its spread is not used.
        processes = bold.process, replace(cautious.process, has_spread=False)
        members = [NotNegative(process) if never_negative else process for process in processes]
        n_evaluations = bold.n_evaluations + cautious.n_evaluations
        return Solution(Ensemble.of([0.5, 0.5], members), n_evaluations)

    def predict(self, X: Any, groups: Any = None, return_std: bool = False) -> Any:
        """With `return_std`, also return the standard deviation expected of a new specimen."""
        columns = self._checked_columns(X, groups)
        predicted = self.predictor_.predict(columns)
        return (predicted, self.predictor_.spread(columns)) if return_std else predicted


def _powers(settings: GPRSettings, data: TrainingData, never_negative: bool) -> tuple[float, float]:
    """Return the powers of the target that the bold and the cautious process fit."""
    if settings.target_power == "auto":
        if not never_negative:
            return 1.0, 1.0
        return (0.0, 0.0) if spans_decades(data.y) else (0.5, 1.0)
    if settings.target_power != 1 and not never_negative:
        raise ValueError(
            f"target_power {settings.target_power:g} needs a target that is never negative and "
            f"has no other transform. Remove it for {data.target}."
        )
    return settings.target_power, settings.target_power
