"""Turn a column's cells into numbers, and find those that cannot be trusted as numbers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from itertools import islice

import numpy as np
import pandas as pd

from soilcli.tabular.apostrophes import restore
from soilcli.tabular.cells import Number, decimal_shown, is_missing, is_quantity, parse
from soilcli.tabular.names import same_unit
from soilcli.tabular.options import Decimal

EVIDENCE_CELLS = 500  # The cells of a column that are asked for its decimal mark.

_PROOFS = 25
_BLOCK = 50_000
_FAR_FROM_THE_REST = 1000**0.5  # Halfway, in ratio, between the two readings of `1,234`.
_CORRECT = "Correct the cell, or empty it if the value is missing."
_TWO_READINGS = (
    'may have a decimal mark or a thousands separator. Set `decimal` to "." or "," to say which '
    "is the decimal mark."
)


@dataclass(frozen=True)
class Fault:
    """A cell that is no usable number. `cause` completes a sentence that starts with the cell."""

    row: int
    cause: str


@dataclass(frozen=True)
class Parsed:
    """A column read as numbers, with NaN for what is missing or is no number."""

    values: np.ndarray
    unit: str | None
    fault: Fault | None
    is_text: bool = False


@dataclass(frozen=True)
class Conventions:
    """What is known of a file's decimal mark from outside a column."""

    given: Decimal | None
    of_other_columns: Callable[[], Decimal | None]
    comma_separated: bool


def decimals_shown(cells: Iterable[str]) -> Iterator[Decimal]:
    """Yield the decimal mark of each of the first cells that proves one."""
    marked = islice((cell for cell in cells if "." in cell or "," in cell), EVIDENCE_CELLS)
    return islice(filter(None, map(decimal_shown, marked)), _PROOFS)


def parse_column(
    text: np.ndarray, stored: np.ndarray, unit: str | None, conventions: Conventions
) -> Parsed:
    """Read a column whose header states `unit`. `stored` marks a workbook's own numbers."""
    cells = (np.where(stored, "", text) if stored.any() else text).tolist()
    marks = "".join(cells)
    decimal = conventions.given or _likely_decimal(cells, marks, conventions)
    values, odd = _values(cells, decimal or ".")
    values[stored] = text[stored].astype(float)
    if words := {row: cells[row] for row, number in odd.items() if number is None}:
        row = min(words)
        fault = Fault(row, _why_no_number(words[row], decimal or "."))
        return Parsed(values, unit, fault, _is_text(values, Counter(words.values())))
    units = {row: number.unit for row, number in odd.items() if number}
    typed_unit = Counter(units.values()).most_common(1)[0][0] if units else None
    faults = [
        _infinite(values),
        _other_unit(units, unit or typed_unit),
        _fraction(values, units) if typed_unit == "%" and unit is None else None,
        None if conventions.given else _two_readings(cells, marks, values, decimal),
    ]
    return Parsed(values, unit or typed_unit, next(filter(None, faults), None))


def _likely_decimal(cells: list[str], marks: str, conventions: Conventions) -> Decimal | None:
    if "." not in marks and "," not in marks:
        return "."
    if shown := Counter(decimals_shown(cells)):
        return shown.most_common(1)[0][0]
    usual: Decimal | None = "." if conventions.comma_separated and "," not in marks else None
    return conventions.of_other_columns() or usual


def _values(cells: list[str], decimal: Decimal) -> tuple[np.ndarray, dict[int, Number | None]]:
    """Return the numbers and, by row, the cells that have a unit or are words (None)."""

    @cache
    def read(cell: str) -> Number | None:
        return Number(np.nan) if is_missing(cell := restore(cell)) else parse(cell, decimal)

    values = np.empty(len(cells))
    odd: dict[int, Number | None] = {}
    for start in range(0, len(cells), _BLOCK):
        block = cells[start : start + _BLOCK]
        if (plain := _plain(block, decimal)) is None:
            numbers = list(map(read, block))
            plain = np.array([number.value if number else np.nan for number in numbers])
            odd |= {row: n for row, n in enumerate(numbers, start) if n is None or n.unit}
        values[start : start + _BLOCK] = plain
    return values, odd


def _plain(cells: list[str], decimal: Decimal) -> np.ndarray | None:
    """Read a block that holds only plain numbers and gaps, with pandas' compiled parser."""
    lines = ("\n".join(cells) + "\n").encode()
    if lines.translate(None, f"0123456789eE+-NA\n{decimal}".encode()):
        return None
    try:
        column = pd.read_csv(
            BytesIO(lines),
            sep=";",
            names=["x"],
            dtype=float,
            decimal=decimal,
            skip_blank_lines=False,
        )
    except ValueError:
        return None
    return column["x"].to_numpy() if len(column) == len(cells) else None


def _is_text(values: np.ndarray, words: Counter[str]) -> bool:
    """Say whether names outweigh numbers, both in rows and in different values."""
    numbers = values[~np.isnan(values)]
    bounds = [word for word in words if is_quantity(word)]
    bound_rows = sum(words[bound] for bound in bounds)
    more_rows = words.total() - bound_rows > len(numbers) + bound_rows
    return more_rows and len(words) - len(bounds) >= len(np.unique(numbers)) + len(bounds)


def _why_no_number(word: str, decimal: Decimal) -> str:
    if decimal_shown(word):
        return (
            f"is not a number with the decimal mark {decimal!r}. "
            "Write the column's numbers in one way, or set `decimal`."
        )
    return (
        f"is not a number. {_CORRECT} If the column holds names, `data.categories` declares it "
        "as text."
    )


def _infinite(values: np.ndarray) -> Fault | None:
    rows = np.flatnonzero(np.isinf(values))
    return Fault(int(rows[0]), f"is infinite. {_CORRECT}") if len(rows) else None


def _other_unit(units: dict[int, str], unit: str | None) -> Fault | None:
    if others := {other for other in set(units.values()) if unit and not same_unit(other, unit)}:
        row = next(row for row, other in units.items() if other in others)
        return Fault(row, f"is not in {unit}, the column's unit. Convert it.")
    return None


def _fraction(values: np.ndarray, percentages: dict[int, str]) -> Fault | None:
    """Refuse `0.05` among `10%` and `15%`."""
    bare = np.nan_to_num(np.abs(values))
    bare[list(percentages)] = 0
    cause = "may be a fraction or a percentage. Write % in all of the column's cells, or in none."
    return Fault(int(bare.argmax()), cause) if 0 < bare.max() <= 1 else None


def _two_readings(
    cells: list[str], marks: str, values: np.ndarray, decimal: Decimal | None
) -> Fault | None:
    """Refuse `1,702` where nothing shows the decimal mark, and among `1.65` and `1.71`."""
    doubtful = {None: ".,", ".": ",", ",": "."}[decimal]
    if not any(mark in marks for mark in doubtful):
        return None
    marked = np.array([any(mark in cell for mark in doubtful) for cell in cells])
    marked &= ~np.isnan(values)
    rows = np.flatnonzero(marked)
    if not len(rows) or any(decimals_shown(cells[row] for row in rows)):
        return None
    rest = np.nanmax(np.abs(values[~marked]), initial=0)
    far = 0 < _FAR_FROM_THE_REST * rest < np.abs(values[marked]).min()
    return Fault(int(rows[0]), _TWO_READINGS) if decimal is None or far else None
