"""`soilcli predict`: a run's model on the rows of another table."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from soilcli.cli import options
from soilcli.cli.console import err
from soilcli.cli.output import CsvFile
from soilcli.errors import InputError
from soilcli.tabular.options import ReadOptions

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from soilcli.models.domain import RangeCheck
    from soilcli.models.fitted import FittedModel
    from soilcli.models.new_rows import NewRows
    from soilcli.tabular.table import Table

_EXPLAINED_ROWS = 3


def predict(
    folder: options.RunFolder,
    file: Annotated[Path, Argument(metavar="TABLE", help="Rows that hold the model's inputs.")],
    target: Annotated[str | None, Option(help="Needed if the run has several.")] = None,
    model: Annotated[str | None, Option(help="By default the recommended one.")] = None,
    point: Annotated[int | None, Option(help="A point of the model's front, from 1.")] = None,
    refit: Annotated[bool, Option("--refit", help="Use the model fitted on all rows.")] = False,
    known: options.Known = None,
    renames: options.Map = None,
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
    from soilcli.cli.new_rows import adjusted_for, known_rows, open_table, print_notes, read_rows
    from soilcli.folder.run import load_run
    from soilcli.models.new_rows import NameMap
    from soilcli.tabular.writing import write_csv

    csv = output and CsvFile(output, force, [file, known])
    run = load_run(folder)
    if refit and (point or not run.fitted_on_all_rows):
        raise InputError(
            "--refit needs a run that is cross-validated or made with `refit: all`, and no --point."
        )
    fitted = run.model(target, model, point, final=refit)
    names = NameMap.of(renames or [], [fitted])
    reading = ReadOptions(sheet, encoding, decimal, header_row, separator, last_row, missing_value)
    table = open_table(run, fitted, file, reading, names)
    if run.stand_in:
        err.print("STAND-IN DATA: this model was fitted to generated rows.", style="yellow")
    new = read_rows(run, fitted, table, names)
    if known:
        [fitted] = adjusted_for(new, [fitted], known_rows(run, fitted, known, reading, names))
    rows = _predicted_rows(fitted, table, new)
    print_notes([table])
    if csv:
        return csv.write(rows)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # A redirected result gets the same encoding and line ends as an --output file.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    write_csv(rows, sys.stdout)


def _predicted_rows(model: "FittedModel", table: "Table", rows: "NewRows") -> "pd.DataFrame":
    """Return the table's rows with the predictions, and print a notice for any that is doubtful."""
    import numpy as np

    from soilcli.tabular.gaps import is_missing

    forecast = model.forecast(rows.columns, rows.place)
    results = forecast.columns() | forecast.explanation(model.domain.mixes)
    complete = np.ones(len(table), dtype=bool)
    for column in model.inputs:
        if column.fill is None:
            complete &= ~is_missing(rows.columns[column.name])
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
