"""Tables that set a paper's printed figures beside ours."""

from collections.abc import Iterator
from typing import Any

from soilcli.analysis.metrics import SCORE_COLUMNS
from soilcli.render.table import AsPrinted, ShownTable, whole
from soilcli.render.words import EMPTY, number
from soilcli.report.tables.scores import metric_label
from soilcli.report.view import PARTS, TargetView

_LEADING = ("rmse", "mae", "r2", "r")
_MOST_METRICS = 3
_OF_A_TRIAL = {"mean_mse": "Mean MSE", "best_mse": "Best MSE", "validation_rmse": "Validation RMSE"}


def published(results: TargetView) -> Iterator[ShownTable]:
    """Yield the paper's figures beside ours: the scores, and apart from them the long lists."""
    rows = results.table("paper")
    of_scores = rows["part"].isin(PARTS)
    of_trials = rows["part"].str.startswith("trial")  # The config's own word: `trial 3`.
    for name, what, heading, chosen in (
        ("published", "errors", "Rows", of_scores),
        ("published-trials", "trials", "Trial", of_trials),
        ("published-sensitivity", "sensitivity", "Method", ~of_scores & ~of_trials),
    ):
        yield ShownTable(
            f"Published and reproduced {what} for {results.target}",
            ["Model", heading, "Figure", "Published", "Reproduced", "Our 5–95 %", "Verdict"],
            [_beside(results, row, what) for row in rows[chosen].to_dict("records")],
            name_columns=3,
            key=f"{name}/{results.target}",
            section="published",
            folded=name != "published",
        ).without_empty_columns()


def in_brief(targets: list[TargetView]) -> ShownTable:
    """Return a row for each model of a study, with its main test errors beside the paper's."""
    tested = [(results, results.table("paper", part="test")) for results in targets]
    printed = {metric for _, figures in tested for metric in figures["metric"]}
    metrics = [m for m in dict.fromkeys([*_LEADING, *SCORE_COLUMNS]) if m in printed]
    metrics = metrics[:_MOST_METRICS]
    rows = []
    for results, figures in tested:
        for model, of_model in figures.groupby("model", sort=False):
            found = {row["metric"]: row for row in of_model.to_dict("records")}
            pairs = [
                (_as_printed(results, found[m]), found[m]["reproduced"])
                if m in found
                else (None, None)
                for m in metrics
            ]
            verdicts = results.table("paper", model=model)["verdict"]
            judged = verdicts[verdicts.isin(["within", "outside"])]
            within = f"{(judged == 'within').sum()} of {len(judged)}" if len(judged) else None
            rows.append([results.target, model, *(v for pair in pairs for v in pair), within])
    names = [f"{whose} {metric_label(m)}" for m in metrics for whose in ("Published", "Our")]
    return ShownTable(
        "Published test errors beside ours",
        ["Target", "Model", *names, "Figures within our 5–95 % band"],
        rows,
        name_columns=2,
        key="published",
        section="published",
    ).without_empty_columns()


def _as_printed(results: TargetView, row: dict[Any, Any]) -> AsPrinted:
    printed = results.run.config["paper"]["results"][results.target]
    return AsPrinted(str(printed[row["model"]][row["part"]][row["metric"]]))


def _beside(results: TargetView, row: dict[Any, Any], what: str) -> list[Any]:
    figure = row["metric"]
    if what != "sensitivity":
        figure = _OF_A_TRIAL.get(figure) or metric_label(figure, results.unit)
    low, high = number(row.get("low")), number(row.get("high"))
    return [
        row["model"],
        results.part_name(row["part"]) if row["part"] in PARTS else row["part"],
        figure,
        _as_printed(results, row),
        whole(row["reproduced"]) if row["part"].endswith("rank") else row["reproduced"],
        None if EMPTY in (low, high) else f"{low} to {high}",
        row["verdict"],
    ]
