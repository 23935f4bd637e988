"""Read blank cells as the config says, and a laboratory's notation: `NP`, `<0.5`, `412 ± 15`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from soilcli.tabular.cells import BOUND, is_number
from soilcli.tabular.names import fold, unit_in, without_unit

NONE_ADDED = ("nil", "untreated", "control")

_BLANKS = ["", "-", "–", "—"]
_NON_PLASTIC = re.compile(r"n[./]? ?p\.?|non[- ]?plastic")
_INDEX = re.compile(r"\b(?:p\.?i|ip|plastic(?:ity)?[ _]?index)\b")
_LIMIT = re.compile(r"\b(?:p\.?l|l\.?l|wp|wl|(?:plastic|liquid)[ _]?limit)\b")
_SPREAD = re.compile(r"(.+?) ?(?:±|\+/-) ?\d[\d.,]*(.*)")
_RANGE = re.compile(r"(\d+(?:\.\d+)?) ?(?:[-–~]|to) ?(\d+(?:\.\d+)?)")


class Reading(NamedTuple):
    """What a cell is read as: `factor` times the number in `text`."""

    text: str
    words: str
    factor: float = 1.0
    has_point: bool = False  # The decimal mark is a point, whatever the file uses.


def is_blank(column: np.ndarray) -> np.ndarray:
    """Say which cells were left empty. A mark such as `NA` always means an unknown value."""
    return np.any([column == blank for blank in _BLANKS], axis=0)


def rows_above(is_skipped: np.ndarray) -> np.ndarray:
    """Return, for each row, the nearest row at or above it that is not skipped."""
    return np.maximum.accumulate(np.where(is_skipped, 0, np.arange(len(is_skipped))))


def reading_of(cell: str, header: str, read_as: Mapping[str, float]) -> Reading | None:
    """Return the reading of a cell in a column of numbers, if it is notation that has one."""
    for text, number in read_as.items():
        if fold(text).replace(" ", "") == fold(cell).replace(" ", ""):
            return Reading(repr(number), f"{number:g}", has_point=True)
    if fold(cell) in NONE_ADDED:
        return Reading("0", "0")
    # Without a unit, `1-2` may be a specimen's label.
    if (ends := _RANGE.fullmatch(cell)) and unit_in(header) and float(ends[1]) < float(ends[2]):
        middle = f"{(float(ends[1]) + float(ends[2])) / 2:.12g}"
        return Reading(middle, middle, has_point=True)
    if _NON_PLASTIC.fullmatch(fold(cell)):
        name = fold(without_unit(header))
        if _INDEX.search(name):
            return Reading("0", "0")
        return Reading("", "unknown") if _LIMIT.search(name) else None
    if (spread := _SPREAD.fullmatch(cell)) and is_number(spread[1]):
        text = spread[1] + spread[2] if is_number(spread[1] + spread[2]) else spread[1]
        return Reading(text, text)
    if (bound := BOUND.fullmatch(cell)) and is_number(bound[2]):
        # Half the detection limit is the usual stand-in for a value below it.
        if bound[1] in "<≤" and bound[2][0] not in "-−":
            return Reading(bound[2], f"half of {bound[2]}", 0.5)
        return Reading(bound[2], bound[2])
    return None
