"""Tables of the models' errors: metrics, their spread, comparisons and the paper's figures."""

from collections.abc import Iterator
from typing import Any

from soilcli.analysis.metrics import METRICS
from soilcli.report.results import PARTS, Results
from soilcli.report.tables.table import Table, whole, without_empty_columns
from soilcli.report.words import EMPTY, number, squared, with_unit

_LABELS = {
    **{name: metric.label for name, metric in METRICS.items()},
    "obf": "OBF",
    "coverage": "Coverage",
    "width": "Interval width",
}
_USUAL = ("rmse", "mae", "r2", "r", "mape", "bias", "coverage")
_COVERAGE = "Coverage is the share of test rows that fall inside the prediction interval."


def metric_label(name: str, unit: str | None = None) -> str:
    units = dict.fromkeys(("rmse", "mae", "bias", "width"), unit) | {"mse": squared(unit)}
    return with_unit(_LABELS.get(name, name), units.get(name))


def metrics(key: str, targets: list[Results], only: str | None = None) -> Table:
    """Return the main metrics, which in a study are those that its paper prints."""
    first, several = targets[0], len(targets) > 1
    published = set(first.run.table("paper").query("part in ('train', 'test')")["metric"])
    wanted = {"rmse", "r2", "coverage", *published} if published else _USUAL
    names = [name for name in _LABELS if name in wanted]
    rows: list[list[Any]] = []
    notes, marked = [], None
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
            notes += _reasons(model, scored)
            if not scored:
                rows.append([*owner, model, "failed", None, *[None] * len(names)])
    labels = [metric_label(name, None if several else first.unit) for name in names]
    header, rows = without_empty_columns(
        [*["Target"] * several, "Model", "Rows", "n", *labels], rows
    )
    title = f"Errors of {only or 'each model'}" + ("" if several else f" for {first.target}")
    notes = [*[_COVERAGE] * ("Coverage" in header), *dict.fromkeys(notes)]
    target, marked = (None, None) if several else (first.target, marked)
    folded = several or only is not None
    return Table(key, "models", title, header, rows, notes, target, 2 + several, folded, marked)


def _scored(results: Results, **equal: str) -> list[dict[Any, Any]]:
    """Return rows of `metrics.csv`, with no bias where a least-squares fit leaves round-off."""
    rows = results.table("metrics", **equal).to_dict("records")
    return [row | {"bias": 0.0} if abs(row["bias"]) < 1e-9 * row["rmse"] else row for row in rows]


def _reasons(model: str, rows: list[dict[Any, Any]]) -> list[str]:
    return [
        f"{model}, {PARTS[row['part']].lower()} rows: {row['note'].rstrip('.')}."
        for row in rows
        if isinstance(row.get("note"), str)
    ]


def all_metrics(results: Results) -> Table:
    scored = _scored(results)
    header = ["Metric", *(f"{row['model']}, {row['part']}" for row in scored)]
    rows = [
        [metric_label(name, results.unit), *(row.get(name) for row in scored)] for name in _LABELS
    ]
    key, title = f"all-metrics/{results.target}", f"Every metric for {results.target}"
    return Table(
        key, "models", title, header, rows if scored else [], target=results.target, folded=True
    )


def spread(results: Results) -> Table:
    """Return the unseen rows' errors over repeats and folds, for each way of splitting."""
    summary = results.table("summary")
    summary = summary[(summary["part"] != "train") & summary["metric"].isin(["rmse", "r2"])]
    rows = []
    for (model, split, part), scored in summary.groupby(["model", "split", "part"], sort=False):
        by_metric = scored.set_index("metric").to_dict("index")
        rmse, r2 = by_metric.get("rmse", {}), by_metric.get("r2", {})
        tested = results.about.splits[str(split)] if part == "test" else "inner folds"
        several = rmse.get("n", 0) > 1
        band = [rmse[name] if several else None for name in ("sd", "low", "high")]
        rows.append([model, tested, whole(rmse.get("n")), rmse.get("mean"), *band, r2.get("mean")])
    header = ["Model", "Scored on", "Splits", with_unit("Mean RMSE", results.unit)]
    header, rows = without_empty_columns([*header, "SD", "5 %", "95 %", "Mean R²"], rows)
    notes = ["The inner folds divide the training rows of the first split."]
    notes *= bool((summary["part"] == "validation").any())
    title = f"Errors on unseen rows, with their spread, for {results.target}"
    return Table(
        f"spread/{results.target}", "models", title, header, rows, notes, results.target, 2
    )


def comparison(results: Results) -> Table:
    columns = ["model", "other", "difference", "low", "high", "p_value", "verdict"]
    header = [
        "Model",
        "Against",
        with_unit("RMSE difference", results.unit),
        "From",
        "To",
        "p",
        "Verdict",
    ]
    rows = [list(row) for row in results.table("comparison")[columns].itertuples(index=False)]
    title = f"The recommended model for {results.target} against its rivals"
    notes = ["From and To bound the 95 % confidence interval of a paired test on the test rows."]
    key = f"comparison/{results.target}"
    return Table(key, "models", title, header, rows, notes, results.target, 2, folded=True)


def published(results: Results) -> Iterator[Table]:
    """Yield the paper's figures beside ours: the scores, and apart from them the long lists."""
    rows = results.table("paper")
    of_scores, of_trials = (
        rows["part"].isin(PARTS),
        rows["part"].astype(str).str.startswith("trial"),
    )
    for name, what, chosen in (
        ("published", "errors", of_scores),
        ("published-trials", "trials", of_trials),
        ("published-sensitivity", "sensitivity", ~of_scores & ~of_trials),
    ):
        cells = [_beside(results, row, what) for row in rows[chosen].to_dict("records")]
        header = ["Model", "Part", "Figure", "Published", "Reproduced", "Our 5–95 %", "Verdict"]
        header, cells = without_empty_columns(header, cells)
        title = f"Published and reproduced {what} for {results.target}"
        key, folded = f"{name}/{results.target}", name != "published"
        yield Table(
            key,
            "published",
            title,
            header,
            cells,
            [],
            results.target,
            3,
            folded,
            given=("Published",),
        )


def _beside(results: Results, row: dict[Any, Any], what: str) -> list[Any]:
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
