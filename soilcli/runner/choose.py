"""Choosing each model's run, trial and weights from finished tasks. No test row is looked at."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from soilcli.analysis.metrics import score
from soilcli.data.split import Partition
from soilcli.expression.graph import Expression, from_data, weighted_sum
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.ranking import mean_squared_error
from soilcli.runner.experiment import Study
from soilcli.runner.fit import Outcome
from soilcli.runner.plan import Task, trial_tasks, validation_folds
from soilcli.runner.store import Store
from soilcli.spec.models import ModelSpec, members_first


@dataclass(frozen=True)
class Fit:
    """One trial of a model on one partition: its kept run, and the kept run of each fold."""

    trial: int
    predicted: np.ndarray
    """For every row."""
    out_of_fold: np.ndarray
    """For every row; NaN for a row that no fold held out."""
    folds: list[np.ndarray]
    run_mses: list[float]
    seconds: float
    outcome: Outcome | None = None
    fold_outcomes: list[Outcome] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Choice:
    fit: Fit
    trials: list[dict[str, object]]
    """The rows of trials.csv."""


def choose(study: Study, partition: Partition, store: Store) -> dict[str, Choice]:
    """Return the chosen fit of each model, leaving out one for which no trial has finished."""
    folds = {model.name: own for model, own in validation_folds(study, partition)}
    chosen: dict[str, Choice] = {}
    for model in members_first(study.models):
        fits = (
            _blend(study, partition, model, trial, folds[model.name], chosen)
            if model.members
            else gather(study, partition, model, trial, folds[model.name], store)
            for trial in range(1, len(model.trials) + 1)
        )
        if choice := _best(study, partition, model, filter(None, fits)):
            chosen[model.name] = choice
    return {name: chosen[name] for name in study.models if name in chosen}


def gather(
    study: Study,
    partition: Partition,
    model: ModelSpec,
    trial: int,
    folds: list[np.ndarray],
    store: Store,
) -> Fit | None:
    """Return a trial's fit from the store, or None if any of its tasks failed."""
    kept: list[Outcome] = []
    run_mses: list[float] = []
    seconds = 0.0
    tasks: Iterable[Task] = trial_tasks(study, partition, model, trial, folds)
    for inner, runs in groupby(tasks, lambda task: task.id.inner):
        found = [store.get(task.id) for task in runs]
        outcomes = [outcome for outcome in found if outcome]
        if len(outcomes) < len(found):
            return None
        kept.append(min(outcomes, key=lambda outcome: outcome.standing))
        seconds += sum(outcome.seconds for outcome in outcomes)
        if inner is None:
            run_mses = [outcome.train_mse for outcome in outcomes]
    out_of_fold = np.full(len(partition.is_train), np.nan)
    for held, outcome in zip(folds, kept[1:], strict=True):
        out_of_fold[held] = outcome.predicted
    return Fit(trial, kept[0].predicted, out_of_fold, folds, run_mses, seconds, kept[0], kept[1:])


def expression_of(name: str, fits: dict[str, Fit]) -> Expression:
    fit = fits[name]
    if fit.outcome:
        return from_data(fit.outcome.expression)
    members = [expression_of(member, fits) for member in fit.weights]
    return weighted_sum(fit.weights.values(), members)


def _blend(
    study: Study,
    partition: Partition,
    model: ModelSpec,
    trial: int,
    folds: list[np.ndarray],
    chosen: dict[str, Choice],
) -> Fit | None:
    settings = model.trials[trial - 1].settings
    assert isinstance(settings, EnsembleSettings)
    if not chosen.keys() >= set(settings.members):
        return None
    members = [chosen[name].fit for name in settings.members]
    train, y = partition.is_train, study.dataset.y
    stacked = np.column_stack([member.out_of_fold for member in members])
    weights = settings.weights(stacked[train], y[train])
    predicted = _weighted(np.column_stack([member.predicted for member in members]), weights)
    out_of_fold = np.full(len(y), np.nan)
    for held in folds:  # A fold's own errors must not set the weights that it is scored with.
        rest = train & ~held
        out_of_fold[held] = _weighted(stacked[held], settings.weights(stacked[rest], y[rest]))
    named = dict(zip(settings.members, weights.tolist(), strict=True))
    error = mean_squared_error(y[train], predicted[train])
    return Fit(trial, predicted, out_of_fold, folds, [error], 0.0, weights=named)


def _weighted(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (members[:, weights > 0] * weights[weights > 0]).sum(axis=1)


def _best(
    study: Study, partition: Partition, model: ModelSpec, fits: Iterable[Fit]
) -> Choice | None:
    """Keep the fit of least validation error or, without validation, of least training error."""
    train = partition.is_train
    y = study.dataset.y[train]
    best, least, rows = None, np.inf, []
    for fit in fits:
        validated = bool(fit.folds and model.validation.folds)
        error = mean_squared_error(y, (fit.out_of_fold if validated else fit.predicted)[train])
        if best is None or error < least:
            best, least = fit, error
        scores = score(y, fit.predicted[train]).values
        rows.append(
            {
                "trial": fit.trial,
                **model.trials[fit.trial - 1].swept,
                "runs": len(fit.run_mses),
                **{metric: scores[metric] for metric in ("r2", "r", "mse")},
                "best_mse": min(fit.run_mses),
                "mean_mse": float(np.mean(fit.run_mses)),
                "validation_rmse": error**0.5 if validated else np.nan,
                "seconds": fit.seconds,
            }
        )
    if best is None:
        return None
    return Choice(best, [row | {"chosen": row["trial"] == best.trial} for row in rows])
