"""Turn a column's cells into numbers, and find those that cannot be trusted as numbers."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from soilcli.data.reading.cells import decimal_shown, is_missing, is_quantity, parse
from soilcli.data.reading.names import same_unit
from soilcli.data.reading.options import Decimal

# Halfway, in ratio, between the two readings of `1,234`.
_FAR_FROM_THE_REST = 1000**0.5


@dataclass(frozen=True)
class Fault:
    """A cell that is no usable number. `cause` completes a sentence that starts with the cell."""

    row: int
    cause: str


@dataclass(frozen=True)
class Parsed:
    """A column read as numbers, with NaN for what is missing or is no number."""

    values: np.ndarray
    unit: str | None  # Typed after the numbers.
    fault: Fault | None
    is_text: bool


def decimals_shown(cells: Iterable[str]) -> Iterable[Decimal]:
    """Yield the decimal mark of each cell that proves one."""
    return filter(None, (decimal_shown(cell) for cell in cells if "." in cell or "," in cell))


def parse_column(text: np.ndarray, stored: np.ndarray, decimal: Decimal) -> Parsed:
    """Read a column under one decimal mark."""
    values = np.full(len(text), np.nan)
    values[stored] = text[stored].astype(float)
    rest = np.flatnonzero(~stored & ~_read_plain(text, ~stored, decimal, values))
    cells = text[rest].tolist()
    numbers = {cell: parse(cell, decimal) for cell in set(cells) if not is_missing(cell)}
    values[rest] = [number.value if (number := numbers.get(cell)) else np.nan for cell in cells]
    words = {cell for cell, number in numbers.items() if number is None}
    units = {
        row: number.unit
        for row, cell in zip(rest.tolist(), cells, strict=True)
        if (number := numbers.get(cell)) and number.unit
    }
    unit = Counter(units.values()).most_common(1)[0][0] if units else None
    if words:
        row, word = next(pair for pair in zip(rest, cells, strict=True) if pair[1] in words)
        fault = Fault(int(row), _why_no_number(word, decimal))
        return Parsed(values, unit, fault, _is_text(values, cells, words))
    return Parsed(values, unit, _infinite(values) or _mixed_units(values, units, unit), False)


def _read_plain(
    text: np.ndarray, wanted: np.ndarray, decimal: Decimal, values: np.ndarray
) -> np.ndarray:
    """Fill `values` from the plain numbers, in compiled code, and say which cells those are."""
    # Python reads `1_000` as a number, and `nan` and `inf`, which do not end in a digit.
    plain = wanted & (np.strings.rstrip(text, "0123456789") != text)
    plain &= np.strings.find(text, "_") < 0
    plain &= np.strings.find(text, "," if decimal == "." else ".") < 0
    cells = text if plain.all() else text[plain]
    if decimal == ",":
        cells = np.strings.replace(cells, ",", ".")
    with suppress(ValueError):
        values[plain] = cells.astype(float)
        return plain
    return np.zeros(len(text), bool)


def _is_text(values: np.ndarray, cells: list[str], words: set[str]) -> bool:
    """Say whether names outweigh numbers, both in rows and in different values."""
    names = {word for word in words if not is_quantity(word)}
    rows = sum(cell in names for cell in cells)
    bounds = sum(cell in words for cell in cells) - rows
    numbers = values[~np.isnan(values)]
    distinct = len(np.unique(numbers)) + len(words - names)
    return rows > len(numbers) + bounds and len(names) >= distinct


def _why_no_number(word: str, decimal: Decimal) -> str:
    if decimal_shown(word):
        return (
            f"is not a number with the decimal mark {decimal!r}. "
            "Write the column's numbers in one way, or set `decimal`."
        )
    return (
        "is not a number. Correct the cell, or empty it if the value is missing. If the column "
        "holds names, `data.categories` declares it as text."
    )


def _infinite(values: np.ndarray) -> Fault | None:
    rows = np.flatnonzero(np.isinf(values))
    cause = "is infinite. Correct the cell, or empty it if the value is missing."
    return Fault(int(rows[0]), cause) if len(rows) else None


def _mixed_units(values: np.ndarray, units: dict[int, str], unit: str | None) -> Fault | None:
    if unit is None:
        return None
    if others := {other for other in set(units.values()) if not same_unit(other, unit)}:
        row = next(row for row, other in units.items() if other in others)
        return Fault(row, f"is not in {unit}, as other cells are. Give the column one unit.")
    bare = np.nan_to_num(np.abs(values))
    bare[list(units)] = 0
    if unit == "%" and 0 < bare.max() <= 1:
        cause = "may be a fraction or a percentage. Write % in all of the column's cells, or none."
        return Fault(int(bare.argmax()), cause)
    return None


def doubtful_mark(
    text: np.ndarray, stored: np.ndarray, values: np.ndarray, decimal: str
) -> int | None:
    """Return a row such as `1,702` among `1.65` and `1.71`, where thousands would be absurd."""
    grouped = ~stored & (np.strings.find(text, "," if decimal == "." else ".") >= 0)
    if not grouped.any() or any(decimals_shown(text[grouped])):
        return None
    rest = np.nanmax(np.abs(values[~grouped]), initial=0)
    if rest and np.nanmin(np.abs(values[grouped]), initial=np.inf) > _FAR_FROM_THE_REST * rest:
        return int(grouped.argmax())
    return None
