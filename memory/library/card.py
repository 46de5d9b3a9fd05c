"""All that is stored about a document beside its text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel

from memoranda.documents.document import Heading
from memoranda.documents.reference import FIELDS, Reference, citation_key, folded
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.record.record import Transaction

# A web page is only a paper's stand-in until its PDF comes. A note is the user's own, whatever paper it is about.
Form = Literal["reference", "page", "pdf", "note"]
LAYERS = ("edited", "listed", "found", "read")

KEY = re.compile(r"""[^\s,{}()"'#%=\\~@]{1,100}""")  # what BibTeX allows


class Card(BaseModel):
    session: str
    former_sessions: list[str] = []  # of entries that were merged into it
    key: str = ""
    aliases: list[str] = []  # keys that reference files gave it later
    tags: list[str] = []

    # Each field comes from the first of these that knows it. They are kept apart so that one can change alone.
    edited: Reference = Reference()
    listed: Reference = Reference()  # by a reference file
    found: Reference = Reference()  # by a scholarly service
    read: Reference = Reference()  # from the document
    cleared: list[str] = []  # fields that the user set to unknown
    listings: dict[str, str] = {}  # a hash of each entry of a reference file that was taken in, by its key's hash

    form: Form = "reference"
    name: str = ""  # its title if it states none
    content: str = ""  # a hash of its text
    version: str = ""  # its `content` when the text came in, if a later reader has changed that
    file_hash: str = ""  # of a PDF that need not be read again
    places: dict[str, str] = {}  # each path or URL that holds it, with the `content` of the version there
    path: str | None = None  # where its text was read
    pages: int | None = None
    outline: list[Heading] = []
    adopted: bool = False  # made from stored text alone, so its file should be read anew
    longest_page: str = (
        ""  # of an adopted PDF, as a hash: its `content` differs from its file's if pages were forgotten
    )

    def reference(self) -> Reference:
        known = self.edited
        for layer in (self.listed, self.found, self.read):
            known = known.filled_from(layer)
        return replace(known, **{name: getattr(Reference, name) for name in self.cleared if name in FIELDS})

    def entry(self) -> LibraryEntry:
        known = self.reference()
        return LibraryEntry(
            **replace(known, title=known.title or self.name or known.link or self.key).known(),
            key=self.key,
            session=self.session,
            tags=tuple(self.tags),
            pages=self.pages,
            path=self.path if self.path in self.places else None,
            has_text=self.form != "reference",
            version=self.version or self.content,
        )

    def names(self) -> Iterator[str]:
        yield from (f"key:{key.casefold()}" for key in (self.key, *self.aliases))
        yield from (f"session:{session}" for session in self.former_sessions)
        yield from (f"place:{place}" for place in self.places)
        yield from (
            f"content:{content}" for content in (self.content, self.file_hash, *self.places.values()) if content
        )
        yield from [f"page:{self.longest_page}"] * bool(self.longest_page)
        yield from (f"listing:{listing}" for listing in self.listings.values())
        yield from work_names(self.reference())
        yield from work_names(self.read.filled_from(self.listed))  # so that it is known again after an edit

    def tag(self, tags: list[str]) -> None:
        self.tags = list({tag.casefold(): tag for tag in [*self.tags, *tags, *self.tags]}.values())


def work_names(reference: Reference) -> Iterator[str]:
    yield from reference.identifiers
    if title := squeezed(reference.title):
        yield f"title:{title}"


def squeezed(text: str) -> str:
    return folded(text).replace(" ", "")


def all_cards(tx: Transaction) -> list[Card]:
    return sorted(map(Card.model_validate_json, tx.library.all()), key=lambda card: card.key.casefold())


def cards_named(tx: Transaction, *names: str) -> list[Card]:
    return [Card.model_validate_json(data) for data in tx.library.named(names)]


def card_of(tx: Transaction, session: str) -> Card | None:
    data = tx.library.of(session)
    return Card.model_validate_json(data) if data else None


def work_of(tx: Transaction, session: str) -> Card | None:
    """The work that a citation of this session points to, though it has since been merged into another."""
    return card_of(tx, session) or next(iter(cards_named(tx, f"session:{session}")), None)


def save(tx: Transaction, card: Card) -> None:
    """Its session must have a turn. It gets a key if it has none, or one that another document has."""
    taken = TakenKeys(tx, card)
    if not KEY.fullmatch(card.key) or card.key in taken:
        known = card.reference()
        card.key = citation_key(replace(known, title=known.title or PurePosixPath(card.name).stem), taken)
    card.aliases = [key for key in dict.fromkeys(card.aliases) if key != card.key and key not in taken]
    entry = card.entry()
    tx.library.put(card.session, card.key, entry.label, card.model_dump_json(exclude_defaults=True), set(card.names()))
    if session := tx.sessions.find(card.session):
        tx.sessions.save(session._replace(title=entry.title, url=card.path or entry.link))


class TakenKeys:
    """Those of other documents, whatever their case."""

    def __init__(self, tx: Transaction, card: Card) -> None:
        self._tx, self._card = tx, card

    def __contains__(self, key: object) -> bool:
        return any(other.session != self._card.session for other in cards_named(self._tx, f"key:{key}".casefold()))
