"""`soilcli suggest`: a sheet of the mixes to test next."""

import json
import os
from dataclasses import asdict
from itertools import count as numbers
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from soilcli.cli import options, request
from soilcli.cli.console import err, out
from soilcli.cli.output import CsvFile
from soilcli.cli.tables import print_table
from soilcli.phrases import listed
from soilcli.render.table import ShownTable
from soilcli.render.words import with_unit
from soilcli.tabular.options import ReadOptions

if TYPE_CHECKING:
    from soilcli.design.basis import Basis
    from soilcli.design.next_tests import NextTests
    from soilcli.folder.run import Run
    from soilcli.models.new_rows import NameMap


def suggest(
    folder: options.RunFolder,
    count: Annotated[int, Option(metavar="N", help="How many mixes to test.")] = 6,
    at_least: request.AtLeast = None,
    minimise: request.Minimise = None,
    at_most: request.AtMost = None,
    target: request.Target = None,
    fix: request.Fix = None,
    ranges: request.Range = None,
    step: request.Step = None,
    model: request.Model = None,
    point: request.Point = None,
    known: options.Known = None,
    renames: options.Map = None,
    file: request.RequestFile = None,
    candidates: Annotated[
        Path | None, Option(metavar="TABLE", help="Choose among these mixes only.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="CSV", help="By default a new next-tests.csv."),
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a sheet of the mixes to test next: to find a cheaper mix, or to reduce the error."""
    from soilcli.design.trust import choose_for_tests
    from soilcli.folder.run import load_run

    output = output or _free_name()
    csv = CsvFile(output, force, [candidates, *request.tables_read(file, known)])
    run = load_run(folder)
    names = request.name_map(run, renames)
    basis = request.basis_from_options(
        run,
        file,
        known,
        names,
        choose_for_tests,
        at_least=at_least,
        at_most=at_most,
        minimise=minimise,
        target=target,
        fix=fix,
        range=ranges,
        step=step,
        model=model,
        point=point,
    )
    result = _next_tests(run, basis, count, candidates, names)
    if run.stand_in:
        notice = "STAND-IN DATA: this model was fitted to generated rows."
        (err if as_json else out).print(notice, style="yellow")
    csv.write(result.sheet())
    if as_json:
        data = {
            "models": {fitted.target: fitted.name for fitted in basis.models},
            "mixes": [asdict(mix) for mix in result.mixes],
            "cheapest_tested": result.cheapest_tested and asdict(result.cheapest_tested),
            "message": result.message,
            "notes": result.notes,
        }
        return print(json.dumps(data | {"stand_in": run.stand_in, "sheet": str(output)}, indent=2))
    _print_tests(result)
    out.print(
        f"\nSheet: {output}\nFill in {listed(fitted.target for fitted in basis.models)}. Then give "
        "it to --known, or add its rows to your table and run again."
    )


def _free_name() -> Path:
    names = (f"next-tests{f'-{number}' * (number > 1)}.csv" for number in numbers(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


def _next_tests(
    run: "Run", basis: "Basis", count: int, candidates: Path | None, names: "NameMap"
) -> "NextTests":
    from soilcli.cli.new_rows import open_table, print_notes, read_rows
    from soilcli.design.next_tests import next_tests

    if candidates is None:
        return next_tests(basis, count)
    table = open_table(run, basis.models[0], candidates, ReadOptions(), names)
    names = names.among(table.names)
    header = [*table.names, *names.columns]
    result = next_tests(basis, count, lambda model: read_rows(run, model, table, names), header)
    print_notes([table])
    return result


def _print_tests(result: "NextTests") -> None:
    basis = result.basis
    inputs = [with_unit(name, column.unit) for name, column in basis.inputs.items()]
    header = ["Test", *inputs, *(f"Predicted {m.target} ({m.name})" for m in basis.models)]
    rows = [
        [number, *mix.inputs.values(), *mix.predicted.values()]
        for number, mix in enumerate(result.mixes, 1)
    ]
    reasons = [f"{number}. {mix.reason}" for number, mix in enumerate(result.mixes, 1)]
    out.print(result.message, style="bold")
    print_table(ShownTable("The mixes to test", header, rows, notes=reasons, given=tuple(inputs)))
    if result.notes:
        out.print("\n" + "\n".join(result.notes))
