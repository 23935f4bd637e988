"""Fitting in rounds, where the tasks of a round may depend on the results of the rounds before.

Rounds are a generator. It yields a round's tasks, goes on once their results are in the store,
and returns what it has made of them. Each round follows from the stored results alone, so a
resumed run walks through the same rounds and fits only what is missing.
"""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import TypeVar

from soilcli.data.split import all_rows
from soilcli.runner.choose import ChosenFit, TrialChoice
from soilcli.runner.experiment import TargetSetup
from soilcli.runner.plan import FitTask, ModelPlan, plan_models
from soilcli.runner.store import TaskStore
from soilcli.runner.trials import TrialFit, blended, gather
from soilcli.runner.tuning import tune

T = TypeVar("T")
R = TypeVar("R")
Rounds = Generator[list[FitTask], None, R]


@dataclass(frozen=True)
class TargetFits:
    """All fits of one target. A model that failed is absent."""

    setup: TargetSetup
    by_partition: list[dict[str, ChosenFit]]
    refits: dict[str, TrialFit]


def fit_rounds(setup: TargetSetup, store: TaskStore) -> Rounds[TargetFits]:
    partitions = groupby(plan_models(setup), lambda plan: id(plan.partition))
    by_partition = yield from side_by_side([_partition(list(p), store) for _, p in partitions])
    refits = (yield from _refit(setup, by_partition[0], store)) if setup.refit else {}
    return TargetFits(setup, by_partition, refits)


def side_by_side(
    all_rounds: Iterable[Generator[list[T], None, R]],
) -> Generator[list[T], None, list[R]]:
    """Yield the next round of each of them as one round, and return their results in order."""
    waiting, results = dict(enumerate(all_rounds)), {}
    while waiting:
        tasks: list[T] = []
        for position, rounds in list(waiting.items()):
            try:
                tasks += next(rounds)
            except StopIteration as end:
                results[position] = end.value
                del waiting[position]
        if tasks:
            yield tasks
    return [results[position] for position in range(len(results))]


def _partition(plans: list[ModelPlan], store: TaskStore) -> Rounds[dict[str, ChosenFit]]:
    """Fit the models of one partition, and then blend its ensembles from them."""
    fitted = [plan for plan in plans if not plan.model.members]
    choices = yield from side_by_side(_model(p, partial(gather, store=store)) for p in fitted)
    chosen = {choice.fit.plan.model.name: choice for choice in choices if choice}
    for plan in plans:
        if plan.model.members:
            fits = {name: choice.fit for name, choice in chosen.items()}
            if choice := (yield from _model(plan, partial(blended, fits=fits))):
                chosen[plan.model.name] = choice
    return chosen


def _model(
    plan: ModelPlan, fit_of: Callable[[ModelPlan, int], TrialFit | None]
) -> Rounds[ChosenFit | None]:
    choice = TrialChoice()

    def finish(plan: ModelPlan, trial: int) -> TrialFit | None:
        if fit := fit_of(plan, trial):
            choice.add(fit)
        return fit

    yield list(plan.all_tasks())
    for trial in plan.trial_numbers:
        finish(plan, trial)
    if plan.model.tuning:
        yield from tune(plan, finish)
    return choice.chosen()


def _refit(
    setup: TargetSetup, chosen: dict[str, ChosenFit], store: TaskStore
) -> Rounds[dict[str, TrialFit]]:
    """Fit each model's chosen trial on all rows. An ensemble keeps its weights."""
    partition = all_rows(setup.partitions[0])
    fits = {name: choice.fit for name, choice in chosen.items()}
    plans = {name: replace(fit.plan, partition=partition, folds=[]) for name, fit in fits.items()}
    yield [task for name, fit in fits.items() for task in plans[name].tasks(fit.trial)]
    refits: dict[str, TrialFit] = {}
    for name, fit in fits.items():
        if not fit.members:
            if refit := gather(plans[name], fit.trial, store):
                refits[name] = refit
        elif refits.keys() >= fit.members.keys():
            members = {member: refits[member] for member in fit.members}
            refits[name] = replace(fit, plan=plans[name], members=members)
    return refits
