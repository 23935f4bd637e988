"""The `soilcli` command: its subcommands, and the exit status of each way to end."""

import io
import sys
from typing import Annotated

import typer

from soilcli import __version__, process
from soilcli.cli import (
    audit,
    compare,
    data,
    design,
    evaluate,
    init,
    predict,
    run,
    runs,
    schema,
    show,
    suggest,
)
from soilcli.cli.command import StrictCommand
from soilcli.cli.console import err
from soilcli.errors import InputError

app = typer.Typer(
    help="Equations, trees and honest error figures from a geotechnical laboratory table.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    init.init,
    audit.audit,
    run.run,
    run.resume,
    show.show,
    show.report,
    predict.predict,
    evaluate.evaluate,
    design.design,
    suggest.suggest,
    runs.runs,
    compare.compare,
    schema.schema,
):
    app.command(cls=StrictCommand)(_command)
app.add_typer(data.app, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"soilcli {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    process.set_up()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="soilcli")
    except InputError as error:
        err.print(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        err.print(f"Error: {place}{error.strerror or error}.")
        sys.exit(2)
