"""What the linear and tree models cost beside the same estimator of scikit-learn."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_header, print_row
from benchmarks.processes import made_up
from soilcli.models.registry import MODEL_TYPES

PLAIN = {
    "linear": LinearRegression,
    "cart": DecisionTreeRegressor,
    "gbr": GradientBoostingRegressor,
    "forest": RandomForestRegressor,
}
FITTED_ROWS = (100, 1000, 10_000, 100_000)
PREDICTED_ROWS = (100, 10_000, 1_000_000)
N_INPUTS = 8


def seconds(*jobs: Callable[[], object]) -> np.ndarray:
    """Return each job's median processor time, taking turns three times and for two seconds."""
    rounds: list[np.ndarray] = []
    while len(rounds) < 3 or np.sum(rounds) < 2:
        marks = [time.process_time()]
        for job in jobs:
            job()
            marks.append(time.process_time())
        rounds.append(np.diff(marks))
    return np.median(rounds, axis=0)


def compare(name: str, factor: float) -> list[str]:
    """Return our time over scikit-learn's for each size, on inputs that are times `factor`."""

    def rows(count: int, seed: int = 0):
        table = made_up(count, N_INPUTS, seed)
        return factor * table.drop(columns="y"), table["y"]

    def pair(**settings: int):
        return MODEL_TYPES[name].estimator_class(**settings), PLAIN[name](**settings)

    times = []
    for count in FITTED_ROWS:
        few = {"n_estimators": 5} if name in ("gbr", "forest") and count > 1000 else {}
        times.append(seconds(*(partial(model.fit, *rows(count)) for model in pair(**few))))
    fitted = [model.fit(*rows(1000)) for model in pair()]
    for count in PREDICTED_ROWS:
        times.append(seconds(*(partial(model.predict, rows(count, 1)[0]) for model in fitted)))
    return [f"{ours / plain:.2f} ({1000 * plain:,.{int(plain < 0.1)}f})" for ours, plain in times]


def main() -> None:
    print("Our time over scikit-learn's (its milliseconds)")
    sizes = [f"Fit, {n:,}" for n in FITTED_ROWS] + [f"Predict, {n:,}" for n in PREDICTED_ROWS]
    print_header("Model", *sizes)
    for name in PLAIN:
        print_row(f"`{name}`", *compare(name, 1.0))
    print_row("`cart`, inputs converted from psi", *compare("cart", 6.894757293168))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
