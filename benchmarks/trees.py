"""What the linear and tree models cost beside scikit-learn, and how fast they predict."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from soilcli.models.registry import estimator_class

PLAIN = {
    "linear": LinearRegression,
    "cart": DecisionTreeRegressor,
    "gbr": GradientBoostingRegressor,
    "forest": RandomForestRegressor,
}


def table(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return eight inputs, measured to one decimal, and a noisy target."""
    rng = np.random.default_rng(n_rows)
    X = rng.uniform(0, 100, (n_rows, 8)).round(1)
    y = X[:, 0] * np.log1p(X[:, 1]) + X[:, 2] + rng.normal(0, 10, n_rows)
    return pd.DataFrame(X, columns=list("abcdefgh")), y


def seconds(*jobs: Callable[[], object]) -> np.ndarray:
    """Return each job's least processor time, taking turns for at least a second."""
    rounds: list[np.ndarray] = []
    while np.sum(rounds) < 1:
        marks = [time.process_time()]
        for job in jobs:
            job()
            marks.append(time.process_time())
        rounds.append(np.diff(marks))
    return np.min(rounds, axis=0)


def main() -> None:
    print("| model | rows | job | soilcli, ms | scikit-learn, ms | ratio |")
    print("|---|---|---|---|---|---|")

    def row(name: str, n_rows: int, job: str, times: np.ndarray) -> None:
        ours, plain = 1000 * times
        print(f"| {name} | {n_rows:,} | {job} | {ours:,.1f} | {plain:,.1f} | {ours / plain:.2f} |")

    for name, plain in PLAIN.items():
        models = estimator_class(name)(), plain()
        for n_rows in (100, 1000, 10_000):
            X, y = table(n_rows)
            row(name, n_rows, "fit", seconds(*(partial(model.fit, X, y) for model in models)))
        for n_rows in (100, 100_000 if name == "forest" else 1_000_000):
            X = table(n_rows)[0]
            row(name, n_rows, "predict", seconds(*(partial(model.predict, X) for model in models)))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
