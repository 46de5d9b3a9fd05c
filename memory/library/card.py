"""All that is stored about a document beside its text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, Field

from memoranda.documents.document import Heading
from memoranda.documents.read import READER_VERSION
from memoranda.documents.reference import FIELDS, Reference, citation_key
from memoranda.memory.importers.parsing.items import ImportedReference
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.library.sameness import squeezed
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.sql import NO_LIMIT

# A web page is only a paper's stand-in until its PDF comes. A note is the user's own, whatever paper it is about.
# A paper is a file of another format that gives its own DOI, such as JATS.
Form = Literal["reference", "page", "pdf", "paper", "note"]
LAYERS = ("edited", "listed", "found", "read")

KEY = re.compile(r"""[^\s,{}()"'#%=\\~@]{1,100}""")  # what BibTeX allows
# Stored hashes are of these fields, so the list must not change.
_LISTED = "title authors year venue doi arxiv url abstract volume issue page_range publisher type".split()  # noqa: SIM905


class Card(BaseModel):
    session: str
    former_sessions: list[str] = Field(default_factory=list)  # of entries that were merged into it
    key: str = ""
    aliases: list[str] = Field(default_factory=list)  # its former keys, and those that reference files gave it later
    tags: list[str] = Field(default_factory=list)

    # Each field comes from the first of these that knows it. They are kept apart so that one can change alone.
    edited: Reference = Reference()
    listed: Reference = Reference()  # by a reference file
    found: Reference = Reference()  # by a scholarly service
    read: Reference = Reference()  # from the document
    cleared: list[str] = Field(default_factory=list)  # fields that the user set to unknown
    # A hash of each entry of a reference file that was taken in, by its key's hash.
    listings: dict[str, str] = Field(default_factory=dict)
    listed_in: list[str] | None = None  # the places of those files. Format 2 didn't record them

    form: Form = "reference"
    name: str = ""  # its title if it states none
    content: str = ""  # a hash of its text
    version: str = ""  # its `content` when the text came in, if a later reader has changed that
    file_hash: str = ""
    reader: int = 0  # the version that read its text
    partial: bool = False  # it has scanned pages that were not read
    companion: bool = False  # a supplement or an erratum, which prints its paper's title and DOI
    foreign: bool = False  # an export named its paths, so they are never opened
    # Each path or URL that holds it, with the `content` of the version there.
    places: dict[str, str] = Field(default_factory=dict)
    path: str | None = None  # where its text was read
    pages: int | None = None
    outline: list[Heading] = Field(default_factory=list)
    adopted: bool = False  # made from stored text alone

    def reference(self) -> Reference:
        known = self.edited
        for layer in (self.listed, self.found, self.read):
            known = known.filled_from(layer)
        cleared = {name: getattr(Reference, name) for name in self.cleared if name in FIELDS}
        return replace(known, **cleared) if cleared else known

    def accounts(self) -> tuple[Reference, Reference]:
        """With the user's corrections, and without, so that it is known again after an edit."""
        return self.reference(), self.listed.filled_from(self.found).filled_from(self.read)

    def entry(self) -> LibraryEntry:
        known = self.reference()
        fields = known.known()
        fields["title"] = known.title or self.name or known.link or self.key
        return LibraryEntry(
            **fields,
            key=self.key,
            session=self.session,
            tags=tuple(self.tags),
            pages=self.pages,
            path=self.path if self.path in self.places else None,
            has_text=self.form != "reference",
            version="" if self.form == "reference" else self.version or self.content,
        )

    def names(self) -> Iterator[str]:
        yield from (f"key:{key.casefold()}" for key in (self.key, *self.aliases))
        yield from (f"session:{session}" for session in self.former_sessions)
        yield from (f"tag:{tag.casefold()}" for tag in self.tags)
        yield from (f"place:{place}" for place in self.places)
        yield from (
            f"content:{content}" for content in (self.content, self.file_hash, *self.places.values()) if content
        )
        yield from (name for place, content in self.places.items() for name in filed_names(content, place))
        if self.form != "reference" and not self.file_hash:
            yield unhashed_name(self.pages, self.name)
        yield from (f"listed:{place}" for place in self.listed_in or ())
        yield from (f"slot:{slot}" for slot in self.listings)
        yield from (f"listing:{listing}" for listing in self.listings.values())
        for known in {id(each): each for each in (*self.accounts(), self.read)}.values():
            yield from work_names(known)

    def tag(self, tags: list[str]) -> None:
        self.tags = list({tag.casefold(): tag for tag in [*self.tags, *tags, *self.tags]}.values())


def work_names(reference: Reference) -> Iterator[str]:
    yield from reference.identifiers
    if title := squeezed(reference.title):
        yield f"title:{title}"


def filed_names(content: str, place: str) -> list[str]:
    """With its folder's name and without. They find a moved text among any number that say the same."""
    return [f"filed:{content}:{'/'.join(PurePosixPath(place).parts[-depth:])}" for depth in (2, 1)]


def unhashed_name(pages: int | None, name: str) -> str:
    """What finds a card of format 1 or 2 that has no hash of its file."""
    return f"unhashed:{pages or name}"


@lru_cache(16)
def listing_of(reference: Reference) -> str:
    return "l" + digest({name: str(value) for name in _LISTED if (value := getattr(reference, name))})


def slot_of(listed: ImportedReference) -> str:
    return slot_named(listed.id) if listed.id else digest(listed.key or listing_of(listed.reference))


def slot_named(id: str) -> str:
    return digest("id", id)


def mark(kind: str, *parts: object) -> str:
    """What a removed or pruned work is known again by."""
    return digest(kind, *parts)


def all_cards(tx: Transaction) -> list[Card]:
    return sorted(map(Card.model_validate_json, tx.library.all()), key=lambda card: card.key.casefold())


def cards_named(tx: Transaction, *names: str, most: int = NO_LIMIT) -> list[Card]:
    return [Card.model_validate_json(data) for data in tx.library.named(names, most)]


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
        stem = citation_key(replace(known, title=known.title or PurePosixPath(card.name).stem))
        stem += "-supplement" if card.companion and known.authors else ""
        keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        card.key = next(key for key in keys if key not in taken and not tx.absent.marked([mark("key", key)]))
    card.aliases = [key for key in dict.fromkeys(card.aliases) if key != card.key and key not in taken]
    entry = card.entry()
    data = card.model_dump_json(exclude_defaults=True)
    tx.library.put(
        card.session,
        card.key,
        entry.label,
        data,
        set(card.names()),
        READER_VERSION if card.form == "reference" else card.reader,
    )
    tx.sessions.describe(card.session, entry.title, card.path or entry.link)


def spelled_as_in_use(tx: Transaction, tags: list[str]) -> list[str]:
    """ "my review" and "My Review" are one tag."""
    names = {tag: f"tag:{tag.casefold()}" for tag in tags}
    used = {
        tag.casefold(): tag for name in names.values() for card in cards_named(tx, name, most=1) for tag in card.tags
    }
    return [used.get(tag.casefold(), tag) for tag in tags]


class TakenKeys:
    """Those of other documents, whatever their case."""

    def __init__(self, tx: Transaction, card: Card) -> None:
        self._tx, self._card = tx, card

    def __contains__(self, key: object) -> bool:
        return any(other.session != self._card.session for other in cards_named(self._tx, f"key:{key}".casefold()))
