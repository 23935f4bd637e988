"""Numbers, names and lists as the report writes them."""

import math
import re
from typing import Any

from soilcli.tabular.names import holds_unit

STAND_IN = "Stand-in data: generated, not measured."
EMPTY = "–"

# No XML file (SVG, Word, Excel) can hold the control characters, and no label needs them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]+")


def one_line(text: Any) -> str:
    return _UNPRINTABLE.sub(" ", str(text))


def with_unit(name: str, unit: str | None) -> str:
    """Return `UCS (kPa)`, unless the name already holds its unit."""
    if not unit or holds_unit(name, unit):
        return name
    return f"{name} ({unit})"


def number(value: float | None, digits: int = 4) -> str:
    """Round to significant digits, keeping every digit before the point up to a million."""
    if value is None or not math.isfinite(value):
        return EMPTY
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(exponent) < 6:
        return f"{value:.{max(0, digits - 1 - int(exponent))}f}".replace("-", "−")
    return f"{mantissa}e{int(exponent)}".replace("-", "−")


def plain(value: float, digits: int = 6) -> str:
    """Write a number that is a setting or a limit rather than a result: without trailing zeros."""
    return re.sub(r"(\.\d*[1-9])0+(?=e|$)|\.0+(?=e|$)", r"\1", number(value, digits))


def quantity(value: float | None, unit: str | None, digits: int = 4) -> str:
    return f"{number(value, digits)} {unit or ''}".rstrip()


def squared(unit: str | None) -> str | None:
    return unit and (f"{unit}²" if unit.isalpha() or unit == "%" else f"({unit})²")


def setting_text(value: Any) -> str:
    """Write a setting as it was given, since rounding it would make it another setting."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {setting_text(item)}" for name, item in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(setting_text, value)) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "none" if math.isnan(value) else str(value)  # `max_features` 1.0 is not 1.
    return "none" if value is None else str(value)
