"""Tables of the models' errors: metrics, their spread and comparisons."""

import math
from collections.abc import Iterator
from typing import Any

from soilcli.analysis.metrics import METRICS, SCORE_COLUMNS, score
from soilcli.phrases import counted, listed
from soilcli.render.table import ShownTable
from soilcli.render.words import number, quantity, squared, with_unit
from soilcli.report.view import TargetView, cells, paper_numbers

_COVERAGE = "Coverage is the share of the {} that fall inside the prediction interval."


def metric_label(name: str, unit: str | None = None) -> str:
    if name not in SCORE_COLUMNS:  # A paper may print any column of the trials.
        return name.replace("_", " ")
    column = SCORE_COLUMNS[name]
    return with_unit(column.label, (None, unit, squared(unit))[column.unit_power])


def overview(results: TargetView) -> Iterator[ShownTable]:
    """Yield a row per model, with the errors that decide between the models."""
    models = list(results.table("metrics")["model"].unique())
    columns = [_overview_row(results, model) for model in models]
    if not columns:
        return
    best = results.about.recommended
    yield ShownTable(
        f"The models of {results.label(results.target)}, tested on {results.tested_on()}",
        list(columns[0]),
        [list(row.values()) for row in columns],
        notes=_cost_of_choosing(results),
        marked=models.index(best) if best in models else None,
        key=f"overview/{results.target}",
        section="overview",
    ).without_empty_columns()


def _overview_row(results: TargetView, model: str) -> dict[str, Any]:
    train, test = (results.first("metrics", model=model, part=part) for part in ("train", "test"))
    row: dict[str, Any] = {"Model": model}
    for metric in ("rmse", "mae", "r2"):
        label = metric_label(metric)
        name = f"{label} on {results.tested_on()}" if results.cross_validated else f"Test {label}"
        row[name] = test.get(metric)
    for place, split in enumerate(results.about.splits):
        found = results.first("summary", model=model, split=split, part="test", metric="rmse")
        count = results.table("summary", split=split, part="test", metric="rmse")["n"].max()
        if place:
            name = "Mean RMSE" if count > 1 else "RMSE"
            row[f"{name} on {results.tested_on(split)}"] = found.get("mean")
        elif count > 1:
            row[f"Mean RMSE of {count} splits"] = found.get("mean")
    if not results.cross_validated:
        chosen = results.first("trials", model=model, chosen=True)
        row["Validation RMSE"] = chosen.get("validation_rmse")
    row["RMSE on fitted rows" if results.cross_validated else "Training RMSE"] = train.get("rmse")
    return row | {"Equation size": results.first("equations", model=model).get("size")}


def _cost_of_choosing(results: TargetView) -> list[str]:
    alone = results.first("metrics", model=results.about.recommended, part="test").get("rmse")
    if number(alone) == number(overall := results.headline.get("rmse")):
        return []
    return [
        f"Each row is one model alone. The typical error to quote is "
        f"{quantity(overall, results.unit)}: it also counts the choice between the models, "
        "which was made again for each fold."
    ]


def metrics(key: str, targets: list[TargetView], only: str | None = None) -> ShownTable:
    """Return the main metrics, which in a study are those that its paper prints."""
    first, several = targets[0], len(targets) > 1
    published = set(first.run.table("paper").query("part in ('train', 'test')")["metric"])
    names = [
        name
        for name, column in SCORE_COLUMNS.items()
        if (name in {"rmse", "r2", "coverage", *published} if published else column.main)
    ]
    rows: list[list[Any]] = []
    notes, marked, has_coverage = [], None, False
    for results in targets:
        owner = [results.label(results.target)] * several
        chosen = results.table("metrics", **({"model": only} if only else {}))
        notes += _reasons(results, chosen.to_dict("records"), names)
        for model in results.about.models:
            if only not in (None, model):
                continue
            scored = results.table("metrics", model=model).to_dict("records")
            for row in scored:
                if model == results.about.recommended and row["part"] == "test":
                    marked = len(rows)
                part = results.part_name(row["part"])
                rows.append([*owner, model, part, row["n"], *map(row.get, names)])
            has_coverage |= any(math.isfinite(row["coverage"]) for row in scored)
            if not scored:
                rows.append([*owner, model, "failed", None, *[None] * len(names)])
    labels = [metric_label(name, None if several else first.unit) for name in names]
    return ShownTable(
        f"Errors of {only or 'each model'}" + ("" if several else f" for {first.target}"),
        [*["Target"] * several, "Model", "Rows", "n", *labels],
        rows,
        notes=[*[_COVERAGE.format(first.test_rows)] * has_coverage, *dict.fromkeys(notes)],
        name_columns=2 + several,
        marked=None if several else marked,
        key=key,
        section="models",
        target=None if several else first.target,
        folded=several or only is not None,
    ).without_empty_columns()


def main_metrics(results: TargetView) -> Iterator[ShownTable]:
    """Yield the errors of all models, and of each model that the paper gives a table."""
    yield metrics(f"metrics/{results.target}", [results])
    for model in results.about.models:
        if (key := f"metrics/{results.target}/{model}") in paper_numbers(results.run):
            yield metrics(key, [results], only=model)


def _reasons(results: TargetView, rows: list[dict[Any, Any]], shown: list[str]) -> list[str]:
    """Say why a metric that is shown is empty."""
    models: dict[tuple[str, str], dict[str, None]] = {}
    for row in rows:
        if not any(math.isnan(row[name]) for name in shown if name in METRICS):
            continue
        scored = results.table("predictions", model=row["model"], part=row["part"])
        undefined: dict[str, list[str]] = {}
        for name, reason in score(scored["measured"], scored["predicted"]).reasons.items():
            if name in shown:
                undefined.setdefault(reason, []).append(metric_label(name))
        for reason, labels in undefined.items():
            models.setdefault((listed(labels, 3), reason), {})[row["model"]] = None
    return [
        f"There is no {labels}{f' for {listed(names)}' * (len(names) < len(results.models))} "
        f"where {reason}."
        for (labels, reason), names in models.items()
    ]


def all_metrics(results: TargetView) -> Iterator[ShownTable]:
    if scored := results.table("metrics").to_dict("records"):
        names = (f"{row['model']}, {results.part_name(row['part']).lower()}" for row in scored)
        yield ShownTable(
            f"Every metric for {results.target}",
            ["Metric", *names],
            [[metric_label(n, results.unit), *(row[n] for row in scored)] for n in SCORE_COLUMNS],
            key=f"all-metrics/{results.target}",
            section="models",
            folded=True,
        ).without_empty_rows()


def external_validation(results: TargetView) -> Iterator[ShownTable]:
    """Yield the checks of Golbraikh and Tropsha, and Roy's Rm, with their usual limits."""
    rows = []
    for row in results.table("metrics", part="test").dropna(subset="k").to_dict("records"):
        slopes = any(0.85 <= row[name] <= 1.15 for name in ("k", "k_prime"))
        passed = bool(slopes and row["r"] > 0.8 and row["rm"] > 0.5)
        rows.append([row["model"], *map(row.get, ("r", "k", "k_prime", "rm")), passed])
    yield ShownTable(
        f"External-validation checks for {results.target}, on rows that the model had not seen",
        ["Model", "R", "k", "k′", "Rm", "Within the limits"],
        rows,
        notes=[
            "k is the slope through the origin of measured on predicted values, and k′ that of "
            "predicted on measured values. The usual limits are R above 0.8, k or k′ between "
            "0.85 and 1.15, and Rm above 0.5."
        ],
        key=f"external-validation/{results.target}",
        section="models",
        folded=True,
    )


def spread(results: TargetView) -> Iterator[ShownTable]:
    """Yield how the error of unseen rows varies over folds and over repeated splits."""
    summary = results.table("summary", metric="rmse")
    rows = []
    with_folds = set(summary.loc[summary["part"] == "validation", "model"])
    for row in summary[summary["part"] != "train"].to_dict("records"):
        model, what, rmse = row["model"], results.tested_on(row["split"]), row["mean"]
        # The mean over the folds would be a second value of the one error of all folds.
        if row["part"] == "validation" and results.cross_validated:
            what += f", in {counted(row['n'], 'fold')}"
            rmse = results.first("metrics", model=model, part="test").get("rmse")
        elif row["part"] == "validation":
            what = f"{counted(row['n'], 'fold')} of the training rows"
            rmse = results.first("trials", model=model, chosen=True).get("validation_rmse")
        elif row["n"] > 1:
            what += f", in {counted(row['n'], 'split')}"
        elif results.cross_validated and row["split"] == results.split and model in with_folds:
            continue  # The row of its folds has this error.
        band = [row[name] if row["n"] > 1 else None for name in ("sd", "low", "high")]
        rows.append([model, what, rmse, *band])
    yield ShownTable(
        f"How much the error of {results.target} varies",
        ["Model", "Tested on", with_unit("RMSE", results.unit), "SD", "5 %", "95 %"],
        rows,
        notes=[
            "The RMSE is the mean over the splits or, for folds, that of all folds together. "
            "SD and the percentiles are those of the single splits or folds."
        ],
        name_columns=2,
        key=f"spread/{results.target}",
        section="models",
        folded=True,
    ).without_empty_columns()


def comparison(results: TargetView) -> Iterator[ShownTable]:
    columns = ["model", "other", "difference", "low", "high", "p_value", "verdict"]
    difference = with_unit("RMSE difference", results.unit)
    yield ShownTable(
        f"The first-ranked model for {results.target} against its rivals",
        ["Model", "Against", difference, "From", "To", "p", "Verdict"],
        cells(results.table("comparison"), columns),
        notes=["From and To bound the 95 % confidence interval of a paired test."],
        name_columns=2,
        key=f"comparison/{results.target}",
        section="models",
        folded=True,
    )
