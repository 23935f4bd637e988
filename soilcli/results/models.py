"""The result tables that describe each model: settings, trials, weights, equations and poles."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from soilcli.analysis.metrics import score
from soilcli.expression.graph import Expression
from soilcli.expression.text import size, to_text
from soilcli.models.predictor import CONFIDENCE
from soilcli.results.definition import Content, Row, TableColumn, for_each_model, result_table
from soilcli.results.values import ModelResult, TargetResults


@result_table({"model": str, "setting": str, "value": str, "swept": bool}, since=2)
@for_each_model
def settings(model: ModelResult, _: TargetResults) -> Iterator[Row]:
    for name, value in model.settings.items():
        text = json.dumps(to_jsonable_python(value), ensure_ascii=False)
        yield {"setting": name, "value": text, "swept": name in model.trials[0].swept}


@result_table(
    {"model": str, "trial": int, "runs": int, "r2": float, "r": float, "mse": float}
    | {"best_mse": float, "mean_mse": float, "validation_rmse": float, "seconds": float}
    | {"chosen": bool},
    settings_after="trial",
)
@for_each_model
def trials(model: ModelResult, _: TargetResults) -> Iterator[Row]:
    for trial in model.trials:
        yield {
            "trial": trial.number,
            **trial.swept,
            "runs": len(trial.run_mses),
            **{metric: trial.scores[metric] for metric in ("r2", "r", "mse")},
            "best_mse": min(trial.run_mses),
            "mean_mse": float(np.mean(trial.run_mses)),
            "validation_rmse": trial.validation_rmse,
            "seconds": trial.seconds,
            "chosen": trial.chosen,
        }


@result_table(
    {
        "model": TableColumn(str, "Ensemble"),
        "member": TableColumn(str, "Member"),
        "weight": TableColumn(float, "Weight"),
    },
    caption="Ensemble weights",
)
@for_each_model
def weights(model: ModelResult, _: TargetResults) -> Content:
    return ({"member": member, "weight": weight} for member, weight in model.weights.items())


@result_table({"model": str, "size": int, "equation": str})
@for_each_model
def equations(model: ModelResult, _: TargetResults) -> Content:
    return [_described(equation)] if (equation := model.fitted.predictor.equation) else []


@result_table(
    {
        "model": TableColumn(str, "Formula"),
        "name": TableColumn(str, "Constant"),
        "level": TableColumn(str, "Group"),
        "value": TableColumn(float, "Value"),
        "standard_error": TableColumn(float, "Standard error"),
        "lower": TableColumn(float, f"{CONFIDENCE * 100:g} % interval from"),
        "upper": TableColumn(float, "to"),
        "note": TableColumn(str, "Note"),
    },
    since=2,
    caption="Fitted constants",
)
@for_each_model
def constants(model: ModelResult, _: TargetResults) -> Iterator[Row]:
    fitted = model.fitted.predictor.constants
    per_group = {constant.name for constant in fitted if constant.level is not None}
    for constant in fitted:
        note = None
        if constant.name in per_group and constant.level is None:
            note = "The overall value, for a new or pooled group."
        elif constant.standard_error is None:
            note = "The training rows do not determine it, or are too few for an interval."
        yield vars(constant) | {"note": note}


@result_table(
    {"model": str, "point": int, "size": int, "train_rmse": float, "test_rmse": float}
    | {"chosen": bool, "equation": str, "note": str}
)
@for_each_model
def front(model: ModelResult, results: TargetResults) -> Iterator[Row]:
    frame, is_train = results.rows.frame, results.rows.is_train
    y = frame[results.target].to_numpy()
    is_test = results.rows.is_test
    for number, (point, _) in enumerate(model.fitted.front, 1):
        assert point.equation
        predicted, tested = point.predict(frame), model.front_predictions[number - 1]
        yield {
            "point": number,
            **_described(point.equation),
            "train_rmse": score(y[is_train], predicted[is_train]).values["rmse"],
            "test_rmse": score(y[is_test], tested[is_test]).values["rmse"],
            "chosen": point.equation is model.fitted.predictor.equation,
            "note": model.front_notes[number - 1] or None,
        }


@result_table({"model": str, "certain": bool, "inputs": str, "message": str}, since=2)
@for_each_model
def poles(model: ModelResult, _: TargetResults) -> Content:
    return (vars(pole) | {"inputs": "; ".join(pole.columns)} for pole in model.poles)


@result_table({"model": str, "step": int, "rmse": float, "r2": float})
@for_each_model
def convergence(model: ModelResult, results: TargetResults) -> Iterator[Row]:
    y = results.rows.frame[results.target].to_numpy()[results.rows.is_train]
    variance = (np.log(y) if model.logged else y).var() or np.nan
    for step, rmse in enumerate(model.history, 1):
        yield {"step": step, "rmse": rmse, "r2": 1 - rmse**2 / variance}


def _described(equation: Expression) -> dict[str, Any]:
    return {"size": size(equation), "equation": to_text(equation)}
