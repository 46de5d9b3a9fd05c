"""What every reader of a file gives."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memoranda.documents.reference import Reference


@dataclass(frozen=True)
class Page:
    text: str
    number: int | None = None  # only in a PDF


@dataclass(frozen=True)
class Heading:
    title: str
    level: int  # from 1
    page: int | None = None


@dataclass(frozen=True)
class Note:
    """What a reader marked or wrote. It is no part of the document's text."""

    text: str = ""  # the reader's own words
    passage: str = ""  # the document's words that are marked
    page: int | None = None
    author: str = ""
    at: datetime | None = None


@dataclass(frozen=True)
class Original:
    """A file as it came."""

    data: bytes = field(repr=False)
    name: str  # without its folder
    media_type: str


@dataclass(frozen=True)
class Document:
    title: str
    pages: list[Page]  # those that hold text
    links: list[str] = field(default_factory=list)  # the http(s) targets of an HTML page's visible links
    reference: Reference = field(default_factory=Reference)  # what it says of itself
    outline: list[Heading] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)  # pages of a PDF that are pictures, and weren't read
    recognised: list[int] = field(default_factory=list)  # those that OCR read
    page_count: int | None = None  # of a PDF
    pdf_url: str | None = None  # where a paper's web page says that its PDF is
    front_matter: dict[str, Any] = field(default_factory=dict)  # of Markdown: all its fields, by their lower-case names
    original: Original | None = field(default=None, compare=False)
    notes: list[Note] = field(default_factory=list)  # a PDF's annotations, or Word's comments
