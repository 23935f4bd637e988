"""The Taylor diagram (Taylor, 2001): each model's correlation, spread and centred error at once."""

import numpy as np
from matplotlib.axes import Axes

from soilcli.phrases import listed
from soilcli.render.words import plain, with_unit
from soilcli.report.figures.style import GREY, INK, ArtistStyle, series
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView

_CORRELATIONS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
_HIGH_CORRELATIONS = (0.98, 0.99, 0.995, 0.999, 0.9999, 0.99999)
_MAX_SPREAD = 2.0
_CROWDED = (0.005, 0.25)
"""Models this far from the measurements, in their standard deviations, also get a close-up."""
_RAY: ArtistStyle = {"color": "#CCCCCC", "linewidth": 0.5, "zorder": 0}
_POINT: ArtistStyle = {"linestyle": "none", "clip_on": False, "zorder": 3, "markeredgewidth": 1.1}


def draw_taylor(results: TargetView, writer: FigureWriter) -> None:
    rows = results.table("predictions", part="test")
    measured = rows.drop_duplicates("row")["measured"]
    if measured.nunique() < 2:
        return
    sd = measured.std(ddof=0)
    points = {
        str(model): position(part["measured"].to_numpy(), part["predicted"].to_numpy(float))
        for model, part in rows.groupby("model", sort=False)
    }
    shown = {m: p for m, p in points.items() if p.real >= -1e-9 * sd and abs(p) <= _MAX_SPREAD * sd}
    if not shown:
        return
    near = {model: point for model, point in shown.items() if abs(point - sd) <= _CROWDED[1] * sd}
    views = [shown, near] if len(near) > 1 else [shown]
    caption = (
        f"Taylor diagram of {results.target} on the {results.test_rows}. The nearer a model is to "
        "the star, the better. That distance is its RMSE without its bias; a dotted arc joins "
        "equal distances."
    )
    with writer.figure("taylor", "models", caption, len(views)) as grid:
        for axes, view in zip(grid.axes, views, strict=True):
            (_whole if view is shown else _close_up)(axes, sd, list(view.values()))
            star = axes.plot(sd, 0, marker="*", color=INK, markersize=7, **_POINT)
            grid.legend["Measured"] = star[0]
            for model, point in view.items():
                artist_style: ArtistStyle = (
                    series(results.models.index(model)) | _POINT | {"markersize": 5.5}
                )
                grid.legend[model] = axes.plot(
                    point.real, point.imag, markerfacecolor="none", **artist_style
                )[0]
            label = with_unit(f"Standard deviation of {results.target}", results.unit)
            axes.set(xlabel=label, ylabel=label if view is shown else "")
        if hidden := [model for model in points if model not in shown]:
            grid.notes.append(f"Off the diagram: {listed(hidden)}.")


def position(measured: np.ndarray, predicted: np.ndarray) -> complex:
    """Return SD·r + i·SD·√(1 − r²) of the predictions, in a form that a constant one also has."""
    with np.errstate(all="ignore"):
        x = np.mean((measured - measured.mean()) * (predicted - predicted.mean())) / measured.std()
        return complex(x, np.sqrt(np.maximum(predicted.var() - x**2, 0)))


def _whole(axes: Axes, sd: float, points: list[complex]) -> None:
    radius = 1.15 * max([1.1 * sd, *map(abs, points)])
    _arc(axes, 0, radius, radius, color=INK)
    _guides(axes, sd, sd, radius)
    for r in _CORRELATIONS:
        end = radius * np.exp(1j * np.arccos(r))
        axes.plot([0, end.real], [0, end.imag], **_RAY)
        turn = np.angle(end, deg=True)
        axes.text(
            1.01 * end.real,
            1.01 * end.imag,
            plain(r),
            va="center",
            rotation=turn,
            rotation_mode="anchor",
        )
    axes.text(0.83 * radius, 0.83 * radius, "Correlation", rotation=-45, ha="center", va="center")
    axes.set(xlim=(0, 1.1 * radius), ylim=(0, 1.1 * radius))


def _close_up(axes: Axes, sd: float, points: list[complex]) -> None:
    reach = 1.15 * max(_CROWDED[0] * sd, *(abs(point - sd) for point in points))
    side = max(reach, 2.4 * max(abs(point.real - sd) for point in points))
    right = sd + side / 2
    _guides(axes, sd, reach, np.inf)
    for r in _HIGH_CORRELATIONS:
        if 0.07 * side < (y := right * np.tan(np.arccos(r))) < 0.95 * side:
            axes.plot([0, right], [0, y], **_RAY)
            axes.text(right, y, plain(r), ha="right", va="bottom")
    axes.set(xlim=(right - side, right), ylim=(0, side), title="Close-up", yticks=[])


def _guides(axes: Axes, sd: float, reach: float, radius: float) -> None:
    _arc(axes, 0, sd, radius, color=GREY, linestyle="--")
    for share in (0.25, 0.5, 0.75, 1):
        _arc(axes, sd, share * reach, radius, color=GREY, linestyle=":")


def _arc(axes: Axes, centre: float, radius: float, within: float, **artist_style: str) -> None:
    arc = centre + radius * np.exp(1j * np.pi * np.linspace(0, 1, 150) ** 2)
    arc = arc[np.abs(arc) <= within * (1 + 1e-9)]
    style: ArtistStyle = {"linewidth": 0.6, **artist_style}
    axes.plot(arc.real, arc.imag, **style)
