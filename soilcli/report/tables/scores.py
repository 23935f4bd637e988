"""Tables of the models' errors: metrics, their spread, comparisons and the paper's figures."""

import math
from collections.abc import Iterator
from typing import Any

from soilcli.analysis.metrics import SCORE_COLUMNS
from soilcli.render.table import ShownTable, whole
from soilcli.render.words import EMPTY, number, squared, with_unit
from soilcli.report.view import PARTS, TargetView, cells, paper_numbers

_COVERAGE = "Coverage is the share of test rows that fall inside the prediction interval."


def metric_label(name: str, unit: str | None = None) -> str:
    if name not in SCORE_COLUMNS:  # A paper may also print a column of the trials.
        return name
    column = SCORE_COLUMNS[name]
    return with_unit(column.label, (None, unit, squared(unit))[column.unit_power])


def overview(results: TargetView) -> Iterator[ShownTable]:
    """Yield a row per model, with the errors that decide between the models."""
    about, summary = results.about, results.table("summary", part="test")
    main_split, *others = about.splits
    repeated = bool((summary["n"] > 1).any())
    splits = [main_split, *others] if repeated else others
    models = list(results.table("metrics")["model"].unique())
    rows = []
    for model in models:
        test = results.first("metrics", model=model, part="test")
        spreads = [
            results.first("summary", model=model, split=split, part="test", metric="rmse")
            for split in splits
        ]
        folds = results.first("summary", model=model, part="validation", metric="rmse")
        rows.append(
            [
                model,
                results.first("equations", model=model).get("size"),
                results.first("metrics", model=model, part="train").get("rmse"),
                results.first("trials", model=model, chosen=True).get("validation_rmse"),
                folds.get("sd"),
                *map(test.get, ("rmse", "mae", "r2")),
                *(found.get(figure) for found in spreads for figure in ("mean", "sd")),
            ]
        )
    header = ["Model", "Size", "Training RMSE", "CV RMSE", "CV SD", "Test RMSE", "Test MAE"]
    yield ShownTable(
        f"{results.label(results.target)}, tested on {about.splits[main_split]}",
        [*header, "Test R²", *(f"{split} {name}" for split in splits for name in ("RMSE", "SD"))],
        rows,
        notes=[
            f"{s}: tested on {about.splits[s]}{', over all splits' * repeated}." for s in splits
        ],
        marked=models.index(about.recommended) if about.recommended in models else None,
        key=f"overview/{results.target}",
        section="models",
        folded=True,
    ).without_empty_columns()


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
        for model in results.about.models:
            if only not in (None, model):
                continue
            scored = _scored(results, model=model)
            for row in scored:
                if model == results.about.recommended and row["part"] == "test":
                    marked = len(rows)
                rows.append([*owner, model, PARTS[row["part"]], row["n"], *map(row.get, names)])
            has_coverage |= any(math.isfinite(row["coverage"]) for row in scored)
            notes += _reasons(model, scored)
            if not scored:
                rows.append([*owner, model, "failed", None, *[None] * len(names)])
    labels = [metric_label(name, None if several else first.unit) for name in names]
    return ShownTable(
        f"Errors of {only or 'each model'}" + ("" if several else f" for {first.target}"),
        [*["Target"] * several, "Model", "Rows", "n", *labels],
        rows,
        notes=[*[_COVERAGE] * has_coverage, *dict.fromkeys(notes)],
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


def _scored(results: TargetView, **equal: str) -> list[dict[Any, Any]]:
    """Return rows of `metrics.csv`, with no bias where a least-squares fit leaves round-off."""
    rows = results.table("metrics", **equal).to_dict("records")
    return [row | {"bias": 0.0} if abs(row["bias"]) < 1e-9 * row["rmse"] else row for row in rows]


def _reasons(model: str, rows: list[dict[Any, Any]]) -> list[str]:
    return [
        f"{model}, {PARTS[row['part']].lower()} rows: {row['note'].rstrip('.')}."
        for row in rows
        if isinstance(row.get("note"), str)
    ]


def all_metrics(results: TargetView) -> Iterator[ShownTable]:
    if scored := _scored(results):
        yield ShownTable(
            f"Every metric for {results.target}",
            ["Metric", *(f"{row['model']}, {row['part']}" for row in scored)],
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
    """Yield the unseen rows' errors over repeats and folds, for each way of splitting."""
    summary = results.table("summary")
    summary = summary[(summary["part"] != "train") & summary["metric"].isin(["rmse", "r2"])]
    rows = []
    for (model, split, part), scored in summary.groupby(["model", "split", "part"], sort=False):
        by_metric = scored.set_index("metric").to_dict("index")
        rmse, r2 = by_metric.get("rmse", {}), by_metric.get("r2", {})
        tested = results.about.splits[str(split)] if part == "test" else "inner folds"
        several = rmse.get("n", 0) > 1
        band = [rmse[name] if several else None for name in ("sd", "low", "high")]
        rows.append([model, tested, rmse.get("n"), rmse.get("mean"), *band, r2.get("mean")])
    mean = with_unit("Mean RMSE", results.unit)
    notes = ["The inner folds divide the training rows of the first split."]
    yield ShownTable(
        f"Errors on unseen rows, with their spread, for {results.target}",
        ["Model", "Scored on", "Splits", mean, "SD", "5 %", "95 %", "Mean R²"],
        rows,
        notes=notes * bool((summary["part"] == "validation").any()),
        name_columns=2,
        key=f"spread/{results.target}",
        section="models",
    ).without_empty_columns()


def comparison(results: TargetView) -> Iterator[ShownTable]:
    columns = ["model", "other", "difference", "low", "high", "p_value", "verdict"]
    difference = with_unit("RMSE difference", results.unit)
    yield ShownTable(
        f"The recommended model for {results.target} against its rivals",
        ["Model", "Against", difference, "From", "To", "p", "Verdict"],
        cells(results.table("comparison"), columns),
        notes=["From and To bound the 95 % confidence interval of a paired test on the test rows."],
        name_columns=2,
        key=f"comparison/{results.target}",
        section="models",
        folded=True,
    )


def published(results: TargetView) -> Iterator[ShownTable]:
    """Yield the paper's figures beside ours: the scores, and apart from them the long lists."""
    rows = results.table("paper")
    of_scores = rows["part"].isin(PARTS)
    of_trials = rows["part"].str.startswith("trial")  # The config's own word: `trial 3`.
    for name, what, chosen in (
        ("published", "errors", of_scores),
        ("published-trials", "trials", of_trials),
        ("published-sensitivity", "sensitivity", ~of_scores & ~of_trials),
    ):
        yield ShownTable(
            f"Published and reproduced {what} for {results.target}",
            ["Model", "Part", "Figure", "Published", "Reproduced", "Our 5–95 %", "Verdict"],
            [_beside(results, row, what) for row in rows[chosen].to_dict("records")],
            name_columns=3,
            given=("Published",),
            key=f"{name}/{results.target}",
            section="published",
            folded=name != "published",
        ).without_empty_columns()


def _beside(results: TargetView, row: dict[Any, Any], what: str) -> list[Any]:
    figure = row["metric"] if what == "sensitivity" else metric_label(row["metric"], results.unit)
    values = [row["published"], row["reproduced"]]
    low, high = number(row.get("low")), number(row.get("high"))
    return [
        row["model"],
        PARTS.get(row["part"], row["part"]),
        figure,
        *(map(whole, values) if row["part"].endswith("rank") else values),
        None if EMPTY in (low, high) else f"{low} to {high}",
        row["verdict"],
    ]
