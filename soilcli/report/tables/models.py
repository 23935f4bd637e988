"""Tables of the models themselves: settings, trials, equations and the front."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from soilcli.exports.symbols import PaperEquation, paper_equation
from soilcli.models.not_negative import floor_notes
from soilcli.render.table import ShownTable
from soilcli.render.words import setting_text, squared, with_unit
from soilcli.report.equations import legend_notes
from soilcli.report.view import TargetView, cells, swept_texts

_MAX_EQUATION = 1500
_OF_AN_EQUATION = ["model", "size", "equation"]
_SIZE_IS_FIXED = (
    "Each fold finds its own equation of a point's size. A model's error also counts the choice "
    "of the size, so it may differ from that of the chosen point."
)
_SIZE = "Size counts operators, inputs and constants."


def settings(model: str, targets: list[TargetView]) -> ShownTable:
    used = {results.target: _all_settings(results, model) for results in targets}
    names = dict.fromkeys(name for values in used.values() for name in values)
    if len({repr(values) for values in used.values()}) == 1:
        used = {"Value": used[targets[0].target]}
    rows = [
        [name, *(_shortened(setting_text(v.get(name))) for v in used.values())] for name in names
    ]
    swept = any(results.swept(model) for results in targets)
    notes = ["A setting that was swept has the value of the chosen trial."] * swept
    title, header, key = f"Settings of {model}", ["Setting", *used], f"settings/{model}"
    return ShownTable(title, header, rows, notes=notes, key=key, section="methods", folded=True)


def _all_settings(results: TargetView, model: str) -> dict[str, Any]:
    settings = {"type": results.model_type(model), **results.chosen_settings(model)}
    if not results.first("ranking", model=model)["validated"]:
        settings["validation"] = "none"
    return settings | {"transform": "log"} if results.is_log(model) else settings


def trials(results: TargetView) -> Iterator[ShownTable]:
    mse = squared(results.unit)
    scores = {
        "r2": "R²",
        "r": "R",
        "mse": with_unit("Kept MSE", mse),
        "best_mse": with_unit("Best MSE", mse),
        "mean_mse": with_unit("Mean MSE", mse),
        "validation_rmse": with_unit("Validation RMSE", results.unit),
        "seconds": "Time (s)",
        "chosen": "Chosen",
    }
    for model in results.models:
        if not (swept := results.swept(model)):
            continue
        table = results.table("trials", model=model)
        # The kept run differs from the best one only if the best one has a pole.
        if np.allclose(table["mse"], table["best_mse"], atol=0):
            table = table.assign(mse=None)
        texts = {name: swept_texts(table[name]) for name in swept}
        rows = [
            [row["trial"], *(texts[name][at] for name in swept), *map(row.get, scores)]
            for at, row in enumerate(table.to_dict("records"))
        ]
        yield ShownTable(
            f"The trials of {model} for {results.target}",
            ["Trial", *(name.replace("_", " ") for name in swept), *scores.values()],
            rows,
            notes=["R², R and the MSE are of the fitted rows, the first two of the kept run."],
            marked=int(table["chosen"].argmax()),
            key=f"trials/{results.target}/{model}",
            section="sweeps",
            folded=len(rows) > 20,
        ).without_empty_columns()


def equations(results: TargetView) -> Iterator[ShownTable]:
    table = results.table("equations")
    papers = [paper_equation(results.fitted(model)) for model in table["model"]]
    floors = [f"{m}: {n}" for m in table["model"] for n in floor_notes(results.fitted(m).predictor)]
    yield ShownTable(
        f"Equations for {results.label(results.target)}",
        ["Model", "Size", "Equation"],
        cells(table.assign(equation=[_shortened(p.text) for p in papers]), _OF_AN_EQUATION),
        notes=[_SIZE, *_legend(papers), *floors],
        key=f"equations/{results.target}",
        section="equations",
        folded=True,
    )


def front(results: TargetView) -> Iterator[ShownTable]:
    table = results.table("front")
    points = cells(table, ["model", "point"])
    papers = [paper_equation(results.fitted(model).at_point(point)) for model, point in points]
    columns = {"model": "Model", "point": "Point", "size": "Size"}
    for part in ("train", "test"):
        columns[f"{part}_rmse"] = with_unit(f"{results.part_name(part)} RMSE", results.unit)
    columns |= {"chosen": "Chosen", "equation": "Equation", "note": "Note"}
    table = table.assign(equation=[_shortened(paper.text) for paper in papers])
    yield ShownTable(
        f"The most accurate equation of each size for {results.target}",
        list(columns.values()),
        cells(table.reindex(columns=list(columns)), list(columns)),
        notes=[_SIZE, *_legend(papers), *[_SIZE_IS_FIXED] * results.cross_validated],
        name_columns=2,
        marked=int(table["chosen"].argmax()) if table["chosen"].any() else None,
        key=f"front/{results.target}",
        section="search",
        folded=True,
    ).without_empty_columns()


def _legend(papers: list[PaperEquation]) -> list[str]:
    return legend_notes(entry for paper in papers for entry in paper.legend)


def _shortened(equation: str) -> str:
    equation = equation.replace("\n", "; ")
    if len(equation) <= _MAX_EQUATION:
        return equation
    return f"{equation[:_MAX_EQUATION]} … (cut short: the run folder has all of it)"
