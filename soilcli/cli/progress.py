"""A run's progress on standard error: bars on a terminal, plain lines anywhere else."""

import time
from datetime import timedelta
from pathlib import Path
from textwrap import shorten
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from soilcli.cli.console import err
from soilcli.phrases import counted
from soilcli.results.finding import Finding, summarise
from soilcli.runner.observer import Observer

_LOG_EVERY_SECONDS = 10


def print_audit(findings: list[Finding], console: Console) -> None:
    """Print the gravest findings, and all that the run does to the user's rows and columns."""
    done = [finding for finding in findings if finding.check in ("missing", "pooled", "filtered")]
    for sentence in summarise(finding for finding in findings if finding not in done):
        console.print(f"Audit: {sentence}")
    for finding in done:
        console.print(f"Audit: {finding.target}: {shorten(finding.message, 200)}")


class Terminal(Observer):
    def __init__(self, quiet: bool) -> None:
        self.folders: list[Path] = []
        self._quiet = quiet
        self._bars = Progress(
            SpinnerColumn("line"),
            TextColumn("{task.description}"),
            BarColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[state]}"),
            console=err,
            transient=True,
            redirect_stdout=False,
            disable=quiet or not err.is_terminal,
        )
        self._bar = self._bars.add_task("Checking", total=None, state="")

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: Any) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def opened(self, folder: Path) -> None:
        self.folders.append(folder)

    def notice(self, text: str) -> None:
        err.print(text, style="yellow")

    def audited(self, findings: list[Finding]) -> None:
        if not self._quiet:
            print_audit(findings, err)

    def stage(self, name: str, estimates: list[float]) -> None:
        self._name, self._steps, self._work = name, len(estimates), sum(estimates)
        self._steps_done, self._work_done = 0, 0.0
        self._started = self._logged = time.monotonic()
        self._bars.remove_task(self._bar)
        self._bar = self._bars.add_task(name, total=self._work or None, state="")
        self._log(f"{name}: {counted(self._steps, 'task')}" if estimates else name)

    def advance(self, estimate: float) -> None:
        self._steps_done += 1
        self._work_done += estimate
        now = time.monotonic()
        left = (now - self._started) * max(self._work / self._work_done - 1, 0)
        state = f"{self._steps_done:,}/{self._steps:,} tasks, {timedelta(seconds=round(left))} left"
        self._bars.update(self._bar, completed=self._work_done, state=state)
        if now - self._logged > _LOG_EVERY_SECONDS:
            self._logged = now
            self._log(f"{self._name}: {state}")

    def _log(self, text: str) -> None:
        if self._bars.disable and not self._quiet:
            err.print(text)
