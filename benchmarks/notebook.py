"""The time of a whole default run, over the time that Optuna needs to tune XGBoost alone."""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from scipy.stats import gmean

from benchmarks import questions
from benchmarks.markdown import print_header, print_row
from benchmarks.peers import tuned_xgboost
from benchmarks.processes import SOILCLI, save_experiment, typical, watch

TABLES = ("lime_cement", "bentonite", "boxcrete", "concrete")
N_ROWS = 226


def tuning_seconds(X: np.ndarray, y: np.ndarray) -> float:
    start = time.perf_counter()
    tuned_xgboost(X, y, np.arange(len(y)), X, n_trials=100, n_folds=5)
    return time.perf_counter() - start


def compare(folder: Path) -> None:
    print_header("Table", "Inputs", "Default run, s", "Peak MB", "Tuning XGBoost, s", "Ratio")
    ratios = []
    for name in TABLES:
        table = questions.load(name)
        rows = table.X.assign(y=table.y).sample(N_ROWS, random_state=0)
        command = (SOILCLI, "run", save_experiment(folder, rows), "--out", folder)
        if not ratios:
            watch(*command)  # It may have to compile.
        ours = typical(*command)
        X, y = rows[list(table.X)].to_numpy(), rows["y"].to_numpy()
        theirs = median(tuning_seconds(X, y) for _ in range(3))
        ratios.append(ours.seconds / theirs)
        cells = f"{ours.seconds:.1f}", f"{ours.peak:.0f}", f"{theirs:.1f}", f"{ratios[-1]:.2f}"
        print_row(name, X.shape[1], *cells)
    print_row("Geometric mean", "", "", "", "", f"{gmean(ratios):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch))
