"""Figures of what each input does: its importance, and the parametric curves."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from soilcli.analysis.curves import poles_along
from soilcli.analysis.sensitivity.registry import METHODS, TOO_CORRELATED
from soilcli.models.fitted import FittedModel
from soilcli.phrases import listed
from soilcli.report.figures.data import MAX_INPUTS
from soilcli.report.figures.labels import text_height, wrapped
from soilcli.report.figures.marks import limits
from soilcli.report.figures.panels import PanelGrid
from soilcli.report.figures.style import GREY, ArtistStyle, series
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView

_MAX_CURVES = 12
_WILD = 4  # An axis ends at so many times the best model's largest value.
_ENDS = ["value", "low", "high"]


def draw_importance(results: TargetView, writer: FigureWriter) -> None:
    rows = results.table("sensitivity")
    if rows.loc[rows["method"] == "shap", "model"].nunique() == 1:  # It has figures of its own.
        rows = rows[rows["method"] != "shap"]
    ranked = rows[rows.groupby(["method", "model"])["rank"].transform("count") > 0]
    methods = {
        str(method): drawn if len(drawn) else part
        for method, part in ranked.groupby("method", sort=False)
        for drawn in [part[part["model"].isin(results.drawn_models)]]
    }
    if not methods or not (results.usable or results.draws_every_model):
        return
    shown = pd.concat(methods.values())
    names = {
        method: list(_of_best_model(results, part)["input"][:MAX_INPUTS])
        for method, part in methods.items()
    }
    room = 1.2 if len(methods) in (1, 2, 4) else 0.9
    labels = {
        name: wrapped(name, room, 2 if room > 1 else 3)
        for of_method in names.values()
        for name in of_method
    }
    step = max(0.085 * shown["model"].nunique(), *(text_height(t) + 0.05 for t in labels.values()))
    height = max(1.0, step * max(map(len, names.values())))
    meanings = " ".join(f"{METHODS[name].title}: {METHODS[name].meaning}." for name in methods)
    caption = f"How much each input matters to {results.target}. {meanings}"
    caption += " A pale bar is a 95 % confidence interval." * bool(shown["high"].notna().any())
    with writer.figure(
        "importance", "sensitivity", caption, len(methods), columns=3, height=height
    ) as grid:
        for axes, (method, part) in zip(grid.axes, methods.items(), strict=True):
            _importance(results, grid, axes, part, names[method])
            axes.set_yticks(range(len(names[method])), [labels[name] for name in names[method]])
            axes.set(title=METHODS[method].title, xlabel=results.importance_label(method))
        if len(unranked := rows.loc[rows["value"].isna(), "model"].unique()):
            grid.notes.append(
                f"Where a pole would decide a value of {listed(unranked)}, none is drawn."
            )
        if shown["note"].str.contains(TOO_CORRELATED).any():
            grid.notes.append(f"{TOO_CORRELATED}.")
        if len(results.about.inputs) > MAX_INPUTS:
            grid.notes.append(f"The first {MAX_INPUTS} inputs are shown.")


def _of_best_model(results: TargetView, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the best of these models, the most important input first."""
    places = rows["model"].map(results.table("ranking").set_index("model")["rank"])
    return rows[places == places.min()].sort_values("value", ascending=False, kind="stable")


def _importance(
    results: TargetView, grid: PanelGrid, axes: Axes, rows: pd.DataFrame, names: list[str]
) -> None:
    models = list(rows.groupby("model", sort=False))
    for place, (model, part) in enumerate(models):
        x, low, high = part.set_index("input").reindex(names)[_ENDS].to_numpy(float).T
        y = np.arange(len(names)) + 0.75 * ((place + 0.5) / len(models) - 0.5)
        style: ArtistStyle = series(results.models.index(str(model))) | {
            "linestyle": "-",
            "markersize": 3.5,
        }
        stems = np.column_stack([0 * x, x, np.nan * x]).ravel()
        grid.legend[str(model)] = axes.plot(stems, y.repeat(3), markevery=(1, 3), **style)[0]
        axes.hlines(y, low, high, style["color"], linewidth=4, alpha=0.25)
    # The best model sets the scale, so that a wild one does not flatten the others.
    reach = _WILD * _of_best_model(results, rows)["value"].max()
    ends = np.append(rows[_ENDS].to_numpy(float), 0.0)
    axes.set_xlim(limits(ends.clip(-reach, reach), []))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def draw_curves(results: TargetView, writer: FigureWriter) -> None:
    """These curves may run through impossible mixes, so they are for the papers' methods only."""
    asked = {"range", "perturbation"}.intersection(results.run.config["sensitivity"])
    if not (asked or results.draws_every_model) and (
        len(results.table("effects")) or not results.usable
    ):
        return
    rows = results.table("curves")
    values = rows.groupby("input")["value"].nunique()
    drawn = set(values.index[values > 1])
    inputs = [name for name in results.leading_inputs(_MAX_CURVES) if name in drawn]
    if not inputs:
        return
    measured = results.first("statistics", part="all", column=results.target)
    usual = [measured["min"], measured["max"]]
    smooth = rows.loc[~rows["pole"].astype(bool), "predicted"].to_numpy(float)
    near = limits(usual, smooth, results.log)
    # Where the other inputs' means leave little to vary, the curves get the whole height.
    inside = smooth[(near[0] <= smooth) & (smooth <= near[1])]
    shown = near if rows["pole"].any() or not len(inside) else limits(inside, [], results.log)
    cut = f" The {len(inputs)} leading inputs are shown." if len(inputs) < len(drawn) else ""
    caption = f"Predicted {results.target} along each input, with the others at their means.{cut}"
    with writer.figure("curves", "curves", caption, len(inputs), height=1.45) as grid:
        panels = dict(zip(inputs, grid.axes, strict=True))
        for (model, name), curve in rows.groupby(["model", "input"], sort=False):
            if name in panels:
                _curve(results, grid, panels[str(name)], str(model), curve)
        for name, axes in panels.items():
            axes.set(
                xlabel=results.label(name), yscale="log" if results.log else "linear", ylim=shown
            )
        grid.share_y(results.label(results.target))


def _curve(
    results: TargetView, grid: PanelGrid, axes: Axes, model: str, curve: pd.DataFrame
) -> None:
    x, y = curve["value"].to_numpy(float), curve["predicted"].to_numpy(float)
    poles = {}
    if curve["pole"].any() and np.isfinite(y).any():
        poles = poles_between(results.fitted(model), curve["input"].iloc[0], x)
    # Where the equation is undefined over a stretch, the gap says so better than many lines.
    poles = {past: at for past, at in poles.items() if np.isfinite(y[past - 1 : past + 1]).any()}
    x, y = (np.insert(values, list(poles), np.nan) for values in (x, y))
    index = results.models.index(model)
    grid.legend[model] = axes.plot(x, y, markevery=(3 * index % 20, 20), **series(index))[0]
    for place in poles.values():
        grid.legend["Pole"] = axes.axvline(place, color=GREY, linewidth=0.6, linestyle=":")


def poles_between(model: FittedModel, name: str, x: np.ndarray) -> dict[int, float]:
    """Return where a curve has poles, each under the position in `x` of the first value past it."""
    poles = {}
    spans = [(0, len(x) - 1)]
    while spans:
        first, last = spans.pop()
        if first >= last:
            continue
        inputs = [
            replace(i, low=x[first], high=x[last]) if i.name == name else i for i in model.inputs
        ]
        column = next(i for i in inputs if i.name == name)
        found = poles_along(replace(model, inputs=inputs), column)
        if places := [pole.point[name] for pole in found if pole.certain and name in pole.point]:
            past = int(np.clip(np.searchsorted(x, places[0]), first + 1, last))
            poles[past] = float(places[0])
            spans += [(first, past - 1), (past, last)]
    return poles
