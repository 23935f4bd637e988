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
from soilcli.report.view import PARTS, TargetView

Predictions = dict[str, pd.DataFrame]
"""Each model's rows of `predictions.csv`."""

_GUIDE: ArtistStyle = {"color": INK, "linewidth": 0.6, "zorder": 3}


def draw_fit(results: TargetView, writer: FigureWriter) -> None:
    rows = results.table("predictions")
    rows = rows.assign(residual=rows["measured"] - rows["predicted"])
    predictions = {str(model): part for model, part in rows.groupby("model", sort=False)}
    if not predictions:
        return
    values = limits(rows["measured"], rows["predicted"], results.log)
    _against_measured(results, writer, predictions, values)
    _residuals(results, writer, predictions, values)
    _by_row(results, writer, predictions, values)


def _against_measured(
    results: TargetView, writer: FigureWriter, predictions: Predictions, values: tuple[float, float]
) -> None:
    caption = (
        f"Predicted against measured {results.target}. On the line the two are equal. "
        "R² is that of the test rows."
    )
    columns = 4 if len(predictions) in (4, 7, 8) or len(predictions) > 9 else 3
    with writer.figure(
        "predicted-measured", "models", caption, len(predictions), columns=columns
    ) as grid:
        for axes, (model, rows) in zip(grid.axes, predictions.items(), strict=True):
            _parts(grid, axes, rows, "measured", "predicted")
            axes.plot(values, values, **_GUIDE)
            if interval := results.fitted(model).interval:
                # A row's interval is horizontal: it spans the results that its prediction allows.
                predicted = (np.geomspace if results.log else np.linspace)(*values, 60)
                lower, upper = interval.around(predicted)
                band = axes.fill(
                    [*lower, *upper[::-1]], [*predicted, *predicted[::-1]], color="#E6E6E6", lw=0
                )
                grid.legend[f"{100 * interval.level:g} % interval of a typical mix"] = band[0]
            r2 = results.first("metrics", model=model, part="test").get("r2")
            scale = "log" if results.log else "linear"
            axes.set(xscale=scale, yscale=scale, xlim=values, ylim=values)
            axes.set_title(f"{model}: R² {number(r2)}{_off_scale(rows['predicted'], values)}")
            axes.set_xlabel(f"Measured {results.label(results.target)}")
        grid.share_y(f"Predicted {results.label(results.target)}")


def _residuals(
    results: TargetView,
    writer: FigureWriter,
    predictions: Predictions,
    values: tuple[float, float],
) -> None:
    caption = (
        f"Residuals of {results.target} (measured less predicted) against the prediction. "
        "A curve or a funnel is a pattern that the model misses."
    )
    with writer.figure("residuals", "models", caption, len(predictions), height=1.3) as grid:
        for axes, (model, rows) in zip(grid.axes, predictions.items(), strict=True):
            errors = _residual_limits(rows)
            _parts(grid, axes, rows, "predicted", "residual")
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
            _parts(grid, left, rows, "row", "predicted")
            _parts(grid, right, rows, "row", "residual")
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


def _parts(grid: PanelGrid, axes: Axes, rows: pd.DataFrame, x: str, y: str) -> None:
    for part, style in PART_STYLES.items():
        chosen = (rows["part"] == part).to_numpy()
        points = scatter(
            grid, axes, rows[x].to_numpy()[chosen], rows[y].to_numpy()[chosen], **style
        )
        grid.legend[f"{PARTS[part]} rows"] = points


def _residual_limits(rows: pd.DataFrame) -> tuple[float, float]:
    """Return limits around zero, which only a residual larger than the target's range may pass."""
    sizes = rows["residual"].abs()
    reach = 1.08 * sizes[sizes <= np.ptp(rows["measured"])].max()
    reach = reach if reach > 0 else np.ptp(rows["measured"])
    return -reach, reach


def _off_scale(values: pd.Series, shown: tuple[float, float]) -> str:
    count = int((~values.between(*shown)).sum())
    return f" ({counted(count, 'row')} off the scale)" if count else ""
