"""`soilcli init`: a config for a laboratory's own table."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from soilcli.cli import options
from soilcli.cli.console import err, out, to_paste
from soilcli.cli.output import OutputFiles
from soilcli.errors import InputError, TableError
from soilcli.phrases import listed
from soilcli.tabular.options import Blank, ReadOptions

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
    inputs: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="The inputs, with commas between them.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that names the soil, site or study.")
    ] = None,
    blank: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=MEANING", help="A blank is zero, above or unknown; repeatable."),
    ] = None,
    read_as: Annotated[
        list[str] | None, Option(metavar="TEXT=NUMBER", help="A word's value; repeatable.")
    ] = None,
) -> None:
    """Write a commented config for a table, ready for `soilcli run`."""
    from soilcli.data.columns import choose_inputs
    from soilcli.data.side_by_side import find_side_by_side
    from soilcli.data.starter import starter_config
    from soilcli.tabular.reader import read_table

    output = output or Path(f"{file.stem}.yaml")
    files = OutputFiles([output], "--output", force, [file])
    meanings = _pairs("--blank", "COLUMN=zero, COLUMN=above or COLUMN=unknown", blank, _meaning)
    numbers = _pairs("--read-as", "TEXT=NUMBER", read_as, float)
    reading = ReadOptions(
        sheet, encoding, decimal, header_row, separator, last_row, missing_value, meanings, numbers
    )
    table = read_table(file, reading, target)
    wanted = [name for text in target for name in _names(table, text)]
    if side_by_side := find_side_by_side(table, wanted):
        table = table.with_options(replace(reading, side_by_side=side_by_side))
    targets = list(dict.fromkeys(map(table.find, wanted)))
    for name in meanings or {}:
        table.find(name)
    given = [name for text in inputs or [] for name in _names(table, text)]
    choice = choose_inputs(table, targets, given, group)
    _check_runnable(targets, choice)
    config = starter_config(output.stem, _relative(file, output), targets, choice)
    with files.writing() as draft:
        (draft / output.name).write_text(config, encoding="utf-8")
    _report(targets, choice, output)


def _names(table: "Table", text: str) -> list[str]:
    """Split a list at its commas, except where they are part of a column's name."""
    names: list[str] = []
    parts = text.split(",")
    while parts:
        count = next((n for n in range(len(parts), 1, -1) if table.has(",".join(parts[:n]))), 1)
        names.append(",".join(parts[:count]).strip())
        parts = parts[count:]
    return names


def _pairs(
    option: str, form: str, given: list[str] | None, read: Callable[[str], Any]
) -> dict[str, Any] | None:
    pairs = {}
    for text in given or []:
        name, _, value = text.rpartition("=")
        try:
            pairs[name.strip()] = read(value.strip() if name else "")
        except ValueError:
            raise InputError(f"{option} {text}: write it as {form}.") from None
    return pairs or None


def _meaning(text: str) -> str:
    if text not in get_args(Blank):
        raise ValueError(text)
    return text


def _check_runnable(targets: list[str], choice: "ColumnChoice") -> None:
    """Refuse now what `run` would refuse, so that no config is written that cannot run."""
    from soilcli.data.dataset import read_inputs, take
    from soilcli.spec.schema import Data, Split

    table = choice.table
    if twice := set(choice.inputs) & {*targets, choice.group} or {choice.group} & set(targets):
        raise InputError(f"{twice.pop()!r} is given two roles. Name it in one option only.")
    if not choice.inputs:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in choice.left_out.items())
        raise TableError(
            f"{table.path}: in its {len(table):,} rows, no column looks like an input"
            f"{reasons and f' ({reasons})'}. Add rows or columns, or name them with --inputs."
        )
    keys = {"targets": targets, "inputs": choice.inputs, "blanks": table.options.blanks or {}}
    data = Data.model_validate({"source": "-", **keys})
    columns = read_inputs(table, data)
    for target in targets:
        take(table, columns, data, target, Split.model_validate({"group": choice.group}))


def _relative(file: Path, config: Path) -> str:
    file, folder = file.parent.resolve() / file.name, config.parent.resolve()
    # On Windows no relative path leads to another drive.
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


def _report(targets: list[str], choice: "ColumnChoice", output: Path) -> None:
    import rich.table
    from rich.text import Text

    table = choice.table
    for note in table.notes:
        err.print(note)
    for name, headers in (table.options.side_by_side or {}).items():
        err.print(f"Stacked {listed(headers, most=3)} as {name}, with one row for each specimen.")
    roles = {"target": targets, "input": choice.inputs, "group": list(filter(None, [choice.group]))}
    for name, reason in choice.left_out.items():
        roles.setdefault(f"left out: {reason}", []).append(name)
    out.print(f"Read {len(table):,} rows.")
    grid = rich.table.Table("Role", "Columns", box=None, pad_edge=False)
    for role, names in roles.items():
        if names:
            grid.add_row(Text(role), Text(listed(names, most=20 if ":" in role else None)))
    out.print(grid)
    out.print(f"Wrote {output}. Check it, then: {to_paste('run', output)}")
