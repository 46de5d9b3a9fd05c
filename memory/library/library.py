"""`Library`: listing, opening and correcting one project's documents."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NoReturn

from memoranda.documents import markdown
from memoranda.documents.document import Document, Original, Page
from memoranda.documents.reference import Reference, folded
from memoranda.errors import InputError, StoreError
from memoranda.memory.importers.formats.document import imported
from memoranda.memory.importers.parsing.items import ImportedReference
from memoranda.memory.library import corrections, rereading
from memoranda.memory.library.absence import set_aside
from memoranda.memory.library.annotations import stored, writing
from memoranda.memory.library.annotations.stored import Annotation
from memoranda.memory.library.card import Card, all_cards, cards_named, save, spelled_as_in_use, work_of
from memoranda.memory.library.contents import put_reference
from memoranda.memory.library.entry import LibraryEntry, Reading
from memoranda.memory.library.placing import cards_of_work
from memoranda.memory.library.shelving import Shelving
from memoranda.memory.library.uniting import save_united
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.record.turns import draft
from memoranda.memory.types import Receipt
from memoranda.text.clean import shortened

_RANGE = re.compile(r"(\d{1,9})(?:\s*([-–])\s*(\d{1,9})?)?")
_NOT_OF_A_LABEL = re.compile(r"\bet al\b\.?|,\s*pp?\.\s*\d[\d–-]*")


class Library:
    def __init__(self, record: Record) -> None:
        self._record = record

    def entries(self, query: str = "") -> list[LibraryEntry]:
        """By key. Each word of `query` must start a word of the key, title, authors, year, venue, ids or tags."""
        with self._record.read() as tx:
            cards = all_cards(tx)
        wanted = [word if not word.isascii() else f" {word}" for word in folded(query).split()]
        return [card.entry() for card in cards if not wanted or all(map(_described(card).__contains__, wanted))]

    def with_keys(self, keys: Sequence[str]) -> list[LibraryEntry]:
        """By key, without any that has gone."""
        with self._record.read() as tx:
            cards = cards_named(tx, *(f"key:{key.casefold()}" for key in keys))
        return [card.entry() for card in sorted(cards, key=lambda card: card.key.casefold())]

    def get(self, key: str) -> LibraryEntry:
        with self._record.read() as tx:
            return _card(tx, key).entry()

    def of_session(self, session: str) -> LibraryEntry | None:
        """The work that a citation points to, through merges and changes of key. None while it is removed."""
        with self._record.read() as tx:
            card = work_of(tx, session)
        return card.entry() if card else None

    def original(self, key: str) -> Original | None:
        """The file that it was read from. None for a bare reference, and once any of its text has been forgotten."""
        with self._record.read() as tx:
            return tx.originals.of(_card(tx, key).session)

    def remove(self, key: str) -> LibraryEntry:
        """Take a work out, with its text and its original. What was written about it stays."""
        with self._record.write() as tx:
            card = _card(tx, key)
            set_aside(tx, card, keep_corrections=False)
        return card.entry()

    def select(self, names: str | Iterable[str]) -> list[LibraryEntry]:
        """The documents that have these keys, tags or labels."""
        with self._record.read() as tx:
            cards = all_cards(tx)
        chosen: dict[str, Card] = {}
        for name in [names] if isinstance(names, str) else names:
            found = [card for card in cards if name.strip().casefold() in map(str.casefold, _names(card))]
            if not (found := found or _labelled(name, cards)):
                _unknown("key or tag", name, [name for card in cards for name in _names(card)], self._record.project)
            chosen |= {card.key: card for card in found}
        if not chosen:
            raise InputError("No document is chosen. Name a key or a tag: `memoranda library` lists them.")
        return [card.entry() for card in chosen.values()]

    def find(self, reference: Reference) -> LibraryEntry | None:
        """The entry for a work, by its DOI or arXiv id, or else by its title, author and year."""
        with self._record.read() as tx:
            return next((card.entry() for card in cards_of_work(tx, reference)), None)

    def read(self, key: str, pages: str | int | None = None) -> Reading:
        """`pages` is such as 3, "3-4" or "1,5-". With none, all are read. A page's text is Markdown."""
        with self._record.read() as tx:
            card = _card(tx, key)
        if rereading.is_outdated(card) and card.session in rereading.waiting(self._record):
            with suppress(StoreError):
                rereading.read_again(self._record, card.session)
        with self._record.read() as tx:
            card = _card(tx, card.key)
            turns = tx.turns.of(card.session)
        texts: dict[int, str] = {}
        for place, turn in enumerate(turns, 1):
            number = page if card.pages and isinstance(page := turn.details.get("page"), int) else place
            texts[number] = f"{texts[number]}\n\n{turn.text}" if number in texts else turn.text
        last = max(card.pages or 0, *texts)
        outline = card.outline if card.pages else [part for at in texts for part in markdown.headings(texts[at], at)]
        ranges = _ranges(str(pages or "1-") if pages != 0 else "0", last, card)
        chosen = [Page(texts[number], number) for number in sorted(texts) if any(number in span for span in ranges)]
        return Reading(card.entry(), chosen, outline, last, paged=card.pages is not None)

    def annotations(self, key: str | None = None) -> list[Annotation]:
        """The user's highlights and notes on a work, or on all, by page."""
        with self._record.read() as tx:
            cards = all_cards(tx) if key is None else [_card(tx, key)]
            found = [stored.annotation(turn, card) for card in cards for turn in stored.notes_on(tx, card.session)]
        return sorted(found, key=lambda note: (note.key.casefold(), note.page or 0))

    def annotate(self, key: str, text: str = "", passage: str = "", page: int | None = None) -> Annotation:
        """It isn't embedded yet."""
        with self._record.write() as tx:
            return writing.write(tx, _card(tx, key), text, passage, page)

    def edit(
        self, key: str, /, *, add_tags: Sequence[str] = (), remove_tags: Sequence[str] = (), **fields: Any
    ) -> LibraryEntry:
        """Correct any field of a reference, `key` or `tags`. None makes it unknown. No import undoes a correction."""
        with self._record.write() as tx:
            card = _card(tx, key)
            if "key" in fields:
                _rekey(tx, card, fields.pop("key"))
            if "tags" in fields:
                card.tags = spelled_as_in_use(tx, corrections.checked_tags(fields.pop("tags") or []))
            dropped = {tag.casefold() for tag in corrections.checked_tags(remove_tags)}
            card.tags = [tag for tag in card.tags if tag.casefold() not in dropped]
            card.tag(spelled_as_in_use(tx, corrections.checked_tags(add_tags)))
            values = {name: corrections.checked_field(name, value) for name, value in fields.items()}
            card.edited = replace(card.edited, **values)
            card.cleared = sorted({*card.cleared} - values.keys() | {name for name in values if not values[name]})
            if card.form == "reference":
                put_reference(tx, card, Receipt())
            save_united(tx, card)
            return card.entry()

    def save(self, reference: Reference, document: Document | None = None, *, tags: Sequence[str] = ()) -> LibraryEntry:
        """Add a work as a scholarly service describes it, with its text if that was read. It isn't embedded yet."""
        reference, shelving = Reference(**reference.known()), Shelving(Receipt(), corrections.checked_tags(tags))
        if not (reference.title or reference.identifiers):
            raise InputError("A reference needs a title, a DOI or an arXiv id.")
        address = reference.link or reference.title
        item = document and replace(imported(document, address, address), found=reference)
        drafts = [draft(entry) for entry in item.entries] if item else []
        with self._record.write() as tx:
            if item:
                card = shelving.add_document(tx, item, drafts)
                tx.originals.sweep()
            else:
                card = shelving.add_reference(tx, ImportedReference(reference, by_a_service=True))
        if card is None:
            raise InputError(f"{reference.label} was forgotten, so it stays out. `import --again` brings it back.")
        return card.entry()


def _card(tx: Transaction, key: str) -> Card:
    if found := cards_named(tx, f"key:{key.strip().casefold()}"):
        return found[0]
    cards = all_cards(tx)
    if not (found := _labelled(key, cards)):
        _unknown("key", key, [card.key for card in cards], tx.project)
    return found[0]


def _labelled(name: str, cards: list[Card]) -> list[Card]:
    """The one work that is shown as "Soler 2014", if any. "(Soler et al., 2014, p. 4)" is the same."""
    wanted = folded(_NOT_OF_A_LABEL.sub(" ", name[:200]))
    found = [card for card in cards if wanted and folded(card.entry().label) == wanted]
    found = [card for card in found if not card.companion] or found
    if len(found) > 1:
        keys = " or ".join(card.key for card in found[:5])
        raise InputError(f"{len(found)} documents are called {shortened(name, 100)!r}. Give its key: {keys}.")
    return found


def _rekey(tx: Transaction, card: Card, wanted: object) -> None:
    """The old key goes on working, until the user gives it to another document."""
    holders = [other for other in cards_named(tx, f"key:{wanted}".casefold()) if other.session != card.session]
    key = corrections.checked_key(wanted, {other.key.casefold() for other in holders})
    for other in holders:
        other.aliases = [alias for alias in other.aliases if alias.casefold() != key.casefold()]
        save(tx, other)
    card.key, card.aliases = key, [*card.aliases, card.key]


def _unknown(what: str, name: str, known: list[str], project: str) -> NoReturn:
    name = shortened(name, 100)
    started = [other for other in known if name and other.casefold().startswith(name.casefold())]
    near = list(dict.fromkeys(started + get_close_matches(name, known)))[:3]
    hint = f"Did you mean {' or '.join(near)}?" if near else "`memoranda library` lists them."
    raise InputError(f"No document of the project {project!r} has the {what} {name!r}. {hint}")


def _names(card: Card) -> list[str]:
    return [card.key, *card.aliases, *card.tags]


def _described(card: Card) -> str:
    entry = card.entry()
    parts = [*_names(card), entry.title, *entry.authors, entry.year, entry.venue, entry.doi, entry.arxiv, card.name]
    return " " + folded(" ".join(str(part) for part in parts if part))


def _ranges(pages: str, last: int, card: Card) -> list[range]:
    ranges = []
    for part in pages.split(","):
        found = _RANGE.fullmatch(part.strip())
        if not found or not 1 <= int(found[1]) <= int(found[3] or found[1]):
            raise InputError(f"Can't read {shortened(pages, 40)!r} as pages. Write them like 3, 3-4 or 1,5-.")
        if int(found[1]) > last:
            unit = "page" if card.pages else "section"
            raise InputError(f"{card.key} has {last} {unit}{'s' * (last != 1)}, so there is no {unit} {found[1]}.")
        ranges.append(range(int(found[1]), int(found[3] or (last if found[2] else found[1])) + 1))
    return ranges
