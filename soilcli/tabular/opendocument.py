"""Walk the cells of an ods file, for what the workbook library does not tell of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat
from zipfile import ZipFile

CONTENT = "content.xml"

_BLOCK_BYTES = 2**16


class Run(NamedTuple):
    """A rectangle of equal cells, which the file writes once. Positions count from 0."""

    sheet: str
    rows: range
    columns: range
    value_type: str
    merged_rows: range
    """The rows below that a cell is merged with."""


def filled_runs(path: Path) -> Iterator[Run]:
    """Yield the cells that hold a value."""
    sheet, rows, columns = "", range(0), range(0)
    for tag, attributes in _elements(path):
        if tag == "table:table":
            sheet, rows = attributes.get("table:name", ""), range(0)
        elif tag == "table:table-row":
            rows, columns = _after(rows, attributes.get("table:number-rows-repeated", "")), range(0)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns = _after(columns, attributes.get("table:number-columns-repeated", ""))
            value_type = attributes.get("office:value-type", "")
            if value_type or any("value" in name for name in attributes):
                spanned = _after(range(rows.start), attributes.get("table:number-rows-spanned", ""))
                yield Run(sheet, rows, columns, value_type, spanned[1:])


def _after(before: range, repeats: str) -> range:
    return range(before.stop, before.stop + (int(repeats) if repeats.isdecimal() else 1))


def _elements(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each opening tag. Unlike `iterparse`, this builds no tree of the whole file."""
    opened: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *element: opened.append(element)
    with ZipFile(path) as archive, archive.open(CONTENT) as file:
        while block := file.read(_BLOCK_BYTES):
            parser.Parse(block)
            yield from opened
            opened.clear()
