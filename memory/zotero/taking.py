"""One item of Zotero into the library: its files, its reference, its tags and its notes."""

from dataclasses import dataclass, field, replace

from memoranda.documents.document import Note
from memoranda.memory.importers.parsing.items import ImportedDocument, ImportedReference
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.annotations import taking as notes
from memoranda.memory.library.annotations.stored import ZOTERO
from memoranda.memory.library.card import Card, save, spelled_as_in_use, work_of
from memoranda.memory.library.shelving import Shelving
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.turns import NewTurn
from memoranda.memory.zotero.items import Family
from memoranda.memory.zotero.seen import Seen
from memoranda.memory.zotero.tree import as_tags

_NO_WORK = "zotero"  # stands for the work of a note that has none


@dataclass
class Arrival:
    family: Family
    seen: Seen  # as it is to be stored
    folders: list[str]  # the tags of its collections
    documents: dict[str, tuple[ImportedDocument, list[NewTurn]]] = field(default_factory=dict)  # those that changed
    notes: dict[str, Note] = field(default_factory=dict)


def take(tx: Transaction, shelving: Shelving, arrival: Arrival) -> list[Card]:
    """Returns the cards that it is on. The caller saves what was `seen`."""
    top, seen, places = arrival.family.top, arrival.seen, []
    if top.is_note:
        _take_notes(tx, shelving, Card(session=_NO_WORK), seen, arrival.notes)
        return []
    for key, (document, drafts) in arrival.documents.items():
        if card := shelving.add_document(tx, document, drafts):
            seen.files[key].session = card.session
            places.append(document.url or "")
    if arrival.documents and not places and not seen.work:  # it was forgotten before it came from Zotero
        seen.work = digest(seen.id)
        return []
    card = None
    if top.itemType != "attachment":
        reference, citation_key = top.listing()
        if not (reference.title or reference.identifiers or places or seen.work):
            shelving.receipt.skip(f"Zotero's item {top.key}", "it has no title, DOI or file")
            return []
        card = shelving.add_reference(
            tx, ImportedReference(reference, citation_key, places, source=seen.source, id=seen.id)
        )
    files = {key: own for key, file in seen.files.items() if file.session and (own := work_of(tx, file.session))}
    if not (card := card or next(iter(files.values()), None)):
        return []
    seen.work, cards = card.session, {each.session: each for each in (card, *files.values())}

    _retag(tx, list(cards.values()), seen, arrival)
    marking = {item.key: files.get(str(item.parentItem), card).session for item in arrival.family.members}
    for session, own in cards.items():
        _take_notes(
            tx, shelving, own, seen, {key: note for key, note in arrival.notes.items() if marking[key] == session}
        )
    return list(cards.values())


def _take_notes(tx: Transaction, shelving: Shelving, card: Card, seen: Seen, by_key: dict[str, Note]) -> None:
    if by_key:
        paged = card.form in ("pdf", "reference")
        named = {seen.id_of(key): note if paged else replace(note, page=None) for key, note in by_key.items()}
        notes.take(tx, card, named, ZOTERO, shelving.receipt, again=shelving.again)


def _retag(tx: Transaction, cards: list[Card], seen: Seen, arrival: Arrival) -> None:
    """Only what has changed there changes here, so a tag that the user added or removed stays so."""
    tags = as_tags([*(each.tag for each in arrival.family.top.tags if not each.type), *arrival.folders])
    given = {digest(tag.casefold()): tag for tag in tags}
    had = {digest(tag.casefold()) for tag in cards[0].tags}
    lost = {name for name, only_there in seen.tags.items() if only_there and name not in given}
    kept = [tag for name, tag in given.items() if name not in seen.tags or name in had]
    for card in cards:
        before = list(card.tags)
        card.tags = [tag for tag in card.tags if digest(tag.casefold()) not in lost]
        card.tag(spelled_as_in_use(tx, kept))
        if card.tags != before:
            save(tx, card)
    seen.tags = {name: seen.tags.get(name, name not in had) for name in given}
