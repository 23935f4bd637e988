"""`soilcli audit`: the data checks alone."""

from pathlib import Path
from typing import Annotated

import typer

from soilcli.cli import options
from soilcli.cli.console import err, out


def audit(
    config: Annotated[Path, typer.Argument(help="A YAML file, or a built-in name such as harha.")],
    data: options.Data = None,
    folder: options.Out = Path("runs"),
    assignments: options.Set = None,
) -> None:
    """Check the data and write audit.csv, fitting nothing."""
    from soilcli.spec.check import checked_spec

    spec = checked_spec(config, assignments or [])

    from soilcli.cli.progress import Terminal
    from soilcli.folder.storage import new_folder
    from soilcli.results.finding import summarise
    from soilcli.runner.auditing import audit_experiment
    from soilcli.runner.experiment import prepare
    from soilcli.runner.write import write_audit

    experiment = prepare(spec, data or [])
    for notice in experiment.notices:
        err.print(notice, style="yellow")
    with Terminal(quiet=False) as terminal:
        findings = audit_experiment(experiment, terminal)
    for finding in findings:
        out.print(f"{finding.target}, {finding.check}: {finding.message}")
    out.print("\nIn short" if findings else "The audit found nothing.", style="bold")
    for sentence in summarise(findings):
        out.print(sentence)
    print(new_folder(folder, f"{spec.name}-audit", lambda new: write_audit(new, findings)))
