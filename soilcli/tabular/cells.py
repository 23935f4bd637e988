"""Read one cell: a number as people write it, a mark for a missing value, or a word."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from soilcli.tabular.names import fold, is_unit, plain
from soilcli.tabular.options import Decimal

UNCALCULATED = "#NOT_CALCULATED"  # Stands for a formula that a workbook has no value for.

_MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "null", "nd", "n.d.", "n/d", "missing"]
)
_DASHES = "-‐‑‒–—―−?./"
_MINUS = str.maketrans(dict.fromkeys("‐‑‒–−", "-"))
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)")
_POWER_OF_TEN = re.compile(
    r"(?:(?<=\d) ?[×x*·] ?|^(?=10[⁻^]))10(?:\^([-+−]?\d+)|([⁻⁺]?[⁰¹²³⁴-⁹]+))"
)
_DURATION = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    # Groups of two before the last are the Indian way: 1,23,456.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"([+-]?(?:{digits})(?:[eE][+-]?\d+)?) ?(\D.*)?", re.ASCII)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
BOUND = re.compile(r"([<>≤≥~≈])=? ?(.+)")


class Number(NamedTuple):
    """A cell's value, and the unit typed after it ("" for none)."""

    value: float
    unit: str = ""


def marks_a_gap(text: str) -> bool:
    """Say whether the cell is empty or marks a missing value. `Na` is sodium."""
    return text != "Na" and (fold(text) in _MISSING or not text.strip(_DASHES))


def parse(text: str, decimal: Decimal) -> Number | None:
    """Return the cell's number under that decimal mark, or None if it holds none."""
    text = _POWER_OF_TEN.sub(_as_exponent, text)
    if not text.isascii() and _has_mark(text):
        return None
    text = plain(text).translate(_MINUS)
    if (match := _NUMBER[decimal].fullmatch(text)) and (match[2] is None or is_unit(match[2])):
        return Number(float(match[1].translate(_TO_PYTHON[decimal])), match[2] or "")
    if _INFINITY.fullmatch(text.lower()):
        return Number(float("inf"))
    if match := _DURATION.fullmatch(text):
        return Number((3600 * int(match[1]) + 60 * int(match[2]) + float(match[3])) / 3600, "h")
    return None


def _as_exponent(power: re.Match[str]) -> str:
    """Spell `×10⁻⁹` as `e-9`. A lone `10³` is not matched: it may be 10 with a footnote."""
    return f"{'e' if power.start() else '1e'}{plain(power[1] or power[2])}"


def _has_mark(text: str) -> bool:
    """Say whether a raised or circled character stands outside a unit: `412¹`, but not `2 m³`.

    Normalising would turn it into one more digit.
    """
    marks = ("<super>", "<sub>", "<circle>")
    outside_units = re.sub(r"(?<=[a-zA-Z])⁻?[¹²³]", "", text)
    return any(unicodedata.decomposition(letter).startswith(marks) for letter in outside_units)


@lru_cache(maxsize=2**14)
def is_number(text: str) -> bool:
    """Say whether the cell is a number under either decimal mark."""
    return parse(text, ".") is not None or parse(text, ",") is not None


def is_word(text: str) -> bool:
    """Say whether the cell is neither a number nor missing."""
    return not marks_a_gap(text) and not is_number(text)


def numeric_columns(rows: list[list[str]]) -> list[int]:
    """Return the columns that hold a number in any of the rows."""
    return [at for at, cells in enumerate(zip(*rows, strict=True)) if any(map(is_number, cells))]


def is_quantity(text: str) -> bool:
    """Say whether the cell is a number or a bound such as `<0.1`: never a category's name."""
    return is_number(bound[2] if (bound := BOUND.fullmatch(text)) else text)


def label_pattern(label: str) -> str:
    """Return what the labels of one series share: `M#` for `M8` and `M9`."""
    return re.sub(r"\d+|\b[A-Z]\b", "#", label)


def decimal_shown(text: str) -> Decimal | None:
    """Return the only decimal mark that fits the cell: "," for `1,5`, and None for `1,500`."""
    point, comma = parse(text, ".") is not None, parse(text, ",") is not None
    return None if point == comma else "." if point else ","
