"""A run from start to end. Each stage takes the values of the stage before and returns new ones."""

import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any

from soilcli.folder.run import Run
from soilcli.models.registry import MODEL_TYPES
from soilcli.report.figure_job import FAMILIES, FIGURES_MODULE
from soilcli.results.finding import Finding
from soilcli.results.values import TargetResults
from soilcli.runner.auditing import audit_experiment
from soilcli.runner.cluster import Cluster
from soilcli.runner.experiment import Experiment, TargetSetup
from soilcli.runner.explain import explain, explain_tasks, joined
from soilcli.runner.fit import attempt
from soilcli.runner.kernels import compile_engine, engines_to_compile
from soilcli.runner.locked_folder import LockedRunFolder
from soilcli.runner.observer import Observer
from soilcli.runner.plan import FitTask
from soilcli.runner.pool import WorkerPool, import_ahead
from soilcli.runner.rounds import TargetFits, fit_rounds, side_by_side
from soilcli.runner.select import select
from soilcli.runner.write import write_audit, write_results

_MANY_ROWS = 500
_MANY_INPUTS = 30

_Queued = tuple[LockedRunFolder, FitTask]


@dataclass(frozen=True, eq=False)
class Job:
    """A prepared experiment and its folder."""

    experiment: Experiment
    folder: LockedRunFolder


@dataclass(frozen=True)
class Pipeline:
    pool: WorkerPool
    cluster: Cluster | None
    observer: Observer

    def run(self, jobs: Sequence[Job]) -> None:
        """Do what each job lacks. Their fits share one queue, and one's failure stops no other."""
        types = {m.type for j in jobs for s in j.experiment.targets for m in s.models.values()}
        n_fits = 0 if self.cluster else sum(job.folder.record.tasks for job in jobs)
        with self.pool.importing((MODEL_TYPES[name].module for name in types), n_fits):
            findings = {job: self._audit(job) for job in jobs}
            import_ahead(["scipy.optimize"])
        with _timed("fit", jobs):
            fits = self._fit_in_rounds(jobs)
        for job in jobs:
            with _recording_failure(job, "results"):
                with _timed("explain", [job]):
                    pool = self._pool_after_fits(job, drawing=False)
                    selected = _select(job, fits.pop(job), findings[job], pool)
                    explained = self._explain(job.folder, selected, pool)
                with _timed("report", [job]):
                    self._write(job, explained)
            job.folder.finish()

    def _audit(self, job: Job) -> list[Finding]:
        findings: list[Finding] = []
        with _timed("audit", [job]), _recording_failure(job, "audit"):
            findings = audit_experiment(job.experiment, self.observer)
            write_audit(job.folder.path, findings)
            self.observer.audited(findings)
        return findings

    def _fit_in_rounds(self, jobs: Sequence[Job]) -> dict[Job, list[TargetFits]]:
        """Fit the next round of every target side by side, until none has another."""
        fits: dict[Job, dict[str, TargetFits]] = {job: {} for job in jobs}

        def rounds_of(job: Job, setup: TargetSetup) -> Generator[list[_Queued], None, None]:
            rounds = fit_rounds(setup, job.folder.store)
            with _recording_failure(job, f"{setup.target}, choosing among the fits"):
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

    def _pool_after_fits(self, job: Job, drawing: bool) -> WorkerPool:
        """Return fresh workers where those that hold the engines would take a run past 1 GB."""
        datasets = [setup.dataset for setup in job.experiment.targets]
        is_large = any(len(d.y) > _MANY_ROWS or len(d.columns) > _MANY_INPUTS for d in datasets)
        if is_large or (drawing and job.experiment.spec.config.figures):
            return WorkerPool(self.pool.jobs, "reporting")
        return self.pool

    def _explain(
        self, folder: LockedRunFolder, targets: list[TargetResults], pool: WorkerPool
    ) -> list[TargetResults]:
        self.observer.stage("Explaining and exporting", [])
        run = Run(folder.path, folder.record)
        tasks = [
            ((results.target, model.name), task)
            for results in targets
            # The recommended model has the most to explain, so it starts first.
            for model in sorted(results.models, key=lambda m: results.ranking.index(m.name))
            for task in explain_tasks(model, results, run.model_path(results.target, model.name))
        ]
        with pool.running(explain, (task for _, task in tasks)) as outcomes:
            import_ahead(["soilcli.report.build"])
        parts = defaultdict(list)
        for ((target, name), _), outcome in zip(tasks, outcomes, strict=True):
            if isinstance(outcome, str):
                folder.fail(target, name, f"{target}, {name}, exports and sensitivity", outcome)
            else:
                parts[target, name].append(outcome)
        return [
            replace(
                results,
                models=[
                    replace(m, explanation=joined(parts[results.target, m.name]))
                    for m in results.models
                ],
            )
            for results in targets
        ]

    def _write(self, job: Job, targets: list[TargetResults]) -> None:
        from soilcli.report.build import write_report

        self.observer.stage("Writing the report", [])
        drawn, pool = job.experiment.spec.config.figures, self._pool_after_fits(job, drawing=True)
        with pool.importing([FIGURES_MODULE], len(FAMILIES) * len(targets) * drawn):
            write_results(job.folder, targets)
        write_report(Run(job.folder.path, job.folder.final_record()), pool.running)


def _select(
    job: Job, fits: list[TargetFits], findings: list[Finding], pool: WorkerPool
) -> list[TargetResults]:
    """Meanwhile, the workers get ready to explain."""
    n_models = sum(len(each.setup.models) for each in fits)
    with pool.importing([explain.__module__, "soilcli.exports.excel"], n_models):
        return [select(job.experiment, each, findings) for each in fits]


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


@contextmanager
def _timed(stage: str, jobs: Sequence[Job]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    for job in jobs:
        job.folder.add_time(stage, seconds)


@contextmanager
def _recording_failure(job: Job, step: str) -> Iterator[None]:
    """Record a fault in one job's step and go on. A fault of the disk stops every job."""
    try:
        yield
    except OSError:
        raise
    except Exception:
        job.folder.fail("", "", step, traceback.format_exc())
