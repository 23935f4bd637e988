"""A run from start to end. Each stage takes the values of the stage before and returns new ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from soilcli.folder.run import Run
from soilcli.models.registry import MODEL_TYPES
from soilcli.report.figure_job import FAMILIES, FIGURES_MODULE
from soilcli.results.finding import Finding
from soilcli.results.values import TargetResults
from soilcli.runner.auditing import audit_experiment
from soilcli.runner.cluster import Cluster
from soilcli.runner.explain import explain, explain_tasks, joined
from soilcli.runner.fit_queue import FitQueue
from soilcli.runner.job import Job, timed
from soilcli.runner.locked_folder import LockedRunFolder
from soilcli.runner.observer import Observer
from soilcli.runner.pool import WorkerPool, import_ahead
from soilcli.runner.rounds import TargetFits
from soilcli.runner.select import select
from soilcli.runner.write import write_audit, write_results

_MANY_ROWS = 500
_MANY_INPUTS = 30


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
        with timed("fit", jobs):
            fits = FitQueue(self.pool, self.cluster, self.observer).fit_in_rounds(jobs)
        for job in jobs:
            with job.recording_failure("results"):
                with timed("explain", [job]):
                    pool = self._pool_after_fits(job, drawing=False)
                    selected = _select(job, fits.pop(job), findings[job], pool)
                    explained = self._explain(job.folder, selected, pool)
                with timed("report", [job]):
                    self._write(job, explained)
            job.folder.finish()

    def _audit(self, job: Job) -> list[Finding]:
        findings: list[Finding] = []
        with timed("audit", [job]), job.recording_failure("audit"):
            findings = audit_experiment(job.experiment, self.observer)
            write_audit(job.folder.path, findings)
            self.observer.audited(findings)
        return findings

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
