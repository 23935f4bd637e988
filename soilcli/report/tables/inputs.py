"""Tables of how much each input matters: by each method, and as a sum of ranks."""

from collections.abc import Iterator

from soilcli.report.results import SENSITIVITY, Results
from soilcli.report.tables.table import Table, whole

_MAX_NOTES = 6


def importance(results: Results) -> Iterator[Table]:
    for method, rows in results.table("sensitivity").groupby("method", sort=False):
        values = rows.pivot(index="input", columns="model", values="value")
        values = values.reindex(index=rows["input"].unique(), columns=rows["model"].unique())
        label, meaning = results.importance_label(str(method)), SENSITIVITY[str(method)][1]
        remarks = rows.dropna(subset="note").drop_duplicates(["model", "note"]).to_dict("records")
        notes = [f"{label}: {meaning}."]
        notes += [f"{r['model']}, {r['input']}: {r['note']}" for r in remarks[:_MAX_NOTES]]
        notes += ["sensitivity.csv has further notes."] * (len(remarks) > _MAX_NOTES)
        key = f"importance/{results.target}/{method}"
        title = f"Importance of the inputs to {results.target}, by the {method} method"
        cells = [list(row) for row in values.itertuples()]
        header = ["Input", *values.columns]
        yield Table(key, "sensitivity", title, header, cells, notes, results.target, folded=True)


def ranks(results: Results) -> Table:
    totals = results.table("ranks").set_index("input")
    summed = results.run.config.get("rank_sum") or results.models
    rows = [
        [model, *map(whole, own.set_index("input")["rank"].reindex(totals.index))]
        for model, own in results.table("sensitivity", method="perturbation").groupby(
            "model", sort=False
        )
        if model in summed
    ]
    rows += [["Total", *map(whole, totals["total"])], ["Final rank", *map(whole, totals["rank"])]]
    key, title = f"ranks/{results.target}", f"Sensitivity ranks of the inputs to {results.target}"
    notes = ["Ranks by the perturbation method. Rank 1 matters most, and ties share a rank."]
    if totals["rank"].isna().any():
        notes.append("An input has no total where a model leaves it unranked: see sensitivity.csv.")
    header = ["Model", *totals.index]
    return Table(
        key, "sensitivity", title, header, rows if len(totals) else [], notes, results.target
    )
