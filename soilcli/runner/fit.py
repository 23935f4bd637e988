"""Carrying out one task, in whichever process it is sent to."""

import time
import traceback
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from soilcli.analysis.statistics import correlation_filter
from soilcli.expression.evaluate import evaluate
from soilcli.models.ranking import Standing, mean_squared_error, standing
from soilcli.models.registry import estimator_class
from soilcli.runner.plan import Task


@dataclass(frozen=True)
class Outcome:
    """What a task gives back. Expressions are in the form of `Expression.to_data`."""

    predicted: np.ndarray
    """For the held-out rows or, if there are none, for every row."""
    train_mse: float
    finite: bool
    """Whether the model is proven finite over the box of its inputs; tested only among runs."""
    seconds: float
    """Processor time, which other work on the machine hardly changes."""
    front: list[Any]
    expression: Any = None
    history: list[float] = field(default_factory=list)
    importances: dict[str, float] = field(default_factory=dict)

    @property
    def standing(self) -> Standing:
        return Standing(not self.finite, self.train_mse)


def attempt(task: Task) -> Outcome | str:
    """Return the task's outcome, or the traceback of its failure."""
    try:
        return _fit(task)
    except Exception:
        return traceback.format_exc()


def _fit(task: Task) -> Outcome:
    dataset, held = task.dataset, task.held_out
    is_train = task.training_part if held is None else task.training_part & ~held
    columns = dataset.filled(is_train)
    training = {name: column[is_train] for name, column in columns.items()}
    X, y = pd.DataFrame(training), dataset.y[is_train]
    if dataset.correlation_filter:
        dropped = correlation_filter(X, y, dataset.correlation_filter)
        X = X.drop(columns=list(dropped.keys() - set(task.settings.named_inputs())))

    parameters = task.settings.parameters()
    among_runs = parameters.pop("runs", 1) > 1
    estimator = estimator_class(task.type)(**parameters | {"random_state": task.seed})
    with _thread_pools(task.type).limit(limits=1):
        start = time.thread_time()
        estimator.fit(X, pd.Series(y, name=dataset.target))
        seconds = time.thread_time() - start

    predicted = evaluate(estimator.expression_, columns)
    kept = {}
    if task.keeps_model:
        shares = dict(zip(X, getattr(estimator, "feature_importances_", []), strict=False))
        kept = {
            "expression": estimator.expression_.to_data(),
            "history": estimator.history_,
            "importances": shares and {name: shares.get(name, 0.0) for name in columns},
        }
    return Outcome(
        predicted=predicted if held is None else predicted[held],
        train_mse=mean_squared_error(y, predicted[is_train]),
        finite=not (among_runs and standing(estimator.expression_, training, y).unproven),
        seconds=seconds,
        front=[point.to_data() for point in estimator.front_],
        **kept,
    )


@cache
def _thread_pools(model_type: str) -> ThreadpoolController:
    """Find the libraries' thread pools once for each type, whose import may have added some."""
    return ThreadpoolController()
