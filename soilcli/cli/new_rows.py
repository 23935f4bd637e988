"""Reading a table of new rows for a run's models, as `predict`, `evaluate` and `--known` do."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from filecmp import cmp
from pathlib import Path

import numpy as np

from soilcli.cli.console import err
from soilcli.data.units import check_percentages, check_units
from soilcli.errors import TableError
from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.known import AdjustedModel, known_remark, with_known
from soilcli.models.new_rows import NameMap, NewRows
from soilcli.phrases import counted
from soilcli.tabular.gaps import is_missing
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.reader import read_table
from soilcli.tabular.table import Table


def open_table(
    run: Run, model: FittedModel, file: Path, given: ReadOptions, names: NameMap
) -> Table:
    """Read a file with the run's meaning of its cells. `given` holds the command's options."""
    section = next(data for data in run.config["data"] if model.target in data["targets"])
    reading = ReadOptions.from_keys(section)
    if not _is_training_table(run, file, model.target):
        reading = reading.for_another_file()
    blanks = {names.theirs(name): meaning for name, meaning in (reading.blanks or {}).items()}
    codes = given.missing_values and [*(reading.missing_values or []), *given.missing_values]
    chosen = asdict(replace(given, missing_values=codes, blanks=blanks))
    reading = replace(reading, **{name: value for name, value in chosen.items() if value})
    return read_table(file, reading, [names.theirs(column.name) for column in model.inputs])


def read_rows(
    run: Run, model: FittedModel, table: Table, names: NameMap, measured: bool = False
) -> NewRows:
    """Check the units, and print a notice for each input that has gaps."""
    columns = [*model.inputs, *[Input(model.target, model.unit)] * measured]
    as_theirs = replace(model, inputs=[replace(c, name=names.theirs(c.name)) for c in columns])
    for column in columns:
        try:
            table.find(names.theirs(column.name))
        except TableError as error:
            advice = f"If the table has it under another name, add --map THEIRS={column.name}."
            if column.name not in (*model.predictor.columns, model.target):
                advice += " The model does not use it, but the check of the tested range does."
            raise TableError(f"{error} {advice}") from None
    if not _is_training_table(run, table.path, model.target):
        check_units(as_theirs, table)
    check_percentages(as_theirs, table)
    rows = NewRows.of_table(model, table, names, measured)
    for column in model.inputs:
        if len(gaps := np.flatnonzero(is_missing(rows.columns[column.name]))):
            outcome = "no prediction" if column.fill is None else f"it is taken as {column.fill}"
            outcome = "the model does without it" if column.gap == "kept" else outcome
            first = rows.place(int(gaps[0]), column.name)
            lack = f"{counted(len(gaps), 'row')} {'lack' if len(gaps) > 1 else 'lacks'}"
            err.print(f"{lack} {column.name}, the first at {first}: {outcome}.")
    return rows


def known_rows(
    run: Run, model: FittedModel, file: Path, given: ReadOptions, names: NameMap
) -> NewRows:
    """Read the table of --known. The options for the layout of another table do not apply."""
    table = open_table(
        run, model, file, replace(given, sheet=None, header_row=None, last_row=None), names
    )
    rows = read_rows(run, model, table, names.among(table.names), measured=True)
    print_notes([table])
    return rows


def adjusted_for(rows: NewRows, models: Sequence[FittedModel], known: NewRows) -> list[FittedModel]:
    """Return one target's models given the known tests, and say what these did to the first."""
    assert known.measured is not None
    first = models[0]
    adjusted = [with_known(model, known.columns, known.measured, known.place) for model in models]
    err.print(known_remark(first, known))
    for model in models[1:]:
        if (np.isfinite(known.measured) & ~np.isfinite(model.predicted(known.columns))).any():
            err.print(known_remark(model, known))
    if not isinstance(adjusted[0], AdjustedModel):
        return adjusted
    if others := int((~adjusted[0].adjusts(rows.columns)).sum()):
        err.print(
            f"{counted(others, 'row')} of another {first.group} than the tests': they do not get "
            "the adjustment for that soil."
        )
    return adjusted


def print_notes(tables: Sequence[Table]) -> None:
    for note in dict.fromkeys(note for table in tables for note in table.notes):
        err.print(note)


def _is_training_table(run: Run, file: Path, target: str) -> bool:
    for data, table in zip(run.config["data"], run.record.tables, strict=True):
        copy = run.path / table.file
        if target in data["targets"] and file.is_file() and copy.is_file():
            return cmp(file, copy, shallow=False)
    return False
