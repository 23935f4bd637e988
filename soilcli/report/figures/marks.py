"""Marks that several figures share: scatter plots, named ticks and limits that ignore a pole."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from soilcli.report.figures.labels import LINE, text_width, wrapped
from soilcli.report.figures.panels import PanelGrid
from soilcli.report.figures.style import BLUE, ORANGE, ArtistStyle

MAX_POINTS = 4000
"""The most points in one scatter plot. More would only print over each other."""
_MAX_VECTOR_POINTS = 400
_EXTREMES = 50
_THINNED = f"Up to {MAX_POINTS:,} points of each kind are drawn, the extreme ones among them."

PART_STYLES: dict[str, ArtistStyle] = {
    "train": {"marker": "o", "color": BLUE, "markerfacecolor": "none"},
    "test": {"marker": "^", "color": ORANGE, "markeredgewidth": 0, "markersize": 3.8},
}


def scatter(grid: PanelGrid, axes: Axes, x: Any, y: Any, **style: Any) -> Line2D:
    """Draw points: thinned if there are very many, and as an image inside the SVG if many."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(x) > MAX_POINTS:
        keep = _thinned(x, y)
        x, y = x[keep], y[keep]
        if _THINNED not in grid.notes:
            grid.notes.append(_THINNED)
    if many := len(x) > _MAX_VECTOR_POINTS:
        style |= {"markersize": 0.65 * style.get("markersize", 3), "alpha": 0.7}
    return axes.plot(x, y, linestyle="none", rasterized=many, **style)[0]


def _thinned(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    orders = [np.argpartition(values, [_EXTREMES, -_EXTREMES]) for values in (x, y, y - x)]
    ends = np.concatenate([order[np.r_[:_EXTREMES, -_EXTREMES:0]] for order in orders])
    sample = np.random.default_rng(0).choice(len(x), MAX_POINTS - len(ends), replace=False)
    return np.union1d(ends, sample)


def limits(usual: Any, others: Any, log: bool = False, reach: float = 1.0) -> tuple[float, float]:
    """Return limits that hold the usual values, and the others up to `reach` ranges away."""
    with np.errstate(all="ignore"):
        usual, others = (
            np.log(np.asarray(v, float)) if log else np.asarray(v, float) for v in (usual, others)
        )
    usual = usual[np.isfinite(usual)]
    low, high = (usual.min(), usual.max()) if len(usual) else (0.0, 1.0)
    span = high - low or abs(high) or 1.0
    near = others[(low - reach * span <= others) & (others <= high + reach * span)]
    low, high = near.min(initial=low), near.max(initial=high)
    margin = 0.05 * (high - low or span)
    low, high = low - margin, high + margin
    return (float(np.exp(low)), float(np.exp(high))) if log else (low, high)


def name_x_ticks(axes: Axes, names: Sequence[Any], width: float, upright: bool = False) -> None:
    """Name the places 0, 1, ... of an x axis of about this width, upright if they would touch."""
    step = int(len(names) * 1.1 * LINE / width) + 1
    labels = [wrapped(str(name), 1.3, 1) for name in names[::step]]
    upright = upright or (max(map(text_width, labels)) + 0.06) * len(labels) > width
    axes.set_xticks(range(0, len(names), step), labels)
    axes.set_xlim(-0.5, len(names) - 0.5)
    if upright:
        axes.tick_params(axis="x", labelrotation=90)
