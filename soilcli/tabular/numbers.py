"""Turn a column's cells into numbers, and find those that cannot be trusted as numbers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from itertools import chain, compress, islice

import numpy as np
import pandas as pd

from soilcli.tabular.apostrophes import restore
from soilcli.tabular.cells import Number, decimal_shown, is_missing, is_quantity, parse
from soilcli.tabular.column import END, Column
from soilcli.tabular.grid import Grid
from soilcli.tabular.names import same_unit
from soilcli.tabular.options import Decimal

_EVIDENCE_CELLS = 500  # The cells of a column that are asked for its decimal mark.
_PROOFS = 25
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


def conventions_of(grid: Grid, body: slice, given: Decimal | None) -> Conventions:
    @cache
    def common() -> Decimal | None:
        """Return the decimal mark of the first rows, if all that prove one agree."""
        head = slice(body.start, min(body.stop, body.start + _EVIDENCE_CELLS))
        typed = (
            column[head].only(~stored[head]).tolist()
            for column, stored in zip(grid.columns, grid.stored, strict=True)
        )
        shown = {mark for cells in typed for mark in _decimals_shown(cells)}
        return shown.pop() if len(shown) == 1 else None

    return Conventions(given, common, grid.origin.separator == ",")


def parse_column(
    column: Column, stored: np.ndarray, unit: str | None, conventions: Conventions
) -> Parsed:
    """Read a column whose header states `unit`. `stored` marks a workbook's own numbers."""
    typed = column.only(~stored)
    decimal = conventions.given or _likely_decimal(typed, conventions)
    values, odd = _values(typed, decimal or ".")
    if stored.any():
        values[stored], odd[stored] = (part[stored] for part in _values(column.only(stored), "."))
    if (words := odd & np.isnan(values)).any():
        row = int(words.argmax())
        fault = Fault(row, _why_no_number(column.cell(row), decimal or "."))
        return Parsed(values, unit, fault, _is_text(values, Counter(_cells(column, words))))
    units = _units(column, odd)
    typed_unit = Counter(units.values()).most_common(1)[0][0] if units else None
    faults = [
        _infinite(values),
        _other_unit(units, unit or typed_unit),
        _fraction(values, units) if typed_unit == "%" and unit is None else None,
        None if conventions.given else _two_readings(typed, values, decimal),
    ]
    return Parsed(values, unit or typed_unit, next(filter(None, faults), None))


def _blocks(column: Column, size: int) -> Iterator[Column]:
    return (column[start : start + size] for start in range(0, len(column), size))


def _cells(column: Column, rows: np.ndarray | None = None) -> Iterator[str]:
    """Yield the cells, or those under a mask, with one block of them unpacked at a time."""
    cells = chain.from_iterable(map(Column.tolist, _blocks(column, _EVIDENCE_CELLS)))
    return cells if rows is None else compress(cells, rows.tolist())


def _marks(column: Column) -> set[str]:
    packed = column.packed()
    return {mark for mark in ".," if mark.encode() in packed}


def _decimals_shown(cells: Iterable[str]) -> Iterator[Decimal]:
    """Yield the decimal mark of each of the first cells that proves one."""
    marked = islice((cell for cell in cells if "." in cell or "," in cell), _EVIDENCE_CELLS)
    return islice(filter(None, map(decimal_shown, marked)), _PROOFS)


def _likely_decimal(column: Column, conventions: Conventions) -> Decimal | None:
    if not (marks := _marks(column)):
        return "."
    if shown := Counter(_decimals_shown(_cells(column))):
        return shown.most_common(1)[0][0]
    usual: Decimal | None = "." if conventions.comma_separated and "," not in marks else None
    return conventions.of_other_columns() or usual


def _values(column: Column, decimal: Decimal) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers, and a mask of the cells that have a unit or are words."""
    values, odd = [], []
    for block in _blocks(column, _BLOCK):
        if (plain := _plain(block, decimal)) is not None:
            values.append(plain)
            odd.append(np.zeros(len(block), bool))
            continue
        codes, cells = block.distinct()
        numbers = [_read(cell, decimal) for cell in cells]
        values.append(np.array([number.value if number else np.nan for number in numbers])[codes])
        odd.append(np.array([number is None or bool(number.unit) for number in numbers])[codes])
    return np.concatenate(values), np.concatenate(odd)


@lru_cache(maxsize=2**14)
def _read(cell: str, decimal: Decimal) -> Number | None:
    return Number(np.nan) if is_missing(cell := restore(cell)) else parse(cell, decimal)


def _plain(block: Column, decimal: Decimal) -> np.ndarray | None:
    """Read a block that holds only plain numbers and gaps, with pandas' compiled parser."""
    packed = block.packed()
    if packed.translate(None, f"0123456789eE+-NA{decimal}".encode() + END):
        return None
    try:
        frame = pd.read_csv(
            BytesIO(packed.replace(END, b"\n")),
            sep=";",
            names=["x"],
            dtype=float,
            decimal=decimal,
            skip_blank_lines=False,
        )
    except ValueError:
        return None
    return frame["x"].to_numpy() if len(frame) == len(block) else None


def _units(column: Column, rows: np.ndarray) -> dict[int, str]:
    """Return, by row, the units of the numbers under a mask."""
    cells = _cells(column, rows) if rows.any() else ()
    numbers = (_read(cell, ".") or _read(cell, ",") for cell in cells)
    return {row: n.unit for row, n in zip(np.flatnonzero(rows).tolist(), numbers, strict=True) if n}


def _is_text(values: np.ndarray, words: Counter[str]) -> bool:
    """Say whether names outweigh numbers, both in rows and in different values."""
    numbers = values[~np.isnan(values)]
    bounds = [word for word in words if is_quantity(word) or _UNCLEAR.fullmatch(word)]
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


def _two_readings(column: Column, values: np.ndarray, decimal: Decimal | None) -> Fault | None:
    """Refuse `1,702` where nothing shows the decimal mark, and among `1.65` and `1.71`."""
    if not (doubtful := _marks(column) - {decimal}):
        return None
    marked = np.array([not doubtful.isdisjoint(cell) for cell in _cells(column)])
    marked &= ~np.isnan(values)
    rows = np.flatnonzero(marked)
    if not len(rows) or any(_decimals_shown(_cells(column, marked))):
        return None
    rest = np.nanmax(np.abs(values[~marked]), initial=0)
    far = 0 < _FAR_FROM_THE_REST * rest < np.abs(values[marked]).min()
    return Fault(int(rows[0]), _TWO_READINGS) if decimal is None or far else None
