"""A Word file for a manuscript: the methods, equations, tables and figures."""

from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from docx import Document
from docx.document import Document as WordDocument
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Inches, Pt, RGBColor

from soilcli.folder.storage import replacing
from soilcli.render.items import SavedFigure, ShownEquation
from soilcli.render.table import PROSE, ShownTable
from soilcli.render.word_math import math_paragraphs
from soilcli.render.words import one_line

_WIDTH = 96
"""The characters of 8-point text between the margins."""
_TWIPS = 9638
"""The same width in twentieths of a point."""
_ROOM = (6.69, 8.8)
"""The width and height, in inches, that a page leaves for a figure."""
_MARGINS = (
    '<w:tblCellMar><w:left w:w="50" w:type="dxa"/><w:right w:w="50" w:type="dxa"/></w:tblCellMar>'
)
_RULE = '<w:{} w:val="single" w:sz="{}" w:color="000000"/>'


def write_word(
    title: str,
    methods: str,
    equations: Sequence[ShownEquation],
    tables: Sequence[ShownTable],
    figures: Sequence[SavedFigure],
    path: Path,
) -> None:
    document = _blank(title)
    document.add_heading("Methods", 1)
    document.add_paragraph(methods)
    if typeset := [equation for equation in equations if equation.mathml]:
        document.add_heading("Equations", 1)
    for equation in typeset:
        document.add_paragraph(one_line(equation.caption), "Caption")
        for paragraph in math_paragraphs(equation.mathml):
            _add_xml(document, paragraph)
        _add_notes(document, equation.notes)
    document.add_heading("Tables", 1)
    for table in tables:
        for index, piece in enumerate(table.pieces(_WIDTH)):
            document.add_paragraph(table.caption + " (continued)" * (index > 0), "Caption")
            _add_xml(document, _table(piece))
            _add_notes(document, table.notes)
    if figures:
        document.add_heading("Figures", 1)
    for number, figure in enumerate(figures, 1):
        _add_figure(document, figure, number)
    with replacing(path) as partial:
        document.save(str(partial))


def _blank(title: str) -> WordDocument:
    document = Document()
    properties, page = document.core_properties, document.sections[0]
    properties.title, properties.author, properties.comments = one_line(title)[:255], "", ""
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2)
    document.styles["Normal"].font.name = "Times New Roman"
    caption = document.styles["Caption"]
    caption.font.color.rgb = RGBColor(0, 0, 0)
    caption.paragraph_format.keep_with_next = True
    caption.paragraph_format.space_after = Pt(4)
    return document


def _add_xml(document: WordDocument, xml: str) -> None:
    document.element.body.insert_element_before(parse_xml(xml), "w:sectPr")


def _add_notes(document: WordDocument, notes: list[str]) -> None:
    document.add_paragraph().add_run(one_line(" ".join(notes))).font.size = Pt(8)


def _add_figure(document: WordDocument, figure: SavedFigure, number: int) -> None:
    holder = document.add_paragraph()
    holder.paragraph_format.keep_with_next = True
    scale = min(1, _ROOM[0] / figure.width, _ROOM[1] / figure.height)
    holder.add_run().add_picture(str(figure.file("png")), width=Inches(scale * figure.width))
    caption = document.add_paragraph(f"Figure {number}. {one_line(figure.caption)}", "Caption")
    caption.paragraph_format.keep_with_next = False
    caption.paragraph_format.space_after = Pt(14)


def _table(table: ShownTable) -> str:
    """Return the XML of a table, ruled as journals rule it. python-docx is slow cell by cell."""
    needs = [min(characters, 3 * PROSE) + 2 for characters in table.widths]
    fixed = sum(need for need in needs if need <= PROSE + 2)
    squeeze = min(1, max(PROSE, _WIDTH - fixed) / max(1, sum(needs) - fixed))
    needs = [need if need <= PROSE + 2 else round(need * squeeze) for need in needs]
    character = min(1.5 * _TWIPS / _WIDTH, _TWIPS / sum(needs))
    widths = [round(character * need) for need in needs]
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    borders = _RULE.format("top", 8) + _RULE.format("bottom", 8)
    rows = "".join(
        _row(row, table.numeric, header=index == 0)
        for index, row in enumerate([table.header, *table.printed])
    )
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{borders}</w:tblBorders>{_MARGINS}</w:tblPr>"
        f"<w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>"
    )


def _row(texts: list[str], numeric: list[bool], header: bool) -> str:
    rule = f"<w:tcPr><w:tcBorders>{_RULE.format('bottom', 4)}</w:tcBorders></w:tcPr>" * header
    cells = "".join(
        f'<w:tc>{rule}<w:p><w:pPr><w:spacing w:before="20" w:after="20"/>'
        f'<w:jc w:val="{"right" if right else "left"}"/></w:pPr>'
        f'<w:r><w:rPr>{"<w:b/>" * header}<w:sz w:val="16"/></w:rPr>'
        f'<w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p></w:tc>'
        for text, right in zip(texts, numeric, strict=True)
    )
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * header}</w:trPr>{cells}</w:tr>"
