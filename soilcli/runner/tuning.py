"""`tune`: an Optuna search whose trials are fitted in rounds."""

import warnings
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from soilcli.errors import SettingError
from soilcli.runner.plan import FitTask, ModelPlan
from soilcli.runner.trials import TrialFit
from soilcli.spec.models import Trial
from soilcli.spec.schema import SettingRange

ROUND_SIZE = 5
"""Trials that are proposed together. It is fixed, so that no result depends on `--jobs`."""
_RANDOM_TRIALS = 10


def tune(
    plan: ModelPlan, finish: Callable[[ModelPlan, int], TrialFit | None]
) -> Generator[list[FitTask], None, None]:
    """Yield the rounds after the first trial, which is the model as the config gives it.

    `finish` is called once for each trial, when its tasks are done. Where the folds are also the
    test, each fold has a search of its own that never sees that fold's errors, and they take turns.
    """
    tuning, start = plan.model.tuning, plan.model.trials[0]
    assert tuning and tuning.space
    blind_folds: list[int | None] = [None]
    if plan.partition.folds:
        blind_folds = list(range(len(plan.folds)))
    searches = [
        _ParzenSearch(tuning.space, plan.partition.seed + i) for i in range(len(blind_folds))
    ]
    asked = 1
    while asked < tuning.trials:
        proposals = []
        size = ROUND_SIZE if asked > 1 else _RANDOM_TRIALS - 1
        for number in range(asked, min(asked + size, tuning.trials)):
            turn = number % len(searches)
            values = searches[turn].ask()
            with suppress(SettingError):  # Values that are each valid may contradict each other.
                trial = start.with_values(values, plan.model.type)
                steered = asked > 1 and blind_folds[turn] is not None
                proposals.append(replace(trial, blind_to=blind_folds[turn]) if steered else trial)
        first, asked = len(plan.model.trials) + 1, asked + size
        plan = replace(plan, model=replace(plan.model, trials=[*plan.model.trials, *proposals]))
        yield [task for n in range(first, first + len(proposals)) for task in plan.tasks(n)]
        for number, trial in enumerate(proposals, first):
            fit = finish(plan, number)
            for search, fold in zip(searches, blind_folds, strict=True):
                search.tell(trial, fit.mse(without=fold) if fit else np.inf)


class _ParzenSearch:
    """Optuna's tree-structured Parzen estimator, which may be told of trials it did not ask for."""

    def __init__(self, space: dict[str, list[Any] | SettingRange], seed: int) -> None:
        import optuna  # It takes half a second to import.

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._optuna, self._space = optuna, space
        self._distributions = {name: self._distribution(space[name]) for name in space}
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=_RANDOM_TRIALS - 1)
        self._study = optuna.create_study(sampler=sampler)

    def ask(self) -> dict[str, Any]:
        with warnings.catch_warnings(action="ignore"):
            trial = self._study.ask(self._distributions)
        self._study.tell(trial, state=self._optuna.trial.TrialState.FAIL)  # `tell` adds it anew.
        return {
            name: values[trial.params[name]] if isinstance(values, list) else trial.params[name]
            for name, values in self._space.items()
        }

    def tell(self, trial: Trial, error: float) -> None:
        params = {
            name: values.index(trial.swept[name]) if isinstance(values, list) else trial.swept[name]
            for name, values in self._space.items()
        }
        create = self._optuna.trial.create_trial
        self._study.add_trial(create(params=params, distributions=self._distributions, value=error))

    def _distribution(self, values: list[Any] | SettingRange) -> Any:
        kinds = self._optuna.distributions
        if isinstance(values, list):  # By position, since a choice may itself be a list.
            return kinds.CategoricalDistribution(range(len(values)))
        if isinstance(values.low, int) and isinstance(values.high, int):
            return kinds.IntDistribution(values.low, values.high, log=values.log)
        return kinds.FloatDistribution(values.low, values.high, log=values.log)
