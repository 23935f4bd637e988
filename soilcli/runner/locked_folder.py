"""A run folder while one process works in it: made whole, locked, logged and given a status."""

import hashlib
import platform
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from soilcli import __version__
from soilcli.errors import RunFolderError
from soilcli.folder.layout import FORMAT, file_names
from soilcli.folder.lock import FolderLock
from soilcli.folder.record import RunRecord, Status, TableRecord, TargetRecord
from soilcli.folder.storage import new_folder, sha256, unwritable, write_text
from soilcli.models.registry import MODEL_TYPES
from soilcli.phrases import withheld_by
from soilcli.runner.experiment import Experiment
from soilcli.runner.store import TaskStore
from soilcli.spec.resolved import resolved_yaml

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "gplearn", "SALib")


class LockedRunFolder:
    def __init__(self, path: Path) -> None:
        """Take an existing run folder, unless another process has it."""
        RunRecord.read(path)
        self.path, self.store = path, TaskStore(path)
        self._lock = FolderLock(path)
        try:
            # The short wait outlasts a `soilcli runs` that is testing the lock.
            self.is_locked = self._lock.acquire(seconds=0.3)
        except TimeoutError:
            raise RunFolderError(
                f"Another process is working in {path}. Wait for it, or stop it and then resume."
            ) from None
        except OSError as error:
            raise unwritable(path, error) from None
        self.record = RunRecord.read(path)

    @classmethod
    def create(cls, experiment: Experiment, n_tasks: int, out: Path) -> "LockedRunFolder":
        """Make a new run folder. It gets its name only once it can be resumed."""
        name = experiment.spec.name
        return cls(new_folder(out, name, lambda new: _write_start(experiment, n_tasks, new)))

    def check_unchanged(self) -> None:
        """Refuse a folder whose stored tasks no longer belong to its config and data."""
        digests = {table.file: table.sha256 for table in self.record.tables}
        for name, digest in {"config.yaml": self.record.config_sha256, **digests}.items():
            if not (self.path / name).is_file() or sha256(self.path / name) != digest:
                raise RunFolderError(
                    f"{self.path / name} has changed since the run began, so it cannot be "
                    f"resumed. Restore the file, or start anew with `soilcli run`."
                )

    def start_over(self, experiment: Experiment, n_tasks: int) -> None:
        """Forget another release's fits. It may have read other rows, or searched otherwise."""
        self.store.clear()
        record = self.record
        record.format, record.versions, record.tasks = FORMAT, versions(experiment), n_tasks
        record.notices = experiment.notices
        record.targets = _target_records(experiment)
        for table, source in zip(record.tables, experiment.sources, strict=True):
            table.rows = len(source.table)

    def record_files(self, tables: Iterable[str]) -> None:
        """Keep the checksum of each file that results are read from."""
        patterns = (*(f"{name}.csv" for name in tables), "rows/*.json", "models/**/model.json")
        paths = sorted(path for pattern in patterns for path in self.path.glob(pattern))
        self.record.files = {p.relative_to(self.path).as_posix(): sha256(p) for p in paths}

    def log(self, text: str) -> None:
        with (self.path / "log.txt").open("a", encoding="utf-8") as file:
            file.write(f"{now()} {text}\n")

    def fail(self, target: str, model: str, task: str, trace: str) -> None:
        """Record a failure, with no path of this machine in its traceback."""
        trace = _PATHS.sub(r'File "\1"', trace).strip()
        self.log(f"FAILED {task}\n{trace}")
        error = trace.splitlines()[-1].removeprefix("soilcli.errors.SettingError: ")
        failure = {"target": target, "model": model, "task": task, "error": error}
        self.record.failures.append(failure)

    def add_time(self, stage: str, seconds: float) -> None:
        self.record.seconds[stage] = round(self.record.seconds.get(stage, 0.0) + seconds, 3)
        self.log(f"{stage}: {seconds:.2f} s")

    def final_record(self) -> RunRecord:
        """Return the record as it would be if the work ended now."""
        status: Status = "failed" if self.record.failures else "complete"
        return replace(self.record, status=status, finished=now())

    def finish(self) -> None:
        self.record = self.final_record()
        self.set_status(self.record.status)
        if self.record.status == "complete":
            self.store.clear()

    def set_status(self, status: Status) -> None:
        self.record.status = status
        self.record.write(self.path)
        self.log(f"Status: {status}")

    def release(self, otherwise: Status) -> None:
        """Give the folder up, with this status if its work has not ended."""
        if RunRecord.read(self.path).status == "running":
            with suppress(OSError):  # On a full disk it stays `running`, and can be resumed.
                self.set_status(otherwise)
        self._lock.release()


_PATHS = re.compile(r'File "[^"]*?((?:[^"/\\]+[/\\])?[^"/\\]+)"')


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _write_start(experiment: Experiment, n_tasks: int, folder: Path) -> None:
    spec, sources = experiment.spec, experiment.sources
    (folder / "data").mkdir()
    copies: dict[str, str] = {}
    for position, source in enumerate(sources, 1):
        path = source.table.path
        name = file_names([path.stem])[path.stem] + path.suffix
        if f"data/{name}".casefold() in map(str.casefold, copies.values()):
            name = f"{position}-{name}"
        shutil.copyfile(path, folder / copies.setdefault(source.sha256, f"data/{name}"))
    sections = [s.data.model_copy(update={"source": copies[s.sha256]}) for s in sources]
    write_text(folder / "config.yaml", resolved_yaml(spec, sections))
    digests = "".join(copies)
    RunRecord(
        name=spec.name,
        status="running",
        provenance=experiment.provenance,
        sha256=digests if len(copies) == 1 else hashlib.sha256(digests.encode()).hexdigest(),
        config_sha256=sha256(folder / "config.yaml"),
        versions=versions(experiment),
        seeds={"models": spec.config.seed, "split": spec.split_seed},
        started=now(),
        tables=[
            TableRecord(
                copies[s.sha256], Path(s.table.path).name, s.sha256, s.provenance, len(s.table)
            )
            for s in sources
        ],
        targets=_target_records(experiment),
        tasks=n_tasks,
        notices=experiment.notices,
    ).write(folder)


def versions(experiment: Experiment) -> dict[str, str]:
    """Return the versions of what every run uses, and of the libraries of this run's models."""
    libraries = {library: version(library) for library in _LIBRARIES}
    types = {model.type for setup in experiment.targets for model in setup.models.values()}
    for library in sorted(name for kind in types for name in MODEL_TYPES[kind].libraries):
        with suppress(PackageNotFoundError):
            libraries[library] = version(library)
    return {"soilcli": __version__, "python": platform.python_version(), **libraries}


def _target_records(experiment: Experiment) -> dict[str, TargetRecord]:
    folders = file_names(setup.target for setup in experiment.targets)
    split = experiment.spec.config.split
    return {
        setup.target: TargetRecord(
            folder=folders[setup.target],
            inputs=list(setup.dataset.columns),
            units=setup.dataset.units,
            splits={
                p.split: withheld_by(p.split, split.group, split.column) for p in setup.partitions
            },
            models=file_names(setup.models),
        )
        for setup in experiment.targets
    }
