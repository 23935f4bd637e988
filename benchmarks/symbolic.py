"""`symbolic` beside Operon, RILS-ROLS and gradient boosting: test error, size, time and blow-ups.

Each figure is the median over random 80/20 splits, on one thread. A blow-up is an equation that
is not finite, or lies more than ten target ranges outside the target's range, at a corner or at
one of many random points of the training inputs' box. Run `python -m benchmarks.symbolic`.
"""

import argparse
import time
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_header, print_row
from benchmarks.operon import operon_regressor
from benchmarks.rils import RilsRols
from benchmarks.tables import TABLES, load
from soilcli.models.symbolic.estimator import SymbolicRegressor

MODELS = {
    "symbolic": lambda seed: SymbolicRegressor(random_state=seed),
    "operon": operon_regressor,
    "rils-rols": RilsRols,
    "symbolic-80": lambda seed: SymbolicRegressor(max_size=80, random_state=seed),
    "boosting": lambda seed: GradientBoostingRegressor(random_state=seed),
}
RATIOS = [
    ("symbolic", "operon", "rmse"),
    ("symbolic", "operon", "size"),
    ("symbolic", "operon", "seconds"),
    ("symbolic", "rils-rols", "rmse"),
    ("symbolic", "rils-rols", "size"),
    ("symbolic", "rils-rols", "seconds"),
    ("symbolic-80", "boosting", "rmse"),
]
N_PROBES = 100_000


def blows_up(model, X: np.ndarray, y: np.ndarray) -> bool:
    low, high = X.min(axis=0), X.max(axis=0)
    inside = np.random.default_rng(0).uniform(low, high, (N_PROBES, len(low)))
    values = model.predict(np.vstack([inside, list(product(*zip(low, high, strict=True)))]))
    reach = 10 * np.ptp(y)
    return not np.all((y.min() - reach <= values) & (values <= y.max() + reach))


def measure(name: str, X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
    model, start = MODELS[name](seed), time.process_time()
    model.fit(X_train, y_train)
    seconds, predicted = time.process_time() - start, model.predict(X_test)
    finite = np.isfinite(predicted).all()
    size = model.stats_["model_complexity"] if name == "operon" else getattr(model, "size_", np.nan)
    return {
        "rmse": root_mean_squared_error(y_test, predicted) if finite else np.inf,
        "size": size,
        "seconds": seconds,
        "blow-ups": name != "boosting" and blows_up(model, X_train, y_train),
    }


def summarise(table: str, name: str, n_splits: int) -> pd.Series:
    X, y = (part.to_numpy() for part in load(table))
    fits = pd.DataFrame([measure(name, X, y, seed) for seed in range(n_splits)])
    return fits.agg({"rmse": "median", "size": "median", "seconds": "median", "blow-ups": "sum"})


def print_ratios(results: dict[tuple[str, str], pd.Series], tables: list[str]) -> None:
    print_header("ratio", *tables, "geometric mean")
    for ours, peer, figure in RATIOS:
        if all((tables[0], name) in results for name in (ours, peer)):
            ratios = [results[t, ours][figure] / results[t, peer][figure] for t in tables]
            cells = (f"{ratio:.3f}" for ratio in (*ratios, gmean(ratios)))
            print_row(f"{figure}: {ours} / {peer}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--seeds", type=int, default=10, help="the number of splits")
    args = parser.parse_args()

    start = time.process_time()
    SymbolicRegressor(max_evaluations=2000).fit(*load(args.tables[0]))
    print(f"Compiling or loading the kernels took {time.process_time() - start:.1f} s.")
    print_header("table", "model", "test RMSE", "size", "seconds", f"blow-ups in {args.seeds}")
    results = {}
    for table, name in product(args.tables, args.models):
        rmse, size, seconds, blow_ups = results[table, name] = summarise(table, name, args.seeds)
        equation = ("", "") if name == "boosting" else (f"{size:g}", f"{blow_ups:g}")
        print_row(table, name, f"{rmse:.4g}", equation[0], f"{seconds:.2f}", equation[1])
    print_ratios(results, args.tables)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
