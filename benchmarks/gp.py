"""`gp` beside gplearn and Operon: trees per second on one thread, and accuracy on HARHA.

Run `python -m benchmarks.gp`. Speeds are medians of three seeds, in CPU time.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from gplearn.genetic import SymbolicRegressor
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_header, print_row
from benchmarks.operon import operon_regressor
from benchmarks.tables import load
from soilcli.models.gp.estimator import GPRegressor

SEEDS = range(3)
TABLE_7 = {
    target: {
        "population": population,
        "generations": 120,
        "crossover_probability": 0.99,
        "mutation_probability": mutation,
        "max_initial_level": level,
        "max_operation_level": level,
        "brood_size": level,
    }
    for target, population, mutation, level in (("CBR", 500, 0.99, 7), ("UCS", 300, 0.95, 6))
}
PAPER_RMSE = {"CBR": 1.695, "UCS": 2.996}
"""The error of the paper's equations on all rows."""

_FIRST_FIT = """
import time
from soilcli.models.gp.estimator import GPRegressor
start = time.process_time()
GPRegressor(population=2, generations=1).fit([[0.0], [1.0], [3.0]], [0.0, 1.0, 2.0])
print(time.process_time() - start)
"""


@dataclass(frozen=True)
class Search:
    """Settings that all three engines can express: one new tree for each member, + - * /."""

    name: str
    population: int
    generations: int
    level: int
    full: bool
    tournament: int

    def gp(self, X, y, seed):
        model = GPRegressor(
            population=self.population,
            generations=self.generations - 1,  # gplearn counts the random generation.
            crossover_probability=0.9,
            mutation_probability=0.1,
            reproduction_probability=0,
            brood_size=1,
            selection="tournament",
            tournament_size=self.tournament,
            initialisation="full" if self.full else "half_and_half",
            max_initial_level=self.level,
            max_operation_level=self.level,
            random_state=seed,
        ).fit(X, y)
        return model, model.n_evaluations_

    def gplearn(self, X, y, seed):
        model = SymbolicRegressor(
            population_size=self.population,
            generations=self.generations,
            p_crossover=0.9,
            p_subtree_mutation=0.0999,  # The sum must stay below 1 after rounding.
            p_hoist_mutation=0,
            p_point_mutation=0,
            tournament_size=self.tournament,
            init_method="full" if self.full else "half and half",
            init_depth=(self.level if self.full else 2, self.level + 1),
            parsimony_coefficient=0 if self.full else 0.001,
            metric="rmse",
            const_range=(0, 1),
            random_state=seed,
        ).fit(X, y)
        return model, self.population * len(model.run_details_["generation"])

    def operon(self, X, y, seed):
        length = 2 ** (self.level + 1) - 1
        model = operon_regressor(
            seed,
            allowed_symbols="add,sub,mul,div,constant,variable",
            objectives=["r2"],
            optimizer_iterations=0,
            population_size=self.population,
            generations=self.generations - 1,
            crossover_probability=0.9,
            mutation_probability=0.1,
            tournament_size=self.tournament,
            max_length=length,
            max_depth=self.level + 1,
            initialization_max_length=length,
            initialization_max_depth=self.level + 1,
        ).fit(np.asfortranarray(X), y)
        return model, model.stats_["evaluation_count"]


SEARCHES = [
    Search("1,000 × 20, ramped to level 5, tournament 20", 1000, 20, 5, full=False, tournament=20),
    Search("300 × 10, full to level 7, tournament 2", 300, 10, 7, full=True, tournament=2),
]


def tables():
    """Return HARHA, and 5,000 distinct rows of a smooth function with noise, scaled to [0, 1]."""
    rng = np.random.default_rng(0)
    X = rng.random((5000, 7))
    y = X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + rng.normal(0, 0.1, len(X))
    return [tuple(map(minmax_scale, table)) for table in (load("harha_cbr"), (X, y))]


def measure(fit, X, y):
    """Return the median trees per second, seconds and training RMSE."""
    results = []
    for seed in SEEDS:
        start = time.process_time()
        model, trees = fit(X, y, seed)
        seconds = time.process_time() - start
        results.append((trees / seconds, seconds, root_mean_squared_error(y, model.predict(X))))
    return np.median(results, axis=0)


def print_speeds():
    peers = ["gplearn", "operon"] if importlib.util.find_spec("pyoperon") else ["gplearn"]
    print_header("rows", "search", "engine", "trees/s", "gp's speed-up", "s a fit", "training RMSE")
    for X, y in tables():
        for search in SEARCHES:
            # The engines breed differently, so equal settings need not reach an equal error.
            longer = replace(search, generations=10 * search.generations)
            fits = {name: getattr(search, name) for name in ["gp", *peers]}
            fits["gp, 10x the generations"] = longer.gp
            results = {name: measure(fit, X, y) for name, fit in fits.items()}
            for name, (rate, seconds, error) in results.items():
                ratio = f"{results['gp'][0] / rate:.1f}x" if name in peers else ""
                figures = f"{rate:,.0f}", ratio, f"{seconds:.2f}", f"{error:.4f}"
                print_row(f"{len(y):,}", search.name, name, *figures)
    if "operon" not in peers:
        print("\nOperon is left out, because pyoperon is not installed.")


def table_7_fits(target):
    """Yield the test RMSE, seconds and trees of a fit to each of ten 80/20 splits."""
    X, y = load(f"harha_{target.lower()}")
    for seed in range(10):
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
        start = time.process_time()
        model = GPRegressor(**TABLE_7[target], random_state=seed).fit(X_train, y_train)
        seconds = time.process_time() - start
        yield root_mean_squared_error(y_test, model.predict(X_test)), seconds, model.n_evaluations_


def print_accuracy():
    print_header("Table 7", "median test RMSE", "worst", "paper's equation", "s a fit", "trees/s")
    for target, paper in PAPER_RMSE.items():
        errors, seconds, trees = np.array(list(table_7_fits(target))).T
        accuracy = f"{median(errors):.3f}", f"{max(errors):.3f}", str(paper)
        speed = f"{median(seconds):.2f}", f"{median(trees / seconds):,.0f}"
        print_row(f"HARHA, {target}", *accuracy, *speed)


def compilation_seconds():
    with tempfile.TemporaryDirectory() as folder:
        empty = os.environ | {"NUMBA_CACHE_DIR": folder}
        return float(subprocess.check_output([sys.executable, "-c", _FIRST_FIT], env=empty))


def main():
    print(f"Compiling gp's kernels takes {compilation_seconds():.1f} s, once.\n")
    GPRegressor(population=10, generations=1).fit(*load("harha_cbr"))
    with threadpool_limits(1):
        print_speeds()
        print()
        print_accuracy()


if __name__ == "__main__":
    main()
