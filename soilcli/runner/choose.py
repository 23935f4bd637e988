"""Choosing among a model's trials. No row has a say in a choice that it then tests."""

from dataclasses import dataclass, replace

import numpy as np

from soilcli.analysis.metrics import score
from soilcli.results.values import TrialResult
from soilcli.runner.trials import TrialFit


@dataclass(frozen=True)
class ChosenFit:
    fit: TrialFit
    """Where the folds are the test, each is predicted by the trial that the other folds chose."""
    trials: list[TrialResult]


class TrialChoice:
    """Keeps the fits of least error. It holds no others, since a sweep may have thousands."""

    def __init__(self) -> None:
        self._best: dict[int | None, tuple[float, TrialFit]] = {}  # By the fold that is left out.
        self._trials: list[TrialResult] = []

    def add(self, fit: TrialFit) -> None:
        blind_to = fit.plan.model.trials[fit.trial - 1].blind_to
        tested_folds = range(len(fit.plan.partition.folds)) if blind_to is None else [blind_to]
        for fold in (None, *tested_folds):
            error = fit.mse(without=fold)
            if fold not in self._best or error < self._best[fold][0]:
                self._best[fold] = error, fit
        self._trials.append(_trial_result(fit))

    def chosen(self) -> ChosenFit | None:
        if not (best := self._best):
            return None
        fit = best[None][1]
        if folds := fit.plan.partition.folds:
            fit = _with_folds_of(fit, [best.get(k, best[None])[1] for k in range(len(folds))])
        return ChosenFit(fit, [replace(t, chosen=t.number == fit.trial) for t in self._trials])


def _with_folds_of(fit: TrialFit, winners: list[TrialFit]) -> TrialFit:
    """Take each fold's predictions from the trial that won without that fold."""
    folds = fit.plan.folds
    return replace(
        fit,
        out_of_fold=np.select(folds, [winner.out_of_fold for winner in winners]),
        out_of_fold_spread=np.select(folds, [winner.out_of_fold_spread for winner in winners]),
        fold_results=[w.fold_results[k] for k, w in enumerate(winners) if w.fold_results],
    )


def _trial_result(fit: TrialFit) -> TrialResult:
    is_train = fit.plan.partition.is_train
    return TrialResult(
        number=fit.trial,
        swept=fit.plan.model.trials[fit.trial - 1].swept,
        scores=score(fit.plan.setup.dataset.y[is_train], fit.predicted[is_train]).values,
        run_mses=fit.run_mses,
        validation_rmse=fit.mse() ** 0.5 if fit.validated else np.nan,
        seconds=fit.seconds,
        chosen=False,
    )
