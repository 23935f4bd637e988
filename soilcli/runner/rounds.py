"""Fitting in rounds, where the tasks of a round may depend on the results of the rounds before.

A target's rounds are a generator. It yields a round's tasks, and goes on once their results are
in the store. Each round follows from the stored results alone, so a resumed run walks through
the same rounds and fits only what is missing.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace
from itertools import groupby

from soilcli.data.split import all_rows
from soilcli.runner.choose import ChosenFit, TrialFit, choose, gather
from soilcli.runner.experiment import TargetSetup
from soilcli.runner.plan import FitTask, plan_models
from soilcli.runner.store import TaskStore


@dataclass(frozen=True)
class TargetFits:
    """All fits of one target. A model that failed is absent."""

    setup: TargetSetup
    by_partition: list[dict[str, ChosenFit]]
    refits: dict[str, TrialFit]


Rounds = Generator[list[FitTask], None, TargetFits]


def fit_rounds(setup: TargetSetup, store: TaskStore) -> Rounds:
    plans = list(plan_models(setup))
    yield [task for plan in plans for task in plan.all_tasks()]
    by_partition = [
        choose(partition_plans, store)
        for _, partition_plans in groupby(plans, lambda plan: id(plan.partition))
    ]
    refits = (yield from _refit(setup, by_partition[0], store)) if setup.refit else {}
    return TargetFits(setup, by_partition, refits)


def _refit(
    setup: TargetSetup, chosen: dict[str, ChosenFit], store: TaskStore
) -> Generator[list[FitTask], None, dict[str, TrialFit]]:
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
