"""The library, as one run sees it: a document is the same one however the run meets it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from memoranda.documents.read import Document, Page
from memoranda.documents.reference import Reference, bare_arxiv, bare_doi
from memoranda.errors import InputError
from memoranda.evidence.citation import LIBRARY
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.text.clean import shortened
from memoranda.tools.sources.registry import Sources, SourceText
from memoranda.tools.tool import Picture

_AUTHORS = 3


class Papers:
    """With no memory it is empty."""

    def __init__(self, memory: Memory | None, within: Sequence[str] = ()) -> None:
        self._library = memory.documents if memory else None
        self.within = within  # keys of the only documents to draw on
        self._entries: dict[str, LibraryEntry | None] = {}
        self._texts: dict[str, SourceText] = {}
        self.pictures: list[tuple[str, int, Picture]] = []  # that the model asked for, each with its key and page

    def entry(self, key: str | None) -> LibraryEntry | None:
        if key and self._library and key not in self._entries:
            try:
                self._entries[key] = self._library.get(key)
            except InputError:  # forgotten or renamed meanwhile
                return None
        return self._entries.get(key or "")

    def key_of(self, source: SourceText) -> str | None:
        """By its path, by a DOI or arXiv id in its URL, by what is known of the work, or by its text."""
        url = source.url
        if not self._library or source.role == "tool":
            return None
        if url.startswith(LIBRARY):
            return url.removeprefix(LIBRARY)
        if key := self.key_at(url):
            return key
        known = (source.reference or Reference()).filled_from(Reference(doi=bare_doi(url), arxiv=bare_arxiv(url)))
        if (known.identifiers or known.authors) and (entry := self._library.find(known)):
            return entry.key
        namesakes = (entry.key for entry in self.entries if source.pages and entry.title == source.title)
        return next((key for key in namesakes if self.has_text_of(key, source)), None)

    def key_at(self, url: str | None) -> str | None:
        return (
            next((entry.key for entry in self.entries if entry.path == url and entry.has_text), None) if url else None
        )

    def key_of_file(self, path: Path) -> str | None:
        """The file may be a copy, as an upload is. Its name alone proves nothing."""
        for entry in self.entries:
            if entry.path == str(path):
                return entry.key
            if self._library and file_name(entry) == path.name and (original := self._library.original(entry.key)):
                with suppress(OSError):
                    if path.stat().st_size == len(original.data) and path.read_bytes() == original.data:
                        return entry.key
        return None

    def has_text_of(self, key: str, source: SourceText) -> bool:
        ours, theirs = (
            [word for page in each.pages for word in page.text.split()] for each in (self.text(key), source)
        )
        return ours == theirs

    def text(self, key: str) -> SourceText:
        """The whole of a document. Sections have no page numbers."""
        if key not in self._texts:
            pages: list[Page] = []
            if self._library and self.entry(key):
                reading = self._library.read(key)
                pages = reading.pages if reading.paged else [Page(page.text) for page in reading.pages]
            self._texts[key] = SourceText(0, LIBRARY + key, "", web=False, pages=pages)
        return self._texts[key]

    def source(self, entry: LibraryEntry, sources: Sources) -> SourceText:
        """The document as a numbered source of the run, with all of its text for quotes to be checked against."""
        source = sources.meet(LIBRARY + entry.key, entry.title)
        with source.reading:
            if not source.pages:
                sources.add_text(source, Document(entry.title, self.text(entry.key).pages))
        return source

    def viewed(self, key: str | None) -> list[int]:
        """The pages of a document that the model has looked at."""
        return list(dict.fromkeys(page for other, page, picture in self.pictures if other == key and picture.seen))

    def allowed(self, names: Sequence[str]) -> list[str]:
        """The keys of the documents that have these keys or tags, or an error if the run may draw on none of them."""
        keys = [entry.key for entry in self._library.select(names)] if self._library else []
        if not (allowed := [key for key in keys if not self.within or key in self.within]):
            raise InputError("That is not among the documents that the user chose. list_library shows those.")
        return allowed

    def chosen(self) -> list[LibraryEntry]:
        return [entry for key in self.within if (entry := self.entry(key))]

    @cached_property
    def entries(self) -> list[LibraryEntry]:
        return self._library.entries() if self._library else []


def file_name(entry: LibraryEntry) -> str:
    return PurePosixPath((entry.path or entry.key).removeprefix("upload:").replace("\\", "/")).name


def described(entry: LibraryEntry) -> str:
    names = [author.family for author in entry.authors]
    who = ", ".join(names[:_AUTHORS]) + " et al." * (len(names) > _AUTHORS)
    size = f"{entry.pages} pages" if entry.pages else "" if entry.has_text else "reference only"
    about = [
        who,
        entry.year,
        entry.venue and shortened(entry.venue, 60),
        size,
        entry.tags and f"tags: {', '.join(entry.tags)}",
    ]
    known = "; ".join(map(str, filter(None, about)))
    return f"{entry.key}: {shortened(entry.title, 200)}" + (f" ({known})" if known else "")
