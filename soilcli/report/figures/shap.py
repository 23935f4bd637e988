"""The figures of Shapley values: bar, beeswarm, dependence, interactions and waterfall."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D

from soilcli.render.words import number, plain, quantity, with_unit
from soilcli.report.figures.labels import wrapped
from soilcli.report.figures.marks import name_x_ticks, scatter
from soilcli.report.figures.panels import PanelGrid
from soilcli.report.figures.style import AMBER, BLUE, GREY, INK, ORANGE, SKY
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.shap_view import ShapView
from soilcli.report.view import TargetView

_MAX_INPUTS = 12
_MAX_PANELS = 4
_MAX_LEVELS = 12
_MAX_PAIRS = 8
_LEAST_INTERACTION = 0.01  # As a share of the leading input's mean absolute value.
_LINE_HEIGHT = 0.22
_WIDTH = 4.6
_LOW_TO_HIGH = LinearSegmentedColormap.from_list("value", [BLUE, "#C4C4C4", ORANGE], 7)


def draw_shap(results: TargetView, writer: FigureWriter) -> None:
    if shap := ShapView.of(results):
        for draw in (_bar, _beeswarm, _dependence, _interactions, _waterfall):
            draw(results, shap, writer)


def _bar(results: TargetView, shap: ShapView, writer: FigureWriter) -> None:
    sizes = shap.values.abs().mean()[:_MAX_INPUTS]
    caption = (
        f"How far each input moves the predicted {results.target}, on average (SHAP). {shap.scope}"
    )
    with writer.figure("shap-bar", "sensitivity", caption, **_shape(len(sizes))) as grid:
        ends = results.table("sensitivity", model=shap.model, method="shap").set_index("input")
        ends = ends.loc[sizes.index].dropna(subset="high")
        _bars(grid.axes[0], sizes, ends["high"].reindex(sizes.index).fillna(sizes))
        if len(ends):
            lines = sizes.index.get_indexer(ends.index)
            whiskers = grid.axes[0].hlines(lines, ends["low"], ends["high"], INK, linewidth=0.8)
            grid.legend["95 % confidence interval"] = whiskers
        grid.axes[0].set_xlabel(results.importance_label("shap"))
        _note_cut(grid, shap)


def _bars(axes: Axes, sizes: pd.Series, ends: pd.Series) -> None:
    axes.barh(range(len(sizes)), sizes, 0.65, color=SKY)
    axes.set_xlim(0, right := 1.3 * ends.max())
    for line, size in enumerate(sizes):
        axes.text(right, line, number(size, 3), ha="right", va="center")
    _name_lines(axes, list(sizes.index))


def _beeswarm(results: TargetView, shap: ShapView, writer: FigureWriter) -> None:
    values = shap.values.iloc[:, :_MAX_INPUTS]
    caption = (
        f"What each input adds to the predicted {results.target}, or takes from it. A point is a "
        f"row of the table, coloured by its value of that input. {shap.scope}"
    )
    shape = _shape(len(values.columns), 0.28)
    with writer.figure("shap-beeswarm", "sensitivity", caption, **shape) as grid:
        axes, x = grid.axes[0], values.to_numpy().T
        y = np.array([line + _swarm(of_input, np.ptp(x)) for line, of_input in enumerate(x)])
        shades = np.array([_shades(shap, name) for name in values])
        axes.axvline(0, color=GREY, linewidth=0.6)
        _shaded_points(grid, axes, x.ravel(), y.ravel(), shades.ravel())
        _name_lines(axes, list(values))
        axes.set_xlabel(with_unit("SHAP value", results.unit))
        _name_shades(grid, "Low value", "High value")
        if np.isnan(shades).any():
            grid.legend["Category or missing value"] = _dot(INK)
        _note_cut(grid, shap)


def _swarm(x: np.ndarray, span: float) -> np.ndarray:
    """Return offsets that spread the points of a line up and down where they crowd."""
    bins = pd.Series(np.round(60 * x / span)).sample(frac=1, random_state=0)
    place = bins.groupby(bins).cumcount().sort_index().to_numpy()
    offsets = np.ceil(place / 2) * (-1.0) ** place
    return 0.38 * offsets / max(4, np.abs(offsets).max())


def _shades(shap: ShapView, name: str) -> np.ndarray:
    """Return each row's value from 0 to 1. One extreme value does not take the whole scale."""
    if shap.is_text(name):
        return np.full(len(shap.rows), np.nan)
    column = shap.rows[name]
    low, high = column.quantile([0.05, 0.95])
    low, high = (low, high) if low < high else (column.min(), column.max())
    return ((column - low) / (high - low or 1)).clip(0, 1).to_numpy()


def _shaded_points(
    grid: PanelGrid, axes: Axes, x: np.ndarray, y: np.ndarray, shades: np.ndarray
) -> None:
    """Draw one colour at a time, which is much quicker than a colour for each point."""
    steps = np.nan_to_num(np.round(shades * (_LOW_TO_HIGH.N - 1)), nan=-1).astype(int)
    for step in sorted(set(steps), key=lambda step: abs(step - _LOW_TO_HIGH.N // 2)):
        colour, its = INK if step < 0 else _LOW_TO_HIGH(step), steps == step
        points = scatter(grid, axes, x[its], y[its], marker="o", color=colour, markeredgewidth=0)
        points.set(markersize=2.8 if len(x) < 3000 else 1.8, alpha=None)


def _name_shades(grid: PanelGrid, low: str, high: str) -> None:
    grid.legend |= {low: _dot(BLUE), high: _dot(ORANGE)}


def _dot(colour: str) -> Line2D:
    return Line2D([], [], linestyle="none", marker="o", color=colour)


def _dependence(results: TargetView, shap: ShapView, writer: FigureWriter) -> None:
    names = list(shap.values)[:_MAX_PANELS]
    pairs = _strong_pairs(results, shap)
    caption = (
        f"What each leading input adds to the predicted {results.target}, against its own value. "
        "Colour shows the input that it interacts with most, if there is one."
    )
    shape = {"height": 1.5}
    with writer.figure("shap-dependence", "sensitivity", caption, len(names), **shape) as grid:
        for axes, name in zip(grid.axes, names, strict=True):
            x, y = shap.rows[name], shap.values[name].to_numpy()
            if shap.is_text(name):
                levels = shap.values[name].groupby(x).mean()[x.value_counts().index[:_MAX_LEVELS]]
                name_x_ticks(axes, order := list(levels.sort_values().index), 1.3)
                x = x.map({level: place for place, level in enumerate(order)})
            others = [other for pair in pairs.index if name in pair for other in pair]
            other = next((n for n in others if n != name and not shap.is_text(n)), None)
            shades = _shades(shap, other) if other else np.full(len(y), np.nan)
            axes.axhline(0, color=GREY, linewidth=0.6)
            _shaded_points(grid, axes, x.to_numpy(float), y, shades)
            axes.set(xlabel=results.label(name), title=f"Colour: {other}" if other else "")
            if other:
                _name_shades(grid, "Low value", "High value")
            if other and np.isnan(shades[x.notna()]).any():
                grid.legend["Value not given"] = _dot(INK)
        if shap.rows[names].isna().any(axis=None):
            grid.notes.append("A panel leaves out the rows that lack its input.")
        low, high = shap.values[names].min().min(), shap.values[names].max().max()
        for axes in grid.axes:
            axes.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
        grid.share_y(with_unit("SHAP value", results.unit))


def _strong_pairs(results: TargetView, shap: ShapView) -> pd.Series:
    """Return the size of each interaction that is worth showing, the largest first."""
    sizes = results.table("interactions", model=shap.model).set_index(["input", "other"])["value"]
    strong = sizes[sizes > _LEAST_INTERACTION * shap.values.abs().mean().max()]
    return strong.sort_values(ascending=False, kind="stable")


def _interactions(results: TargetView, shap: ShapView, writer: FigureWriter) -> None:
    sizes = _strong_pairs(results, shap)[:_MAX_PAIRS]
    if sizes.empty:
        return
    caption = (
        f"The pairs of leading inputs that act together on {results.target}: the effect of one "
        "depends on the other. Each input's SHAP value includes this much from the pair."
    )
    with writer.figure("shap-interactions", "sensitivity", caption, **_shape(len(sizes))) as grid:
        labels = [" × ".join(wrapped(name, 0.95, 1) for name in pair) for pair in sizes.index]
        _bars(grid.axes[0], sizes.set_axis(labels), sizes)
        grid.axes[0].set_xlabel(with_unit("Mean |SHAP interaction value|", results.unit))


def _waterfall(results: TargetView, shap: ShapView, writer: FigureWriter) -> None:
    # SHAP fills a gap, so a row with one may add up to another prediction than the model's.
    totals, complete = shap.values.sum(axis=1), shap.rows[shap.values.columns].notna().all(axis=1)
    row = (totals[complete] if complete.any() else totals).idxmax()
    highest = "the highest" if row == totals.idxmax() else "the highest of a complete row"
    mix, steps = shap.rows.loc[row], shap.values.loc[row].sort_values(key=abs, ascending=False)
    labels = [f"{wrapped(name, 1.1, 1)} = {_value(mix[name])}" for name in steps.index]
    if len(steps) > _MAX_INPUTS:
        labels[_MAX_INPUTS - 1 :] = [f"{len(steps) - _MAX_INPUTS + 1} other inputs"]
    sizes = np.append(steps.iloc[: len(labels) - 1], steps.iloc[len(labels) - 1 :].sum())
    ends = shap.base + sizes.cumsum()
    base, predicted, measured = (
        quantity(value, results.unit, 4) for value in (shap.base, ends[-1], mix[results.target])
    )
    caption = (
        f"From the mean prediction of {results.target}, {base}, to {highest}, {predicted}: "
        f"the mix of row {row}, where {measured} was measured."
    )
    with writer.figure("shap-waterfall", "sensitivity", caption, **_shape(len(sizes))) as grid:
        axes, lines = grid.axes[0], np.arange(len(sizes))
        axes.barh(lines, sizes, 0.65, ends - sizes, color=np.where(sizes > 0, ORANGE, BLUE))
        axes.vlines(ends[:-1], lines[:-1], lines[1:], color=GREY, linewidth=0.5)
        backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        for line, size, right in zip(lines, sizes, np.maximum(ends, ends - sizes), strict=True):
            text = "+" * bool(size > 0) + number(size, 3)
            axes.annotate(
                text, (right, line), (3, 0), textcoords="offset points", va="center", bbox=backing
            )
        style = {"linewidth": 0.8, "zorder": 0}
        grid.legend[f"Mean: {base}"] = axes.axvline(shap.base, color=INK, linestyle=":", **style)
        grid.legend[f"This mix: {predicted}"] = axes.axvline(ends[-1], color=AMBER, **style)
        low, high = min(shap.base, ends.min()), ends.max()
        axes.set_xlim(low - 0.05 * (high - low), high + 0.3 * (high - low))
        axes.set_xlabel(f"Predicted {results.label(results.target)}")
        _name_lines(axes, labels)


def _value(cell: float | str) -> str:
    if pd.isna(cell) or cell == "":
        return "not given"
    return wrapped(cell, 0.8, 1) if isinstance(cell, str) else plain(cell, 4)


def _shape(lines: int, line_height: float = _LINE_HEIGHT) -> dict[str, Any]:
    return {"height": max(0.7, lines * line_height), "width": _WIDTH}


def _name_lines(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), [wrapped(name, 2.15, 1) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def _note_cut(grid: PanelGrid, shap: ShapView) -> None:
    if len(shap.values.columns) > _MAX_INPUTS:
        grid.notes.append(f"The first {_MAX_INPUTS} inputs are shown.")
