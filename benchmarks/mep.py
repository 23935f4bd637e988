"""Compare `mep` with libmep on one thread, and print Markdown tables.

    python -m benchmarks.mep speed   --libmep COMMAND
    python -m benchmarks.mep quality --libmep COMMAND [--seeds N]

libmep is not part of soilcli. COMMAND, or $SOILCLI_LIBMEP, is any program that runs it as

    COMMAND TABLE SUBPOPULATIONS SIZE CODE_LENGTH GENERATIONS TOURNAMENT MUTATION SEED

TABLE is a text file without a header: one row a line, numbers parted by spaces, the target last.
The program makes one run on one thread with + - * /, mean squared error, uniform crossover at 0.9,
gene probabilities 0.5 / 0.5 / 0 and no validation rows. It prints one line of three numbers: the
best training MSE, how many chromosomes it scored, and the processor seconds of the search.
Without a command, soilcli's side alone is measured.
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import tables
from benchmarks.markdown import print_header, print_row
from soilcli.locations import builtin
from soilcli.models.registry import MODEL_TYPES


class Setting(NamedTuple):
    subpopulations: int
    subpopulation_size: int
    code_length: int
    generations: int
    tournament_size: int
    mutation_probability: float

    def __str__(self) -> str:
        return "{} × {} × {} × {}, tournament {}, mutation {}".format(*self)


class Outcome(NamedTuple):
    mse: float
    scored: float
    seconds: float


SPEED = {
    "flyash": Setting(20, 1000, 100, 150, 6, 0.001),
    "harha_ucs": Setting(10, 500, 50, 100, 2, 0.01),
    "concrete": Setting(2, 500, 50, 100, 2, 0.01),
}
QUALITY = [Setting(10, 100, 20, 100, 2, 0.001), Setting(2, 200, 50, 150, 4, 0.01)]
LARGEST = Setting(100, 2000, 100, 100, 2, 0.001)


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a measured table whole, or 269 rows of the fly-ash stand-in as the study trains on."""
    if name == "flyash":
        rows = pd.read_csv(builtin("datasets") / "flyash.csv").sample(269, random_state=0)
        X, y = rows[["fly_ash", "alkali", "days"]], rows["UCS_BC"]
    else:
        X, y = tables.load(name)
    return X.to_numpy(float), y.to_numpy(float)


def ours(table: str, setting: Setting, seed: int) -> Outcome:
    X, y = load(table)
    model = MODEL_TYPES["mep"].estimator_class(**setting._asdict(), scale="none", random_state=seed)
    began = time.process_time()
    model.fit(X, y)
    seconds = time.process_time() - began
    return Outcome(np.mean((model.predict(X) - y) ** 2), model.n_evaluations_, seconds)


def theirs(command: str | None, table: str, setting: Setting, seed: int) -> Outcome:
    if not command:
        return Outcome(np.nan, np.nan, np.nan)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.txt"
        np.savetxt(path, np.column_stack(load(table)), fmt="%.17g")
        arguments = [*shlex.split(command), *map(str, (path, *setting, seed))]
        return Outcome(*map(float, subprocess.check_output(arguments).split()))


def medians(command: str | None, table: str, setting: Setting, n: int) -> tuple[Outcome, Outcome]:
    """Return libmep's and our median outcomes over n seeds. The two take turns."""
    runs = [(theirs(command, table, setting, s), ours(table, setting, s)) for s in range(n)]
    libmep, soilcli = np.median(runs, axis=0)
    return Outcome(*libmep), Outcome(*soilcli)


def compile_seconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        return ours("flyash", Setting(1, 2, 2, 2, 2, 0.01), 0).seconds


def largest_run() -> tuple[float, float]:
    """Return the seconds of a run at the largest setting, and the process's peak megabytes."""
    seconds = ours("flyash", LARGEST, 0).seconds
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def speed(command: str | None) -> None:
    ours("flyash", QUALITY[0], 0)  # Compiles or loads the kernel.
    print_header("table", "setting", "libmep, s", "soilcli, s", "ratio")
    for table, setting in SPEED.items():
        a, b = (side.seconds for side in medians(command, table, setting, 3))
        print_row(table, setting, f"{a:.1f}", f"{b:.2f}", f"{a / b:.0f}")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        compiling = fresh.submit(compile_seconds).result()
        seconds, megabytes = fresh.submit(largest_run).result()
    print(
        f"\nProcessor time, median of three seeds. The first compilation takes {compiling:.0f} s."
    )
    print(f"One run at {LARGEST} takes {seconds:.1f} s and peaks at {megabytes:.0f} MB.")


def quality(command: str | None, seeds: int) -> None:
    print_header(
        "table", "setting", "libmep MSE", "soilcli MSE", "ratio", "libmep scored", "soilcli scored"
    )
    for table in ("flyash", "harha_ucs"):
        for setting in QUALITY:
            a, b = medians(command, table, setting, seeds)
            errors = f"{a.mse:.5g}", f"{b.mse:.5g}", f"{b.mse / a.mse:.2f}"
            print_row(table, setting, *errors, f"{a.scored:,.0f}", f"{b.scored:,.0f}")
    print(f"\nBest training MSE, median of {seeds} seeds.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=["speed", "quality"])
    parser.add_argument("--libmep", default=os.environ.get("SOILCLI_LIBMEP"), metavar="COMMAND")
    parser.add_argument("--seeds", type=int, default=20, help="runs behind each median of quality")
    arguments = parser.parse_args()
    if not arguments.libmep:
        print("No libmep command (--libmep or SOILCLI_LIBMEP), so its columns are nan.\n")
    if arguments.mode == "speed":
        speed(arguments.libmep)
    else:
        quality(arguments.libmep, arguments.seeds)


if __name__ == "__main__":
    main()
