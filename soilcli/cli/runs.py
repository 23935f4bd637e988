"""`soilcli runs`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from soilcli.cli import options
from soilcli.cli.console import err
from soilcli.errors import RunFolderError


def runs(
    parent: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="As --out.")] = None,
    out: options.Out = Path("runs"),
    as_json: options.Json = False,
) -> None:
    """List the runs, with their status, verdicts and errors."""
    from soilcli.cli.tables import print_table
    from soilcli.folder.listing import run_folders
    from soilcli.render.table import ShownTable

    found = [_describe(folder) for folder in run_folders(parent or out)]
    if as_json:
        return print(json.dumps(found, indent=2))
    if not found:
        return err.print(f"There are no runs in {parent or out}.")
    rows = []
    for run in found:
        first = [Path(run["path"]).name, run["status"], run.get("provenance")]
        for best in run.get("best") or [{}]:
            rows.append([*first, *map(best.get, ("target", "verdict", "model", "rmse", "r2"))])
            first = [""] * len(first)
    header = ["run", "status", "data", "target", "verdict", "first model", "test RMSE", "test R²"]
    print_table(ShownTable(f"Runs in {parent or out}", header, rows))


def _describe(folder: Path) -> dict[str, Any]:
    from soilcli.folder.listing import true_status
    from soilcli.folder.record import RunRecord

    try:
        record = RunRecord.read(folder)
    except RunFolderError as error:
        err.print(str(error))
        return {"path": str(folder), "status": "unreadable", "error": str(error)}
    return {
        "path": str(folder),
        "name": record.name,
        "status": true_status(folder, record),
        "started": record.started,
        "provenance": record.provenance,
        "best": [
            {"target": target, "model": about.recommended, "verdict": about.verdict}
            | about.best_score
            for target, about in record.targets.items()
            if about.recommended
        ],
    }
