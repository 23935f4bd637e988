"""`soilcli predict`: a run's model on the rows of another table."""

import io
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from soilcli.cli import options
from soilcli.cli.console import err
from soilcli.cli.output import OutputFiles
from soilcli.errors import InputError
from soilcli.tabular.options import ReadOptions

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from soilcli.folder.run import Run
    from soilcli.models.domain import RangeCheck
    from soilcli.models.fitted import FittedModel
    from soilcli.tabular.table import Table

_EXPLAINED_ROWS = 3


def predict(
    folder: options.RunFolder,
    file: Annotated[Path, Argument(metavar="TABLE", help="Rows that hold the model's inputs.")],
    target: Annotated[str | None, Option(help="Needed if the run has several.")] = None,
    model: Annotated[str | None, Option(help="By default the recommended one.")] = None,
    point: Annotated[int | None, Option(help="A point of the model's front, from 1.")] = None,
    refit: Annotated[bool, Option("--refit", help="Use the model fitted on all rows.")] = False,
    output: Annotated[Path | None, Option(metavar="CSV", help="By default, printed.")] = None,
    force: options.Force = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    header_row: options.HeaderRow = None,
    separator: options.Separator = None,
    last_row: options.LastRow = None,
    missing_value: options.MissingValue = None,
) -> None:
    """Add `predicted`, `lower`, `upper` and `in_range` to a table's rows."""
    from soilcli.data.units import check_percentages, check_units
    from soilcli.folder.run import load_run
    from soilcli.tabular.reader import read_table
    from soilcli.tabular.workbook import SUFFIXES
    from soilcli.tabular.writing import is_ascii, write_csv

    if output and output.suffix.lower() in SUFFIXES:
        raise InputError(f"{output}: the result is a CSV file. Give --output a name in .csv.")
    files = OutputFiles([output], "--output", force, table=file) if output else None
    run = load_run(folder)
    if refit and (point or not run.fitted_on_all_rows):
        raise InputError(
            "--refit needs a run that is cross-validated or made with `refit: all`, and no --point."
        )
    fitted = run.model(target, model, point, final=refit)
    training_section = _training_section(run, file, fitted.target)
    section = next(data for data in run.config["data"] if fitted.target in data["targets"])
    reading = ReadOptions.from_keys(section)
    reading = reading if training_section else reading.for_another_file()
    codes = missing_value and [*(reading.missing_values or []), *missing_value]
    given = asdict(ReadOptions(sheet, encoding, decimal, header_row, separator, last_row, codes))
    reading = replace(reading, **{name: value for name, value in given.items() if value})
    table = read_table(file, reading, [column.name for column in fitted.inputs])
    if not training_section:
        check_units(fitted, table)
    check_percentages(fitted, table)
    if run.stand_in:
        err.print("STAND-IN DATA: this model was fitted to generated rows.", style="yellow")
    rows = _predicted_rows(fitted, table)
    for note in table.notes:
        err.print(note)
    if files is None:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            # A redirected result gets the same encoding and line ends as an --output file.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        return write_csv(rows, sys.stdout)
    with files.writing() as draft:
        write_csv(rows, draft / files.paths[0].name, byte_order_mark=not is_ascii(rows))


def _training_section(run: "Run", file: Path, target: str) -> dict[str, Any]:
    """Return the config's `data` section if this file is the table that the model was fitted to.

    The file is then read as the run read it. For any other file the result is empty.
    """
    from filecmp import cmp

    for data, table in zip(run.config["data"], run.record.tables, strict=True):
        copy = run.path / table.file
        if target in data["targets"] and file.is_file() and copy.is_file():
            return data if cmp(file, copy, shallow=False) else {}
    return {}


def _predicted_rows(model: "FittedModel", table: "Table") -> "pd.DataFrame":
    """Return the table's rows with the predictions, and print a notice for any that is doubtful."""
    import numpy as np

    from soilcli.tabular.gaps import as_text, is_missing

    columns = {
        column.name: table.numbers(column.name)
        if column.levels is None
        else as_text(table.labels(column.name, column.levels))
        for column in model.inputs
    }
    if (group := model.group) and (table.has(group) or all(map(table.has, group.split(" + ")))):
        columns.setdefault(group, as_text(table.group_labels(group)))
    forecast = model.forecast(columns, table.place)
    results = forecast.columns() | {
        "why_outside": forecast.check.reason,
        "nearest_row": model.domain.mixes.rows[forecast.check.nearest],
    }
    complete = np.ones(len(table), dtype=bool)
    for column in model.inputs:
        if len(gaps := np.flatnonzero(is_missing(columns[column.name]))):
            outcome = "no prediction" if column.fill is None else f"it is taken as {column.fill}"
            first = table.place(int(gaps[0]), column.name)
            err.print(f"{len(gaps):,} rows lack {column.name}, the first at {first}: {outcome}.")
            if column.fill is None:
                complete[gaps] = False
    undefined = complete & ~np.isfinite(results["predicted"])
    if undefined.any():
        err.print(
            f"The model {model.name!r} is undefined or infinite in {undefined.sum():,} of "
            f"{len(table):,} rows, the first at {table.place(int(undefined.argmax()))}: no "
            "prediction. Check the inputs there, or choose another model with --model."
        )
        for name in ("predicted", "lower", "upper"):
            results[name] = np.where(undefined, np.nan, results[name])
    _print_outside(model, forecast.check, complete, table)
    if model.interval is None:
        err.print("This model has no interval: it was not validated, or its rows are too few.")
    return _without_names(table.frame(), set(results)).assign(**results)


def _print_outside(
    model: "FittedModel", check: "RangeCheck", complete: "np.ndarray", table: "Table"
) -> None:
    outside = (~check.in_range & complete).nonzero()[0]
    if len(outside):
        err.print(
            f"{len(outside):,} of {len(table):,} rows lie outside the range of the training rows."
        )
    for row in outside[:_EXPLAINED_ROWS].tolist():
        nearest = model.domain.mixes.describe(int(check.nearest[row]), model.target)
        err.print(
            f"  {table.place(row)}: {check.reasons[check.codes[row]]}. "
            f"The nearest tested mix is {nearest}."
        )


def _without_names(rows: "pd.DataFrame", names: set[str]) -> "pd.DataFrame":
    """Rename a column such as `predicted` to `earlier predicted`, so that it is not replaced."""
    taken = set(rows.columns)
    for name in names & taken:
        earlier = f"earlier {name}"
        while earlier in taken:
            earlier = f"earlier {earlier}"
        rows = rows.rename(columns={name: earlier})
    return rows
