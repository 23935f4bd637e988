"""How time and memory grow with rows and inputs: each estimator, then whole runs by stage."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

import soilcli
from benchmarks.markdown import print_header, print_row
from benchmarks.processes import SOILCLI, made_up, save_experiment, watch
from soilcli.models.registry import SMALLEST_SEARCH, estimator_class

SHAPES = [(100, 3), (100, 6), (1000, 6), (10_000, 6), (100_000, 6), (1000, 50), (10_000, 50)]

# Smaller than the defaults where those would take minutes on the largest table.
MODELS = {
    "linear": {},
    "cart": {},
    "gbr": {"n_estimators": 30},
    "forest": {"n_estimators": 5},
    "formula": {"expression": "a + b*x0*log(1 + c*x1)", "constants": ["a", "b", "c"]},
    "gplearn": {"population_size": 200, "generations": 3},
    "gp": {"generations": 10},
    "mep": {"generations": 20},
    "symbolic": {},
}
FIT = "from benchmarks.scaling import print_fit; print_fit({!r}, {}, {})"
API = "import sys, soilcli; soilcli.run(sys.argv[1], out=sys.argv[2])"
STAGES = {"audit": "Checking", "fit": "Fitting", "explain": "Explaining", "report": "Writing"}


def print_fit(name: str, n_rows: int, n_inputs: int) -> None:
    """Print the seconds of one fit on one thread, after a small one has loaded what it needs."""
    for rows, settings in ((40, SMALLEST_SEARCH.get(name, {})), (n_rows, {})):
        table = made_up(rows, n_inputs)
        estimator = estimator_class(name)(**MODELS[name] | settings, random_state=0)
        with threadpool_limits(1):
            start = time.perf_counter()
            estimator.fit(table.drop(columns="y"), table["y"])
            seconds = time.perf_counter() - start
    print(seconds)


def time_estimators() -> None:
    print("Seconds of `fit` (peak MB of the process)")
    print_header("Model", *(f"{rows:,} × {inputs}" for rows, inputs in SHAPES))
    for name in MODELS:
        usages = [watch(sys.executable, "-c", FIT.format(name, *shape)) for shape in SHAPES]
        print_row(name, *(f"{float(u.last_line):.3g} ({u.peak:.0f})" for u in usages))


def time_runs(folder: Path) -> None:
    """Run every model with `validation: none`, so that each is fitted once."""
    models = {
        name: {"fit" if k == "constants" else k: v for k, v in own.items()}
        for name, own in MODELS.items()
    }
    print("\nSeconds (peak MB of all processes)")
    print_header("Table", *STAGES, "`run`", "`soilcli.run`", "`audit`", "`predict`")
    for n_rows, n_inputs in SHAPES:
        config = save_experiment(
            folder, made_up(n_rows, n_inputs), models=models, validation="none"
        )
        run = watch(SOILCLI, "run", config, "--out", folder)
        seconds = soilcli.load_run(run.last_line).record.seconds
        stages = [
            f"{seconds[s]:.1f} ({max(run.megabytes.get(word, [0])):.0f})"
            for s, word in STAGES.items()
        ]
        others = [
            watch(sys.executable, "-c", API, config, folder),
            watch(SOILCLI, "audit", config, "--out", folder),
            watch(
                SOILCLI,
                "predict",
                run.last_line,
                folder / "table.csv",
                "--model",
                "gbr",
                "--output",
                folder / "p.csv",
            ),
        ]
        print_row(
            f"{n_rows:,} × {n_inputs}",
            *stages,
            *(f"{u.seconds:.1f} ({u.peak:.0f})" for u in (run, *others)),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["estimators", "runs"])
    part = parser.parse_args().part
    if part != "runs":
        time_estimators()
    if part != "estimators":
        with tempfile.TemporaryDirectory() as scratch:
            time_runs(Path(scratch))
