"""The text of a file or a web page, as Markdown, whatever its format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from memoranda.documents import markdown
from memoranda.documents.document import Document, Heading, Original, Page
from memoranda.documents.formats import BINARY_SUFFIXES, MEDIA_TYPES, is_html, is_jats, is_pdf
from memoranda.documents.notebook import notebook_text
from memoranda.documents.reference import Reference
from memoranda.errors import InputError
from memoranda.text.clean import storable

__all__ = [
    "READER_VERSION",
    "Document",
    "Heading",
    "Original",
    "Page",
    "decode",
    "is_html",
    "is_pdf",
    "read_document",
    "reading",
]

READER_VERSION = 1  # raise it when any format is read better, and stored documents are read again

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # also the wrapper of a newer file that has a password
_NAMES = {
    ".pdf": "PDF",
    ".docx": "Word file",
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "Excel file"),
    ".pptx": "PowerPoint file",
    ".epub": "e-book",
    ".nxml": "JATS article",
    ".html": "HTML page",
}
_PACKAGES = {"word/": ".docx", "xl/workbook.xml": ".xlsx", "ppt/": ".pptx", "META-INF/container.xml": ".epub"}


def read_document(data: bytes, name: str, *, media_type: str | None = None, ocr: bool = False) -> Document:
    """`name` is a path or URL. Raises InputError, which names it and says why it has no text to read, and no other.

    With `ocr`, a PDF's scanned pages are read if that extra is installed, which takes seconds for each.
    """
    media_type, _, parameters = (media_type or "").lower().partition(";")
    charset = stated[1] if (stated := re.search(r'charset="?([\w.:-]{1,40})', parameters, re.ASCII)) else None
    file = PurePosixPath(unquote(urlsplit(name).path) if name.startswith(("http://", "https://")) else name)
    try:
        with reading(file.suffix.lower()):
            suffix = _format(data, file.suffix.lower(), media_type.strip())
        with reading(suffix):
            document = _read(data, name, suffix, charset, ocr)
    except InputError as error:
        raise InputError(f"{name} {error}") from error
    pages = [replace(page, text=storable(page.text)) for page in document.pages if page.text.strip()]
    if not pages:
        raise InputError(f"{name} is empty: it holds no text.")
    title = " ".join(storable(document.title).split()) or PurePosixPath(name).name or name
    kind = MEDIA_TYPES.get(suffix, "text/plain")
    if kind.startswith("text/") and charset:  # so that it is read the same way again
        kind += f"; charset={charset}"
    original = Original(data, file.name or "index.html", kind)
    return replace(document, title=title, pages=pages, original=original)


def decode(data: bytes, charset: str | None = None) -> str:
    """UTF-8, or what a byte order mark or a server says. The message of its InputError is to follow a file's name."""
    from w3lib.encoding import read_bom

    try:
        text = _as_a_browser(data, charset) if charset else data.decode(read_bom(data)[0] or "utf-8")
    except UnicodeError as error:
        raise InputError("is not UTF-8 text, or a known kind of document. If it is text, save it as UTF-8.") from error
    if "\0" in text:
        raise InputError("is binary, not UTF-8 text. If it is text, save it as UTF-8.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _as_a_browser(data: bytes, charset: str | None) -> str:
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(f"text/html; charset={charset or ''}", data)[1]


@contextmanager
def reading(suffix: str) -> Iterator[None]:
    """Whatever a reader does with one file is that file's fault alone. A library in Rust panics with BaseException."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError as error:
        raise InputError("is too large to read in the memory that is free.") from error
    except BaseException as error:
        kind = _NAMES.get(suffix, "file")
        raise InputError(f"is a damaged {kind}, or one that can't be read ({type(error).__name__}).") from error


def _format(data: bytes, suffix: str, media_type: str) -> str:
    """As its usual suffix: by the content, else the server's word, else the name. /blob/a.ipynb can be a web page."""
    if is_pdf(data[:1024]):
        return ".pdf"
    if data.startswith(_ZIP):
        from memoranda.documents.package import Package

        names = Package(data).names
        if found := next((kind for part, kind in _PACKAGES.items() if any(n.startswith(part) for n in names)), None):
            return suffix if (found, suffix) == (".xlsx", ".xlsm") else found
        raise InputError("is a zip or an office document of a kind that isn't read. Save it as .docx, .xlsx or PDF.")
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("is encrypted. Save a copy without its password.")
        if suffix in (".doc", ".ppt") or not any(part.encode("utf-16-le") in data for part in ("Workbook\0", "Book\0")):
            raise InputError("is encrypted, damaged, or from Office 2003 or before. Save it as .docx, .xlsx or .pptx.")
        return ".xls"
    if is_html(data):
        return ".html"
    if is_jats(data):
        return ".nxml"
    if "html" in media_type:
        return ".html"
    if suffix == ".xls":  # what many programs call their tables of text or HTML
        return ".html" if data.lstrip()[:6].lower() == b"<table" else ".txt"
    # Servers call Markdown plain text, and Windows calls CSV Excel.
    told = media_type not in (MEDIA_TYPES[".txt"], MEDIA_TYPES[".xls"])
    named = next((known for known, kind in MEDIA_TYPES.items() if told and kind == media_type), suffix)
    return ".html" if named in (".htm", ".xhtml") else named


def _read(data: bytes, name: str, suffix: str, charset: str | None, ocr: bool) -> Document:
    if not data.strip():
        return Document("", [])
    if suffix == ".pdf":
        from memoranda.documents.pdf.read import read_pdf

        return read_pdf(data, ocr=ocr)
    if suffix == ".html":
        from memoranda.documents.html import read_html

        return read_html(_as_a_browser(data, charset), name)
    if suffix == ".nxml":
        from memoranda.documents.jats import read_jats

        return read_jats(data)
    if suffix in BINARY_SUFFIXES:
        return _read_packed(data, suffix)
    text = notebook_text(decode(data, charset)) if suffix == ".ipynb" else decode(data, charset)
    is_markdown = suffix == ".ipynb" or MEDIA_TYPES.get(suffix) == "text/markdown"
    reference = markdown.reference_of(text) if is_markdown else Reference()
    page = Page(markdown.without_inline_files(markdown.without_reference(text) if is_markdown else text))
    return Document(reference.title, [page], reference=reference, front_matter=markdown.front_matter(text)[0])


def _read_packed(data: bytes, suffix: str) -> Document:
    from memoranda.documents import epub
    from memoranda.documents.office import excel, powerpoint, word
    from memoranda.documents.package import Package

    match suffix:
        case ".docx":
            return word.read_word(Package(data))
        case ".pptx":
            return powerpoint.read_powerpoint(data)
        case ".epub":
            return epub.read_epub(Package(data))
    return excel.read_excel(data)
