"""The text of a file or a web page: plain text, Markdown, CSV, HTML, PDF, Word or a notebook."""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from memoranda.documents import markdown
from memoranda.documents.document import Document, Heading, Original, Page
from memoranda.documents.formats import MEDIA_TYPES, is_html, is_pdf
from memoranda.documents.notebook import notebook_text
from memoranda.documents.reference import Reference
from memoranda.errors import InputError
from memoranda.text.clean import storable

__all__ = ["READER_VERSION", "Document", "Heading", "Original", "Page", "decode", "is_html", "is_pdf", "read_document"]

READER_VERSION = 1  # raise it when any format is read better, and stored documents are read again

_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".ipynb")


def read_document(
    data: bytes, name: str, *, media_type: str | None = None, charset: str | None = None, ocr: bool = False
) -> Document:
    """`name` is a path or URL. Raises InputError, which names it and says why it has no text to read.

    With `ocr`, a PDF's scanned pages are read if that extra is installed, which takes seconds for each.
    """
    media_type = (media_type or "").partition(";")[0].strip().lower()
    try:
        document = _read(data, name, media_type, charset, ocr)
    except InputError as error:
        raise InputError(f"{name} {error}") from error
    pages = [Page(storable(page.text), page.number) for page in document.pages if page.text.strip()]
    if not pages:
        raise InputError(f"{name} is empty: it holds no text.")
    title = " ".join(storable(document.title).split()) or PurePosixPath(name).name or name
    return replace(document, title=title, pages=pages, original=_original(data, name, media_type))


def decode(data: bytes, charset: str | None = None) -> str:
    """The message of its InputError is to follow the file's name."""
    try:
        text = data.decode(charset, "replace") if charset else data.decode()
    except LookupError as error:
        raise InputError(f"is in an unknown encoding, {charset!r}.") from error
    except UnicodeError as error:
        raise InputError("is not UTF-8 text, HTML, a PDF or a notebook. If it is text, save it as UTF-8.") from error
    if "\0" in text:
        raise InputError("is binary, not UTF-8 text. If it is text, save it as UTF-8.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _read(data: bytes, name: str, media_type: str, charset: str | None, ocr: bool) -> Document:
    # A server's word on the type outranks the end of its URL: /blob/main/a.ipynb can be a web page.
    suffix = "" if "html" in media_type else PurePosixPath(name).suffix.lower()
    html = "html" in media_type or suffix in (".html", ".htm", ".xhtml") or is_html(data)
    if not data.strip():
        return Document("", [])
    if is_pdf(data[:1024]) or (not html and (suffix == ".pdf" or media_type == "application/pdf")):
        from memoranda.documents.pdf.read import read_pdf

        return read_pdf(data, ocr=ocr)
    if html:
        from memoranda.documents.html import read_html

        return read_html(decode(data, charset) if charset else data, name)
    if data.startswith(b"PK\x03\x04") or suffix == ".docx":
        from memoranda.documents.word import read_word

        return read_word(data)
    text = decode(data, charset)
    if suffix == ".ipynb" or media_type == "application/x-ipynb+json":
        text = notebook_text(text)
    reference = markdown.reference_of(text) if suffix in _MARKDOWN else Reference()
    pages, fields = [Page(markdown.without_inline_files(text))], markdown.front_matter(text)[0]
    return Document(reference.title, pages, reference=reference, raw=[Page(text)], front_matter=fields)


def _original(data: bytes, name: str, media_type: str) -> Original:
    file = PurePosixPath(unquote(urlsplit(name).path) if name.startswith(("http://", "https://")) else name)
    by_name = MEDIA_TYPES.get(file.suffix.lower(), "text/html" if is_html(data) else "text/plain")
    return Original(
        data, file.name or "index.html", "application/pdf" if is_pdf(data[:1024]) else media_type or by_name
    )
