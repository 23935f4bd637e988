"""Running experiments from Python. The command line is a thin layer over this."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from json import dumps
from os import PathLike
from pathlib import Path
from typing import Any

from soilcli import __version__
from soilcli.folder.record import Status
from soilcli.folder.run import Run, load_run
from soilcli.runner.cluster import Cluster
from soilcli.runner.experiment import Experiment, prepare
from soilcli.runner.job import Job
from soilcli.runner.locked_folder import LockedRunFolder, versions
from soilcli.runner.observer import Observer
from soilcli.runner.pipeline import Pipeline
from soilcli.runner.plan import FitTask, plan
from soilcli.runner.pool import WorkerPool
from soilcli.spec.check import checked_spec

AnyPath = str | PathLike[str]


def run(
    config: AnyPath,
    *,
    data: AnyPath | Sequence[AnyPath] = (),
    out: AnyPath = "runs",
    jobs: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
) -> Run:
    """Run a config, given by its path or built-in name, and return the finished run.

    The options are those of `soilcli run`; `set` maps dotted keys to values. A mistake in the
    config or the data raises `InputError`. A failed task does not raise: see `Run.status`.
    """
    files = [data] if isinstance(data, str | PathLike) else data
    assignments = [
        f"{key}={dumps(value, ensure_ascii=False, default=str)}"
        for key, value in (set or {}).items()
    ]
    experiment = prepare(checked_spec(Path(config), assignments, seed), [Path(f) for f in files])
    return start([(experiment, plan(experiment))], Path(out), jobs, scheduler, Observer())[0]


def start(
    plans: Sequence[tuple[Experiment, list[FitTask]]],
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    observer: Observer,
) -> list[Run]:
    """Give each planned experiment a new folder, and run them all on one pool."""
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(Cluster(scheduler))) if scheduler else None
        work = []
        for experiment, tasks in plans:
            folder = LockedRunFolder.create(experiment, len(tasks), out)
            stack.enter_context(_working_in(folder, observer))
            work.append(Job(experiment, folder))
        Pipeline(WorkerPool(jobs), cluster, observer).run(work)
    return [load_run(job.folder.path) for job in work]


def resume(path: Path, jobs: int | None, scheduler: str | None, observer: Observer) -> Run:
    """Do what a run lacks, from the config and data in its own folder."""
    if load_run(path).status == "complete":
        observer.notice(f"{path} is complete: there is nothing to resume.")
        return load_run(path)
    folder = LockedRunFolder(path)
    with _working_in(folder, observer), ExitStack() as stack:
        folder.check_unchanged()
        cluster = stack.enter_context(closing(Cluster(scheduler))) if scheduler else None
        experiment = prepare(checked_spec(path / "config.yaml"))
        tasks = plan(experiment)
        if (release := folder.record.versions["soilcli"]) != __version__:
            observer.notice(f"soilcli {release} began this run, so all its fits are made again.")
            folder.start_over(experiment, len(tasks))
        elif folder.record.versions != versions(experiment):
            observer.notice("The run began with other library versions; its fits may differ.")
        folder.record.failures, folder.record.files = [], {}
        folder.set_status("running")
        Pipeline(WorkerPool(jobs), cluster, observer).run([Job(experiment, folder)])
    return load_run(path)


@contextmanager
def _working_in(folder: LockedRunFolder, observer: Observer) -> Iterator[None]:
    """Hold a folder, and leave it with a true status however the work ends."""
    status: Status = "failed"
    try:
        observer.opened(folder.path)
        if not folder.is_locked:
            observer.notice(
                f"The file system of {folder.path} has no locks. The run goes on, but do not "
                "resume it while it is still working."
            )
        for notice in folder.record.notices:
            observer.notice(notice)
            folder.log(notice)
        yield
    except KeyboardInterrupt:
        status = "interrupted"
        raise
    finally:
        folder.release(status)
