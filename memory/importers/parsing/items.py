"""What every reader yields."""

from dataclasses import dataclass, field
from typing import Any, Literal

from memoranda.documents.document import Heading, Note, Original
from memoranda.documents.reference import Reference
from memoranda.memory.types import Entry, SessionKind


@dataclass
class ImportedSession:
    """Turns of one session, in order. A chat may come in several of these; a document comes in one."""

    session: str  # the same in every export of this conversation, and for every version of a document
    entries: list[Entry]
    file: str = ""  # where it was read, for messages and for telling repeats within a file from a second copy
    title: str = ""
    kind: SessionKind = "chat"
    url: str | None = None
    project: str | None = None  # only our own exports name one


@dataclass
class ImportedDocument(ImportedSession):
    """The library decides on its session: `session` is only the one that its path suggests."""

    kind: SessionKind = "document"
    form: Literal["page", "pdf", "paper", "note"] = "note"
    content: str = ""  # a hash of its text; or, with no entries, that of a file which is already stored
    file_hash: str = ""
    reference: Reference = field(default_factory=Reference)  # as it describes itself
    found: Reference | None = None  # as the service or page that led to it does
    outline: list[Heading] = field(default_factory=list)
    page_count: int | None = None
    original: Original | None = None
    partial: bool = False  # some scanned pages were not read
    companion: bool = False  # it calls itself a supplement, an erratum or the like
    notes: list[Note] | None = None  # the user's, in the file. None if it wasn't read for them


@dataclass
class ImportedReference:
    reference: Reference
    key: str | None = None
    places: list[str] = field(default_factory=list)  # of its PDFs, which came before it
    by_a_service: bool = False
    source: str = ""  # the place of its reference file
    id: str = ""  # by which its source knows it, however it is edited


@dataclass
class Emptied:
    """A file that holds no text, and may once have been a note."""

    where: str
    url: str
    reported: bool = True  # as skipped, if it never held one


@dataclass
class Remark:
    """Something that the user should know, though nothing was skipped."""

    text: str


@dataclass
class Extra:
    """A line of the history format whose `type` is not "turn"."""

    line: dict[str, Any]
    where: str


@dataclass
class Skipped:
    where: str
    reason: str
    harmless: bool = False  # a part of an export that never holds conversations


Item = ImportedSession | ImportedReference | Emptied | Extra | Remark | Skipped
