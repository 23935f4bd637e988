"""Split a CSV or TSV file into cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from pathlib import Path

from soilcli.errors import TableError
from soilcli.tabular.cells import is_number
from soilcli.tabular.grid import BLOCK_ROWS, Block, Grid, Origin, check_size, collect
from soilcli.tabular.names import count_found
from soilcli.tabular.options import ReadOptions

MAX_LINE_BYTES = 4 * 2**20

_SEPARATORS = (",", "\t", ";", "|")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_SAMPLE_CHARACTERS = 2**16
_SAMPLE_LINES = 60


def read_delimited(path: Path, options: ReadOptions, expect: Sequence[str]) -> Grid:
    """Return the cells of a text file."""
    encoding = options.encoding or "utf-8-sig"
    try:
        with path.open(encoding=encoding) as file:
            sample = file.read(_SAMPLE_CHARACTERS)
            if "\0" in sample:
                line = sample.count("\n", 0, sample.index("\0")) + 1
                raise UnicodeError(f"line {line} holds a NUL character")
            separator = _given_separator(path, options) or _likely_separator(sample, expect)
            _check_extent(path, separator)
            file.seek(0)
            origin = Origin(str(path), separator=separator)
            return collect(origin, _blocks(origin, file, separator))
    except UnicodeError as error:
        raise TableError(
            f"{path} is not {options.encoding or 'UTF-8'} text ({getattr(error, 'reason', error)})."
            " Save it as 'CSV UTF-8', or set `encoding`: cp1252 for a CSV file from Excel in "
            "western Europe or the Americas, utf-16 for its 'Unicode Text'."
        ) from None
    except LookupError:
        raise TableError(
            f"{path}: {encoding!r} is not a text encoding. Set `encoding` to a name such as "
            "utf-8, cp1252 or utf-16."
        ) from None


def _given_separator(path: Path, options: ReadOptions) -> str | None:
    if options.separator is None:
        return None
    separator = _SEPARATOR_NAMES.get(options.separator, options.separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise TableError(
            f"{path}: {options.separator!r} cannot separate cells. "
            "Set `separator` to one character, or to tab or space."
        )
    return separator


def _likely_separator(sample: str, expect: Sequence[str]) -> str:
    """Return the separator that yields the expected names, and then the most numbers."""
    lines = sample.split("\n")[:_SAMPLE_LINES]

    def score(separator: str) -> tuple[int, int, int]:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        cells = [cell for row in rows for cell in row]
        found = count_found(expect, cells)
        unsplit = sum(bool(re.search("[;\t|]", cell)) for cell in cells)
        return found, sum(map(is_number, cells)) - unsplit, sum(len(row) > 1 for row in rows)

    present = [separator for separator in _SEPARATORS if separator in sample] or [","]
    return present[0] if len(present) == 1 else max(present, key=score)


def _check_extent(path: Path, separator: str) -> None:
    """Count lines and cells without parsing, so that a refusal is quick and takes no memory."""
    feeds = returns = separators = 0
    with path.open("rb") as file:
        while block := file.read(MAX_LINE_BYTES):
            if len(block) == MAX_LINE_BYTES and b"\n" not in block and b"\r" not in block:
                raise TableError(
                    f"{path} has a line of more than {MAX_LINE_BYTES // 2**20} MB, which is the "
                    "limit. Check that it is a table with one row a line."
                )
            feeds += block.count(b"\n")
            returns += block.count(b"\r")
            separators += block.count(separator.encode())
            lines = max(feeds, returns)
            check_size(path, lines, separators // (lines + 1), lines + separators)


def _blocks(origin: Origin, file: Iterable[str], separator: str) -> Iterator[Block]:
    # Without `strict`, a quote that is never closed swallows the rest of the file unnoticed.
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, BLOCK_ROWS))
        except csv.Error as error:
            raise TableError(
                f"{origin.place(_lines(first, rows)[-1])}: the row cannot be split into cells "
                f'({error}). Check that each " which opens a cell also closes it, or set '
                "`separator`."
            ) from None
        if not rows:
            return
        lines = range(first, reader.line_num + 1)
        yield lines if len(lines) == len(rows) else _lines(first, rows)[:-1], rows


def _lines(first: int, rows: list[list[str]]) -> list[int]:
    """Return the line on which each row starts, and the next. A quoted cell may span several."""
    return list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=first))
