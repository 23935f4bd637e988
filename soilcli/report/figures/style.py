"""The one style of all figures, and `drawing`, through which each is made and saved."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

from soilcli.folder.storage import replacing
from soilcli.report.figures.labels import FONT_SIZE
from soilcli.report.figures.panels import PanelGrid

DPI = 300

# Okabe and Ito's palette, which stays distinct under each common colour-vision deficiency.
BLUE, ORANGE, GREEN, PINK, SKY, AMBER = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#E69F00",
)
INK, GREY, PALE = "#222222", "#777777", "#DCEAF4"
COLOURS = (BLUE, ORANGE, GREEN, PINK, AMBER, SKY, INK)

ArtistStyle = dict[str, Any]
"""Keyword arguments for a matplotlib artist."""

_MARKERS = "o^sDvPX*"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))

# For the scripts that DejaVu lacks: those that Linux, Windows and macOS usually have.
_OTHER_FONTS = (
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
    "Arial Unicode MS",
)

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "text.color": INK,
    "text.hinting": "no_hinting",  # Text then has the width that the layout measures.
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.titlepad": 5,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "lines.markeredgewidth": 0.5,
    "patch.linewidth": 0.6,
    "legend.frameon": False,
    "svg.fonttype": "none",  # Text stays text, to be edited and searched.
    "svg.hashsalt": "soilcli",
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in (("major.size", 2.5), ("major.width", 0.6), ("major.pad", 2))
    },
}


def series(index: int) -> ArtistStyle:
    """Return the colour, marker and dashes of the nth series: colour alone never tells it apart."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


@contextmanager
def drawing(
    stem: Path, panels: int = 1, stand_in: bool = False, **shape: Any
) -> Iterator[PanelGrid]:
    """Yield a `PanelGrid` to draw on, then lay it out and write STEM.png and STEM.svg."""
    with mpl.rc_context(), warnings.catch_warnings():
        # A script that no installed font has is boxes in the PNG, and still text in the SVG.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS | {"font.family": _fonts()})
        grid = PanelGrid(Figure(dpi=DPI), panels, stand_in, **shape)
        yield grid
        grid.lay_out()
        _save(grid.figure, stem)


@cache
def _fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _OTHER_FONTS if name in installed), "sans-serif"]


def _save(figure: Figure, stem: Path) -> None:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    with replacing(stem.with_name(f"{stem.name}.png")) as path:
        image.convert("RGB").save(path, "png", dpi=(DPI, DPI), compress_level=1)
    with replacing(stem.with_name(f"{stem.name}.svg")) as path, path.open("wb") as file:
        figure.savefig(file, format="svg", dpi=DPI, metadata={"Date": None, "Creator": None})
