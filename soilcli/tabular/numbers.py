"""Turn a column's cells into numbers, and find those that cannot be trusted as numbers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from itertools import islice

import numpy as np
import pandas as pd

from soilcli.tabular.apostrophes import restore
from soilcli.tabular.cells import (
    UNCALCULATED,
    Number,
    decimal_shown,
    is_quantity,
    is_word,
    marks_a_gap,
    parse,
)
from soilcli.tabular.grid import Grid, distinct
from soilcli.tabular.names import same_unit
from soilcli.tabular.options import Decimal

_EVIDENCE_CELLS = 500  # How many of a column's cells are searched for its decimal mark.
_VOTES = 25  # The cells that decide it.
_BLOCK = 50_000
_FAR_FROM_THE_REST = 1000**0.5  # Halfway, in ratio, between the two readings of `1,234`.
_CLOCK = re.compile(r"\d+:[0-5]\d")
_UNCLEAR = re.compile(rf"{_CLOCK.pattern}|[\d.,]+(?:[⁰¹²³⁴-⁹]+|\^\w+)")
_CORRECT = "Correct the cell, or empty it if the value is missing."
_TWO_READINGS = (
    'may have a decimal mark or a thousands separator. Set `decimal` to "." or "," to say which '
    "is the decimal mark."
)


@dataclass(frozen=True)
class CellFault:
    """A cell that is no usable number. `cause` completes a sentence that starts with the cell."""

    row: int
    cause: str


@dataclass(frozen=True)
class ParsedColumn:
    """A column read as numbers, with NaN for what is missing or is no number."""

    values: np.ndarray
    unit: str | None
    fault: CellFault | None
    is_text: bool = False


@dataclass(frozen=True)
class DecimalHints:
    """What is known of a file's decimal mark from outside a column."""

    given: Decimal | None
    of_other_columns: Callable[[], Decimal | None]
    comma_separated: bool


def decimal_hints(grid: Grid, body: slice, given: Decimal | None) -> DecimalHints:
    @cache
    def common() -> Decimal | None:
        """Return the decimal mark of the first rows, if all cells that show one agree."""
        head = slice(body.start, min(body.stop, body.start + _EVIDENCE_CELLS))
        typed = (
            column[head][~stored[head]]
            for column, stored in zip(grid.columns, grid.stored, strict=True)
        )
        shown = {mark for cells in typed for mark in _decimals_shown(cells)}
        return shown.pop() if len(shown) == 1 else None

    return DecimalHints(given, common, grid.origin.separator == ",")


def parse_column(
    column: np.ndarray, stored: np.ndarray, unit: str | None, hints: DecimalHints
) -> ParsedColumn:
    """Read a column whose header states `unit`. `stored` marks a workbook's own numbers."""
    typed = np.where(stored, "", column) if stored.any() else column
    marks = _marks(typed)
    decimal = hints.given or _likely_decimal(typed, marks, hints)
    values, not_plain = _values(typed, decimal or ".")
    if stored.any():
        values[stored], not_plain[stored] = _values(column[stored], ".")
    if (words := not_plain & np.isnan(values)).any():
        row = int(words.argmax())
        fault = CellFault(row, _why_no_number(column[row], decimal or "."))
        return ParsedColumn(values, unit, fault, _is_text(values, Counter(column[words])))
    units = _units(column, not_plain)
    typed_unit = Counter(units.values()).most_common(1)[0][0] if units else None
    faults = [
        _infinite(values),
        _other_unit(units, unit or typed_unit),
        _fraction(values, units) if typed_unit == "%" and unit is None else None,
        None if hints.given else _two_readings(typed, marks, values, decimal),
    ]
    return ParsedColumn(values, unit or typed_unit, next(filter(None, faults), None))


def _marks(column: np.ndarray) -> set[str]:
    """Return the decimal marks that any cell holds. Joining is faster than `np.strings.find`."""
    starts = range(0, len(column), _BLOCK)
    blocks = ("".join(column[start : start + _BLOCK].tolist()) for start in starts)
    return {mark for text in blocks for mark in ".," if mark in text}


def _decimals_shown(cells: Iterable[str]) -> Iterator[Decimal]:
    """Yield the decimal mark of each of the first cells that can be read in only one way."""
    marked = islice((cell for cell in cells if "." in cell or "," in cell), _EVIDENCE_CELLS)
    return islice(filter(None, map(decimal_shown, marked)), _VOTES)


def _likely_decimal(column: np.ndarray, marks: set[str], hints: DecimalHints) -> Decimal | None:
    if not marks:
        return "."
    if shown := Counter(_decimals_shown(column)):
        return shown.most_common(1)[0][0]
    usual: Decimal | None = "." if hints.comma_separated and "," not in marks else None
    return hints.of_other_columns() or usual


def _values(column: np.ndarray, decimal: Decimal) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers, and a mask of the cells that have a unit or are words."""
    values, not_plain = np.empty(len(column)), np.zeros(len(column), bool)
    for start in range(0, len(column), _BLOCK):
        rows = slice(start, start + _BLOCK)
        if (plain := _plain(column[rows].tolist(), decimal)) is not None:
            values[rows] = plain
            continue
        codes, cells = distinct(column[rows])
        numbers = [_read(cell, decimal) for cell in cells]
        values[rows] = np.array([number.value if number else np.nan for number in numbers])[codes]
        not_plain[rows] = np.array([number is None or bool(number.unit) for number in numbers])[
            codes
        ]
    return values, not_plain


@lru_cache(maxsize=2**14)
def _read(cell: str, decimal: Decimal) -> Number | None:
    return Number(np.nan) if marks_a_gap(cell := restore(cell)) else parse(cell, decimal)


def _plain(cells: list[str], decimal: Decimal) -> np.ndarray | None:
    """Read cells that are all plain numbers or gaps, with pandas' compiled parser."""
    lines = "\n".join([*cells, ""]).encode()
    if lines.translate(None, f"0123456789eE+-NA{decimal}\n".encode()):
        return None
    try:
        frame = pd.read_csv(
            BytesIO(lines),
            sep=";",
            names=["x"],
            dtype=float,
            decimal=decimal,
            skip_blank_lines=False,
        )
    except ValueError:
        return None
    return frame["x"].to_numpy() if len(frame) == len(cells) else None


def _units(column: np.ndarray, rows: np.ndarray) -> dict[int, str]:
    """Return, by row, the units of the numbers under a mask."""
    numbers = (_read(cell, ".") or _read(cell, ",") for cell in column[rows])
    return {row: n.unit for row, n in zip(np.flatnonzero(rows).tolist(), numbers, strict=True) if n}


def _is_text(values: np.ndarray, words: Counter[str]) -> bool:
    """Say whether names outweigh numbers, both in rows and in different values."""
    numbers = values[~np.isnan(values)]
    bounds = [word for word in words if is_quantity(word) or not is_stray_word(word)]
    bound_rows = sum(words[bound] for bound in bounds)
    more_rows = words.total() - bound_rows > len(numbers) + bound_rows
    return more_rows and len(words) - len(bounds) >= len(np.unique(numbers)) + len(bounds)


def _why_no_number(word: str, decimal: Decimal) -> str:
    if _CLOCK.fullmatch(word):
        return (
            "may be hours and minutes, or minutes and seconds. Write it as a number, or as "
            "h:mm:ss. If the column holds names, `data.categories` declares it as text."
        )
    if re.search(r"\d[⁰¹²³⁴-⁹^]", word):
        return "has a power or a footnote mark. Write the plain number, such as 1000 or 1e3."
    if decimal_shown(word):
        return (
            f"is not a number with the decimal mark {decimal!r}. "
            "Write the column's numbers in one way, or set `decimal`."
        )
    return (
        f"is not a number. {_CORRECT} `read_as` gives a word a value, and `missing_values` makes "
        "it a gap. If the column holds names, `data.categories` declares it as text."
    )


def is_stray_word(cell: str) -> bool:
    """Say whether the cell is a word, and not a number whose reading is in doubt."""
    return is_word(cell) and cell != UNCALCULATED and not _UNCLEAR.fullmatch(cell)


def _infinite(values: np.ndarray) -> CellFault | None:
    rows = np.flatnonzero(np.isinf(values))
    return CellFault(int(rows[0]), f"is infinite. {_CORRECT}") if len(rows) else None


def _other_unit(units: dict[int, str], unit: str | None) -> CellFault | None:
    if others := {other for other in set(units.values()) if unit and not same_unit(other, unit)}:
        row = next(row for row, other in units.items() if other in others)
        return CellFault(row, f"is not in {unit}, the column's unit. Convert it.")
    return None


def _fraction(values: np.ndarray, percentages: dict[int, str]) -> CellFault | None:
    """Refuse `0.05` among `10%` and `15%`."""
    bare = np.nan_to_num(np.abs(values))
    bare[list(percentages)] = 0
    cause = "may be a fraction or a percentage. Write % in all of the column's cells, or in none."
    return CellFault(int(bare.argmax()), cause) if 0 < bare.max() <= 1 else None


def _two_readings(
    column: np.ndarray, marks: set[str], values: np.ndarray, decimal: Decimal | None
) -> CellFault | None:
    """Refuse `1,702` where nothing shows the decimal mark, and among `1.65` and `1.71`."""
    if not (doubtful := marks - {decimal}):
        return None
    marked = np.any([np.strings.find(column, mark) >= 0 for mark in doubtful], axis=0)
    marked &= ~np.isnan(values)
    rows = np.flatnonzero(marked)
    if not len(rows) or any(_decimals_shown(column[marked])):
        return None
    rest = np.nanmax(np.abs(values[~marked]), initial=0)
    far = 0 < _FAR_FROM_THE_REST * rest < np.abs(values[marked]).min()
    return CellFault(int(rows[0]), _TWO_READINGS) if decimal is None or far else None
