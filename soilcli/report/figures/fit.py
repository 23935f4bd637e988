"""Figures of each model's predictions: against the measurements, as residuals, and by row."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from soilcli.phrases import counted
from soilcli.render.words import number, with_unit
from soilcli.report.figures.labels import WholeNumberTicks
from soilcli.report.figures.marks import PART_STYLES, limits, scatter
from soilcli.report.figures.panels import PanelGrid
from soilcli.report.figures.style import GREY, INK, ArtistStyle
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView

Predictions = dict[str, pd.DataFrame]
"""Each model's rows of `predictions.csv`."""

_REACH = 0.25
"""How far predictions may stretch the axes that all models share, as a share of the range."""
_MAX_BARS = 400
_GUIDE: ArtistStyle = {"color": INK, "linewidth": 0.6, "zorder": 3}


def draw_fit(results: TargetView, writer: FigureWriter) -> None:
    rows = results.table("predictions")
    if results.cross_validated:  # Each row would stand twice, and its fit says little.
        rows = rows[rows["part"] == "test"]
    rows = rows.assign(residual=rows["measured"] - rows["predicted"])
    predictions = {model: rows[rows["model"] == model] for model in results.drawn_models}
    if not predictions:
        return
    drawn = pd.concat(predictions.values())
    values = limits(drawn["measured"], drawn["predicted"], results.log, reach=_REACH)
    _against_measured(results, writer, predictions, values)
    if not results.draws_every_model:
        predictions = dict([next(iter(predictions.items()))])
    _residuals(results, writer, predictions, values)
    _by_row(results, writer, predictions, values)


def _against_measured(
    results: TargetView, writer: FigureWriter, predictions: Predictions, values: tuple[float, float]
) -> None:
    caption = (
        f"Predicted against measured {results.target}. On the line the two are equal. "
        f"Each R² is that of the model alone, on the {results.test_rows}."
    )
    count = len(predictions)
    columns = 4 if count in (4, 7, 8) or count > 9 else 3
    with writer.figure("predicted-measured", "overview", caption, count, columns=columns) as grid:
        for axes, (model, rows) in zip(grid.axes, predictions.items(), strict=True):
            _parts(results, grid, axes, rows, "measured", "predicted")
            axes.plot(values, values, **_GUIDE)
            if level := results.first("ranking", model=model).get("level"):
                _intervals(grid, axes, rows[rows["part"] == "test"], level)
            r2 = results.first("metrics", model=model, part="test").get("r2")
            scale = "log" if results.log else "linear"
            axes.set(xscale=scale, yscale=scale, xlim=values, ylim=values)
            axes.set_title(f"{model}: R² {number(r2)}{_off_scale(rows['predicted'], values)}")
            axes.set_xlabel(f"Measured {results.label(results.target)}")
        grid.share_y(f"Predicted {results.label(results.target)}")


def _intervals(grid: PanelGrid, axes: Axes, rows: pd.DataFrame, level: float) -> None:
    """Draw each row's interval as a bar. One that crosses the line holds the measurement."""
    rows = rows.dropna(subset="lower")
    if len(rows := rows[:: len(rows) // _MAX_BARS + 1]):
        y = rows[["lower", "upper"]].assign(gap=np.nan).to_numpy().ravel()
        bars = axes.plot(rows["measured"].repeat(3), y, color="#CFCFCF", linewidth=0.6, zorder=1)
        grid.legend[f"{100 * level:g} % prediction interval"] = bars[0]


def _residuals(
    results: TargetView,
    writer: FigureWriter,
    predictions: Predictions,
    values: tuple[float, float],
) -> None:
    caption = (
        f"Residuals of {results.target} (measured minus predicted) against the prediction. "
        "A curve or a funnel is a pattern that the model misses."
    )
    with writer.figure("residuals", "models", caption, len(predictions), height=1.5) as grid:
        for axes, (model, rows) in zip(grid.axes, predictions.items(), strict=True):
            errors = _residual_limits(rows)
            _parts(results, grid, axes, rows, "predicted", "residual")
            axes.plot(values, [0, 0], **_GUIDE)
            axes.set(xscale="log" if results.log else "linear", xlim=values, ylim=errors)
            axes.set_title(model + _off_scale(rows["residual"], errors))
            axes.set_xlabel(f"Predicted {results.label(results.target)}")
        for axes in grid.axes[:: grid.columns]:
            axes.set_ylabel(with_unit("Residual", results.unit))


def _by_row(
    results: TargetView,
    writer: FigureWriter,
    predictions: Predictions,
    values: tuple[float, float],
) -> None:
    caption = (
        f"{results.target} in the table's order. Left: each row's prediction, and its measurement "
        "as a dash. Right: the residuals."
    )
    with writer.figure(
        "by-row", "models", caption, 2 * len(predictions), columns=2, height=0.95
    ) as grid:
        pairs = zip(grid.axes[::2], grid.axes[1::2], predictions.items(), strict=True)
        for left, right, (model, rows) in pairs:
            errors = _residual_limits(rows)
            style = {"marker": "_", "color": GREY, "markeredgewidth": 0.9, "markersize": 3.5}
            grid.legend["Measured"] = scatter(grid, left, rows["row"], rows["measured"], **style)
            _parts(results, grid, left, rows, "row", "predicted")
            _parts(results, grid, right, rows, "row", "residual")
            right.plot([rows["row"].min(), rows["row"].max()], [0, 0], **_GUIDE)
            left.set(yscale="log" if results.log else "linear", ylim=values)
            left.set_title(model + _off_scale(rows["predicted"], values))
            left.set_ylabel(results.label(results.target))
            right.set(ylim=errors, ylabel=with_unit("Residual", results.unit))
            right.set_title(model + _off_scale(rows["residual"], errors))
        for axes in grid.axes[:-2]:
            axes.set_xticks([])
        for axes in grid.axes[-2:]:
            axes.set_xlabel("Row")
            axes.xaxis.set_major_locator(WholeNumberTicks())


def _parts(
    results: TargetView, grid: PanelGrid, axes: Axes, rows: pd.DataFrame, x: str, y: str
) -> None:
    for part, style in PART_STYLES.items():
        if len(chosen := rows[rows["part"] == part]):
            points = scatter(grid, axes, chosen[x], chosen[y], **style)
            grid.legend[f"{results.part_name(part)} rows"] = points


def _residual_limits(rows: pd.DataFrame) -> tuple[float, float]:
    """Return limits around zero, which only a residual larger than the target's range may pass."""
    sizes = rows["residual"].abs()
    reach = 1.08 * sizes[sizes <= np.ptp(rows["measured"])].max()
    reach = reach if reach > 0 else np.ptp(rows["measured"])
    return -reach, reach


def _off_scale(values: pd.Series, shown: tuple[float, float]) -> str:
    count = int((~values.between(*shown)).sum())
    return f" ({counted(count, 'row')} off the scale)" if count else ""
