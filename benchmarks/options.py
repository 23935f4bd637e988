"""What each option of a run or a command costs, on a small table and on one ten times as long.

The cells are those of `benchmarks.sizes`. A run has only the model that its option needs.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.markdown import print_header, print_row
from benchmarks.processes import made_up, save_experiment
from benchmarks.sizes import OPEN_RUN, READ_ROWS, places, time_both
from soilcli.analysis.sensitivity.registry import CONFIG_NAMES

N_INPUTS = 12
_PLAIN = {"models": {"gpr": {}}, "sensitivity": [], "figures": False}
RUNS = {
    "`gpr` alone": {},
    "`split.method: random`": {"split": {"method": "random", "repeats": 3}},
    "`transform: log`": {"transform": "log"},
    **{
        f"`sensitivity: {name}`": {"sensitivity": [name]}
        for name in CONFIG_NAMES
        if name != "impurity"
    },
    "`xgboost`, `tune: {trials: 10}`": {"models": {"xgboost": {"tune": {"trials": 10}}}},
    "`symbolic` with a `form`": {"models": {"symbolic": {"form": "f(x0, x1) + g(x2)"}}},
    "gaps in a fifth of the cells": {"gaps": 0.2},
    "`split.group`, 20 soils": {"split": {"group": "soil"}},  # The commands below use this run.
}
_MIX, _MIX_KEYS = "--minimise 5*x0+3*x1", "minimise='5*x0 + 3*x1'"
_KNOWN = "known=pandas.read_csv(KNOWN)"
COMMANDS = {
    "`predict --known`": (
        "predict RUN TABLE --known KNOWN --output OUTPUT --force",
        READ_ROWS + f"run.predict(rows, {_KNOWN})",
    ),
    "`evaluate --known`": (
        "evaluate RUN TABLE --known KNOWN --json",
        READ_ROWS + f"run.evaluate(rows, {_KNOWN})",
    ),
    "`design --known`": (
        f"design RUN --at-least 300 {_MIX} --known KNOWN",
        READ_ROWS + f"soilcli.design_mix(run, at_least=300, {_MIX_KEYS}, {_KNOWN})",
    ),
    "`design`, two limits and two costs": (
        f"design RUN --at-least 300 --at-most 500 {_MIX} --minimise x2",
        OPEN_RUN
        + "soilcli.design_mix(run, at_least=300, at_most=500, minimise=['5*x0 + 3*x1', 'x2'])",
    ),
    "`suggest --count 30`": (
        "suggest RUN --count 30 --output OUTPUT --force",
        OPEN_RUN + "soilcli.suggest_mixes(run, count=30)",
    ),
    "`suggest --candidates`": (
        "suggest RUN --candidates CANDIDATES --output OUTPUT --force",
        READ_ROWS + "soilcli.suggest_mixes(run, candidates=pandas.read_csv(CANDIDATES))",
    ),
}


def time_options(folder: Path, n_rows: int, with_scripts: bool) -> dict[str, str]:
    cells, rng, table = {}, np.random.default_rng(0), made_up(n_rows, N_INPUTS)
    inputs = list(table)[:-1]
    table.insert(0, "soil", [f"S{row % 20}" for row in range(n_rows)])

    def timed(command: str, script: str) -> tuple[str, str]:
        usage, cell = time_both(command, script if with_scripts else None, words)
        return usage.last_line, cell

    for name, keys in RUNS.items():
        keys, rows = _PLAIN | keys, table.copy()
        rows[inputs] = rows[inputs].mask(rng.random((n_rows, N_INPUTS)) < keys.pop("gaps", 0))
        data = {"source": "table.csv", "inputs": inputs, "targets": ["y"]}
        words = places(folder, save_experiment(folder, rows, data=data, **keys))
        run, cells[name] = timed("run CONFIG --out FOLDER", "soilcli.run(CONFIG, out=FOLDER)")
    words |= {"RUN": run, "KNOWN": str(folder / "known.csv"), "CANDIDATES": str(folder / "new.csv")}
    made_up(3, N_INPUTS, seed=1).to_csv(words["KNOWN"], index=False)
    made_up(n_rows, N_INPUTS, seed=2)[inputs].to_csv(words["CANDIDATES"], index=False)
    return cells | {name: timed(*both)[1] for name, both in COMMANDS.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[100, 1000])
    parser.add_argument("--no-scripts", action="store_true", help="time only the commands")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        columns = [time_options(Path(scratch), n, not arguments.no_scripts) for n in arguments.rows]
    print_header("Option", *(f"{n:,} × {N_INPUTS}" for n in arguments.rows))
    for option in columns[0]:
        print_row(option, *(column[option] for column in columns))
