"""An empty Word file with a manuscript's styles and page numbers, and the footnotes that python-docx lacks."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from memoranda.assistant.writers.blocks import shown

_TITLE_CHARACTERS = 255  # the most that a file's properties take
_FONT = "Times New Roman"
_HEADINGS = {"Title": 20, "Heading 1": 14, "Heading 2": 12, "Caption": 11}  # points
_RULED_TABLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="RuledTable">
<w:name w:val="Ruled Table"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr>
<w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders></w:tcPr></w:tblStylePr></w:style>"""
_FOOTNOTES = f"""<w:footnotes {nsdecls("w", "r")}>
<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>
<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>
</w:footnotes>"""


def new_document(title: str) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments, about.last_modified_by = shown(title)[:_TITLE_CHARACTERS], "", "", ""
    about.created = about.modified = datetime.now(UTC)
    for setting in document.settings.element.xpath("w:compat/*[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    _set_styles(document.styles)
    [section] = document.sections
    section.left_margin = section.right_margin = Inches(1)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", "1")
    return document


def element(name: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})


def add_field(paragraph: Paragraph, instruction: str, value: str) -> None:
    paragraph._p.append(field := element("fldSimple", instr=instruction))
    field.append(paragraph.add_run(value)._r)


class Footnotes:
    def __init__(self, document: Document) -> None:
        self._document, self._notes = document, parse_xml(_FOOTNOTES)
        self.part = XmlPart(
            PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, self._notes, document.part.package
        )
        self._count = 0

    def add(self, paragraph: Paragraph) -> Paragraph:
        """Marks the end of `paragraph`, and returns the note to fill."""
        self._document.part.relate_to(self.part, RELATIONSHIP_TYPE.FOOTNOTES)
        self._count += 1
        paragraph.add_run(style="footnote reference")._r.append(element("footnoteReference", id=self._count))
        note = self._document.add_paragraph(style="footnote text")
        note.add_run(style="footnote reference")._r.append(element("footnoteRef"))
        note.add_run(" ")
        self._notes.append(holder := element("footnote", id=self._count))
        holder.append(note._p)
        return note


def _set_styles(styles: Any) -> None:
    normal = styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = _FONT, Pt(12), Pt(8)
    for name, points in _HEADINGS.items():
        style = styles[name]
        for each in style.element.xpath("w:rPr/w:rFonts | w:pPr/w:pBdr"):
            each.getparent().remove(each)
        style.font.size, style.font.bold, style.font.color.rgb = Pt(points), True, RGBColor(0, 0, 0)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.keep_with_next = Pt(points), Pt(6), True
    for name, points in (("Bibliography", 12), ("Table Text", 10), ("footnote text", 10)):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name != "Table Text")
        style.base_style, style.font.size = normal, Pt(points)
        if points < 12:
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(2), Pt(2), 1
    hanging = styles["Bibliography"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Inches(0.5), Inches(-0.5)
    styles.add_style("footnote reference", WD_STYLE_TYPE.CHARACTER, builtin=True).font.superscript = True
    styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True).font.color.rgb = RGBColor(0x1A, 0x5A, 0xA6)
    styles.element.append(parse_xml(_RULED_TABLE))
