"""Text that fits: its measured width, wrapping, and ticks whose labels do not touch."""

import math
import textwrap
from functools import lru_cache

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullLocator

from soilcli.render.words import one_line, plain

FONT_SIZE = 7.5
LINE = FONT_SIZE * 1.25 / 72
"""The height of a line of text. Every length here is in inches."""


class WholeNumberTicks(MaxNLocator):
    """Set this as the major locator of an axis, and `fix_ticks` gives it whole numbers only."""


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    """Return the width of a character with its spacing, measured between two others."""
    font = FontProperties(size=FONT_SIZE)
    between, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return (between - without) / 72


def text_width(text: str) -> float:
    return max(sum(map(_advance, line)) for line in text.split("\n"))


def text_height(text: str) -> float:
    return LINE * (text.count("\n") + 1) if text else 0.0


def wrapped(text: str, width: float, max_lines: int = 3) -> str:
    """Break text into lines no wider than this; if too long, it keeps its start and its end."""
    text = one_line(text)
    if (whole := text_width(text)) <= width:
        return text
    for characters in range(int(len(text) * width / whole) + 2, 1, -1):
        lines = textwrap.wrap(text, characters)
        if len(lines) > max_lines:
            # The end is where a unit stands, and where similar names differ.
            rest, tail = " ".join(lines[max_lines - 1 :]), characters // 3 + 1
            lines[max_lines - 1 :] = [f"{rest[: characters - tail - 1]}…{rest[-tail:]}"]
        if text_width(result := "\n".join(lines)) <= width:
            return result
    return "…"


def fix_ticks(axis: Axis, length: float, usual: float) -> list[str]:
    """Give an axis of this length as many ticks as have room, once, and return the labels shown.

    Axes with the same limits and the same `usual` length get the same ticks, where those fit.
    """
    locator = axis.get_major_locator()
    axis.set_minor_locator(NullLocator())
    if isinstance(locator, FixedLocator | NullLocator):
        return axis.get_major_formatter().format_ticks(list(locator()))
    low, high = sorted(axis.get_view_interval())
    horizontal, whole = isinstance(axis, XAxis), isinstance(locator, WholeNumberTicks)
    for bins in range(min(8, max(4, round(usual / 0.28))), 0, -1):
        ticks = _ticks(low, high, bins, axis.get_scale() == "log", whole)
        labels = [plain(tick, 12) for tick in ticks]
        room = max(map(text_width, labels), default=0) + 0.07 if horizontal else 1.3 * LINE
        places = axis.get_transform().transform(np.array([low, high, *ticks]))
        if np.all(np.diff(places[2:]) / (places[1] - places[0]) * length >= room):
            break
    else:
        ticks, labels = ticks[:1], labels[:1]
    axis.set_major_locator(FixedLocator(ticks.tolist()))
    axis.set_major_formatter(FixedFormatter(labels))
    return labels if axis.get_tick_params().get("labelleft", True) else []


def _ticks(low: float, high: float, bins: int, log: bool, whole: bool) -> np.ndarray:
    if log and high / low > 10:
        first, last = math.ceil(math.log10(low)), math.floor(math.log10(high))
        ticks = 10.0 ** np.arange(first, last + 1, math.ceil((last - first + 1) / (bins + 1)))
        if first == last:
            ticks = np.array([0.1, 0.3, 1, 3]) * ticks
    else:
        # The locator takes a span below 1e-13 for no span at all, so it works on a scaled copy.
        scale = 1.0 if whole else 10.0 ** math.floor(math.log10(high - low))
        locator = MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10], integer=whole)
        ticks = np.round(locator.tick_values(low / scale, high / scale), 9) * scale
    return ticks[(low <= ticks) & (ticks <= high)]
