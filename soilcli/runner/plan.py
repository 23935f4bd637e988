"""The plan: a flat list of fits that depend on nothing but their own fields."""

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
from soilcli.runner.experiment import Experiment, Study
from soilcli.spec.models import ModelSpec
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

    def __str__(self) -> str:
        repeat = f"{self.split} split {self.repeat}" + (f".{self.fold}" if self.fold else "")
        rows = f"fold {self.inner}" if self.inner else "all training rows"
        return f"{self.target}, {self.model}, trial {self.trial}, {repeat}, {rows}, run {self.run}"

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Task:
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
        identity = json.dumps([self.experiment_seed, self.id._replace(trial=0)])
        return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:4])


def plan(experiment: Experiment) -> list[Task]:
    """Return every fit of an experiment, or refuse it if they are too many."""
    blocks = [
        (study, partition, model, folds)
        for study in experiment.studies
        for partition in study.partitions
        for model, folds in validation_folds(study, partition)
    ]
    count = sum(
        (len(folds) + 1) * trial.runs for _, _, model, folds in blocks for trial in model.trials
    )
    if count > MAX_TASKS:
        raise experiment.spec.document.error(
            ("models",),
            f"This makes {count:,} tasks, above the limit of {MAX_TASKS:,}. "
            "Use fewer trials, runs, repeats or folds.",
        )
    return [
        task
        for study, partition, model, folds in blocks
        for trial in range(1, len(model.trials) + 1)
        for task in trial_tasks(study, partition, model, trial, folds)
    ]


def validation_folds(
    study: Study, partition: Partition
) -> Iterator[tuple[ModelSpec, list[np.ndarray]]]:
    """Pair each model with the folds that it is validated on, which may be none.

    Folds are fitted only where something is taken from them: the first split's intervals and
    recommendation, a choice among trials, or the weights of an ensemble.
    """
    members = {member for model in study.models.values() for member in model.members}
    inner_folds = cache(partition.inner_folds)
    for model in study.models.values():
        count = model.validation.folds
        if model.name in members or model.members:
            count = count or Validation().folds
        elif partition is not study.partitions[0] and len(model.trials) == 1:
            count = 0
        yield model, inner_folds(count) if count else []


def trial_tasks(
    study: Study,
    partition: Partition,
    model: ModelSpec,
    trial: int,
    folds: list[np.ndarray],
) -> Iterator[Task]:
    """Yield a trial's runs on all training rows, then its runs on each fold."""
    if model.members:
        return
    dataset, settings = study.dataset, model.trials[trial - 1].settings
    seconds = settings.seconds(int(partition.is_train.sum()), len(dataset.columns))
    is_kept = partition is study.partitions[0] or partition.split == "all"
    place = (study.target, model.name, trial, partition.split, partition.repeat, partition.fold)
    for inner, held in [(None, None), *enumerate(folds, 1)]:
        for run in range(1, model.trials[trial - 1].runs + 1):
            task_id, keeps = TaskId(*place, inner, run), is_kept and not inner
            yield Task(
                task_id,
                model.type,
                settings,
                dataset,
                partition.is_train,
                held,
                study.seed,
                keeps,
                seconds,
            )
