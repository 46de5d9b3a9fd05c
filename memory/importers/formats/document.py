"""A document as one session: a turn for each page of a PDF, or for each section of other text."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO

from memoranda.documents.markdown import front_matter
from memoranda.documents.read import Document, is_pdf, read_document
from memoranda.documents.reference_list import reference_spans
from memoranda.documents.sections import cut, sections
from memoranda.errors import InputError
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.items import ImportedDocument, Item, Notice, Skipped
from memoranda.memory.importers.parsing.session_ids import derived_id
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.memory.types import Entry

_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(0[1-9]|1[0-2])\2([0-3]\d)(?:(?!\d)|(?=\d{4}(?:\d\d)?\b))")
_DATE_FIELDS = ("date", "created", "date created")


def read(
    file: IO[bytes], name: str, url: str, is_known: Callable[[str], bool], media_type: str | None = None
) -> Iterator[Item]:
    """`is_known` says whether a PDF with that hash is stored, and so need not be read."""
    data = file.read(size_limits.RECORD_BYTES + 1)
    if len(data) > size_limits.RECORD_BYTES:
        yield Skipped(name, size_limits.too_large())
        return
    file_hash = hashlib.sha256(data).hexdigest()[:32] if is_pdf(data[:1024]) else ""
    if file_hash and is_known(file_hash):
        yield ImportedDocument(derived_id("document", url), [], name, url=url, form="pdf", content=file_hash)
        return
    try:
        document = read_document(data, name, media_type=media_type, ocr=True)
    except InputError as error:
        yield Skipped(name, "it " + str(error).removeprefix(f"{name} ").removesuffix("."))
        return
    item = imported(document, name, url)
    if document.scanned or document.recognised:  # two scans can share a cover sheet
        item.content = file_hash
    item.file_hash = "" if document.scanned else file_hash
    yield item
    yield from scan_notices(document, name)


def imported(document: Document, name: str, url: str) -> ImportedDocument:
    file, raw = PurePosixPath(name), document.raw or document.pages
    item = ImportedDocument(derived_id("document", url), [], name, document.title, url=url)
    item.reference, item.outline, item.page_count = document.reference, document.outline, document.page_count
    item.content = content_of([page.text for page in raw], "" if document.page_count else file.name)
    if document.page_count:
        item.form, item.entries = "pdf", list(_pages(document))
        item.raw = [Entry(page.text, "document", details={"page": page.number}) for page in raw if page.number]
        return item
    text, fields = document.pages[0].text, front_matter(document.pages[0].text)[0]
    # Not a file's own timestamp, which tells when it was copied.
    at = next(filter(None, (_date(fields.get(field)) for field in _DATE_FIELDS)), None) or _date_in(file.name)
    on_the_web = url.startswith(("http://", "https://"))
    called = document.title if on_the_web else file.stem
    if on_the_web or (file.suffix.lower() in (".html", ".htm", "") and document.reference.identifiers):
        item.form = "page"
    if not document.reference.title and document.title != file.name:
        item.reference = replace(document.reference, title=document.title)
    for part, listed in _parts(text, next(reference_spans([text]))):
        for section, columns in sections(part, delimited=file.suffix.lower() in (".csv", ".tsv")):
            heading = f"{called}: {columns}" if columns else called
            item.entries.append(
                Entry(section, "document", at=at, heading=heading, mark="references" if listed else None)
            )
    item.raw = [Entry(section, "document", at=_date(fields.get("date"))) for section in cut(raw[0].text)]
    return item


def content_of(texts: Iterable[str], name: str) -> str:
    """A hash of what a document says. Two days' notes are two, though they say the same."""
    content = hashlib.sha256("".join(found.group(1, 3, 4) if (found := _DATE_IN_NAME.search(name)) else "").encode())
    for text in texts:
        content.update("".join(text.split()).encode("utf-8", "replace"))
    return content.hexdigest()[:32]


def scan_notices(document: Document, name: str) -> Iterator[Notice]:
    if document.scanned:
        from memoranda.documents.pdf.scans import can_recognise

        pages = _listed(document.scanned)
        remedy = "" if can_recognise() else " OCR needs the `ocr` extra."
        yield Notice(f"{name}: no text was read from scanned {pages}.{remedy}")
    if document.recognised:
        yield Notice(f"{name}: scanned {_listed(document.recognised)} went through OCR, which can misread.")


def _pages(document: Document) -> Iterator[Entry]:
    for page, span in zip(document.pages, reference_spans([page.text for page in document.pages]), strict=True):
        for text, listed in _parts(page.text, span):
            yield Entry(text.strip(), "document", details={"page": page.number}, mark="references" if listed else None)


def _parts(text: str, references: slice) -> Iterator[tuple[str, bool]]:
    parts = ((text[: references.start], False), (text[references], True), (text[references.stop :], False))
    return (part for part in parts if part[0].strip())


def _date(value: object) -> datetime | None:
    return date_or_none(value) if isinstance(value, str) else None


def _date_in(name: str) -> datetime | None:
    found = _DATE_IN_NAME.search(name)
    return date_or_none("-".join(found.group(1, 3, 4))) if found else None


def _listed(numbers: list[int]) -> str:
    starts = sorted({*numbers} - {number + 1 for number in numbers})
    ends = sorted({*numbers} - {number - 1 for number in numbers})
    spans = (str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True))
    return f"page{'s' * (len(numbers) > 1)} {', '.join(spans)}"
