"""Read one cell: a number as people write it, a mark for a missing value, or a word."""

import re
from functools import lru_cache
from typing import NamedTuple

from soilcli.tabular.names import fold, is_unit, plain
from soilcli.tabular.options import Decimal

_MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "null", "nd", "n.d.", "n/d", "missing"]
)
_DASHES = "-‐‑‒–—―−?./"
_MINUS = str.maketrans(dict.fromkeys("‐‑‒–−", "-"))
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)")


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    # Groups of two before the last are the Indian way: 1,23,456.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"([+-]?(?:{digits})(?:[eE][+-]?\d+)?) ?(\D.*)?", re.ASCII)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_BOUND = re.compile(r"[<>≤≥~≈]=? ?")


class Number(NamedTuple):
    """A cell's value, and the unit typed after it ("" for none)."""

    value: float
    unit: str = ""


def is_missing(text: str) -> bool:
    """Say whether the cell is empty or marks a missing value. `Na` is sodium."""
    return text != "Na" and (fold(text) in _MISSING or not text.strip(_DASHES))


def parse(text: str, decimal: Decimal) -> Number | None:
    """Return the cell's number under that decimal mark, or None if it holds none."""
    # Normalising would turn 10³ into 103, and a footnote's mark into one more digit.
    if not text.isascii() and re.search(r"\d[⁰¹²³⁴-⁹⁻]", text):
        return None
    text = plain(text).translate(_MINUS)
    if match := _NUMBER[decimal].fullmatch(text):
        if match[2] is None or is_unit(match[2]):
            return Number(float(match[1].translate(_TO_PYTHON[decimal])), match[2] or "")
    elif _INFINITY.fullmatch(text.lower()):
        return Number(float("inf"))
    return None


@lru_cache(maxsize=2**14)
def is_number(text: str) -> bool:
    """Say whether the cell is a number under either decimal mark."""
    return parse(text, ".") is not None or parse(text, ",") is not None


def is_word(text: str) -> bool:
    """Say whether the cell is neither a number nor missing."""
    return not is_missing(text) and not is_number(text)


def numeric_columns(rows: list[list[str]]) -> list[int]:
    """Return the columns that hold a number in any of the rows."""
    return [at for at, cells in enumerate(zip(*rows, strict=True)) if any(map(is_number, cells))]


def is_quantity(text: str) -> bool:
    """Say whether the cell is a number or a bound such as `<0.1`: never a category's name."""
    return is_number(_BOUND.sub("", text, count=1))


def decimal_shown(text: str) -> Decimal | None:
    """Return the decimal mark that the cell proves: "," for `1,5`, and None for `1,500`."""
    point, comma = parse(text, ".") is not None, parse(text, ",") is not None
    return None if point == comma else "." if point else ","
