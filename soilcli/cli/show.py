"""`soilcli show` and `soilcli report`: a run folder on the terminal, and drawn again."""

from typing import Annotated

import typer

from soilcli.cli import options
from soilcli.cli.console import err, out, to_paste
from soilcli.cli.output import print_backups


def show(
    folder: options.RunFolder,
    everything: Annotated[
        bool, typer.Option("--all", help="Also print every equation and every table.")
    ] = False,
) -> None:
    """Print a run's verdicts, models and equations."""
    from soilcli.cli.progress import print_audit
    from soilcli.cli.summary import print_failures, print_run
    from soilcli.folder.listing import true_status
    from soilcli.folder.run import load_run

    run = load_run(folder)
    for notice in run.record.notices:
        out.print(notice, style="yellow")
    status = true_status(folder, run.record)
    out.print(
        f"{run.record.name}: {status}, started {run.record.started}, {run.record.provenance} data"
    )
    if status == "interrupted":
        err.print(f"To finish it: {to_paste('resume', folder)}")
    if (folder / "audit.csv").is_file():
        print_audit([finding for finding in run.findings if finding.check != "pole"], out)
    print_run(run, everything)
    print_failures(run)


def report(
    folder: options.RunFolder,
    jobs: options.Jobs = 1,
    every_model: Annotated[
        bool, typer.Option("--all", help="Draw every model, not only the leading ones.")
    ] = False,
) -> None:
    """Draw a run's page, tables and figures again."""
    from soilcli.folder.run import load_run

    run = load_run(folder)
    run.check_files()

    from soilcli.report.build import write_report
    from soilcli.runner.pool import WorkerPool

    print_backups(write_report(run, WorkerPool(jobs).running, every_model))
    print(folder / "report.html")
