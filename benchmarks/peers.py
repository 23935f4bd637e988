"""What the accuracy benchmark compares with. Each peer takes the given rows and the new inputs."""

import math

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor
from sklearn.model_selection import GroupKFold, cross_val_predict


def tuned_xgboost(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    new: np.ndarray,
    n_trials: int = 25,
    n_folds: int = 3,
):
    """Search with Optuna on grouped folds, as most papers in this field do."""
    import optuna
    from xgboost import XGBRegressor

    def error(trial: optuna.Trial) -> float:
        model = XGBRegressor(
            n_estimators=trial.suggest_int("n_estimators", 50, 500),
            max_depth=trial.suggest_int("max_depth", 2, 7),
            learning_rate=trial.suggest_float("learning_rate", 0.02, 0.3, log=True),
            subsample=trial.suggest_float("subsample", 0.5, 1),
            colsample_bytree=trial.suggest_float("colsample_bytree", 0.5, 1),
            min_child_weight=trial.suggest_int("min_child_weight", 1, 10),
            n_jobs=1,
        )
        return float(np.mean((_out_of_fold(model, X, y, groups, n_folds) - y) ** 2))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(error, n_trials=n_trials)
    predicted = XGBRegressor(**study.best_params, n_jobs=1).fit(X, y).predict(new)
    return pd.DataFrame({"predicted": predicted})


def catboost(X: np.ndarray, y: np.ndarray, groups: np.ndarray, new: np.ndarray):
    from catboost import CatBoostRegressor

    model = CatBoostRegressor(verbose=False, thread_count=1, allow_writing_files=False)
    return pd.DataFrame({"predicted": model.fit(X, y).predict(new)})


def extra_trees(X: np.ndarray, y: np.ndarray, groups: np.ndarray, new: np.ndarray):
    return pd.DataFrame({"predicted": ExtraTreesRegressor(random_state=0).fit(X, y).predict(new)})


def interval_peer(X: np.ndarray, y: np.ndarray, groups: np.ndarray, new: np.ndarray):
    """Default gradient boosting, with one 90 % conformal margin from five grouped folds."""
    model = GradientBoostingRegressor(random_state=0)
    errors = np.sort(np.abs(_out_of_fold(model, X, y, groups, 5) - y))
    margin = errors[math.ceil(0.9 * (len(y) + 1)) - 1]
    middle = model.fit(X, y).predict(new)
    return pd.DataFrame({"predicted": middle, "lower": middle - margin, "upper": middle + margin})


def _out_of_fold(model, X: np.ndarray, y: np.ndarray, groups: np.ndarray, n_folds: int):
    folds = GroupKFold(n_folds, shuffle=True, random_state=0)
    return cross_val_predict(model, X, y, groups=groups, cv=folds)


PEERS = {
    "tuned XGBoost": tuned_xgboost,
    "CatBoost": catboost,
    "extra trees": extra_trees,
    "interval peer": interval_peer,
}
