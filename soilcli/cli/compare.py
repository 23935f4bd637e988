"""`soilcli compare`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from soilcli.cli import options
from soilcli.cli.console import out

if TYPE_CHECKING:
    from soilcli.folder.run import Run

_SHOWN = ("rmse", "mae", "r2")


def compare(
    folders: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders.")],
    as_json: options.Json = False,
) -> None:
    """Show runs' metrics side by side, with the differences in config and data."""
    from soilcli.cli.tables import print_table
    from soilcli.folder.run import load_run
    from soilcli.render.table import ShownTable

    runs = [load_run(folder) for folder in folders]
    metrics = _side_by_side([_metrics(run) for run in runs])
    differences = {
        "config": _differing([_flat(run.config) for run in runs]),
        "data": _differing([_flat([vars(table) for table in run.record.tables]) for run in runs]),
    }
    if as_json:
        keys = ("target", "model", "part", "metric")
        listed = [dict(zip(keys, key, strict=True), values=row) for key, row in metrics.items()]
        paths = [str(run.path) for run in runs]
        return print(json.dumps({"runs": paths, "metrics": listed, **differences}, indent=2))
    labels = [f"run {number}" for number in range(1, len(runs) + 1)]
    for label, run in zip(labels, runs, strict=True):
        out.print(f"{label}: {run.path} ({run.status}, {run.record.provenance} data)")
    rows = [
        [target, model, metric, *values]
        for (target, model, part, metric), values in metrics.items()
        if part == "test" and metric in _SHOWN
    ]
    print_table(ShownTable("Test metrics", ["target", "model", "metric", *labels], rows))
    for kind, found in differences.items():
        if not found:
            out.print(f"\nNo difference in {kind}.")
        rows = [[key, *("-" if v is None else f"{v!s:.40}" for v in found[key])] for key in found]
        print_table(ShownTable(f"Differences in {kind}", ["key", *labels], rows))


def _metrics(run: "Run") -> dict[Any, Any]:
    from soilcli.analysis.metrics import METRICS

    long = run.metrics.set_index(["target", "model", "part"]).filter(METRICS).stack().dropna()
    return dict(long.items())


def _flat(value: Any, key: str = "") -> dict[str, Any]:
    """Return the values of nested data by dotted key; a list of plain values is one value."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0] if len(value) == 1 else dict(enumerate(value))
    if not isinstance(value, dict):
        return {key.removeprefix("."): value}
    return {k: v for name, part in value.items() for k, v in _flat(part, f"{key}.{name}").items()}


def _side_by_side(mappings: list[dict[Any, Any]]) -> dict[Any, list[Any]]:
    return {key: [of_run.get(key) for of_run in mappings] for keys in mappings for key in keys}


def _differing(mappings: list[dict[str, Any]]) -> dict[str, list[Any]]:
    rows = _side_by_side(mappings)
    return {key: row for key, row in rows.items() if any(value != row[0] for value in row)}
