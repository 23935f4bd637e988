"""The plan: which models are fitted on which rows, as tasks that depend on their fields alone."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from soilcli.data.dataset import Dataset
from soilcli.data.split import Partition
from soilcli.models.settings import Settings
from soilcli.runner.experiment import Experiment, TargetSetup
from soilcli.spec.models import ModelSpec, members_first
from soilcli.spec.schema import Validation

MAX_TASKS = 500_000


class TaskId(NamedTuple):
    target: str
    model: str
    trial: int
    split: str
    repeat: int
    fold: int | None
    inner: int | None
    """The validation fold that is held out; None for the fit on all training rows."""
    run: int
    proposal: str = ""
    """The settings that a search proposed. After a failure, a resumed search may propose others."""

    def __str__(self) -> str:
        repeat = f"{self.split} split {self.repeat}" + (f".{self.fold}" if self.fold else "")
        rows = f"fold {self.inner}" if self.inner else "all training rows"
        return f"{self.target}, {self.model}, trial {self.trial}, {repeat}, {rows}, run {self.run}"

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class FitTask:
    id: TaskId
    type: str
    settings: Settings
    dataset: Dataset
    training_part: np.ndarray
    held_out: np.ndarray | None
    """The validation fold: the rows of the training part that are predicted and not fitted."""
    experiment_seed: int
    keeps_model: bool
    seconds: float
    """An estimate."""

    @property
    def seed(self) -> int:
        """The same for every trial, so that a trial's result does not depend on its position."""
        identity = json.dumps([self.experiment_seed, self.id._replace(trial=0)[:-1]])
        return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:4])


@dataclass(frozen=True)
class ModelPlan:
    """One model on one partition of a target's rows."""

    setup: TargetSetup
    partition: Partition
    model: ModelSpec
    folds: list[np.ndarray]
    """The folds of the training rows that it is validated on, which may be none."""

    @property
    def trial_numbers(self) -> range:
        return range(1, len(self.model.trials) + 1)

    @property
    def n_tasks(self) -> int:
        copies = self.model.tuning.trials if self.model.tuning else 1
        return (len(self.folds) + 1) * copies * sum(trial.runs for trial in self.model.trials)

    @property
    def fits_training_part(self) -> bool:
        """A further cross-validation of all rows needs only its folds."""
        return not self.partition.folds or self.partition is self.setup.partitions[0]

    def all_tasks(self) -> Iterator[FitTask]:
        return (task for trial in self.trial_numbers for task in self.tasks(trial))

    def tasks(self, trial_number: int) -> Iterator[FitTask]:
        """Yield a trial's runs on all training rows, then on each fold. An ensemble has none."""
        setup, partition, model = self.setup, self.partition, self.model
        if model.members:
            return
        trial = model.trials[trial_number - 1]
        seconds = trial.settings.seconds(int(partition.is_train.sum()), len(setup.dataset.columns))
        is_stored = partition is setup.partitions[0] or partition.split == "all"
        place = (partition.split, partition.repeat, partition.fold)
        proposal = repr(trial.swept) if model.tuning else ""
        whole = [(None, None)] if self.fits_training_part else []
        for inner, held in [*whole, *enumerate(self.folds, 1)]:
            for run in range(1, trial.runs + 1):
                yield FitTask(
                    id=TaskId(setup.target, model.name, trial_number, *place, inner, run, proposal),
                    type=model.type,
                    settings=trial.settings,
                    dataset=setup.dataset,
                    training_part=partition.is_train,
                    held_out=held,
                    experiment_seed=setup.seed,
                    keeps_model=is_stored,
                    seconds=seconds,
                )


def plan(experiment: Experiment) -> list[FitTask]:
    """Return an experiment's tasks, or refuse them if they are too many.

    A search has proposed no trial yet, so its first trial stands in for each of them.
    """
    plans = [model_plan for setup in experiment.targets for model_plan in plan_models(setup)]
    if (count := sum(model_plan.n_tasks for model_plan in plans)) > MAX_TASKS:
        raise experiment.spec.document.error(
            ("models",),
            f"This makes {count:,} tasks, above the limit of {MAX_TASKS:,}. "
            "Use fewer trials, runs, repeats or folds.",
        )
    return [
        task
        for model_plan in plans
        for _ in range(model_plan.model.tuning.trials if model_plan.model.tuning else 1)
        for task in model_plan.all_tasks()
    ]


def plan_models(setup: TargetSetup) -> Iterator[ModelPlan]:
    """Yield each model on each partition, the members of an ensemble before it.

    Beside a test part, folds are fitted only where something is taken from them: the first split's
    intervals and recommendation, a choice among trials, or the weights of an ensemble.
    """
    members = {member for model in setup.models.values() for member in model.members}
    for partition in setup.partitions:
        inner_folds = cache(partition.inner_folds)
        for model in members_first(setup.models):
            if partition.folds:
                yield ModelPlan(setup, partition, model, partition.folds)
                continue
            count = model.validation.folds
            if model.name in members or model.members:
                count = count or Validation().folds
            elif partition is not setup.partitions[0] and not model.has_choice:
                count = 0
            yield ModelPlan(setup, partition, model, inner_folds(count) if count else [])
