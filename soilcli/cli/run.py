"""`soilcli run` and `soilcli resume`."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from soilcli.cli import options
from soilcli.cli.console import err, out, to_paste
from soilcli.errors import InputError

if TYPE_CHECKING:
    from soilcli.cli.progress import Terminal
    from soilcli.folder.run import Run

T = TypeVar("T")
R = TypeVar("R")


def run(
    configs: Annotated[
        list[Path],
        typer.Argument(metavar="CONFIG...", help="YAML files, or built-in names such as harha."),
    ],
    data: options.Data = None,
    folder: options.Out = Path("runs"),
    jobs: options.Jobs = None,
    seed: Annotated[int | None, typer.Option(help="The seed of the split and the models.")] = None,
    assignments: options.Set = None,
    scheduler: options.Scheduler = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the tasks and estimate the time; fit nothing.")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Run experiments, each into a new folder."""
    from soilcli.spec.check import checked_spec

    with _watched(quiet) as terminal:
        specs = _each(configs, lambda config: checked_spec(config, assignments or [], seed))

        from soilcli.runner.experiment import prepare
        from soilcli.runner.plan import plan

        experiments = _each(specs, lambda spec: prepare(spec, data or []))
        plans = list(zip(experiments, _each(experiments, plan), strict=True))
        if dry_run:
            from soilcli.cli.plan import print_plans

            return print_plans(plans, jobs)

        from soilcli.api import start

        finished = start(plans, folder, jobs, scheduler, terminal)
    _conclude(finished, quiet)


def resume(
    folder: options.RunFolder,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
) -> None:
    """Finish a run that was interrupted or failed."""
    with _watched(quiet) as terminal:
        from soilcli import api

        finished = api.resume(folder, jobs, scheduler, terminal)
    _conclude([finished], quiet)


def _each(items: Sequence[T], check: Callable[[T], R]) -> list[R]:
    """Check every config, and report the mistakes of all of them at once."""
    results, mistakes = [], []
    for item in items:
        try:
            results.append(check(item))
        except InputError as error:
            mistakes.append(str(error))
    if mistakes:
        raise InputError("\nError: ".join(mistakes))
    return results


@contextmanager
def _watched(quiet: bool) -> Iterator["Terminal"]:
    """Show progress, and say how to go on if the work is cut short."""
    from soilcli.cli.progress import Terminal

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    terminal = Terminal(quiet)
    try:
        with terminal:
            yield terminal
    except KeyboardInterrupt:
        _stop("Interrupted.", terminal.folders, 130)
    except OSError as error:
        if not terminal.folders:
            raise
        place = f" ({error.filename})" if error.filename else ""
        _stop(f"Error: the run has stopped: {error.strerror or error}{place}.", terminal.folders, 1)


def _interrupt(*_: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # A second signal must not cut the clean-up.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _stop(cause: str, folders: Sequence[Path], status: int) -> None:
    from soilcli.folder.record import RunRecord

    err.print(cause)
    for folder in folders:
        if RunRecord.read(folder).status != "complete":
            err.print(f"Finished tasks are kept. To go on: {to_paste('resume', folder)}")
        print(folder)
    raise typer.Exit(status)


def _conclude(runs: Sequence["Run"], quiet: bool) -> None:
    from soilcli.cli.summary import print_failures, print_run

    for finished in runs:
        if not quiet:
            if finished.stand_in:
                out.print("STAND-IN DATA: these results come from generated rows.", style="yellow")
            print_run(finished)
        print_failures(finished)
    for finished in runs:
        print(finished.path)
    if any(finished.status != "complete" for finished in runs):
        raise typer.Exit(1)
