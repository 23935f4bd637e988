"""Tables of how much each input matters: by each method, and as ranks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from soilcli.analysis.sensitivity.registry import METHODS
from soilcli.phrases import listed
from soilcli.render.table import ShownTable, whole
from soilcli.render.words import quantity, with_unit
from soilcli.report.effects_view import effect_curves, moved_inputs
from soilcli.report.shap_view import ShapView
from soilcli.report.view import TargetView, cells

_MAX_NOTES = 6
_PLACES = ("rank_low", "rank_high")
_TREND_BINS = 8
_AGAINST_TREND = 0.2  # A trend is clear if the steps against it are below this share of it.


def importance(results: TargetView) -> Iterator[ShownTable]:
    for method in results.table("sensitivity")["method"].unique():
        rows = results.table("sensitivity", method=method)
        if method == "shap" and rows["model"].nunique() == 1 and ShapView.of(results):
            continue  # It has a table of its own.
        values = rows.pivot(index="input", columns="model", values="value")
        values = values.reindex(index=rows["input"].unique(), columns=rows["model"].unique())
        notes = _notes(rows)
        best = rows[rows["model"] == results.about.recommended].set_index("input")
        if method != "sobol" and best["high"].notna().any():
            ends = best[["low", "high"]].set_axis(["Lower limit", "Upper limit"], axis=1)
            values = pd.concat([values, ends], axis=1)
            notes.insert(
                0, f"The limits are the 95 % confidence interval for {best['model'].iloc[0]}."
            )
        yield ShownTable(
            f"Importance of the inputs to {results.target}, by the {method} method",
            ["Input", *values.columns],
            [list(row) for row in values.itertuples()],
            notes=[f"{results.importance_label(method)}: {METHODS[method].meaning}.", *notes],
            key=f"importance/{results.target}/{method}",
            section="sensitivity",
            folded=True,
        )


def sobol_indices(results: TargetView) -> Iterator[ShownTable]:
    rows = results.table("sensitivity", method="sobol").dropna(subset="high")
    columns = ["first_order", "first_order_low", "first_order_high", "value", "low", "high"]
    limits = ["Lower limit", "Upper limit"]
    yield ShownTable(
        f"Sobol indices of the inputs to {results.target}",
        ["Model", "Input", "First-order index", *limits, "Total index", *limits],
        cells(rows, ["model", "input", *columns]),
        notes=["The limits are 95 % confidence intervals, from resampling.", *_notes(rows)],
        name_columns=2,
        key=f"sobol/{results.target}",
        section="sensitivity",
    )


def shap_values(results: TargetView) -> Iterator[ShownTable]:
    if not (shap := ShapView.of(results)):
        return
    sizes = shap.values.abs().mean()
    rows = [
        [
            name,
            size,
            round(100 * size / sizes.sum()),
            values.min(),
            values.max(),
            _trend(shap, name),
        ]
        for name, size in sizes.items()
        for values in [shap.values[name]]
    ]
    notes = [
        "A SHAP value is what an input adds to a row's prediction, starting from the mean "
        f"prediction of {quantity(shap.base, results.unit, 4)}. {shap.scope}"
    ]
    if len(results.table("audit", check="collinear")):
        notes.append(
            "Some inputs are collinear. The model may divide their joint effect among them in "
            "any way, so read their values together."
        )
    yield ShownTable(
        f"SHAP values of the inputs to {results.target}, for the model {shap.model}",
        [
            *("Input", results.importance_label("shap"), "Share (%)"),
            *(with_unit(end, results.unit) for end in ("Lowest", "Highest")),
            "Effect of a higher value",
        ],
        rows,
        notes=notes + _notes(results.table("sensitivity", model=shap.model, method="shap")),
        key=f"shap/{results.target}",
        section="sensitivity",
    )


def _trend(shap: ShapView, name: str) -> str | None:
    if shap.is_text(name):
        return None
    bins = np.ceil(_TREND_BINS * shap.rows[name].rank(pct=True))
    steps = shap.values[name].groupby(bins).mean().diff()
    rise, fall = steps[steps > 0].sum(), -steps[steps < 0].sum()
    if min(rise, fall) >= _AGAINST_TREND * max(rise, fall):
        return "mixed"
    return "raises it" if rise > fall else "lowers it"


def _notes(rows: pd.DataFrame) -> list[str]:
    remarks = rows.dropna(subset="note").groupby(["model", "note"], sort=False)["input"]
    notes = [f"{model}, {listed(names, 4)}: {note}" for (model, note), names in remarks]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = ["sensitivity.csv has further notes."]
    return notes


def effects(results: TargetView) -> Iterator[ShownTable]:
    rows = []
    for name, curve in effect_curves(results).items():
        x, y = curve["value"].to_numpy(), curve["predicted"].to_numpy()
        moved = listed(moved_inputs(results, "effects", name), 6) or None
        rows.append([results.label(name), x[0], x[-1], y[0], y[-1], y.max(), moved])
    target = results.label(results.target)
    yield ShownTable(
        f"The effect of each input on {results.target} among the tested mixes",
        [
            *("Input", "From", "To", f"{target} at the start", f"{target} at the end"),
            *(f"Highest {target}", "Inputs that move with it"),
        ],
        rows,
        notes=[
            f"These are the accumulated local effects of the model {results.about.recommended}."
        ],
        given=("From", "To"),
        key=f"effects/{results.target}",
        section="curves",
        folded=True,
    ).without_empty_columns()


def by_rank(results: TargetView) -> Iterator[ShownTable]:
    """Yield the recommended model's ranks by each method, beside the rank sum if there is one."""
    rows = results.table("sensitivity", model=results.about.recommended)
    rows = rows[rows["method"] != "cluster"]  # Its rows are groups of inputs.
    columns, order = {}, []
    for method, of_method in rows.set_index("input").groupby("method", sort=False):
        order.append(title := METHODS[str(method)].title)
        columns[title] = of_method["rank"]
        first, last = (of_method[end].dropna().map("{:.0f}".format) for end in _PLACES)
        if (first != last).any():
            columns[f"{title}: possible places"] = first.where(first == last, first + " to " + last)
    columns["Rank sum"] = results.table("ranks").set_index("input")["rank"]
    by_size = rows.sort_values("value", ascending=False)["input"].drop_duplicates()
    shown = pd.DataFrame(columns).reindex(by_size).dropna(how="all")
    notes = ["Rank 1 matters most. Inputs that cannot be told apart share a rank."]
    if (rows["rank_low"] < rows["rank_high"]).any():
        notes.append("The possible places allow for the uncertainty of the values, at 95 %.")
    yield ShownTable(
        f"The inputs to {results.target} by rank, for the model {results.about.recommended}",
        ["Input", *columns],
        [list(map(whole, row)) for row in shown.sort_values(order, kind="stable").itertuples()],
        notes=notes,
        key=f"inputs/{results.target}",
        section="sensitivity",
    ).without_empty_columns()


def rank_sum(results: TargetView) -> Iterator[ShownTable]:
    totals = results.table("ranks").set_index("input")
    if totals.empty:
        return
    summed = results.run.config.get("rank_sum") or results.models
    perturbed = results.table("sensitivity", method="perturbation").groupby("model", sort=False)
    rows = [
        [model, *of_model.set_index("input")["rank"].reindex(totals.index)]
        for model, of_model in perturbed
        if model in summed
    ]
    rows += [["Total", *totals["total"]], ["Final rank", *totals["rank"]]]
    notes = ["Ranks by the perturbation method. Rank 1 matters most, and ties share a rank."]
    if totals["rank"].isna().any():
        notes.append("An input has no total where a model leaves it unranked: see sensitivity.csv.")
    yield ShownTable(
        f"Sensitivity ranks of the inputs to {results.target}",
        ["Model", *totals.index],
        [list(map(whole, row)) for row in rows],
        notes=notes,
        key=f"ranks/{results.target}",
        section="sensitivity",
    )
