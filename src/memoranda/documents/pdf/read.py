"""A PDF's bytes to its pages, its outline and what it says of itself."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from memoranda.documents.document import Document, Heading, Note, Page
from memoranda.documents.pdf import scans
from memoranda.documents.pdf.annotations import notes_on
from memoranda.documents.pdf.drawings import Drawing, read_drawing
from memoranda.documents.pdf.forms import with_answers
from memoranda.documents.pdf.geometry import Box
from memoranda.documents.pdf.glyphs import Glyphs
from memoranda.documents.pdf.headings import with_headings
from memoranda.documents.pdf.imprint import imprint, self_citation
from memoranda.documents.pdf.layout import blocks_of
from memoranda.documents.pdf.line_numbers import without_line_numbers
from memoranda.documents.pdf.lines import Line, body_size, read_lines
from memoranda.documents.pdf.marks import Edits
from memoranda.documents.pdf.opening import opened
from memoranda.documents.pdf.outline import MOST_HEADINGS, bookmarks
from memoranda.documents.pdf.paragraphs import Typesetting
from memoranda.documents.pdf.running_heads import running_heads
from memoranda.documents.pdf.symbols import Symbols
from memoranda.documents.pdf.title_page import title_and_authors
from memoranda.documents.pdf.writing import written
from memoranda.errors import InputError
from memoranda.text.clean import storable

_MOST_PAGES = 10_000
_HEAD_PAGES = 3  # whose running heads are read for the journal and the year


@dataclass
class _Printed:
    metadata: dict[str, str]
    bookmarks: list[Heading]
    page_count: int
    pages: list[list[Line]] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    drawings: list[Drawing] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def read_pdf(data: bytes, *, ocr: bool, first_pages: int | None = None) -> Document:
    printed = _printed(data, first_pages)
    recognised = _recognise(data, printed) if ocr and printed.scanned and scans.can_recognise() else []
    if not any(printed.pages):
        remedy = "Run OCR on it first."
        if not scans.can_recognise():
            remedy = "Run OCR on it first, or install the `ocr` extra and import it."
        elif not ocr:
            remedy = "`memoranda import` reads it by OCR."
        raise InputError(f"is a PDF with no text layer, probably a scan. {remedy}")

    printed.pages = without_line_numbers(printed.pages)
    size = body_size(line for lines in printed.pages for line in lines)
    heads = running_heads(printed.pages, printed.boxes, size)
    bodies = [[line for line in lines if line not in drop] for lines, drop in zip(printed.pages, heads, strict=True)]
    first_heads = [
        line for lines, own in zip(printed.pages[:_HEAD_PAGES], heads, strict=False) for line in lines if line in own
    ]
    metadata = printed.metadata
    title, authors, title_line = title_and_authors(bodies[0], first_heads, size, metadata["Title"], metadata["Author"])
    style = Typesetting.of(bodies)
    blocks = [blocks_of(*page, style) for page in zip(bodies, printed.drawings, printed.boxes, strict=True)]
    title, texts, headings = written(title, with_headings(blocks, style, title, printed.bookmarks))
    stated = "\n".join(metadata[name] for name in ("doi", "Title", "Subject") if len(metadata[name]) < 200)
    found = imprint(bodies[0], title, title_line, first_heads, stated).filled_from(self_citation(printed.pages[-1]))
    return Document(
        title,
        [Page(text, number) for number, text in enumerate(texts, 1)],
        reference=replace(found, title=title, authors=authors),
        outline=printed.bookmarks if len(printed.bookmarks) > 1 else headings[:MOST_HEADINGS],
        scanned=[number for number in printed.scanned if number not in recognised],
        recognised=recognised,
        page_count=printed.page_count,
        notes=printed.notes,
    )


def _printed(data: bytes, first_pages: int | None) -> _Printed:
    with opened(data) as pdf:
        if len(pdf) > _MOST_PAGES:
            raise InputError(f"has {len(pdf):,} pages, and a PDF may have {_MOST_PAGES:,}. Split it.")
        symbols = Symbols()
        printed = _Printed(
            {name: _stated(pdf, name) for name in ("Title", "Author", "Subject", "doi")}, bookmarks(pdf), len(pdf)
        )
        for index in range(len(pdf))[:first_pages]:
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                glyphs = Glyphs(layer)
                box = Box(*page.get_bbox())
                edits: Edits = {}
                symbols.mend(page, glyphs, edits)
                lines = read_lines(glyphs, edits, box, page.get_rotation() // 90, title_page=index == 0)
                if scans.is_scanned(page, lines):
                    printed.scanned.append(index + 1)
                printed.pages.append(with_answers(lines, page, pdf.formenv) if pdf.formenv else lines)
                printed.boxes.append(box)
                printed.drawings.append(read_drawing(page))
                printed.notes += notes_on(page, layer, index + 1)
    return printed


def _stated(pdf: Any, name: str) -> str:
    try:
        return " ".join(storable(pdf.get_metadata_value(name)).split())
    except UnicodeError:
        return ""


def _recognise(data: bytes, printed: _Printed) -> list[int]:
    """Puts in the text of scanned pages, and says which had any. Other threads may use PDFium meanwhile."""
    recognised = []
    for number in printed.scanned:
        with opened(data) as pdf, closing(pdf[number - 1]) as page:
            picture = scans.picture_of(page)
        if lines := scans.recognise(picture):
            printed.pages[number - 1] = lines
            recognised.append(number)
    return recognised
