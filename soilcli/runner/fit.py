"""Carrying out one task, in whichever process it is sent to."""

import time
import traceback
from dataclasses import dataclass, field
from functools import cache
from json import dumps
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from soilcli.analysis.statistics import correlation_filter
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.predictor import GROUP, save
from soilcli.models.ranking import RunSortKey, run_sort_key
from soilcli.models.registry import MODEL_TYPES
from soilcli.runner.plan import FitTask

_MAX_FOLD_BYTES = 20_000_000  # A larger model of a fold is not kept for the explanations.


@dataclass(frozen=True)
class FitResult:
    """What a task gives back. Predictors are in their saved form."""

    predicted: np.ndarray
    """For the held-out rows or, if there are none, for every row."""
    sort_key: RunSortKey
    seconds: float
    """Processor time, which other work on the machine hardly changes."""
    front: list[Any]
    spread: np.ndarray | None = None
    """For the held-out rows, if the predictor has a spread."""
    predictor: Any = None
    history: list[float] = field(default_factory=list)
    front_notes: list[str] = field(default_factory=list)
    impurity: dict[str, float] = field(default_factory=dict)


def attempt(task: FitTask) -> FitResult | str:
    """Return the task's result, or the traceback of its failure."""
    try:
        return _fit(task)
    except Exception:
        return traceback.format_exc()


def _fit(task: FitTask) -> FitResult:
    dataset, held = task.dataset, task.held_out
    is_train = task.training_part if held is None else task.training_part & ~held
    keeps_gaps = dataset.missing == "keep" and MODEL_TYPES[task.type].takes_gaps
    columns = dataset.columns if keeps_gaps else dataset.filled(is_train)
    training = {name: column[is_train] for name, column in columns.items()}
    X, y = pd.DataFrame(training), dataset.y[is_train]
    if dataset.correlation_filter:
        dropped = correlation_filter(X, y, dataset.correlation_filter)
        X = X.drop(columns=list(dropped.keys() - set(task.settings.named_inputs())))
    groups = {} if dataset.groups is None else {GROUP: dataset.groups}

    # Each of a model's runs is a task, so the estimator makes one.
    parameters = task.settings.parameters() | {"random_state": task.seed}
    runs = parameters.pop("runs", 1)
    estimator = MODEL_TYPES[task.type].estimator_class(**parameters)
    with _thread_pools(task.type).limit(limits=1):
        start = time.thread_time()
        estimator.fit(
            X, pd.Series(y, name=dataset.target), groups[GROUP][is_train] if groups else None
        )
        seconds = time.thread_time() - start
        predicted = estimator.predictor_.predict(columns | groups)
        spread = None
        if held is not None:
            spread = estimator.predictor_.spread(
                {n: c[held] for n, c in (columns | groups).items()}
            )

    kept = {}
    if task.keeps_model:
        shares = dict(zip(X, getattr(estimator, "feature_importances_", []), strict=False))
        saved = save(estimator.predictor_)
        kept = {
            "predictor": saved if held is None or len(dumps(saved)) <= _MAX_FOLD_BYTES else None,
            "history": estimator.history_,
            "front_notes": estimator.front_notes_,
            "impurity": shares and {name: shares.get(name, 0.0) for name in columns},
        }
    return FitResult(
        predicted=predicted if held is None else predicted[held],
        sort_key=run_sort_key(estimator.predictor_, training, y, predicted[is_train], runs),
        seconds=seconds,
        front=[save(ExpressionPredictor(point)) for point in estimator.front_],
        spread=spread,
        **kept,
    )


@cache
def _thread_pools(model_type: str) -> ThreadpoolController:
    """Find the libraries' thread pools once for each type, whose import may have added some."""
    return ThreadpoolController()
