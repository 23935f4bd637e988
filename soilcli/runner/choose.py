"""Choosing each model's run, trial and weights from finished tasks. No test row is looked at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from soilcli.analysis.metrics import score
from soilcli.models.ensemble.blending import Blend, blend, weighted
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.predictor import Predictor, load
from soilcli.models.ranking import best_run, mean_squared_error
from soilcli.results.values import TrialResult
from soilcli.runner.fit import FitResult
from soilcli.runner.plan import ModelPlan
from soilcli.runner.store import TaskStore


@dataclass(frozen=True)
class TrialFit:
    """One trial of a model on one partition: its kept run, and the kept run of each fold."""

    plan: ModelPlan
    trial: int
    predicted: np.ndarray
    """For every row."""
    out_of_fold: np.ndarray
    """For every row; NaN for a row that no fold held out."""
    run_mses: list[float]
    seconds: float = 0.0
    result: FitResult | None = None
    fold_results: list[FitResult] = field(default_factory=list)
    blend: Blend | None = None
    members: Mapping[str, "TrialFit"] = field(default_factory=dict)

    @property
    def validated(self) -> bool:
        return bool(self.plan.folds and self.plan.model.validation.folds)

    @property
    def mse(self) -> float:
        """The error that it is chosen by: out of fold or, without validation, of the fit."""
        is_train = self.plan.partition.is_train
        predicted = self.out_of_fold if self.validated else self.predicted
        return mean_squared_error(self.plan.setup.dataset.y[is_train], predicted[is_train])

    @property
    def weights(self) -> dict[str, float]:
        return (
            dict(zip(self.members, self.blend.weights.tolist(), strict=True)) if self.blend else {}
        )

    def predictor(self) -> Predictor:
        if self.blend:
            return self.blend.predictor([member.predictor() for member in self.members.values()])
        assert self.result
        return load(self.result.predictor)


@dataclass(frozen=True)
class ChosenFit:
    fit: TrialFit
    trials: list[TrialResult]


def choose(plans: Iterable[ModelPlan], store: TaskStore) -> dict[str, ChosenFit]:
    """Return the chosen fit of each model of one partition, if any of its trials has finished."""
    chosen: dict[str, ChosenFit] = {}
    for plan in plans:
        fits = (
            _blended(plan, trial, chosen) if plan.model.members else gather(plan, trial, store)
            for trial in plan.trial_numbers
        )
        if choice := _best_trial(filter(None, fits)):
            chosen[plan.model.name] = choice
    return chosen


def gather(plan: ModelPlan, trial: int, store: TaskStore) -> TrialFit | None:
    """Return a trial's fit from the store, or None if any of its tasks failed."""
    runs_by_fold = []
    for _, tasks in groupby(plan.tasks(trial), lambda task: task.id.inner):
        found = [store.get(task.id) for task in tasks]
        runs_by_fold.append([result for result in found if result])
        if len(runs_by_fold[-1]) < len(found):
            return None
    kept, *fold_results = (best_run(runs, [r.sort_key for r in runs]) for runs in runs_by_fold)
    out_of_fold = np.full(len(kept.predicted), np.nan)
    for held, result in zip(plan.folds, fold_results, strict=True):
        out_of_fold[held] = result.predicted
    run_mses = [result.sort_key.train_mse for result in runs_by_fold[0]]
    seconds = sum(result.seconds for runs in runs_by_fold for result in runs)
    return TrialFit(plan, trial, kept.predicted, out_of_fold, run_mses, seconds, kept, fold_results)


def _blended(plan: ModelPlan, trial: int, chosen: Mapping[str, ChosenFit]) -> TrialFit | None:
    settings = plan.model.trials[trial - 1].settings
    assert isinstance(settings, EnsembleSettings)
    if not chosen.keys() >= set(settings.members):
        return None
    members = {name: chosen[name].fit for name in settings.members}
    is_train, y = plan.partition.is_train, plan.setup.dataset.y
    found = blend(settings, [fit.out_of_fold for fit in members.values()], y, plan.folds)
    predicted = weighted(np.column_stack([m.predicted for m in members.values()]), found.weights)
    error = mean_squared_error(y[is_train], predicted[is_train])
    return TrialFit(
        plan, trial, predicted, found.out_of_fold, [error], blend=found, members=members
    )


def _best_trial(fits: Iterable[TrialFit]) -> ChosenFit | None:
    """Keep the fit of least error. Only one is held at a time, since a sweep may have thousands."""
    best, trials = None, []
    for fit in fits:
        if best is None or fit.mse < best.mse:
            best = fit
        is_train = fit.plan.partition.is_train
        trials.append(
            TrialResult(
                number=fit.trial,
                swept=fit.plan.model.trials[fit.trial - 1].swept,
                scores=score(fit.plan.setup.dataset.y[is_train], fit.predicted[is_train]).values,
                run_mses=fit.run_mses,
                validation_rmse=fit.mse**0.5 if fit.validated else np.nan,
                seconds=fit.seconds,
                chosen=False,
            )
        )
    if best is None:
        return None
    return ChosenFit(best, [replace(t, chosen=t.number == best.trial) for t in trials])
