"""`soilcli evaluate`: a run's models scored on an independent table."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from soilcli.cli import options
from soilcli.cli.chart import ChartFiles
from soilcli.cli.console import err, out
from soilcli.cli.output import CsvFile
from soilcli.errors import InputError
from soilcli.phrases import counted, listed
from soilcli.tabular.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

    from soilcli.analysis.evaluation import Evaluation
    from soilcli.folder.run import Run
    from soilcli.models.fitted import FittedModel
    from soilcli.tabular.table import Table

_LISTED_ROWS = 10


def evaluate(
    folder: options.RunFolder,
    file: Annotated[Path, Argument(metavar="TABLE", help="Rows with inputs and measured results.")],
    target: Annotated[str | None, Option(help="By default each one that the table has.")] = None,
    model: Annotated[str | None, Option(help="By default all of them.")] = None,
    known: options.Known = None,
    renames: options.Map = None,
    chart: Annotated[
        Path | None, Option(metavar="PATH", help="A .png or .svg; by default in RUN/figures.")
    ] = None,
    output: Annotated[Path | None, Option(metavar="CSV", help="Write every prediction.")] = None,
    force: options.Force = False,
    as_json: options.Json = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    header_row: options.HeaderRow = None,
    separator: options.Separator = None,
    last_row: options.LastRow = None,
    missing_value: options.MissingValue = None,
) -> None:
    """Score a run's models on another measured table, and list its rows that are out of range."""
    from soilcli.analysis.evaluation import Evaluation
    from soilcli.cli.new_rows import adjusted_for, known_rows, open_table, print_notes, read_rows
    from soilcli.folder.layout import file_names
    from soilcli.folder.run import load_run
    from soilcli.models.new_rows import NameMap
    from soilcli.report.figures.evaluation import draw_evaluation

    chart_files, csv = ChartFiles(chart, force), output and CsvFile(output, force, [file, known])
    run = load_run(folder)
    models = run.ranked_models(target, model)
    names = NameMap.of(renames or [], [ranked[0] for ranked in models.values()])
    reading = ReadOptions(sheet, encoding, decimal, header_row, separator, last_row, missing_value)
    tables, cases = {}, []
    for name, ranked in models.items():
        table = open_table(run, ranked[0], file, reading, names)
        if len(models) == 1 or table.has(names.theirs(name)):
            tables[name], rows = table, read_rows(run, ranked[0], table, names, measured=True)
            tests = known and known_rows(run, ranked[0], known, reading, names)
            scored = adjusted_for(rows, ranked, tests) if tests else ranked
            cases += [(fitted, rows) for fitted in scored]
    if not cases:
        raise InputError(
            f"{file} has none of the run's targets: {listed(map(repr, models))}. If it calls one "
            "by another name, add --map THEIRS=OURS."
        )
    print_notes(list(tables.values()))
    result = Evaluation.of(cases)
    if run.stand_in:
        notice = "STAND-IN DATA: these models were fitted to generated rows."
        (err if as_json else out).print(notice, style="yellow")
    for name, table in tables.items() if not as_json else ():
        _print_scores(run, result, models[name][0])
        _print_rows(result, models[name][0], table)
    if csv:
        csv.write(result.predictions)
    units = {name: ranked[0].unit for name, ranked in models.items()}
    draw = partial(draw_evaluation, result, units, stand_in=run.stand_in)
    paths = chart_files.write(draw, run.path, f"evaluate-{file_names([file.stem])[file.stem]}")
    if not as_json:
        return out.print(f"\nChart: {listed(paths)}")
    data = {
        "recommended": {name: run.record.targets[name].recommended for name in tables},
        "metrics": _records(result.metrics),
        "outside": _records(result.outside),
        "stand_in": run.stand_in,
        "chart": [str(path) for path in paths],
    }
    print(json.dumps(data, indent=2))


def _print_scores(run: "Run", result: "Evaluation", first: "FittedModel") -> None:
    from soilcli.cli.tables import print_table
    from soilcli.render.table import ShownTable
    from soilcli.render.words import with_unit

    def of_target(table: "pd.DataFrame") -> "pd.DataFrame":
        return table[table["target"] == first.target].set_index("model")

    scores = of_target(result.metrics.query("rows == 'all'"))
    inside = of_target(result.metrics.query("rows == 'in_range'"))
    shown = {"RMSE": scores["rmse"], "MAE": scores["mae"], "Bias": scores["bias"]}
    shown |= {"R²": scores["r2"], "Coverage": scores["coverage"], "Interval width": scores["width"]}
    if (inside["n"] < scores["n"]).any():
        shown["RMSE in range"] = inside["rmse"]
    shown["RMSE in the run"] = of_target(run.metrics.query("part == 'test'"))["rmse"]
    recommended = run.record.targets[first.target].recommended
    rows = [
        [name + " (recommended)" * (name == recommended), *(of.get(name) for of in shown.values())]
        for name in scores.index
    ]
    title = f"{with_unit(first.target, first.unit)}, on {counted(scores['n'].max(), 'row')}"
    print_table(ShownTable(title, ["Model", *shown], rows))
    out.print(
        "Bias is predicted minus measured. Coverage is the share of rows inside their interval."
    )
    for name, note in scores.loc[scores["note"] != "", "note"].items():
        out.print(f"{name} has no scores: {note}.")


def _print_rows(result: "Evaluation", first: "FittedModel", table: "Table") -> None:
    rows = result.predictions.query("target == @first.target and model == @first.name")
    if seen := int(rows["tested_mix"].sum()):
        out.print(
            f"The mixes of {seen:,} of these rows were among the training rows. The error on a "
            "new mix may be larger than these scores show."
        )
    outside = rows[~rows["in_range"]]
    out.print(f"Out of range: {len(outside):,} of {counted(len(rows), 'row')}.")
    for row in outside[:_LISTED_ROWS].to_dict("records"):
        place = table.short_place(row["row"] - 1)
        out.print(f"  {place}: {row['why_outside']} (nearest tested row: {row['nearest_row']}).")
    if len(outside) > _LISTED_ROWS:
        out.print("  --output and --json list them all.")


def _records(table: "pd.DataFrame") -> list[Any]:
    import numpy as np

    finite = table.replace([np.inf, -np.inf], np.nan)
    return finite.astype(object).where(finite.notna(), None).to_dict("records")
