"""The formats that are read, and how each is told from its name or its first bytes."""

import codecs
import re
from collections.abc import Collection

MEDIA_TYPES = {
    **dict.fromkeys((".txt", ".text", ".rst", ".org", ".tex"), "text/plain"),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), "text/markdown"),
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".ipynb": "application/x-ipynb+json",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    ".nxml": "application/jats+xml",
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
    ".xls": "application/vnd.ms-excel",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".epub": "application/epub+zip",
}
SUFFIXES = tuple(MEDIA_TYPES)
BINARY_SUFFIXES = (".pdf", ".docx", ".xlsx", ".xlsm", ".xls", ".pptx", ".epub")  # such a file is never rightly empty

_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html)\b", re.I | re.S)
_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<")
_JATS_START = re.compile(rb"<article[\s>].*?<front[\s>]", re.S)


def is_pdf(head: bytes) -> bool:
    return head.lstrip().startswith(b"%PDF-")


def is_html(head: bytes) -> bool:
    return _HTML_START.match(head[:4096]) is not None


def is_jats(head: bytes) -> bool:
    """Most .xml files are something else."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        head = head[:32768].decode("utf-16", "replace").encode()
    return _XML_START.match(head) is not None and _JATS_START.search(head[:16384]) is not None


def is_document(head: bytes, suffix: str) -> bool:
    """Whether a file that was met in a folder is one to read."""
    return suffix in SUFFIXES or is_pdf(head) or is_html(head) or is_jats(head)


def is_package(members: Collection[str]) -> bool:
    """Whether a zip with these members is one document, such as a Word file or an e-book, and no archive."""
    return any(name in members for name in ("[Content_Types].xml", "mimetype", "META-INF/container.xml"))
