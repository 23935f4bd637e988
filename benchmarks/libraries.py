"""What each model that wraps a library costs beside that library's own regressor.

Name models to measure only those: `python -m benchmarks.libraries linear catboost`.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_header, print_row
from benchmarks.processes import made_up
from soilcli.models.registry import MODEL_TYPES
from soilcli.models.settings import SearchSettings

N_INPUTS = 8
FITTED_ROWS = (100, 1000, 100_000)
PREDICTED_ROWS = (100, 10_000, 1_000_000)
PSI = 6.894757293168  # Inputs times this factor are no longer short decimals.

# Each model's regressor in its library, and the settings that keep that to one quiet thread.
LIBRARIES: dict[str, tuple[str, dict[str, Any]]] = {
    "linear": ("sklearn.linear_model:LinearRegression", {}),
    "cart": ("sklearn.tree:DecisionTreeRegressor", {}),
    "gbr": ("sklearn.ensemble:GradientBoostingRegressor", {}),
    "forest": ("sklearn.ensemble:RandomForestRegressor", {}),
    "extra_trees": ("sklearn.ensemble:ExtraTreesRegressor", {}),
    "xgboost": ("xgboost:XGBRegressor", {"n_jobs": 1}),
    "lightgbm": ("lightgbm:LGBMRegressor", {"n_jobs": 1, "verbose": -1}),
    "catboost": (
        "catboost:CatBoostRegressor",
        {"thread_count": 1, "verbose": 0, "allow_writing_files": False},
    ),
    "svr": ("sklearn.svm:SVR", {}),
    "ann": ("sklearn.neural_network:MLPRegressor", {}),
    "gplearn": ("gplearn.genetic:SymbolicRegressor", {}),
}
# The settings that shorten the fit of the largest table. `svr` refuses so many rows.
SHORT_FIT: dict[str, dict[str, int]] = {
    "linear": {},
    "cart": {},
    **{name: {"n_estimators": 2} for name in ("gbr", "forest", "extra_trees")},
    **{name: {"n_estimators": 10} for name in ("xgboost", "lightgbm")},
    "catboost": {"iterations": 50},
    "ann": {"max_iter": 3},
    "gplearn": {"generations": 2},
}
SETTINGS = {"gplearn": {"population_size": 100, "generations": 5}}


def library_model(name: str, ours: Any, n_features: int) -> Any:
    """Return the library's own regressor, with our model's settings."""
    regressor, quiet = LIBRARIES[name]
    parameters = ours.parameters(beyond=SearchSettings) | quiet
    if name == "svr":
        parameters["gamma"] = ours.gamma or 0.5 / n_features
    elif name != "linear":
        parameters["random_state"] = ours.random_state
    model = resolve_name(regressor)(**parameters)
    if name not in ("svr", "ann"):
        return model
    pipeline = make_pipeline(StandardScaler(), model)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


def seconds(*jobs: Callable[[], object]) -> np.ndarray:
    """Return each job's median processor time, taking turns three times and for half a second."""
    rounds: list[np.ndarray] = []
    while len(rounds) < 3 or np.sum(rounds) < 0.5:
        marks = [time.process_time()]
        for job in jobs:
            job()
            marks.append(time.process_time())
        rounds.append(np.diff(marks))
    return np.median(rounds, axis=0)


def compare(name: str, factor: float = 1.0) -> list[str]:
    """Return our time over the library's for each size, on inputs that are times `factor`."""

    def rows(count: int, seed: int = 0) -> tuple[Any, Any]:
        table = made_up(count, N_INPUTS, seed)
        return factor * table.drop(columns="y"), table["y"]

    def pair(**settings: int) -> tuple[Any, Any]:
        settings = SETTINGS.get(name, {}) | settings
        ours = MODEL_TYPES[name].estimator_class(random_state=0, **settings)
        return ours, library_model(name, ours, N_INPUTS)

    def timed(models: tuple[Any, Any], method: str, *arguments: Any) -> np.ndarray:
        return seconds(*(partial(getattr(model, method), *arguments) for model in models))

    *smaller, largest = FITTED_ROWS
    models = pair()
    times: list[Any] = [timed(models, "fit", *rows(count)) for count in smaller]
    times.append(timed(pair(**SHORT_FIT[name]), "fit", *rows(largest)) if name != "svr" else None)
    *smaller, largest = PREDICTED_ROWS
    times += [timed(models, "predict", rows(count, 1)[0]) for count in smaller]
    is_quick = times[-1].max() * largest / smaller[-1] < 0.5
    times.append(timed(models, "predict", rows(largest, 1)[0]) if is_quick else None)
    return ["–" if pair is None else _ratio(*pair) for pair in times]


def _ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.2f} ({1000 * theirs:,.{int(theirs < 0.1)}f})"


def main(names: list[str]) -> None:
    print("Our time over the library's (its milliseconds)")
    sizes = [f"Fit, {n:,}" for n in FITTED_ROWS] + [f"Predict, {n:,}" for n in PREDICTED_ROWS]
    print_header("Model", *sizes)
    for name in names:
        print_row(f"`{name}`", *compare(name))
    if "cart" in names:
        print_row("`cart`, inputs converted from psi", *compare("cart", PSI))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        main(sys.argv[1:] or list(LIBRARIES))
