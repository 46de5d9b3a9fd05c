"""Documents that an earlier version of the reader made, read again from their originals or their unchanged files."""

import time
from contextlib import suppress

from memoranda.documents import read as reader
from memoranda.documents.document import Original
from memoranda.errors import InputError, MemorandaError, StoreError
from memoranda.memory.importers.formats.document import imported
from memoranda.memory.importers.parsing.items import ImportedDocument
from memoranda.memory.library.annotations.taking import from_file
from memoranda.memory.library.card import Card, card_of
from memoranda.memory.library.contents import put_text
from memoranda.memory.library.places import bytes_at
from memoranda.memory.library.unchanged import Candidate
from memoranda.memory.library.uniting import save_united
from memoranda.memory.record.record import Record
from memoranda.memory.record.turns import draft
from memoranda.memory.types import Receipt, Turn
from memoranda.memory.vectors.vector_store import VectorStore

_BATCH_SECONDS = 0.5  # after which no further document is begun
_BATCH_DOCUMENTS = 4
_UNEMBEDDED = 1000  # passages
_BATCH_TURNS = 150  # a longer document waits for `index`, as does a scan


def read_a_batch(record: Record, vectors: VectorStore) -> int:
    """A few documents, in passing. Returns how many were read. A store that can't be written now can wait."""
    if not (sessions := waiting(record)):
        return 0
    # New passages have no vectors yet, so reading must not run far ahead of embedding.
    with suppress(MemorandaError):
        if not vectors.is_empty() and vectors.backlog() > _UNEMBEDDED:
            return 0
    done, deadline = 0, time.monotonic() + _BATCH_SECONDS
    with suppress(StoreError):
        if release := record.database.try_lock(f"reading {record.project}"):
            try:
                for session in sessions:
                    done += read_again(record, session)
                    if done == _BATCH_DOCUMENTS or time.monotonic() > deadline:
                        break
            finally:
                release()
    return done


def read_all(record: Record) -> int:
    """Also those that a batch passed over, since a disk may be back. Returns how many were read."""
    with record.read() as tx:
        cards = map(Card.model_validate_json, tx.library.all())
        sessions = [card.session for card in cards if is_outdated(card)]
    return sum(read_again(record, session, patient=True) for session in sessions)


def waiting(record: Record) -> list[str]:
    with record.read() as tx:
        return tx.library.read_before(reader.READER_VERSION)


def is_outdated(card: Card) -> bool:
    return card.form != "reference" and card.reader < reader.READER_VERSION


def read_again(record: Record, session: str, *, patient: bool = False) -> bool:
    """False if it has no file to read, or that can't be read. Then its text stays, and no batch tries again."""
    with record.read() as tx:
        if not (card := card_of(tx, session)):
            return False
        turns = tx.turns.of(session) if is_outdated(card) else []
        wanted = turns and (patient or len(turns) <= _BATCH_TURNS)
        original = tx.originals.of(session) if wanted else None
    document = _reading(card, turns, original, ocr=patient) if wanted else None
    drafts = [draft(entry) for entry in document.entries] if document else []
    with record.write() as tx:
        if card_of(tx, session) != card or (document and tx.turns.of(session) != turns):  # it changed meanwhile
            return False
        if document and (new := put_text(tx, card, document, drafts, Receipt(), again=False)):
            new.version = card.version or card.content
            new.places = {at: new.content if was == card.content else was for at, was in new.places.items()}
            new.name, new.path = card.name and new.name, card.path and new.path  # unless they were forgotten
            save_united(tx, new)
            from_file(tx, new, document, Receipt(), again=False)
            tx.originals.sweep()
            return True
        tx.library.set_reader(session, reader.READER_VERSION)
    return False


def _reading(card: Card, turns: list[Turn], original: Original | None, *, ocr: bool) -> ImportedDocument | None:
    data = original.data if original else None if card.foreign else bytes_at(card.path)
    if not data or (not original and card.file_hash and not Candidate(data).gave(card, turns)):
        return None
    place = card.path or card.name
    name = place if place.startswith(("http://", "https://")) else card.name or (original.name if original else "")
    try:
        document = reader.read_document(data, name, media_type=original.media_type if original else None, ocr=ocr)
    except InputError:
        return None
    if {*document.scanned} & {turn.checked.get("page") for turn in turns} and not card.partial:  # OCR had read them
        return None
    item = imported(document, name, place)
    item.original = original or item.original
    return item if original or Candidate(data).gave(card, turns, [entry.text for entry in item.entries]) else None
