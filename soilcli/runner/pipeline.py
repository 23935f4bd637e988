"""A run from start to end. Each stage takes the values of the stage before and returns new ones."""

import time
import traceback
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from soilcli.folder.run import Run
from soilcli.results.finding import Finding
from soilcli.results.values import TargetResults
from soilcli.runner.auditing import audit_experiment
from soilcli.runner.cluster import Cluster
from soilcli.runner.experiment import Experiment, TargetSetup
from soilcli.runner.explain import ExplainTask, explain
from soilcli.runner.fit import attempt
from soilcli.runner.kernels import compile_kernels
from soilcli.runner.locked_folder import LockedRunFolder
from soilcli.runner.observer import Observer
from soilcli.runner.plan import FitTask
from soilcli.runner.pool import WorkerPool
from soilcli.runner.rounds import TargetFits, fit_rounds, side_by_side
from soilcli.runner.select import select
from soilcli.runner.write import write_audit, write_results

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
        findings = {job: self._audit(job) for job in jobs}
        with _timed("fit", jobs):
            fits = self._fit_in_rounds(jobs)
        for job in jobs:
            with _recording_failure(job, "results"):
                with _timed("explain", [job]):
                    selected = [select(job.experiment, f, findings[job]) for f in fits.pop(job)]
                    write_results(job.folder, self._explain(job.folder, selected))
                with _timed("report", [job]):
                    self._write_report(job)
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
        queue = [task for _, task in missing]
        if self.cluster and not self.cluster.threads:
            self.observer.notice("The scheduler has no workers yet. The run waits for one.")
        compile_kernels(queue, self.cluster, self.observer)
        self.observer.stage("Fitting", [task.seconds for task in queue])
        with closing((self.cluster or self.pool).as_completed(attempt, queue)) as results:
            for position, result in results:
                folder, task = missing[position]
                if isinstance(result, str):
                    folder.fail(task.id.target, task.id.model, str(task.id), result)
                else:
                    folder.store.put(task.id, result)
                self.observer.advance(task.seconds)

    def _explain(
        self, folder: LockedRunFolder, targets: list[TargetResults]
    ) -> list[TargetResults]:
        self.observer.stage("Explaining and exporting", [])
        run = Run(folder.path, folder.record)
        tasks = {
            (results.target, model.name): ExplainTask.of(
                model, results, run.model_path(results.target, model.name)
            )
            for results in targets
            # The recommended model has the most to explain, so it starts first.
            for model in sorted(results.models, key=lambda m: results.ranking.index(m.name))
        }
        found = {}
        for (target, name), result in zip(
            tasks, self.pool.map(explain, tasks.values()), strict=True
        ):
            if isinstance(result, str):
                folder.fail(target, name, f"{target}, {name}, exports and sensitivity", result)
            else:
                found[target, name] = result
        return [
            replace(
                results,
                models=[
                    replace(m, explanation=found.get((results.target, m.name), m.explanation))
                    for m in results.models
                ],
            )
            for results in targets
        ]

    def _write_report(self, job: Job) -> None:
        from soilcli.report.build import write_report

        self.observer.stage("Writing the report", [])
        # Draw in fresh workers: reusing the fitting workers takes 50 % more memory.
        drawn = job.experiment.spec.config.figures
        pool = WorkerPool(self.pool.jobs, "drawing") if drawn else self.pool
        write_report(Run(job.folder.path, job.folder.final_record()), pool.map)


@contextmanager
def _timed(stage: str, jobs: Sequence[Job]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    for job in jobs:
        job.folder.add_time(stage, seconds)


@contextmanager
def _recording_failure(job: Job, step: str) -> Iterator[None]:
    """RunRecord a fault in one job's step and go on. A fault of the disk stops every job."""
    try:
        yield
    except OSError:
        raise
    except Exception:
        job.folder.fail("", "", step, traceback.format_exc())
