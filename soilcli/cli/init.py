"""`soilcli init`: a config for a laboratory's own table."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from soilcli.cli import options
from soilcli.cli.console import err, out, to_paste
from soilcli.cli.output import OutputFiles
from soilcli.errors import TableError
from soilcli.tabular.options import ReadOptions

if TYPE_CHECKING:
    from soilcli.data.columns import ColumnChoice
    from soilcli.tabular.table import Table


def init(
    file: Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV, xlsx, xls or ods file.")],
    target: Annotated[list[str], Option(metavar="COLUMN", help="What to predict; repeatable.")],
    output: Annotated[
        Path | None, Option(metavar="CONFIG", help="By default the table's name with .yaml.")
    ] = None,
    force: options.Force = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    header_row: options.HeaderRow = None,
    separator: options.Separator = None,
    last_row: options.LastRow = None,
    missing_value: options.MissingValue = None,
) -> None:
    """Write a commented config for a table, ready for `soilcli run`."""
    from soilcli.data.columns import choose_inputs
    from soilcli.data.starter import starter_config
    from soilcli.tabular.reader import read_table

    output = output or Path(f"{file.stem}.yaml")
    files = OutputFiles([output], "--output", force, table=file)
    reading = ReadOptions(sheet, encoding, decimal, header_row, separator, last_row, missing_value)
    table = read_table(file, reading, target)
    targets = list(dict.fromkeys(map(table.find, target)))
    choice = choose_inputs(table, targets)
    _check_runnable(table, targets, choice)
    config = starter_config(output.stem, _relative(file, output), table, reading, targets, choice)
    with files.writing() as draft:
        (draft / output.name).write_text(config, encoding="utf-8")
    _report(table, choice, output)


def _check_runnable(table: "Table", targets: list[str], choice: "ColumnChoice") -> None:
    """Refuse now what `run` would refuse, so that no config is written that cannot run."""
    from soilcli.data.dataset import read_inputs, take
    from soilcli.spec.schema import Data, Split

    if not choice.inputs:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in choice.left_out.items())
        raise TableError(
            f"{table.path}: in its {len(table):,} rows, no column looks like an input"
            f"{reasons and f' ({reasons})'}. Add rows or columns, or write `data.inputs` by hand."
        )
    data = Data.model_validate({"source": "-", "targets": targets, "inputs": choice.inputs})
    columns = read_inputs(table, data)
    for target in targets:
        take(table, columns, data, target, Split.model_validate({"group": choice.group}))


def _relative(file: Path, config: Path) -> str:
    file, folder = file.parent.resolve() / file.name, config.parent.resolve()
    # On Windows no relative path leads to another drive.
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


def _report(table: "Table", choice: "ColumnChoice", output: Path) -> None:
    for note in table.notes:
        err.print(note)
    out.print(f"Read {len(table):,} rows. Inputs: {', '.join(choice.inputs)}")
    if choice.group:
        out.print(f"Test rows are held out by {choice.group}.")
    for name, reason in choice.left_out.items():
        out.print(f"Left out {name}: {reason}")
    out.print(f"Wrote {output}. Check it, then: {to_paste('run', output)}")
