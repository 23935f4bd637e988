"""A run from start to end: audit, fit, score, explain, report."""

import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from soilcli.folder.finding import Finding
from soilcli.folder.layout import TABLES
from soilcli.folder.record import Status
from soilcli.folder.run import Run
from soilcli.folder.storage import write_json
from soilcli.runner.auditing import audit_experiment, audit_table
from soilcli.runner.cluster import Cluster
from soilcli.runner.experiment import Experiment
from soilcli.runner.explain import explain
from soilcli.runner.fit import attempt
from soilcli.runner.kernels import compile_kernels
from soilcli.runner.observer import Observer
from soilcli.runner.plan import Task
from soilcli.runner.pool import Pool
from soilcli.runner.results import Results
from soilcli.runner.tables import joined, write_table
from soilcli.runner.workspace import Workspace, now


@dataclass
class Job:
    """An experiment, its plan and its folder."""

    experiment: Experiment
    tasks: list[Task]
    workspace: Workspace
    findings: list[Finding] = field(default_factory=list)


@dataclass
class Pipeline:
    pool: Pool
    cluster: Cluster | None
    observer: Observer

    def run(self, jobs: Sequence[Job]) -> None:
        """Do what each job lacks. Their fits share one queue, and one's failure stops no other."""
        for job in jobs:
            with self._stage("audit", [job]), _recording_failure(job, "audit"):
                job.findings = audit_experiment(job.experiment, self.observer)
                write_table(job.workspace.path, "audit", audit_table(job.findings))
                self.observer.audited(job.findings)
        with self._stage("fit", jobs):
            self._fit([(job.workspace, task) for job in jobs for task in job.tasks])
        for job in jobs:
            with _recording_failure(job, "results"):
                with self._stage("explain", [job]):
                    self._write_results(job)
                with self._stage("report", [job]):
                    self._write_report(job)
            _end(job.workspace)

    def _fit(self, tasks: list[tuple[Workspace, Task]]) -> None:
        missing = [(space, task) for space, task in tasks if not space.store.get(task.id)]
        missing.sort(key=lambda pair: -pair[1].seconds)
        if not missing:
            return
        queue = [task for _, task in missing]
        if self.cluster and not self.cluster.threads:
            self.observer.notice("The scheduler has no workers yet. The run waits for one.")
        compile_kernels(queue, self.cluster, self.observer)
        self.observer.stage("Fitting", [task.seconds for task in queue])
        with closing((self.cluster or self.pool).as_completed(attempt, queue)) as outcomes:
            for position, outcome in outcomes:
                workspace, task = missing[position]
                if isinstance(outcome, str):
                    workspace.fail(task.id.target, task.id.model, str(task.id), outcome)
                else:
                    workspace.store.put(task.id, outcome)
                self.observer.advance(task.seconds)

    def _write_results(self, job: Job) -> None:
        workspace, record = job.workspace, job.workspace.record
        config = job.experiment.spec.config
        results = {s.target: Results(s, config, workspace.store) for s in job.experiment.studies}
        self._fit([(workspace, task) for own in results.values() for task in own.refit_tasks()])

        run, requests = Run(workspace.path, record), []
        for target, own in results.items():
            write_json(
                run.path / "rows" / f"{record.targets[target].folder}.json", own.rows.to_data()
            )
            requests += own.requests({name: run.model_path(target, name) for name in own.fits})
        self.observer.stage("Explaining and exporting", [])
        for request, found in zip(requests, self.pool.map(explain, requests), strict=True):
            target, name = request.model.target, request.model.name
            if isinstance(found, str):
                workspace.fail(target, name, f"{target}, {name}, exports and sensitivity", found)
            else:
                results[target].explained(name, found)
        for target, own in results.items():
            own.conclude(record.targets[target], run.stand_in)
        for name in TABLES:
            parts = [audit_table(job.findings)] if name == "audit" else []
            parts += [own.table(name) for own in results.values()]
            write_table(run.path, name, joined(name, parts))
        workspace.record_files()

    def _write_report(self, job: Job) -> None:
        from soilcli.report.build import write_report

        self.observer.stage("Writing the report", [])
        record = job.workspace.record
        record.status, record.finished = _final_status(job.workspace), now()
        # Workers that hold the engines and the figures together would need half as much again.
        drawn = job.experiment.spec.config.figures
        pool = Pool(self.pool.jobs, "drawing") if drawn else self.pool
        write_report(Run(job.workspace.path, record), pool.map)

    @contextmanager
    def _stage(self, name: str, jobs: Sequence[Job]) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds = time.perf_counter() - start
        for job in jobs:
            times = job.workspace.record.seconds
            times[name] = round(times.get(name, 0.0) + seconds, 3)
            job.workspace.log(f"{name}: {seconds:.2f} s")


@contextmanager
def _recording_failure(job: Job, step: str) -> Iterator[None]:
    """Record a fault in one job's step and go on. A fault of the disk stops every job."""
    try:
        yield
    except OSError:
        raise
    except Exception:
        job.workspace.fail("", "", step, traceback.format_exc())


def _final_status(workspace: Workspace) -> Status:
    return "failed" if workspace.record.failures else "complete"


def _end(workspace: Workspace) -> None:
    workspace.record.finished = now()
    workspace.set_status(_final_status(workspace))
    if workspace.record.status == "complete":
        workspace.store.clear()
