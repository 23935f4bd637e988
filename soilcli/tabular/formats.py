"""What a sheet shows that its stored values do not: percentages, superscripts and hidden rows.

The workbook library gives values only. `xlsx.py`, `xls.py` and `ods.py` each read the rest from
one kind of file, with the rules that are here.
"""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

from soilcli.tabular.grid import StoredNumber

# In `0"%"` the sign is shown, and nothing is scaled. After `_` or `*` a character is padding.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![<>=])[^\]]*\]')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)\]")
_COMPARE = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    ">": operator.gt, ">=": operator.ge, "<>": operator.ne,
}  # fmt: skip
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


@dataclass
class Formatting:
    """What one sheet's formatting adds to its values. Rows and columns count from 0."""

    texts: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column, the text to read in place of the stored value."""
    hidden_rows: list[int] = field(default_factory=list)


def number_text(value: float, unit: str = "") -> StoredNumber:
    return StoredNumber(repr(value).removesuffix(".0") + unit)


def percent_text(fraction: float) -> StoredNumber:
    """Spell the cell as a CSV file would. In binary, 0.07 * 100 is not 7."""
    return number_text(float(Decimal(repr(fraction)).scaleb(2)), "%")


def shows_percent(number_format: str, value: float) -> bool:
    """Say whether the section of the format that applies to this value is a percentage."""
    sections = _sections(number_format)
    # Without conditions, the sections are for positive numbers, negative numbers and zero.
    defaults = {2: ["[>=0]"], 3: ["[>0]", "[<0]"]}.get(len(sections), [])
    for section, default in zip(sections, defaults, strict=False):
        condition = _CONDITION.search(section + default)
        if condition and _COMPARE[condition[1]](value, float(condition[2])):
            return "%" in section
    return "%" in sections[-1]


@cache
def _sections(number_format: str) -> list[str]:
    """Return the sections for numbers. A fourth section, or one with `@`, is for text."""
    sections = _LITERAL.sub("", number_format).split(";")[:3]
    return [section for section in sections if "@" not in section] or [""]


def superscript_text(parts: Iterable[tuple[str, bool]]) -> str | None:
    """Join a cell's parts, given with whether each is raised, so that 10³ is not read as 103.

    Return None for a cell with nothing raised, and for a name such as a header.
    """
    parts = list(parts)
    if not any(raised for _, raised in parts):
        return None
    if not re.match(r"\W*\d", "".join(text for text, raised in parts if not raised)):
        return None
    return "".join(_raised(text) if raised else text for text, raised in parts)


def _raised(text: str) -> str:
    # Few letters have a raised form. Without the caret, footnote d would be read as days.
    return re.sub("^(?=[A-Za-z])", "^", text.strip()).translate(_RAISED)
