"""The time and the error of the default run's Shapley values, for 200 rows of 8 inputs."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_header, print_row
from soilcli.analysis.shapley import QUICK_SECONDS, shapley
from soilcli.models.ensemble.predictor import Ensemble
from soilcli.models.registry import MODEL_TYPES


def main() -> None:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 2, (200, 8)), columns=list("abcdefgh"))
    y = X.a * X.b**2 + np.sin(5 * X.c) + X.d / X.e + 0.3 * X.f + 0.05 * rng.normal(size=200)
    names = ("linear", "gbr", "extra_trees", "gpr")
    predictors = {name: MODEL_TYPES[name].estimator_class().fit(X, y).predictor_ for name in names}
    predictors["gpr + gbr"] = Ensemble.of([0.5, 0.5], [predictors["gpr"], predictors["gbr"]])
    print_header("Model", "Seconds", "Exact", "Largest error of a mean, % of the leading mean")
    for name, predictor in predictors.items():
        start = time.process_time()
        found = shapley(predictor, X, QUICK_SECONDS, seed=0)
        seconds = time.process_time() - start
        exact = shapley(predictor, X, np.inf, seed=0).values.abs().mean()
        error = (found.values.abs().mean() - exact).abs().max() / exact.max()
        print_row(name, f"{seconds:.2f}", "yes" if found.exact else "no", f"{100 * error:.1f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
