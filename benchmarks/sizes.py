"""A default run, and every command that works on it, for tables from small to large.

Each cell holds the seconds of the command / those of a Python script that does the same, and then
the command's peak MB.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.markdown import print_header, print_row
from benchmarks.processes import SOILCLI, Usage, made_up, save_experiment, watch

SHAPES = ("30x3", "1000x3", "10000x3", "100000x3", "1000x50", "10000x50", "30x500", "1000x500")

OPEN_RUN = "run = soilcli.load_run(RUN); "
READ_ROWS = OPEN_RUN + "import pandas; rows = pandas.read_csv(TABLE); "
_MIX = "--at-least 300 --minimise 5*x0+3*x1+2*x2"
_MIX_KEYS = "at_least=300, minimise='5*x0 + 3*x1 + 2*x2'"
_OUTPUT = "--output OUTPUT --force"
COMMANDS = {
    "run": ("run CONFIG --out FOLDER", "soilcli.run(CONFIG, out=FOLDER)"),
    "init": ("init TABLE --target y --output STARTER --force", None),
    "audit": ("audit CONFIG --out FOLDER", None),
    "report": ("report RUN", None),
    "predict": (f"predict RUN TABLE {_OUTPUT}", READ_ROWS + "run.predict(rows).to_csv(OUTPUT)"),
    "evaluate": ("evaluate RUN TABLE", READ_ROWS + "run.evaluate(rows)"),
    "design": (f"design RUN {_MIX}", OPEN_RUN + f"soilcli.design_mix(run, {_MIX_KEYS})"),
    "suggest": (
        f"suggest RUN {_MIX} {_OUTPUT}",
        OPEN_RUN + f"soilcli.suggest_mixes(run, {_MIX_KEYS})",
    ),
}


def places(folder: Path, config: Path) -> dict[str, str]:
    """Return what the words in capitals stand for."""
    files = {"TABLE": "table.csv", "OUTPUT": "output.csv", "STARTER": "starter.yaml"}
    paths = {"FOLDER": folder, "CONFIG": config} | {w: folder / name for w, name in files.items()}
    return {word: str(path) for word, path in paths.items()}


def time_both(command: str, script: str | None, words: dict[str, str]) -> tuple[Usage, str]:
    """Return the command's usage and the cell. A design that finds no mix ends with status 1."""
    usage = watch(SOILCLI, *(words.get(word, word) for word in command.split()), status=None)
    cell = f"{usage.seconds:.1f}"
    if usage.status:
        return usage, f"{cell}, status {usage.status}"
    if script:
        names = "".join(f"{word} = {value!r}; " for word, value in words.items())
        cell += f" / {watch(sys.executable, '-c', f'import soilcli; {names}{script}').seconds:.1f}"
    return usage, f"{cell} ({usage.peak:,.0f})"


def time_shape(folder: Path, n_rows: int, n_inputs: int, with_scripts: bool) -> None:
    words, cells = places(folder, save_experiment(folder, made_up(n_rows, n_inputs))), []
    for name, (command, script) in COMMANDS.items():
        usage, cell = time_both(command, script if with_scripts else None, words)
        cells.append(cell)
        if name == "run":
            words["RUN"] = usage.last_line
    print_row(f"{n_rows:,} × {n_inputs}", *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES, help="such as 1000x3")
    parser.add_argument("--no-scripts", action="store_true", help="time only the commands")
    parser.add_argument("--keep", type=Path, help="a folder for the tables and runs")
    arguments = parser.parse_args()
    print_header("Table", *(f"`{name}`" for name in COMMANDS))
    with tempfile.TemporaryDirectory() as scratch:
        for shape in arguments.shapes:
            (folder := Path(arguments.keep or scratch, shape)).mkdir(parents=True, exist_ok=True)
            time_shape(folder, *map(int, shape.split("x")), not arguments.no_scripts)
