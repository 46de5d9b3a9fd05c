"""A document as one session: a turn for each page of a PDF, or for each section of other text."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO

from memoranda.documents.formats import BINARY_SUFFIXES
from memoranda.documents.read import Document, is_pdf, read_document
from memoranda.documents.reference_list import reference_spans
from memoranda.documents.sections import sections
from memoranda.errors import InputError
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.items import Emptied, ImportedDocument, Item, Remark, Skipped
from memoranda.memory.importers.parsing.session_ids import derived_id
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.memory.types import Entry

_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(0[1-9]|1[0-2])\2([0-3]\d)(?:(?!\d)|(?=\d{4}(?:\d\d)?\b))")
_DATE_FIELDS = ("date", "created", "date created")
_VERBATIM = ("text/plain", "text/markdown", "text/csv", "text/tab-separated-values")
_COMPANION = re.compile(
    r"^\W*(?:(?:electronic |online )?(?:supplementa(?:ry|l)|supporting)(?: online)? "
    r"(?:information|materials?|data|tables?|figures?|methods|text|appendix|files?|notes?)\b|supplement (?:to|for)\b|"
    r"(?:online |web |si )appendix\b|appendix(?: to\b| for\b|\W*$)|errat(?:um|a)\b|corrigendum\b|addendum\b|"
    r"(?:author |publisher )?(?:correction|retraction)(?: note)?(?: to\b|:|\W*$)|peer review file|reporting summary)",
    re.I | re.M,
)
_TOP_CHARACTERS = 600
_LABEL_WORDS = 4


def read(
    file: IO[bytes], name: str, url: str, is_known: Callable[[str], bool], media_type: str | None = None
) -> Iterator[Item]:
    """`is_known` says whether a PDF with that hash is stored, and so need not be read."""
    data = file.read(size_limits.RECORD_BYTES + 1)
    if len(data) > size_limits.RECORD_BYTES:
        yield Skipped(name, size_limits.too_large())
        return
    if is_pdf(data[:1024]) and is_known(known := file_hash(data)):
        yield ImportedDocument(
            derived_id("document", url), [], name, url=url, form="pdf", content=known, file_hash=known
        )
        return
    try:
        document = read_document(data, name, media_type=media_type, ocr=True)
    except InputError as error:
        reason = str(error).removeprefix(f"{name} ").removesuffix(".")
        emptied = reason.startswith("is empty") and (
            data.startswith(b"PK") or not name.lower().endswith(BINARY_SUFFIXES)
        )
        yield Emptied(name, url) if emptied else Skipped(name, f"it {reason}")
        return
    yield imported(document, name, url)
    yield from scan_notices(document, name)


def imported(document: Document, name: str, url: str) -> ImportedDocument:
    file, original = PurePosixPath(name), document.original
    item = ImportedDocument(derived_id("document", url), [], name, document.title, url=url, original=original)
    item.reference, item.outline, item.page_count = document.reference, document.outline, document.page_count
    item.file_hash = file_hash(original.data) if original else ""
    on_the_web = url.startswith(("http://", "https://"))
    item.notes = None if on_the_web else document.notes  # there they are a stranger's
    texts = [page.text for page in document.pages]
    if document.page_count:
        item.form, item.entries, item.partial = "pdf", list(_pages(document)), bool(document.scanned)
        scan = document.scanned or document.recognised  # two scans can share a cover sheet
        item.content = item.file_hash if scan and original else content_of(texts, "")
        item.companion = _is_companion(document)
        return item
    media_type = original.media_type.partition(";")[0] if original else ""
    # A text file is known by all that it says, so that no change of the reader changes its hash.
    whole = [original.data.decode("utf-8-sig", "replace")] if original and media_type in _VERBATIM else texts
    text, item.content = "\n\n".join(texts), content_of(whole, file.name)
    # Not a file's own timestamp, which tells when it was copied.
    at = next(filter(None, (_date(document.front_matter.get(field)) for field in _DATE_FIELDS)), None)
    at = at or _date_in(file.name)
    if on_the_web or (media_type == "text/html" and document.reference.identifiers):
        item.form = "page"
    elif media_type not in (*_VERBATIM, "application/x-ipynb+json") and document.reference.identifiers:
        item.form, item.companion = "paper", _is_companion(document)
    if not document.reference.title and document.title != file.name:
        item.reference = replace(document.reference, title=document.title)
    called = document.title if on_the_web else file.stem
    if (
        document.title not in (called, file.name) and document.title not in text
    ):  # or nothing would find it by its title
        called = f"{called}: {document.title}"
    for part, listed in _parts(text, next(reference_spans([text]))):
        for section, columns in sections(part, delimited=file.suffix.lower() in (".csv", ".tsv")):
            heading = f"{called}: {columns}" if columns else called
            item.entries.append(
                Entry(section, "document", at=at, heading=heading, mark="references" if listed else None)
            )
    return item


def file_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def content_of(texts: Iterable[str], name: str) -> str:
    """A hash of what a document says. Two days' notes are two, though they say the same."""
    content = hashlib.sha256("".join(found.group(1, 3, 4) if (found := _DATE_IN_NAME.search(name)) else "").encode())
    for text in texts:
        content.update("".join(text.split()).encode("utf-8", "replace"))
    return content.hexdigest()[:32]


def scan_notices(document: Document, name: str) -> Iterator[Remark]:
    if document.scanned:
        from memoranda.documents.pdf.scans import can_recognise

        pages = _listed(document.scanned)
        remedy = "" if can_recognise() else " OCR needs the `ocr` extra."
        yield Remark(f"{name}: no text was read from scanned {pages}.{remedy}")
    if document.recognised:
        yield Remark(f"{name}: scanned {_listed(document.recognised)} went through OCR, which can misread.")


def _is_companion(document: Document) -> bool:
    """Some journals print "Supporting Information" under a paper's own byline, where its abstract follows."""
    page, title = document.pages[0].text, document.reference.title
    if _COMPANION.match(title) or _COMPANION.match(page.lstrip()):
        return True
    lines = [line for line in page[:_TOP_CHARACTERS].splitlines() if len(line.split()) <= _LABEL_WORDS]
    said = any(map(_COMPANION.match, lines))
    return said and not re.search(r"^\W*abstract\b", page, re.I | re.M)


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
