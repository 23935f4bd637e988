"""What the models that wrap a library cost beside that library's own regressor."""

import warnings
from functools import partial
from importlib import import_module
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_header, print_row
from benchmarks.processes import made_up
from benchmarks.trees import N_INPUTS, seconds
from soilcli.models.registry import MODEL_TYPES
from soilcli.models.settings import Settings

MODELS = ("extra_trees", "xgboost", "lightgbm", "catboost", "svr", "ann")
FITTED_ROWS = (100, 1000)
PREDICTED_ROWS = (100, 20_000)


def library_model(name: str, ours: Any, n_features: int) -> Any:
    """Return the library's own regressor, with our model's settings."""
    parameters = ours.parameters(beyond=Settings)
    if name == "svr":
        return standardised(SVR(**parameters | {"gamma": ours.gamma or 0.5 / n_features}))
    parameters["random_state"] = ours.random_state
    if name == "ann":
        return standardised(MLPRegressor(**parameters))
    if name == "extra_trees":
        return ExtraTreesRegressor(**parameters)
    library = import_module(name)
    if name == "xgboost":
        return library.XGBRegressor(**parameters, n_jobs=1)
    if name == "lightgbm":
        return library.LGBMRegressor(**parameters, n_jobs=1, verbose=-1)
    return library.CatBoostRegressor(
        **parameters, thread_count=1, verbose=0, allow_writing_files=False
    )


def standardised(model: Any) -> Any:
    pipeline = make_pipeline(StandardScaler(), model)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


def compare(name: str) -> list[str]:
    """Return our time over the library's for each size. The last models fitted predict."""
    ours = MODEL_TYPES[name].estimator_class(random_state=0)
    pair = ours, library_model(name, ours, N_INPUTS)
    times = []
    for count in FITTED_ROWS:
        X = made_up(count, N_INPUTS, 0)
        y = X.pop("y")
        times.append(seconds(*(partial(model.fit, X, y) for model in pair)))
    for count in PREDICTED_ROWS:
        X = made_up(count, N_INPUTS, 1).drop(columns="y")
        times.append(seconds(*(partial(model.predict, X) for model in pair)))
    return [f"{our / plain:.2f} ({1000 * plain:,.1f})" for our, plain in times]


def main() -> None:
    print("Our time over the library's (its milliseconds)")
    sizes = [f"Fit, {n:,}" for n in FITTED_ROWS] + [f"Predict, {n:,}" for n in PREDICTED_ROWS]
    print_header("Model", *sizes)
    for name in MODELS:
        print_row(f"`{name}`", *compare(name))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        main()
