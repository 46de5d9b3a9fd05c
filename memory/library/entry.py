"""What the library hands out."""

from dataclasses import dataclass

from memoranda.documents.document import Heading, Page
from memoranda.documents.reference import Reference


@dataclass(frozen=True, kw_only=True)
class LibraryEntry(Reference):
    """A document in memory. One that states no title goes by its file's name."""

    key: str
    session: str  # which holds its text
    tags: tuple[str, ...] = ()
    pages: int | None = None  # only a PDF has them
    path: str | None = None  # a file, a URL, or upload:NAME
    has_text: bool = True  # False for a bare reference
    version: str = ""  # changes when another text of the work comes in, and not when its file is read again


@dataclass(frozen=True)
class Reading:
    entry: LibraryEntry
    pages: list[Page]  # those asked for that hold text, in order
    outline: list[Heading]
    last: int  # the number of the document's last page
    paged: bool  # if not, the numbers count sections, which can't be cited as pages
