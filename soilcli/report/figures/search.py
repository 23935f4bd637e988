"""Figures of how the models were found: convergence, sweeps and the accuracy-size front."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from soilcli.models.registry import MODEL_TYPES
from soilcli.render.words import squared, with_unit
from soilcli.report.figures.labels import WholeNumberTicks
from soilcli.report.figures.marks import PART_STYLES, limits, name_x_ticks
from soilcli.report.figures.panels import PAGE_WIDTH, PanelGrid
from soilcli.report.figures.style import BLUE, INK, ORANGE, ArtistStyle
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import PARTS, TargetView, swept_texts

_SETTINGS_PER_FIGURE = 5
_WILD = 20
_LEFT_OFF = f"An MSE over {_WILD} times the median is left off; the table of trials has it."
_CHOSEN: ArtistStyle = {
    "marker": "o",
    "markersize": 8,
    "color": INK,
    "markerfacecolor": "none",
    "linestyle": "",
}


def draw_convergence(results: TargetView, writer: FigureWriter) -> None:
    histories = [
        (str(model), rows)
        for model, rows in results.table("convergence").groupby("model", sort=False)
        if rows["rmse"].count() > 1
    ]
    histories = [pair for pair in histories if pair[0] in results.drawn_models] or histories[:1]
    if not (count := len(histories)):
        return
    caption = (
        f"Convergence: RMSE and R² of {results.target} on the fitted rows, as each model grows."
    )
    in_rows = 1 < count <= _SETTINGS_PER_FIGURE
    shape = {"columns": count if in_rows else 4, "height": 1.1}
    with writer.figure("convergence", "search", caption, 2 * count, **shape) as grid:
        for index, (model, rows) in enumerate(histories):
            pair = grid.axes[index::count] if in_rows else grid.axes[2 * index : 2 * index + 2]
            if (sane := rows["r2"] > -1).sum() > 1:  # A wild start would flatten the rest.
                rows = rows[sane]
            error = (
                "RMSE of the logarithm"
                if results.is_log(model)
                else with_unit("RMSE", results.unit)
            )
            for axes, column, label in zip(pair, ("rmse", "r2"), (error, "R²"), strict=True):
                axes.plot(
                    rows["step"], rows[column], color=BLUE, marker="o" if len(rows) <= 20 else ""
                )
                step = MODEL_TYPES[results.model_type(model)].step
                axes.set(title=model, xlabel=step, ylabel=label)
                axes.xaxis.set_major_locator(WholeNumberTicks())


def draw_sweeps(results: TargetView, writer: FigureWriter) -> None:
    for model in results.models:
        swept = results.swept(model)
        trials = results.table("trials", model=model)
        caption = (
            f"The sweep of {model} for {results.target}: R and MSE against each setting. "
            "A line joins trials that differ in that setting alone."
        )
        for page, start in enumerate(range(0, len(swept), _SETTINGS_PER_FIGURE), 1):
            settings = swept[start : start + _SETTINGS_PER_FIGURE]
            count = len(settings)
            name = f"sweep{page if page > 1 else ''}-{results.about.models[model]}"
            shape = {"columns": count, "height": 1.15, "width": min(PAGE_WIDTH, 1.5 + 2 * count)}
            with writer.figure(name, "sweeps", caption, 2 * count, **shape) as grid:
                for index, setting in enumerate(settings):
                    _sweep(grid, grid.axes[index::count], trials, setting, swept)
                grid.share_y("R", with_unit("MSE", squared(results.unit)))


def _sweep(
    grid: PanelGrid, pair: list[Axes], trials: pd.DataFrame, setting: str, swept: list[str]
) -> None:
    upper, lower = pair
    values = trials[setting]
    numeric = is_numeric_dtype(values) and not is_bool_dtype(values) and values.notna().all()
    places, names = pd.factorize(pd.Series(swept_texts(values)))
    x = values.to_numpy(float) if numeric else places
    others = trials[swept].drop(columns=setting).assign(_all=0)
    lines = others.groupby(list(others), dropna=False).ngroup().to_numpy()
    order = np.lexsort((x, lines))
    breaks = np.flatnonzero(np.diff(lines[order])) + 1
    chosen = trials["chosen"].to_numpy(bool)
    scores = [(upper, trials["r"], "train"), (lower, trials["mean_mse"], "train")]
    if trials["validation_rmse"].notna().any():
        scores.append((lower, trials["validation_rmse"] ** 2, "validation"))
    for axes, score, part in scores:
        y = score.to_numpy(float)
        if axes is lower and (wild := y > _WILD * score.median()).any():
            y = np.where(wild, np.nan, y)
            grid.notes[:] = dict.fromkeys([*grid.notes, _LEFT_OFF])
        path = (np.insert(v[order].astype(float), breaks, np.nan) for v in (x, y))
        style: ArtistStyle = (
            {"color": BLUE, "marker": "o"} if part == "train" else {"color": ORANGE, "marker": "s"}
        )
        grid.legend[PARTS[part]] = axes.plot(*path, linewidth=0.6, **style)[0]
        axes.plot(x[chosen], y[chosen], **_CHOSEN)
    grid.legend["Chosen trial"] = upper.lines[-1]
    for axes in pair:
        axes.margins(0.1)
        if not numeric:
            name_x_ticks(axes, list(names), grid.width / grid.columns - 0.6)
        elif 0 < 100 * x.min() < x.max():
            axes.set_xscale("log")
        elif np.all(x % 1 == 0):
            axes.xaxis.set_major_locator(WholeNumberTicks())
    lower.set_xlabel(setting.replace("_", " "))


def draw_front(results: TargetView, writer: FigureWriter) -> None:
    fronts = [f for f in results.table("front").groupby("model", sort=False) if len(f[1]) > 1]
    if not fronts:
        return
    caption = (
        f"Accuracy against size for {results.target}: the most accurate equation of each size. "
        "The ring marks the one that was chosen."
    )
    with writer.figure("front", "search", caption, len(fronts), columns=2, height=2.2) as grid:
        for axes, (model, rows) in zip(grid.axes, fronts, strict=True):
            for part, style in PART_STYLES.items():
                line = axes.plot(rows["size"], rows[f"{part}_rmse"], linewidth=0.8, **style)[0]
                grid.legend[f"{results.part_name(part)} rows"] = line
            chosen = rows[rows["chosen"].astype(bool)]
            grid.legend["Chosen"] = axes.plot(chosen["size"], chosen["train_rmse"], **_CHOSEN)[0]
            axes.set(title=str(model), ylabel=with_unit("RMSE", results.unit))
            axes.set(xlabel="Size (operators, inputs and constants)")
            axes.set_ylim(0, limits([0, *rows["train_rmse"]], rows["test_rmse"])[1])
            axes.xaxis.set_major_locator(WholeNumberTicks())
