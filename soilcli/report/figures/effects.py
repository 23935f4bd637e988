"""The figures of effects among real mixes: each input's, the dose at each age, and a contour."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.contour import ContourSet
from matplotlib.ticker import MaxNLocator

from soilcli.analysis.series import ENOUGH_DOSES
from soilcli.phrases import listed
from soilcli.render.words import plain
from soilcli.report.effects_view import effect_curves, moved_inputs
from soilcli.report.figures.marks import limits, scatter
from soilcli.report.figures.panels import PanelGrid
from soilcli.report.figures.style import BLUE, GREY, INK, SKY, series
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView

_MAX_PANELS = 8
_MAX_NAMED = 6
_MIN_IN_RANGE = 0.1  # A figure is drawn if this share of its points is in range.
_WIDTH = 4.6
_LABEL_SIZE = (0.12, 0.07)  # As shares of the axes.
_SHADES = LinearSegmentedColormap.from_list("target", ["#F4F9FC", SKY, "#2A86C0"])
_OTHER_ROWS: dict[str, Any] = {"marker": "o", "color": "#C8C8C8", "markersize": 2.2, "zorder": 1}


def draw_effects(results: TargetView, writer: FigureWriter) -> None:
    if results.usable:
        for draw in (_dose_curves, _local_effects, _contour):
            draw(results, writer)


def _local_effects(results: TargetView, writer: FigureWriter) -> None:
    curves = dict(list(effect_curves(results).items())[:_MAX_PANELS])
    if not curves:
        return
    mixes = results.fitted(str(results.about.recommended)).domain.mixes
    caption = (
        f"How the predicted {results.target} changes when one input of the tested mixes changes "
        "(accumulated local effects). Inputs that depend on it move with it, and the others stay. "
        "The points differ in all their inputs, so they need not follow the curve."
    )
    shown = limits(mixes.measured, pd.concat(curves)["predicted"], results.log)
    with writer.figure("effects", "curves", caption, len(curves), height=1.45) as grid:
        for axes, (name, curve) in zip(grid.axes, curves.items(), strict=True):
            x, y = curve["value"].to_numpy(), curve["predicted"].to_numpy()
            inside = curve["in_range"].to_numpy()
            grid.legend["Effect"] = axes.plot(x, _steps(y, inside), color=BLUE)[0]
            if not inside.all():
                style: dict[str, Any] = {"color": BLUE, "linestyle": ":"}
                grid.legend["Few mixes nearby"] = axes.plot(x, _steps(y, ~inside), **style)[0]
            if curve["upper"].notna().any():
                grid.legend["95 % confidence band"] = _band(axes, curve, SKY, 0.35)
            points = scatter(grid, axes, mixes.columns[name], mixes.measured, **_OTHER_ROWS)
            points.set_color("#A8A8A8")
            grid.legend["Tested mixes"] = points
            moved = moved_inputs(results, "effects", name)
            axes.set(
                xlabel=results.label(name), title=f"Moves with {listed(moved, 3)}" * bool(moved)
            )
            axes.set(yscale="log" if results.log else "linear", ylim=shown)
        grid.share_y(results.label(results.target))


def _steps(y: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Keep these points of a line, each with the point before it."""
    return np.where(kept | np.append(kept[1:], False), y, np.nan)


def _band(axes: Axes, curve: pd.DataFrame, colour: str, alpha: float) -> Any:
    ends = curve["value"], curve["lower"], curve["upper"]
    return axes.fill_between(*ends, color=colour, alpha=alpha, linewidth=0)


def _dose_curves(results: TargetView, writer: FigureWriter) -> None:
    points = _in_range(results, "dose_curves")
    if points.empty:
        return
    dose, age, row = points[["input", "other", "row"]].iloc[0]
    age = None if pd.isna(age) else age
    frame, (is_same, held) = results.rows.as_measured, _series(results, "dose_curves", points)
    caption = (
        f"{results.target} against {dose}: the predictions of {results.about.recommended} for the "
        f"mix of row {row}, and its measurements.{' Each age has a curve.' * bool(age)} {held}"
    )
    with writer.figure("dose-curves", "curves", caption, height=2.5, width=_WIDTH) as grid:
        axes, is_drawn = grid.axes[0], np.zeros(len(frame), dtype=bool)
        at_ages, dose_counts = points.groupby(points["other_value"].fillna(0)), []
        for index, (value, curve) in enumerate(at_ages):
            style = series(index)
            band = _band(axes, curve, style["color"], 0.13)
            line = axes.plot(curve["value"], curve["predicted"], **style)[0]
            line.set_marker("")
            its = is_same & (frame[age] == value).to_numpy() if age else is_same
            marks = {"marker": style["marker"], "color": style["color"], "markersize": 4}
            marks |= {"markersize": 2.5, "markerfacecolor": "none"} if its.sum() > 40 else {}
            dots = scatter(grid, axes, frame[dose][its], frame[results.target][its], **marks)
            is_drawn |= its
            dose_counts.append(frame[dose][its].nunique())
            if age:
                grid.legend[f"{age} = {_with_unit(results, age, value)}"] = line, dots
            else:
                grid.legend |= {"Predicted": line, "Measured": dots}
        if interval := results.fitted(str(results.about.recommended)).interval:
            grid.legend[f"{plain(100 * interval.level)} % prediction interval"] = band
        usual = np.append(points["predicted"], frame[results.target][is_drawn])
        shown = limits(usual, points[["lower", "upper"]].to_numpy().ravel(), results.log)
        if max(dose_counts) < ENOUGH_DOSES and not is_drawn.all():
            rest = frame[~is_drawn & frame[dose].between(*limits(points["value"], []))]
            dots = scatter(grid, axes, rest[dose], rest[results.target], **_OTHER_ROWS)
            grid.legend["Other mixes"] = dots
            shown = limits(np.append(shown, rest[results.target]), [], results.log)
        axes.set(xlabel=results.label(dose), ylabel=results.label(results.target))
        axes.set(yscale="log" if results.log else "linear", ylim=shown)


def _contour(results: TargetView, writer: FigureWriter) -> None:
    points = _in_range(results, "contours")
    if points.empty:
        return
    x, y, row = points[["input", "other", "row"]].iloc[0]
    z = points.pivot(index="other_value", columns="value", values="predicted")
    frame, (is_same, held) = results.rows.as_measured, _series(results, "contours", points)
    caption = (
        f"Predicted {results.label(results.target)} against {x} and {y}, for the mix of row {row}. "
        f"{held} White areas are unlike any tested mix."
    )
    with writer.figure("contour", "curves", caption, height=2.7, width=_WIDTH) as grid:
        axes, levels = grid.axes[0], _levels(points["predicted"].dropna(), results.log)
        colours = _SHADES(np.linspace(0.1, 1, len(levels) - 1))
        axes.contourf(z.columns, z.index, z, levels, colors=colours)
        lines = axes.contour(z.columns, z.index, z, levels, colors=INK, linewidths=0.5)
        _mark_tests(grid, axes, frame[x], frame[y], is_same)
        axes.set(xlabel=results.label(x), ylabel=results.label(y))
        axes.set(xlim=limits(z.columns, []), ylim=limits(z.index, []))
        axes.set_title(f"Predicted {results.label(results.target)}")
        _label_lines(axes, lines, z)


def _label_lines(axes: Axes, lines: ContourSet, z: pd.DataFrame) -> None:
    """Label each line where it is farthest from the edges and from the labels so far."""
    corner = np.array([z.columns[0], z.index[0]])
    spans, taken = np.array([z.columns[-1], z.index[-1]]) - corner, np.array([[-1.0, -1.0]])
    backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.8}
    for level, path in zip(lines.levels, lines.get_paths(), strict=True):
        places = (np.asarray(path.vertices) - corner) / spans
        apart = np.abs(places[:, None] - taken) / _LABEL_SIZE
        room = np.minimum(
            apart.max(axis=2).min(axis=1), 1 + 5 * np.minimum(places, 1 - places).min(axis=1)
        )
        if len(room) and room.max() >= 1:
            taken = np.vstack([taken, place := places[room.argmax()]])
            x, y = corner + place * spans
            axes.text(x, y, plain(level, 4), ha="center", va="center", bbox=backing)


def _levels(predicted: pd.Series, log: bool) -> np.ndarray:
    low, high = predicted.min(), predicted.max()
    if log and low > 0 and high / low > 10:
        decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
        levels = np.outer(decades, [1, 2, 5] if len(decades) < 6 else [1]).ravel()
        return levels[levels.searchsorted(low, "right") - 1 : levels.searchsorted(high) + 1]
    scale = 10.0 ** np.floor(np.log10(high - low))
    return (
        np.asarray(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(low / scale, high / scale))
        * scale
    )


def _mark_tests(
    grid: PanelGrid, axes: Axes, x: pd.Series, y: pd.Series, is_same: np.ndarray
) -> None:
    grid.legend["Tested"] = scatter(grid, axes, x[is_same], y[is_same], marker="o", color=INK)
    if not is_same.all():
        style = {"marker": "o", "color": GREY, "markerfacecolor": "none", "markersize": 2.4}
        others = pd.concat([x, y], axis=1)[~is_same].drop_duplicates().to_numpy().T
        grid.legend["Tested with other values of the held inputs"] = scatter(
            grid, axes, *others, **style
        )


def _in_range(results: TargetView, table: str) -> pd.DataFrame:
    """Return a table's points without predictions out of range, or none if little is left."""
    points = results.table(table)
    inside = points["in_range"] & np.isfinite(points["predicted"])
    predicted = points["predicted"][inside]
    flat = not predicted.max() - predicted.min() > 1e-9 * results.rows.frame[results.target].std()
    if flat or inside.mean() < _MIN_IN_RANGE:
        return points[:0]
    return points.assign(**{n: points[n].where(inside) for n in ("predicted", "lower", "upper")})


def _series(results: TargetView, table: str, points: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Return which rows have the held inputs of a figure, and the sentences that state those."""
    name, other, row = points[["input", "other", "row"]].iloc[0]
    frame, moved = results.rows.frame, moved_inputs(results, table, name)
    held = frame.drop(columns=[results.target, name, other, *moved], errors="ignore")
    group = results.fitted(str(results.about.recommended)).group
    if group and results.rows.groups is not None and group not in held:
        held.insert(0, group, results.rows.groups)
    held = held.loc[:, held.nunique() > 1]
    values = [f"{n} = {_with_unit(results, str(n), value)}" for n, value in held.loc[row].items()]
    sentences = [f"Held: {listed(values, _MAX_NAMED)}."] * bool(values)
    sentences += [f"Moved as in the tested mixes: {listed(moved, _MAX_NAMED)}."] * bool(moved)
    return (held == held.loc[row]).all(axis=1).to_numpy(), " ".join(sentences)


def _with_unit(results: TargetView, name: str, value: Any) -> str:
    text = value if isinstance(value, str) else plain(value, 4)
    unit = results.about.units.get(name)
    return f"{text} {unit}" if unit and unit.casefold() not in name.casefold() else text
