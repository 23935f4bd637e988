"""Read the formatting of a sheet in an xlsx file, and find formulas that were never calculated."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from soilcli.tabular.cells import UNCALCULATED
from soilcli.tabular.formats import Formatting, percent_text, shows_percent, superscript_text
from soilcli.tabular.grid import column_number

_BLOCK_BYTES = 2**20
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_NEEDS_A_LOOK = re.compile(rb'[<:]f[ >/]|hidden="[1t]|superscript')
_TRUE = ("1", "true")


def read_formatting(path: Path, sheet_name: str) -> Formatting:
    with ZipFile(path) as archive:
        workbook = _part(archive, "workbook.xml")
        sheet_file = _sheet_file(archive, workbook, sheet_name)
        formats = _number_formats(_part(archive, "styles.xml"))
        strings = _superscript_strings(archive)
        if not (strings or "%" in "".join(formats) or _contains(archive, sheet_file)):
            return Formatting()
        # Some programs write 0 for every formula, and ask the spreadsheet to calculate on opening.
        settings = workbook.find("{*}calcPr")
        doubt_zeros = settings is not None and settings.get("fullCalcOnLoad") in _TRUE
        with archive.open(sheet_file) as file:
            return _read_sheet(file, formats, strings, doubt_zeros)


def xml_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the XML in pieces that cut no tag in two."""
    rest = b""
    while block := file.read(_BLOCK_BYTES):
        whole, _, rest = (rest + block).rpartition(b">")
        rest = rest[-_BLOCK_BYTES:]
        yield whole + b">"


def _contains(archive: ZipFile, name: str) -> bool:
    """Say whether the file may hold a formula, a hidden row or a superscript, without parsing."""
    with archive.open(name) as file:
        return any(map(_NEEDS_A_LOOK.search, xml_blocks(file)))


def _member(archive: ZipFile, ending: str) -> str | None:
    names = archive.namelist()
    return next((name for name in names if f"/{name}".lower().endswith(f"/{ending.lower()}")), None)


def _part(archive: ZipFile, name: str) -> Element:
    member = _member(archive, name)
    return fromstring(archive.read(member)) if member else Element("absent")


def _sheet_file(archive: ZipFile, workbook: Element, sheet_name: str) -> str:
    (sheet,) = (s for s in workbook.iterfind("{*}sheets/*") if s.get("name") == sheet_name)
    (link,) = (value for key, value in sheet.items() if key.endswith("}id"))
    targets = {r.get("Id"): r.get("Target", "") for r in _part(archive, "workbook.xml.rels")}
    return _member(archive, "/".join(PurePosixPath(targets[link]).parts[-2:])) or targets[link]


def _number_formats(styles: Element) -> list[str]:
    """Return the number format of each cell style."""
    custom = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    codes = _BUILT_IN_FORMATS | custom
    return [codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*")]


def _superscript_strings(archive: ZipFile) -> dict[str, str]:
    """Return the shared strings that are numbers with a superscript, by their index."""
    member = _member(archive, "sharedStrings.xml")
    if not member or not _contains(archive, member):
        return {}
    with archive.open(member) as file:
        texts = enumerate(map(_superscript, _elements(file, "si")))
        return {str(index): text for index, text in texts if text}


def _superscript(string: Element) -> str | None:
    raised = "{*}rPr/{*}vertAlign[@val='superscript']"
    runs = string.iterfind("{*}r")
    return superscript_text((r.findtext("{*}t", ""), r.find(raised) is not None) for r in runs)


def _elements(file: IO[bytes], tag: str) -> Iterator[Element]:
    for _, element in iterparse(file):
        if element.tag.rpartition("}")[2] == tag:
            yield element
            element.clear()


def _read_sheet(
    file: IO[bytes], formats: list[str], strings: dict[str, str], doubt_zeros: bool
) -> Formatting:
    formatting, zeros, row = Formatting(), [], -1
    for cells in _elements(file, "row"):
        # A row or a cell without an address follows the one before it.
        row, column = int(cells.get("r", row + 2)) - 1, -1
        if cells.get("hidden") in _TRUE:
            formatting.hidden_rows.append(row)
        for cell in cells:
            address = cell.get("r", "").rstrip("0123456789")
            column = column_number(address) if address else column + 1
            children = {child.tag.rpartition("}")[2]: child for child in cell}
            value = children["v"].text if "v" in children else None
            if "f" in children and value == "0":
                zeros.append((row, column))
            elif "f" in children and value:
                doubt_zeros = False
            if text := _text(cell, children, value, formats, strings):
                formatting.texts[row][column] = text
    for row, column in zeros if doubt_zeros else []:
        formatting.texts[row][column] = UNCALCULATED
    return formatting


def _text(
    cell: Element,
    children: dict[str, Element],
    value: str | None,
    formats: list[str],
    strings: dict[str, str],
) -> str | None:
    """Return the text to read in place of the cell's stored value, if any."""
    kind, style = cell.get("t", "n"), int(cell.get("s", 0))
    if "is" in children:
        return _superscript(children["is"])
    if not value:
        is_empty_text = kind == "str" and "v" in children
        return UNCALCULATED if "f" in children and not is_empty_text else None
    if kind == "n" and style < len(formats) and shows_percent(formats[style], float(value)):
        return percent_text(float(value))
    return strings.get(value) if kind == "s" else None
