"""`soilcli design`: the cheapest mix that meets the requirements."""

import glob
import json
import os
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from soilcli.cli import options, request
from soilcli.cli.chart import ChartFiles
from soilcli.cli.console import err, out
from soilcli.cli.output import CsvFile, OutputFiles, print_backups
from soilcli.cli.tables import print_table
from soilcli.errors import InputError
from soilcli.phrases import listed

if TYPE_CHECKING:
    from soilcli.design.cheapest import Design
    from soilcli.folder.run import Run


def design(
    folder: options.RunFolder,
    at_least: request.AtLeast = None,
    minimise: request.Minimise = None,
    at_most: request.AtMost = None,
    target: request.Target = None,
    fix: request.Fix = None,
    ranges: request.Range = None,
    step: request.Step = None,
    model: request.Model = None,
    point: request.Point = None,
    bound: Annotated[
        Literal["lower", "predicted"] | None,
        Option(help="What must keep a limit: the interval's bound, or the prediction."),
    ] = None,
    known: options.Known = None,
    renames: options.Map = None,
    file: request.RequestFile = None,
    chart: Annotated[
        Path | None, Option(metavar="PATH", help="A .png or .svg; by default in RUN/figures.")
    ] = None,
    note: Annotated[
        Path | None, Option(metavar="HTML", help="The design note; by default in RUN/designs.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="CSV", help="Write the mix, or those of the front.")
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Find the cheapest mix that meets the requirements. Two costs give their best compromises."""
    from soilcli.design.cheapest import cheapest_mix
    from soilcli.design.trust import choose_for_design
    from soilcli.folder.run import load_run
    from soilcli.report.figures.design import draw_design

    if note and note.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--note {note}: give a file name that ends in .html.")
    chart_files = ChartFiles(chart, force)
    csv = output and CsvFile(output, force, request.tables_read(file, known))
    note_file = OutputFiles([note], "--note", force) if note else None
    run = load_run(folder)
    basis = request.basis_from_options(
        run,
        file,
        known,
        request.name_map(run, renames),
        choose_for_design,
        at_least=at_least,
        at_most=at_most,
        minimise=minimise,
        target=target,
        fix=fix,
        range=ranges,
        step=step,
        model=model,
        point=point,
        bound=bound,
    )
    result = cheapest_mix(basis)
    if run.stand_in:
        notice = "STAND-IN DATA: this model was fitted to generated rows. Do not build with it."
        (err if as_json else out).print(notice, style="yellow")
    if not as_json:
        _print_design(result)
    name = _file_name(result, run)
    charts = chart_files.write(partial(draw_design, result, stand_in=run.stand_in), run.path, name)
    note = _write_note(result, run, charts[1], note_file, name)
    if csv:
        csv.write(result.table())
    if as_json:
        files = {"chart": [str(path) for path in charts], "note": note and str(note)}
        return print(json.dumps(_json_data(result) | {"stand_in": run.stand_in} | files, indent=2))
    out.print(f"\nChart: {listed(charts)}")
    if note:
        out.print(f"Design note: {note}")


def _file_name(result: "Design", run: "Run") -> str:
    from soilcli.folder.layout import file_names

    target = run.record.targets[result.basis.models[0].target].folder
    costs = "-".join(cost.name for cost in result.basis.costs)
    return f"design-{target}-{file_names([costs])[costs]}"


def _write_note(
    result: "Design", run: "Run", chart: Path, named: OutputFiles | None, name: str
) -> Path | None:
    """Without --note, replace the run's note of this name. An edited one is copied first."""
    from soilcli.report.backups import keeping_edits
    from soilcli.report.design_note import note_html

    def write(files: OutputFiles) -> Path:
        with files.writing() as draft:
            page = note_html(result, run, chart)
            (draft / files.paths[0].name).write_text(page, encoding="utf-8")
        return files.paths[0]

    if named:
        return write(named)
    if not os.access(run.path, os.W_OK):
        return None
    with keeping_edits(run.path, [f"designs/{glob.escape(name)}.html"]) as backups:
        path = write(OutputFiles([run.path / "designs" / f"{name}.html"], "--note", force=True))
    print_backups(backups)
    return path


def _print_design(result: "Design") -> None:
    from soilcli.report.design_tables import design_tables, verdicts

    out.print(result.message, style="bold")
    for table in design_tables(result):
        print_table(table)
    if remarks := [*result.notes, *verdicts(result.basis)]:
        out.print("\n" + "\n".join(remarks))


def _json_data(result: "Design") -> dict[str, object]:
    basis, proposal, cost = result.basis, result.proposal, result.basis.costs[0]
    first = basis.models[0]
    return {
        "target": first.target,
        "model": first.name,
        "at_least": basis.request.at_least.get(first.target),
        "minimise": cost.name if cost.dose else cost.text,
        "bound": basis.request.bound,
        "requirements": [
            {"target": r.target, "at_least" if r.sign > 0 else "at_most": r.value}
            | {"model": r.model.name}
            for r in basis.requirements
        ],
        "reached": proposal is not None,
        "dose": proposal.inputs[cost.name] if proposal and cost.dose else None,
        "cost": proposal and proposal.costs[cost.name],
        "proposal": proposal and asdict(proposal),
        "strongest": result.strongest and asdict(result.strongest),
        "front": [asdict(mix) for mix in result.front],
        "cheapest_tested": result.cheapest_tested and asdict(result.cheapest_tested),
        "sources": result.sources,
        "message": result.message,
        "notes": result.notes,
        "verdicts": {choice.model.target: choice.verdict for choice in basis.choices},
    }
