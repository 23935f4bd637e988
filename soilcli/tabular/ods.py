"""Walk the cells of an ods file, for what the workbook library does not tell of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from xml.parsers import expat
from zipfile import ZipFile

from soilcli.tabular.cells import UNCALCULATED
from soilcli.tabular.formats import Formatting, percent_text, superscript_text

CONTENT = "content.xml"

_BLOCK_BYTES = 2**16
_TIME = re.compile(r"PT(\d+)H(\d\d)M([\d.]+)S")
_CELLS = ("table:table-cell", "table:covered-table-cell")


@dataclass
class CellRange:
    """A rectangle of equal cells, which the file writes once. Positions count from 0."""

    sheet: str
    rows: range
    columns: range
    hidden: bool
    attributes: dict[str, str]
    parts: list[tuple[str, bool]] = field(default_factory=list)
    """The text that is shown, in parts, each with whether it is a superscript."""

    @property
    def merged_rows(self) -> range:
        """The rows below that the cell is merged with."""
        return _after(range(self.rows.start), self.attributes, "table:number-rows-spanned")[1:]


def filled_ranges(path: Path) -> Iterator[CellRange]:
    """Yield the cells that hold a value or a formula."""
    sheet, rows, columns, hidden = "", range(0), range(0), False
    style, raised_styles, raised = "", set(), False
    cell = None
    for tag, content in _events(path):
        if isinstance(content, str):
            if cell:
                cell.parts.append((content, raised))
        elif tag == "style:style":
            style = content.get("style:name", "")
        elif re.match(r"super|[1-9]", content.get("style:text-position", "")):
            raised_styles.add(style)
        elif tag in ("text:p", "text:span", "/text:span"):
            raised = content.get("text:style-name") in raised_styles
            if cell:
                cell.parts.append(("", False))
        elif tag == "table:table":
            sheet, rows = content.get("table:name", ""), range(0)
        elif tag == "table:table-row":
            rows, columns = _after(rows, content, "table:number-rows-repeated"), range(0)
            hidden = content.get("table:visibility", "visible") != "visible"
        elif tag in _CELLS:
            columns = _after(columns, content, "table:number-columns-repeated")
            if any("value" in name or "formula" in name for name in content):
                cell = CellRange(sheet, rows, columns, hidden, content)
        elif tag == "/office:annotation" and cell:  # A comment comes before the cell's own text.
            cell.parts.clear()
        elif tag[1:] in _CELLS and cell:
            yield cell
            cell = None


def read_formatting(path: Path, sheet_name: str) -> Formatting:
    formatting, hidden = Formatting(), set[int]()
    for cell in filled_ranges(path):
        if cell.sheet == sheet_name:
            hidden.update(cell.rows if cell.hidden else ())
            if text := _text(cell):
                for row, column in product(cell.rows, cell.columns):
                    formatting.texts[row][column] = text
    formatting.hidden_rows = sorted(hidden)
    return formatting


def _text(cell: CellRange) -> str | None:
    """Return the text to read in place of the cell's stored value, if any."""
    kind = cell.attributes.get("office:value-type")
    if kind in ("percentage", "float") and "office:value" in cell.attributes:
        value = float(cell.attributes["office:value"])
        shown = "".join(text for text, _ in cell.parts).strip()
        # A format with sections gives all its cells one type, so the text that is shown decides.
        if digits := "%" in shown and re.search(r"\d+", shown):
            scaled = kind == "percentage" or abs(int(digits[0]) - abs(value)) > 1
        else:
            scaled = kind == "percentage" and not re.search(r"\d", shown)
        return percent_text(value) if scaled else None
    if time := _TIME.fullmatch(cell.attributes.get("office:time-value", "")):
        return ":".join(time.groups())
    if "table:formula" in cell.attributes and not kind and not cell.parts:
        return UNCALCULATED
    return superscript_text(cell.parts)


def _after(before: range, attributes: dict[str, str], count_name: str) -> range:
    count = attributes.get(count_name, "")
    return range(before.stop, before.stop + (int(count) if count.isdecimal() else 1))


def _events(path: Path) -> Iterator[tuple[str, dict[str, str] | str]]:
    """Yield each tag with its attributes, `/tag` at its end, and the text between."""
    events: list[tuple[str, dict[str, str] | str]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: events.append((tag, attributes))
    parser.EndElementHandler = lambda tag: events.append((f"/{tag}", {}))
    parser.CharacterDataHandler = lambda text: events.append(("", text))
    with ZipFile(path) as archive, archive.open(CONTENT) as file:
        while block := file.read(_BLOCK_BYTES):
            parser.Parse(block)
            yield from events
            events.clear()
