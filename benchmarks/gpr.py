"""`gpr` beside scikit-learn's Gaussian process, and its time on large tables. One thread."""

import time
import tracemalloc
import warnings

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.metrics import root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks import questions
from benchmarks.markdown import print_header, print_row
from soilcli import GPRRegressor

N_ROWS = 600


def scikit_learns(n_inputs: int):
    kernel = ConstantKernel() * Matern(np.ones(n_inputs), nu=2.5) + WhiteKernel(0.1)
    return make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, normalize_y=True))


def measure(model, X: np.ndarray, y: np.ndarray, n_rows: int) -> tuple[float, float]:
    """Return the seconds of a fit to the first rows, and the RMSE on the others."""
    start = time.process_time()
    model.fit(X[:n_rows], y[:n_rows])
    seconds = time.process_time() - start
    return seconds, root_mean_squared_error(y[n_rows:], model.predict(X[n_rows:]))


def beside_scikit_learn() -> None:
    print_header("Table", "Seconds", "Times as fast", "Test RMSE")
    for table in map(questions.load, ("concrete", "boxcrete")):
        found = []
        for seed in range(3):
            order = np.random.default_rng(seed).permutation(len(table.y))
            X, y = table.X.to_numpy()[order], table.y.to_numpy()[order]
            models = GPRRegressor(random_state=0), scikit_learns(X.shape[1])
            found.append([measure(model, X, y, N_ROWS) for model in models])
        (ours, our_error), (theirs, their_error) = np.median(found, axis=0)
        errors = f"{our_error:.4g} / {their_error:.4g}"
        print_row(table.name, f"{ours:.2f} / {theirs:.2f}", f"{theirs / ours:.1f}", errors)


def large_tables() -> None:
    print_header("Rows", "Seconds", "Megabytes", "Test RMSE (the noise is 1)")
    for n_rows in (2000, 10_000, 30_000, 100_000):
        X, y = make_friedman1(n_rows + 2000, 8, noise=1.0, random_state=0)
        tracemalloc.start()
        seconds, error = measure(GPRRegressor(random_state=0), X, y, n_rows)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print_row(f"{n_rows:,}", f"{seconds:.1f}", f"{megabytes:.0f}", f"{error:.3f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        beside_scikit_learn()
        large_tables()
