"""A document's turns: putting them in, replacing them, and keeping out what was forgotten."""

from dataclasses import replace

from memoranda.documents.reference import FIELDS, Reference
from memoranda.memory.importers.parsing.items import ImportedDocument
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.card import Card
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.turns import NewTurn, draft
from memoranda.memory.types import Entry, Receipt

_TELLING_LINE = 12  # characters


def text_tombstone(text: str) -> str:
    """By its words alone, so that what was forgotten stays out wherever its file moves."""
    return "t" + digest(text)


def field_tombstone(name: str, value: object) -> str:
    return "v" + digest(name, str(value))


def without_forgotten(tx: Transaction, reference: Reference) -> Reference:
    marks = {name: field_tombstone(name, getattr(reference, name)) for name in FIELDS}
    buried = tx.tombstones.among(set(marks.values()))
    return Reference(**{name: value for name, value in reference.known().items() if marks[name] not in buried})


def unforgotten(tx: Transaction, document: ImportedDocument, drafts: list[NewTurn], session: str) -> list[NewTurn]:
    buried = tx.tombstones.among([text_tombstone(new.text) for new in drafts])
    # Format 1 buried a turn by its id, and cut and mended text otherwise than is done now.
    former = {name: entry for home in {session, document.session} for name, entry in _by_id(home, document.raw).items()}
    erased = [former[name] for name in tx.tombstones.among(former.keys())]
    pages = {entry.details["page"] for entry in erased if entry.details}
    lines = {line for entry in erased if not entry.details for line in _lines(entry.text)}
    return [
        new
        for new in drafts
        if text_tombstone(new.text) not in buried
        and new.entry.details.get("page") not in pages
        and not (lines and lines & _lines(new.text))
    ]


def put_turns(tx: Transaction, card: Card, drafts: list[NewTurn], receipt: Receipt) -> None:
    """Make these the document's turns. That may remove its card, which the caller then saves."""
    ids = _by_id(card.session, [new.entry for new in drafts])
    stored = tx.turns.keys(card.session)
    if list(stored) == list(ids):
        receipt.already += len(ids)
        return
    if stored:
        tx.turns.remove(stored)
    named = [replace(new, id=name) for name, new in zip(ids, drafts, strict=True)]
    tx.turns.append(tx.sessions.open(card.session, "document"), named)
    receipt.sessions += not stored
    receipt.turns += len(ids)


def put_reference(tx: Transaction, card: Card, receipt: Receipt) -> None:
    """A bare reference is one turn, so that it is recalled and forgotten like any document."""
    known = card.reference()
    text = "\n\n".join(filter(None, [known.formatted() or card.key, known.abstract]))
    put_turns(tx, card, [draft(Entry(text, "document"))], receipt)


def _by_id(session: str, entries: list[Entry]) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    repeats: dict[str, int] = {}
    for entry in entries:
        parts = (entry.at and entry.at.timestamp(), entry.text, entry.details.get("page"))
        identity = digest(session, None, entry.role, *parts, *filter(None, [entry.heading, entry.mark]))
        repeats[identity] = repeats.get(identity, 0) + 1
        found[digest(identity, repeats[identity])] = entry
    return found


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if len(line) >= _TELLING_LINE} or {text.strip()}
