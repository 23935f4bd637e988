"""The Taylor diagram (Taylor, 2001): each model's correlation, spread and centred error at once."""

import numpy as np
from matplotlib.axes import Axes

from soilcli.report.figures.album import Album
from soilcli.report.figures.style import GREY, INK, Look, series
from soilcli.report.results import Results
from soilcli.report.words import listed, plain, with_unit

_CORRELATIONS = np.array([0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99])
_MAX_SPREAD = 2.0
_GRID: Look = {"color": "#CCCCCC", "linewidth": 0.5, "zorder": 0}


def draw_taylor(results: Results, album: Album) -> None:
    rows = results.table("predictions", part="test")
    measured_sd = rows.drop_duplicates("row")["measured"].std(ddof=0)
    if not measured_sd > 0:
        return
    points = {
        str(model): position(part["measured"].to_numpy(), part["predicted"].to_numpy(float))
        for model, part in rows.groupby("model", sort=False)
    }
    shown = {
        m: p for m, p in points.items() if p[0] >= 0 and np.hypot(*p) <= _MAX_SPREAD * measured_sd
    }
    radius = 1.15 * max([1.1 * measured_sd, *(np.hypot(*point) for point in shown.values())])
    caption = (
        f"Taylor diagram of {results.target} on the test rows. The nearer a model is to the star, "
        "the better: that distance is its RMSE without its bias, and the dotted arcs are a "
        "quarter of the measured standard deviation apart."
    )
    with album.sheet("taylor", "models", caption) as sheet:
        axes = sheet.axes[0]
        _grid(axes, measured_sd, radius)
        style: Look = {"linestyle": "none", "clip_on": False, "zorder": 3}
        sheet.key["Measured"] = axes.plot(
            measured_sd, 0, marker="*", color=INK, markersize=8, **style
        )[0]
        for index, model in enumerate(points):
            if model in shown:
                marker: Look = series(index) | style | {"markersize": 5.5, "markeredgewidth": 1.1}
                sheet.key[model] = axes.plot(*shown[model], markerfacecolor="none", **marker)[0]
        if hidden := [model for model in points if model not in shown]:
            sheet.notes.append(f"Off the diagram: {listed(hidden)}.")
        label = with_unit(f"Standard deviation of {results.target}", results.unit)
        axes.set(xlabel=label, ylabel=label, xlim=(0, 1.1 * radius), ylim=(0, 1.1 * radius))


def position(measured: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """Return SD·r and SD·√(1 − r²) of the predictions, in a form that a constant one also has."""
    with np.errstate(all="ignore"):
        x = np.mean((measured - measured.mean()) * (predicted - predicted.mean())) / measured.std()
        return x, np.sqrt(np.maximum(predicted.var() - x**2, 0))


def _grid(axes: Axes, measured_sd: float, radius: float) -> None:
    arc = np.exp(1j * np.linspace(0, np.pi / 2, 60))
    axes.plot(radius * arc.real, radius * arc.imag, color=INK, linewidth=0.6)
    axes.plot(
        measured_sd * arc.real, measured_sd * arc.imag, color=GREY, linewidth=0.6, linestyle="--"
    )
    for fraction in (0.25, 0.5, 0.75, 1):
        circle = measured_sd * (1 + fraction * np.exp(1j * np.linspace(0, np.pi, 120)))
        circle = circle[np.abs(circle) <= radius]
        axes.plot(circle.real, circle.imag, color=GREY, linewidth=0.6, linestyle=":")
    for r in _CORRELATIONS:
        x, y = radius * r, radius * np.sqrt(1 - r**2)
        axes.plot([0, x], [0, y], **_GRID)
        turn = {"rotation": np.degrees(np.arccos(r)), "rotation_mode": "anchor"}
        axes.text(1.01 * x, 1.01 * y, plain(r), va="center", **turn)
    axes.text(0.83 * radius, 0.83 * radius, "Correlation", rotation=-45, ha="center", va="center")
