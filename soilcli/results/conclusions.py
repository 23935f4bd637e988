"""The result tables that conclude a target: the verdict, the models' order, each group's error."""

from collections.abc import Iterator

import numpy as np

from soilcli.results.definition import Row, TableColumn, for_each_model, result_table
from soilcli.results.values import ModelResult, TargetResults


@result_table(
    {"model": str, "verdict": str, "reason": str, "next_step": str, "message": str}
    | {"n": int, "rmse": float, "mae": float, "r2": float, "suspect_rows": str},
    since=2,
)
def verdicts(results: TargetResults) -> Iterator[Row]:
    if conclusion := results.conclusion:
        verdict = conclusion.verdict
        yield {
            "model": results.ranking[0],
            "verdict": verdict.grade,
            "reason": verdict.reason[0].upper() + verdict.reason[1:],
            "next_step": verdict.next_step,
            "message": verdict.sentence,
            "n": conclusion.n,
            **conclusion.scores,
            "suspect_rows": " ".join(map(str, conclusion.suspect_rows)),
        }


@result_table(
    {"model": str, "type": str, "rank": int, "rmse": float, "validated": bool, "has_poles": bool}
    | {"beats_the_mean": bool, "transform": str, "folds": int, "level": float},
    since=2,
)
@for_each_model
def ranking(model: ModelResult, results: TargetResults) -> Iterator[Row]:
    yield {
        "type": model.fitted.type,
        "rank": results.ranking.index(model.name) + 1,
        "rmse": model.rmse,
        "validated": model.folds > 0,
        "has_poles": bool(model.poles),
        "beats_the_mean": model.beats_the_mean,
        "transform": "log" if model.logged else "none",
        "folds": model.folds,
        "level": model.level,
    }


@result_table(
    {
        "model": TableColumn(str, "Model"),
        "group": TableColumn(str, "Group"),
        "n": TableColumn(int, "Rows"),
        "mean": TableColumn(float, "Measured mean"),
        "rmse": TableColumn(float, "RMSE"),
        "bias": TableColumn(float, "Mean error"),
    },
    since=2,
    caption="The error on each tested group",
)
def groups(results: TargetResults) -> Iterator[Row]:
    if results.rows.groups is None or not results.ranking:
        return
    best = next(model for model in results.models if model.name == results.ranking[0])
    tested = best.predictions[best.predictions["part"] == "test"]
    for label, rows in tested.groupby(results.rows.groups[results.rows.is_test], sort=False):
        errors = (rows["predicted"] - rows["measured"]).to_numpy()
        figures = {"mean": rows["measured"].mean(), "rmse": np.sqrt(np.mean(errors**2))}
        yield {"model": best.name, "group": label, "n": len(rows), **figures, "bias": errors.mean()}
