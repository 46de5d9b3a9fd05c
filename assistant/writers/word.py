"""Blocks as a Word file, in Word's own styles, equations, footnotes and comments."""

from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from urllib.parse import quote

from docx.enum.text import WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from memoranda.assistant.writers.blocks import Block, Span, clean, column_shares, formula_of, is_link, shown
from memoranda.assistant.writers.omml import equation
from memoranda.assistant.writers.word_comments import add_comment
from memoranda.assistant.writers.word_template import Footnotes, add_field, element, new_document

_STYLES = {
    "title": "Title",
    "heading": "Heading 1",
    "subheading": "Heading 2",
    "note": "Quote",
    "bullet": "List Bullet",
    "numbered": "List",  # with its own number, since Word would count on through every list of the file
    "reference": "Bibliography",
    "quote": "List Bullet",
}
_FONT_OPTIONS = {
    "bold": "bold",
    "italic": "italic",
    "raised": "superscript",
    "lowered": "subscript",
    "capitals": "small_caps",
}
_CODE_FONT = "Consolas"
_TEXT_INCHES = 6.5


def as_word(title: str, blocks: Sequence[Block]) -> bytes:
    writer = _WordWriter(title)
    for block in blocks:
        writer.add(block)
    writer.document.save(file := BytesIO())
    return file.getvalue()


class _WordWriter:
    def __init__(self, title: str) -> None:
        self.document = new_document(title)
        self._footnotes = Footnotes(self.document)
        self._after_table = False

    def add(self, block: Block) -> None:
        if block.kind == "table":
            self._add_table(block)
        elif block.kind == "code":
            self.document.add_paragraph().add_run(clean(block.spans[0].text)).font.name = _CODE_FONT
        else:
            label = f"{block.number}." if block.kind == "numbered" else shown(block.label)
            paragraph = self.document.add_paragraph(label and f"{label}\t", _STYLES.get(block.kind))
            if self._after_table:
                paragraph.paragraph_format.space_before = Pt(14)
            self._fill(paragraph, block.spans)
        self._after_table = block.kind == "table"

    def _add_table(self, block: Block) -> None:
        if block.number:
            caption = self.document.add_paragraph("Table ", "Caption")
            add_field(caption, r"SEQ Table \* ARABIC", str(block.number))
            self._fill(caption, [Span(". "), *block.spans])
        elif self._after_table:  # or Word would join the two
            self.document.add_paragraph()
        shares = column_shares(block)
        table = self.document.add_table(0, len(shares), style="Ruled Table")
        for column, share in zip(table.columns, shares, strict=True):
            column.width = Inches(_TEXT_INCHES * share)
        for place, lines in enumerate(block.rows):
            row = table.add_row()
            row._tr.get_or_add_trPr().extend([element("cantSplit"), *[element("tblHeader")] * (place == 0)])
            for cell, line in zip(row.cells, lines, strict=False):
                [paragraph] = cell.paragraphs
                paragraph.style, paragraph.paragraph_format.keep_with_next = "Table Text", place == 0 or None
                self._fill(paragraph, line)

    def _fill(self, paragraph: Paragraph, line: Sequence[Span], part: Part | None = None) -> None:
        for comment, stretch in groupby(line, lambda span: span.comment):
            first = paragraph.add_run() if comment else None
            for span in stretch:
                self._add_span(paragraph, span, part or self.document.part)
            if first:
                add_comment(self.document, [first, paragraph.add_run()], comment)

    def _add_span(self, paragraph: Paragraph, span: Span, part: Part) -> None:
        if span.style == "footnote":
            self._fill(self._footnotes.add(paragraph), span.parts, self._footnotes.part)
        elif span.parts:
            self._fill(paragraph, span.parts, part)
        elif span.style == "math" and (math := equation(formula_of(span)[0])) is not None:
            paragraph._p.append(math)
            if formula_of(span)[1]:
                paragraph._p.append(own_line := OxmlElement("m:oMathPara"))
                own_line.append(math)
        elif is_link(span):
            address = quote(shown(span.text), safe=":/?#@!$&()+,;=%*")
            paragraph._p.append(link := element("hyperlink"))
            link.set(qn("r:id"), part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
            link.append(paragraph.add_run(shown(span.text), "Hyperlink")._r)
        else:
            _format(paragraph.add_run(shown(span.text)), span)


def _format(run: Run, span: Span) -> None:
    if option := _FONT_OPTIONS.get(span.style):
        setattr(run.font, option, True)
    elif span.style == "code":
        run.font.name = _CODE_FONT
    elif span.style == "flag":
        run.font.highlight_color = WD_COLOR_INDEX.YELLOW
