"""A document's turns and original: putting them in, and keeping out what was forgotten."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import PurePosixPath

from memoranda.documents.read import READER_VERSION
from memoranda.documents.reference import Reference
from memoranda.memory.files.contents import texts_in
from memoranda.memory.importers.parsing.items import ImportedDocument
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library import forgotten
from memoranda.memory.library.card import Card
from memoranda.memory.record.passages import KEYWORDS
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.turns import NewTurn, draft
from memoranda.memory.types import Entry, Receipt
from memoranda.text.clean import storable

_KEYWORD_CHARACTERS = 2000


def field_tombstone(name: str, value: object) -> str:
    return "v" + digest(name, str(value))


def original_tombstone(file_hash: str) -> str:
    return "o" + file_hash[:32]


def without_forgotten(tx: Transaction, reference: Reference) -> Reference:
    marks = {name: field_tombstone(name, value) for name, value in reference.known().items()}
    if not (buried := tx.tombstones.among(set(marks.values()))):
        return reference
    return Reference(**{name: value for name, value in reference.known().items() if marks[name] not in buried})


def put_text(
    tx: Transaction, card: Card, document: ImportedDocument, drafts: list[NewTurn], receipt: Receipt, *, again: bool
) -> Card | None:
    """Make this the card's text. Returns the card for the caller to save, or None if all of it was forgotten."""
    kept_before = (stored := tx.originals.find(card.session)) and stored.hash.startswith(document.file_hash)
    if again:
        forgotten.taken_back(tx, document, card.session)
        put_turns(tx, card, drafts, receipt)
        card, whole = described(card, document), True
    else:
        left = forgotten.unforgotten(tx, document, card.session)
        receipt.forgotten += left.taken
        if not left.entries:
            return None
        drafted = {id(new.entry): new for new in drafts}
        put_turns(tx, card, [drafted.get(id(entry)) or draft(entry) for entry in left.entries], receipt)
        whole_card = described(card, document)
        card = left.cleared(_without_forgotten_fields(tx, whole_card))
        buried = not kept_before and tx.tombstones.among([original_tombstone(document.file_hash)])
        whole = not (left.taken or buried) and card == whole_card
        if whole and left.phrases and document.original:  # they may be in its comments or markup
            whole = not any(map(left.holds, texts_in(document.original.data)))
    if whole and document.original:
        tx.originals.put(card.session, document.original)
    else:
        tx.originals.remove([card.session])
        tx.tombstones.add([original_tombstone(document.file_hash)] if document.original else [])
    return card


def put_turns(tx: Transaction, card: Card, drafts: list[NewTurn], receipt: Receipt) -> None:
    """Make these the document's turns. That may remove its card, which the caller then saves, and its original."""
    ids = _ids(card.session, [new.entry for new in drafts])
    stored = tx.turns.keys(card.session)
    if list(stored) == ids and [turn.text for turn in tx.turns.of(card.session)] == [new.text for new in drafts]:
        receipt.already += len(ids)
        return
    named = [replace(new, id=name) for name, new in zip(ids, drafts, strict=True)]
    with tx.turns.keeping_vectors(card.session) if stored else nullcontext():
        if stored:
            tx.turns.remove(stored)
        tx.turns.append(tx.sessions.open(card.session, "document"), named)
    receipt.sessions += not stored
    receipt.turns += len(ids)


def put_reference(tx: Transaction, card: Card, receipt: Receipt) -> None:
    """A bare reference is one turn, so that it is recalled and forgotten like any document."""
    known = card.reference()
    keywords = KEYWORDS + "; ".join(known.keywords) if known.keywords else None
    text = "\n\n".join(filter(None, [known.formatted() or card.key, known.abstract, keywords]))
    put_turns(tx, card, [NewTurn("", Entry(text, "document"), storable(text), None, {})], receipt)


def put_keywords(tx: Transaction, card: Card) -> None:
    """A document's text is its file's. So its keywords go into its first heading, which is searched with it."""
    keywords = "; ".join(card.reference().keywords)[:_KEYWORD_CHARACTERS].replace("|", " ")
    for first in tx.turns.with_ids(list(tx.turns.keys(card.session))[:1]):
        own = first.heading.partition(KEYWORDS)[0].removesuffix(". ")
        if (heading := ". ".join(filter(None, [own, keywords and KEYWORDS + keywords]))) != first.heading:
            tx.turns.retext([replace(first, heading=heading)])


def described(card: Card, document: ImportedDocument) -> Card:
    card = card.model_copy()
    card.read, card.outline, card.pages = document.reference, document.outline, document.page_count
    card.name, card.path = PurePosixPath(document.file).name or document.title, document.url
    card.form, card.content, card.file_hash = document.form, document.content, document.file_hash
    card.partial, card.companion = document.partial, document.companion
    card.reader, card.adopted = READER_VERSION, False
    return card


def _without_forgotten_fields(tx: Transaction, card: Card) -> Card:
    marks = {part: field_tombstone("heading", part.title) for part in card.outline}
    buried = tx.tombstones.among(set(marks.values()))
    outline = [part for part in card.outline if marks[part] not in buried]
    return card.model_copy(update={"read": without_forgotten(tx, card.read), "outline": outline})


def _ids(session: str, entries: list[Entry]) -> list[str]:
    ids: list[str] = []
    repeats: dict[str, int] = {}
    for entry in entries:
        parts = (entry.at and entry.at.timestamp(), entry.text, entry.details.get("page"))
        identity = digest(session, None, entry.role, *parts, *filter(None, [entry.heading, entry.mark]))
        repeats[identity] = repeats.get(identity, 0) + 1
        ids.append(digest(identity, repeats[identity]))
    return ids
