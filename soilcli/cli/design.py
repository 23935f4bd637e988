"""`soilcli design`: the least dose that reaches a strength."""

import glob
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from soilcli.cli import options
from soilcli.cli.console import err, out
from soilcli.cli.output import OutputFiles, print_backups
from soilcli.errors import InputError
from soilcli.phrases import listed
from soilcli.render.words import number, plain, with_unit

if TYPE_CHECKING:
    from soilcli.design.search import Design
    from soilcli.folder.run import Run

_SOURCE_LABELS = {
    "minimised": "minimised",
    "fixed": "fixed by --fix",
    "held": "not fixed: held at a middle tested value",
    "follows": "moves with the dose, as in the tested rows",
    "derived": "follows from the other inputs",
}


def design(
    folder: options.RunFolder,
    at_least: Annotated[float, Option(metavar="VALUE", help="The strength to reach.")],
    minimise: Annotated[
        str, Option("--minimise", "--minimize", metavar="INPUT", help="The dose to keep low.")
    ],
    target: Annotated[str | None, Option(help="Needed if the run has several.")] = None,
    fix: Annotated[
        list[str] | None, Option(metavar="INPUT=VALUE", help="Set another input; repeatable.")
    ] = None,
    model: Annotated[str | None, Option(help="By default the recommended one.")] = None,
    point: Annotated[int | None, Option(help="A point of the model's front, from 1.")] = None,
    bound: Annotated[
        Literal["lower", "predicted"], Option(help="What must reach the strength.")
    ] = "lower",
    chart: Annotated[
        Path | None, Option(metavar="PATH", help="A .png or .svg; by default in RUN/figures.")
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Find the least dose that reaches a strength within the tested range, and chart it."""
    from soilcli.design.search import least_dose
    from soilcli.design.trust import reason_not_to_design
    from soilcli.folder.run import load_run

    if chart and (chart.suffix.lower() not in ("", ".png", ".svg") or chart.is_dir()):
        raise InputError(f"--chart {chart}: give a file name that ends in .png or .svg.")
    chart_files = (
        OutputFiles(_chart_paths(chart.with_suffix("")), "--chart", force) if chart else None
    )
    run = load_run(folder)
    fitted, rows = run.model(target, model, point, final=True), run.rows(target)
    refitted = point is None and run.config["refit"] == "all"
    tested = rows.frame if refitted else rows.frame[rows.is_train]
    fixed = _fixed_values(fix or [], [column.name for column in fitted.inputs])
    objection = reason_not_to_design(run, fitted.target, fitted.name, point)
    result = least_dose(fitted, tested, at_least, minimise, fixed, bound, objection)
    if run.stand_in:
        notice = "STAND-IN DATA: this model was fitted to generated rows. Do not build with it."
        (err if as_json else out).print(notice, style="yellow")
    if not as_json:
        _print_design(result, refitted)
    paths = _draw(result, chart_files, run.stand_in) if chart_files else _draw_in_run(result, run)
    files = [str(path) for path in paths]
    if as_json:
        return print(
            json.dumps(_json_data(result) | {"stand_in": run.stand_in, "chart": files}, indent=2)
        )
    out.print(f"Chart: {listed(files)}")


def _fixed_values(assignments: list[str], names: list[str]) -> dict[str, str]:
    fixed = {}
    for text in assignments:
        if "=" not in text:
            raise InputError(f"--fix {text}: write it as INPUT=VALUE.")
        # A column's name may contain "=", so look for the known names first.
        known = [name for name in names if text.startswith(f"{name}=")]
        name = max(known, key=len, default=text.partition("=")[0])
        if name.strip() in fixed:
            raise InputError(f"--fix gives {name!r} twice. Keep one value.")
        fixed[name.strip()] = text[len(name) + 1 :].strip()
    return fixed


def _chart_paths(stem: Path) -> list[Path]:
    return [Path(f"{stem}.png"), Path(f"{stem}.svg")]


def _draw(result: "Design", files: OutputFiles, stand_in: bool) -> Sequence[Path]:
    from soilcli.report.figures.design import draw_design

    with files.writing() as draft:
        draw_design(result, draft / files.paths[0].stem, stand_in)
    return files.paths


def _draw_in_run(result: "Design", run: "Run") -> Sequence[Path]:
    """Replace the run's last chart of this target and dose. An edited one is copied first."""
    from soilcli.folder.layout import file_names
    from soilcli.report.backups import keeping_edits

    target = run.record.targets[result.model.target].folder
    name = f"design-{target}-{file_names([result.minimise])[result.minimise]}"
    files = OutputFiles(_chart_paths(run.path / "figures" / name), "--chart", force=True)
    with keeping_edits(run.path, [f"figures/{glob.escape(name)}.*"]) as backups:
        _draw(result, files, run.stand_in)
    print_backups(backups)
    return files.paths


def _print_design(result: "Design", refitted: bool) -> None:
    model, shown = result.model, result.proposal or result.strongest
    out.print(result.message, style="bold")
    if shown:
        interval = ""
        if model.interval and shown.lower is not None:
            level = plain(100 * model.interval.level)
            interval = f", {level} % interval {number(shown.lower)} to {number(shown.upper)}"
        out.print(
            f"Predicted {with_unit(model.target, model.unit)}: {number(shown.predicted)}{interval} "
            f"(model {model.name}{', refitted on all rows' * refitted})."
        )
        for column in model.inputs:
            value = shown.inputs[column.name]
            text = value if isinstance(value, str) else plain(value, 5)
            source = _SOURCE_LABELS[result.sources[column.name]]
            out.print(f"  {with_unit(column.name, column.unit)} = {text}  [{source}]")
        measured = plain(shown.nearest_measured)
        out.print(f"The nearest tested mix is row {shown.nearest_row}, which measured {measured}.")
    for note in result.notes:
        out.print(note)


def _json_data(result: "Design") -> dict[str, object]:
    return {
        "target": result.model.target,
        "model": result.model.name,
        "at_least": result.at_least,
        "minimise": result.minimise,
        "bound": result.bound,
        "reached": result.proposal is not None,
        "dose": result.proposal and result.proposal.inputs[result.minimise],
        "proposal": result.proposal and asdict(result.proposal),
        "strongest": result.strongest and asdict(result.strongest),
        "sources": result.sources,
        "message": result.message,
        "notes": result.notes,
    }
