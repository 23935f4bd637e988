"""Figures of the table itself: box plots, histograms, targets against the dose, correlations."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from pandas.api.types import is_numeric_dtype

from soilcli.phrases import listed
from soilcli.report.figures.labels import WholeNumberTicks, wrapped
from soilcli.report.figures.marks import name_x_ticks, scatter
from soilcli.report.figures.panels import COLUMN_WIDTH, PAGE_WIDTH
from soilcli.report.figures.style import BLUE, INK, ORANGE, PALE, SKY
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView, correlation_matrix, described

MAX_INPUTS = 20
"""The most inputs that a figure shows. The tables list them all."""
_MAX_LEVELS = 8
_MAX_NUMBERED = 11


def draw_data(group: list[TargetView], writer: FigureWriter) -> None:
    """Draw the figures of some targets that share their rows and inputs."""
    first = group[0]
    inputs = first.leading_inputs(MAX_INPUTS)
    frames = [results.rows.as_measured for results in group]
    columns = {name: frames[0][name] for name in inputs}
    columns |= {r.target: frame[r.target] for r, frame in zip(group, frames, strict=True)}
    labels = {name: first.label(name) for name in inputs} | {
        r.target: r.label(r.target) for r in group
    }
    total = len(first.about.inputs)
    cut = f" The {len(inputs)} leading inputs of {total} are shown." if len(inputs) < total else ""
    numeric = {name: column for name, column in columns.items() if is_numeric_dtype(column)}
    _box_plots(writer, numeric, described(group, "all"), labels, cut)
    _histograms(writer, columns, labels, cut)
    dose = first.run.config.get("dose", "")
    if dose in frames[0] and is_numeric_dtype(frames[0][dose]):
        _against_dose(writer, group, frames, dose)
    _correlations(writer, group, list(numeric), cut)


def _box_plots(
    writer: FigureWriter,
    columns: dict[str, pd.Series],
    statistics: pd.DataFrame,
    labels: dict[str, str],
    cut: str,
) -> None:
    caption = (
        "Box plots. A box spans the quartiles, and its whiskers end at the last value within "
        f"1.5 interquartile ranges (IQR) of it.{cut}"
    )
    width = min(PAGE_WIDTH, max(COLUMN_WIDTH, 1.2 * len(columns)))
    with writer.figure(
        "box-plots", "data", caption, len(columns), columns=7, height=1.3, width=width
    ) as grid:
        for axes, (name, column) in zip(grid.axes, columns.items(), strict=True):
            values, row = column.dropna(), statistics.loc[name]
            inner = values.between(row["inner_low"], row["inner_high"])
            outer = values.between(row["outer_low"], row["outer_high"])
            _box(
                axes, values[inner].min(), row["q1"], row["median"], row["q3"], values[inner].max()
            )
            for kind, found, marker in (
                ("Mild outlier (1.5 to 3 IQR)", outer & ~inner, "o"),
                ("Extreme outlier (over 3 IQR)", ~outer, "x"),
            ):
                if len(y := values[found].unique()):
                    style = {"marker": marker, "color": ORANGE, "markerfacecolor": "none"}
                    grid.legend[kind] = scatter(grid, axes, 0 * y, y, **style)
            axes.set(ylabel=labels[name], xlim=(-1, 1))
            axes.set_xticks([])
            axes.spines["bottom"].set_visible(False)


def _box(axes: Axes, low: float, q1: float, median: float, q3: float, high: float) -> None:
    gap = np.nan
    x = [-0.25, 0.25, gap, 0, 0, gap, -0.25, 0.25]
    axes.plot(x, [low, low, gap, low, high, gap, high, high], color=INK, linewidth=0.6, zorder=0)
    axes.fill([-0.55, 0.55, 0.55, -0.55], [q1, q1, q3, q3], facecolor=PALE, edgecolor=INK)
    axes.plot([-0.55, 0.55], [median, median], color=BLUE, solid_capstyle="butt")


def _histograms(
    writer: FigureWriter, columns: dict[str, pd.Series], labels: dict[str, str], cut: str
) -> None:
    caption = f"How the values of each column are spread.{cut}"
    with writer.figure("histograms", "data", caption, len(columns), height=1.0) as grid:
        for axes, (name, column) in zip(grid.axes, columns.items(), strict=True):
            if is_numeric_dtype(column):
                _bars(axes, column.dropna().to_numpy(float))
            else:
                levels = column.value_counts()
                if len(levels) > _MAX_LEVELS:
                    rest = pd.Series({"(others)": levels.iloc[_MAX_LEVELS - 1 :].sum()})
                    levels = pd.concat([levels.iloc[: _MAX_LEVELS - 1], rest])
                axes.bar(range(len(levels)), levels, facecolor=PALE, edgecolor=BLUE)
                name_x_ticks(axes, list(levels.index), 1.3)
            axes.set(xlabel=labels[name], ylim=(0, None))
            axes.yaxis.set_major_locator(WholeNumberTicks())
        for axes in grid.axes[:: grid.columns]:
            axes.set_ylabel("Rows")


def _bars(axes: Axes, values: np.ndarray) -> None:
    """Draw a histogram or, for the few values of a designed input, a bar on each."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _MAX_LEVELS:
        span = np.ptp(distinct) or abs(distinct[0]) or 1.0
        half = np.clip(0.4 * np.diff(distinct).min(initial=span), span / 100, span / 25)
        lefts, rights = distinct - half, distinct + half
        axes.set_xlim(distinct[0] - span / 8, distinct[-1] + span / 8)
    else:
        counts, edges = np.histogram(values, min(40, max(5, round(len(values) ** 0.5))))
        lefts, rights = edges[:-1], edges[1:]
    # One outline around all bars is far quicker than a patch for each.
    x = np.column_stack([lefts, lefts, rights, rights]).ravel()
    axes.fill(x, np.outer(counts, [0, 1, 1, 0]).ravel(), facecolor=PALE, edgecolor=BLUE)


def _against_dose(
    writer: FigureWriter, group: list[TargetView], frames: list[pd.DataFrame], dose: str
) -> None:
    caption = f"{listed(results.target for results in group)} against {dose}, on all rows."
    with writer.figure("dose", "data", caption, len(group), columns=3, height=1.8) as grid:
        for axes, results, frame in zip(grid.axes, group, frames, strict=True):
            scatter(
                grid,
                axes,
                frame[dose],
                frame[results.target],
                marker="o",
                color=BLUE,
                markersize=2.2,
            )
            axes.set(xlabel=results.label(dose), ylabel=results.label(results.target))
            axes.set_yscale("log" if results.log else "linear")


def _correlations(
    writer: FigureWriter, group: list[TargetView], numeric: list[str], cut: str
) -> None:
    inputs = numeric[: -len(group)]
    if not inputs:
        return
    r = correlation_matrix(group).reindex(index=numeric[1:], columns=inputs).to_numpy(float)
    r = np.where(np.tri(len(r), len(inputs)), r, np.nan)
    if np.isnan(r).all():
        return
    numbered = len(inputs) <= _MAX_NUMBERED
    cell = (0.52, 0.24) if numbered else (0.25, 0.2)
    width = min(PAGE_WIDTH, max(COLUMN_WIDTH, 1.2 + cell[0] * len(inputs)))
    caption = f"Pearson's r between the numeric columns, on all rows.{cut}"
    with writer.figure(
        "correlations", "data", caption, height=cell[1] * len(r), width=width
    ) as grid:
        axes = grid.axes[0]
        colours = LinearSegmentedColormap.from_list("r", ["#EE9A5D", "#F7F7F7", SKY])
        x, y = np.arange(r.shape[1] + 1) - 0.5, np.arange(len(r) + 1) - 0.5
        axes.pcolormesh(x, y, r, cmap=colours, vmin=-1, vmax=1, edgecolors="white", linewidth=0.8)
        for row, column in np.argwhere(np.isfinite(r) & (numbered | (np.abs(r) >= 0.5))):
            text = f"{r[row, column]:z.{3 if numbered else 1}f}".replace("-", "−")
            axes.text(column, row, text, ha="center", va="center", size=None if numbered else 6)
        if not numbered:
            grid.notes.append(
                "Blue is positive, orange negative; r is written where it reaches 0.5."
            )
        name_x_ticks(axes, inputs, cell[0] * len(inputs) * 0.9)
        axes.set_yticks(range(len(r)), [wrapped(name, 1.3, 1) for name in numeric[1:]])
        axes.set_ylim(len(r) - 0.5, -0.5)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
