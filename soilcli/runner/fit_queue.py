"""Giving the fits of all jobs to the workers, round by round, and storing their results."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

from soilcli.runner.cluster import Cluster
from soilcli.runner.experiment import TargetSetup
from soilcli.runner.fit import attempt
from soilcli.runner.job import Job
from soilcli.runner.kernels import compile_engine, engines_to_compile
from soilcli.runner.locked_folder import LockedRunFolder
from soilcli.runner.observer import Observer
from soilcli.runner.plan import FitTask
from soilcli.runner.pool import WorkerPool
from soilcli.runner.rounds import TargetFits, fit_rounds, side_by_side

_Queued = tuple[LockedRunFolder, FitTask]


@dataclass(frozen=True)
class FitQueue:
    pool: WorkerPool
    cluster: Cluster | None
    observer: Observer

    def fit_in_rounds(self, jobs: Sequence[Job]) -> dict[Job, list[TargetFits]]:
        """Fit the next round of every target side by side, until none has another."""
        fits: dict[Job, dict[str, TargetFits]] = {job: {} for job in jobs}

        def rounds_of(job: Job, setup: TargetSetup) -> Generator[list[_Queued], None, None]:
            rounds = fit_rounds(setup, job.folder.store)
            with job.recording_failure(f"{setup.target}, choosing among the fits"):
                try:
                    while True:
                        yield [(job.folder, task) for task in next(rounds)]
                except StopIteration as end:
                    fits[job][setup.target] = end.value

        for tasks in side_by_side(rounds_of(j, s) for j in jobs for s in j.experiment.targets):
            self._fit(tasks)
        return {
            job: [done[setup.target] for setup in job.experiment.targets if setup.target in done]
            for job, done in fits.items()
        }

    def _fit(self, tasks: list[_Queued]) -> None:
        missing = [(folder, task) for folder, task in tasks if not folder.store.get(task.id)]
        missing.sort(key=lambda pair: -pair[1].seconds)
        if not missing:
            return
        if self.cluster and not self.cluster.threads:
            self.observer.notice("The scheduler has no workers yet. The run waits for one.")
        engines = engines_to_compile({task.type for _, task in missing}, bool(self.cluster))
        if engines:
            self.observer.stage(f"Compiling {', '.join(engines)} (only once)", [])
            # The other models are fitted meanwhile, if there is a worker for them.
            meanwhile = [pair for pair in missing if pair[1].type not in engines]
            if not self.cluster and self.pool.jobs == 1:
                meanwhile = []
            # Always in workers: the compiler cannot be interrupted, and a worker can be killed.
            workers = self.cluster or WorkerPool(max(2, self.pool.jobs))
            _fit_and_store(workers, meanwhile, Observer(), engines)
            missing = [pair for pair in missing if pair[1].type in engines or not meanwhile]
        self.observer.stage("Fitting", [task.seconds for _, task in missing])
        _fit_and_store(self.cluster or self.pool, missing, self.observer)


def _fit_and_store(
    workers: WorkerPool | Cluster,
    fits: list[_Queued],
    observer: Observer,
    engines: Sequence[str] = (),
) -> None:
    """Store each result as soon as it exists. Engines to compile go first in the queue."""
    queue: list[Callable[[], Any]] = [partial(compile_engine, name) for name in engines]
    queue += [partial(attempt, task) for _, task in fits]
    with closing(workers.as_completed(call, queue)) as results:
        for position, result in results:
            if position < len(engines):
                continue
            folder, task = fits[position - len(engines)]
            if isinstance(result, str):
                folder.fail(task.id.target, task.id.model, str(task.id), result)
            else:
                folder.store.put(task.id, result)
            observer.advance(task.seconds)
