"""How the time and memory of each estimator's fit grow with rows and inputs."""

import argparse
import sys
import time
from itertools import pairwise
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_header, print_row
from benchmarks.processes import made_up, watch
from soilcli.models.registry import MODEL_TYPES

ROWS_BY_INPUTS = {3: (30, 1000, 10_000, 100_000), 50: (1000, 10_000, 100_000), 500: (30, 1000)}

# Smaller than the defaults where those would take minutes on the largest table.
SETTINGS = {
    "gbr": {"n_estimators": 10},
    "forest": {"n_estimators": 3},
    "extra_trees": {"n_estimators": 3},
    "xgboost": {"n_estimators": 30},
    "lightgbm": {"n_estimators": 30},
    "catboost": {"iterations": 30},
    "ann": {"max_iter": 10},
    "ensemble": {"members": ["linear"]},
    "formula": {"expression": "a + b*x0*log(1 + c*x1)", "constants": ["a", "b", "c"]},
    "gplearn": {"population_size": 200, "generations": 3},
    "gp": {"generations": 10},
    "mep": {"generations": 20},
}
MAX_ROWS = {"svr": 10_000}
FITS = "from benchmarks.scaling import print_fits; print_fits({!r}, {})"
_LONG_SECONDS = 2  # A longer fit is timed only once.


def print_fits(name: str, n_inputs: int) -> None:
    """For each number of rows, print the processor seconds of a fit and the peak MB so far."""
    import resource

    def seconds(n_rows: int, seed: int, **settings: object) -> float:
        table = made_up(n_rows, n_inputs)
        X, y = table.drop(columns="y"), table["y"]
        settings = SETTINGS.get(name, {}) | settings
        estimator = MODEL_TYPES[name].estimator_class(**settings, random_state=seed)
        with threadpool_limits(1):
            start = time.process_time()
            estimator.fit(X, y)
            return time.process_time() - start

    seconds(30, 0, **MODEL_TYPES[name].warm_up or {})
    for n_rows in ROWS_BY_INPUTS[n_inputs]:
        if n_rows <= MAX_ROWS.get(name, n_rows):
            times = [seconds(n_rows, 0)]
            times += [seconds(n_rows, seed) for seed in (1, 2) if times[0] < _LONG_SECONDS]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            print("fit", n_rows, median(times), peak)


def print_model(name: str) -> None:
    cells, time_steps, memory_steps = [], [], []
    for n_inputs, counts in ROWS_BY_INPUTS.items():
        lines = watch(sys.executable, "-c", FITS.format(name, n_inputs)).output.splitlines()
        fits = [list(map(float, line.split()[1:])) for line in lines if line.startswith("fit ")]
        cells += [f"{seconds:.2g} ({peak:.0f})" for _, seconds, peak in fits]
        cells += [""] * (len(counts) - len(fits))
        for small, large in pairwise(fits):
            if large[0] == 10 * small[0]:
                time_steps.append(large[1] / small[1])
                memory_steps.append(large[2] / small[2])
    print_row(f"`{name}`", *cells, f"{max(time_steps):.1f}x ({max(memory_steps):.1f}x)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODEL_TYPES))
    shapes = [f"{n:,} × {inputs}" for inputs, counts in ROWS_BY_INPUTS.items() for n in counts]
    print_header("Model", *shapes, "Steepest")
    for model in parser.parse_args().models:
        print_model(model)
