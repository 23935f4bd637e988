"""How time and memory grow with rows and inputs: each estimator, then whole runs by stage."""

import argparse
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_limits

import soilcli
from benchmarks.markdown import print_header, print_row
from benchmarks.processes import SOILCLI, made_up, save_experiment, watch
from soilcli.models.registry import MODEL_TYPES

SHAPES = [(rows, inputs) for inputs in (3, 50) for rows in (100, 1000, 10_000, 100_000)]

# Smaller than the defaults where those would take minutes on the largest table.
MODELS = {
    "linear": {},
    "cart": {},
    "gbr": {"n_estimators": 10},
    "forest": {"n_estimators": 3},
    "ensemble": {"members": ["linear"]},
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
    """Print the median seconds of three fits on one thread, once a small one has loaded all."""

    def seconds(rows: int, seed: int, **settings: object) -> float:
        table = made_up(rows, n_inputs)
        X, y = table.drop(columns="y"), table["y"]
        estimator = MODEL_TYPES[name].estimator_class(**MODELS[name] | settings, random_state=seed)
        with threadpool_limits(1):
            start = time.perf_counter()
            estimator.fit(X, y)
            return time.perf_counter() - start

    seconds(40, 0, **MODEL_TYPES[name].warm_up or {})
    print(median(seconds(n_rows, seed) for seed in range(3)))


def steepest(figures: list[float]) -> str:
    """Return the most that a figure of `SHAPES` grows for ten times the rows."""
    steps = pairwise(zip(SHAPES, figures, strict=True))
    return f"{max(b / a for (small, a), (large, b) in steps if small[1] == large[1]):.1f}x"


def time_estimators() -> None:
    print("Seconds of `fit` (peak MB of the process)")
    print_header("Model", *(f"{rows:,} × {inputs}" for rows, inputs in SHAPES), "Steepest")
    for name in MODELS:
        usages = [watch(sys.executable, "-c", FIT.format(name, *shape)) for shape in SHAPES]
        times, peaks = [float(u.last_line) for u in usages], [u.peak for u in usages]
        cells = (f"{time:.2g} ({peak:.0f})" for time, peak in zip(times, peaks, strict=True))
        print_row(f"`{name}`", *cells, f"{steepest(times)} ({steepest(peaks)})")


def time_runs(folder: Path) -> None:
    """Run every model with `validation: none`: only an ensemble's member is fitted on folds."""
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
                "--force",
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
