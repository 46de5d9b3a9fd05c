"""Originals in `forget`, export and import."""

import base64
from collections.abc import Collection, Iterator
from typing import Any

from pydantic import Base64Bytes, BaseModel, Field, NonNegativeInt

from memoranda.documents.document import Original
from memoranda.errors import InputError
from memoranda.memory.files.contents import texts_in
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.library.annotations.keeper import notes_going
from memoranda.memory.library.annotations.stored import FILE, origin_of
from memoranda.memory.library.card import Card, card_of
from memoranda.memory.library.contents import original_tombstone
from memoranda.memory.library.forgotten.keeper import bury_phrase
from memoranda.memory.record.originals import StoredOriginal, hash_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.sql import PART_BYTES
from memoranda.memory.types import Held
from memoranda.text.jsonable import plain, strings_in


class OriginalLine(BaseModel):
    session: str
    hash: str
    name: str = Field(max_length=1000)
    media_type: str = Field(pattern=r"^[A-Za-z0-9.+-]{1,100}/[A-Za-z0-9.+-]{1,100}(; charset=[A-Za-z0-9_.:-]{1,40})?$")
    size: NonNegativeInt
    text_hash: str  # of the document's text. If that has changed since, the file may hold what was forgotten
    part: NonNegativeInt = 0
    data: Base64Bytes


class OriginalKeeper(Keeper):
    """It must come before the keeper that takes forgotten text off the cards."""

    line_type = "original"

    def __init__(self) -> None:
        self._arriving: tuple[str, str, str] | None = None
        self._parts = bytearray()

    def find(self, tx: Transaction, going: Going) -> Iterator[Held]:
        cards = (
            {card.session: card for card in map(Card.model_validate_json, tx.library.all())} if going.matching else {}
        )
        noted = {  # the notes that go, which a file itself holds
            work: [note.id for note in notes if origin_of(note).startswith(FILE)]
            for work, notes in notes_going(tx, going).items()
        }
        losing = dict.fromkeys([*going.losing, *filter(noted.get, noted)])
        for one in tx.originals.all() if going.matching else filter(None, map(tx.originals.find, losing)):
            if one.session not in losing and not _says(tx, one, cards.get(one.session), going):
                continue
            card = card_of(tx, one.session)
            follows = tuple(turn for turn in tx.turns.keys(one.session) if turn in going.turns or turn in going.cut)
            yield Held(
                "original",
                _held_id(one),
                f"{card.entry().label} ({one.name})" if card and card.reference().authors else one.name,
                follows=(*follows, *noted.get(one.session, ())),
            )

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        """One whose document loses any text goes, whatever the user unticked."""
        gone = [one for one in tx.originals.all() if one.session in going.losing or _held_id(one) in ids]
        for one in gone:
            if going.phrase and one.session not in going.losing and (card := card_of(tx, one.session)):
                bury_phrase(tx, card, going)
        if gone:
            tx.tombstones.add(original_tombstone(one.hash) for one in gone)
            tx.originals.remove([one.session for one in gone])
            tx.originals.sweep()

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        for stored in tx.originals.all():
            if original := tx.originals.of(stored.session):
                about = stored._asdict() | {"text_hash": _text_hash(tx, stored.session)}
                for number, at in enumerate(range(0, stored.size, PART_BYTES)):
                    yield about | {
                        "part": number,
                        "data": base64.b64encode(original.data[at : at + PART_BYTES]).decode(),
                    }

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        """A file's parts come in order, and are held until the last: only its bytes can show that it is that file."""
        given = OriginalLine(**line)
        file = (tx.project, given.session, given.hash)
        if given.part == 0:
            self._arriving, self._parts = file, bytearray()
        if self._arriving != file:
            return
        self._parts += given.data
        if len(self._parts) < given.size <= size_limits.RECORD_BYTES:
            return
        data, self._arriving, self._parts = bytes(self._parts), None, bytearray()
        if given.size > size_limits.RECORD_BYTES:
            raise InputError(f"the file {given.name} is {size_limits.too_large()}")
        if hash_of(data) != given.hash:
            raise InputError(f"the file {given.name} is damaged, so only its text is kept")
        card = card_of(tx, given.session)
        if (
            not card
            or not card.file_hash
            or not given.hash.startswith(card.file_hash)
            or tx.originals.has(card.session)
        ):
            return
        if given.text_hash == _text_hash(tx, card.session) and not tx.tombstones.among(
            [original_tombstone(given.hash)]
        ):
            tx.originals.put(card.session, Original(data, given.name, given.media_type))


def _says(tx: Transaction, stored: StoredOriginal, card: Card | None, going: Going) -> bool:
    """Whether the file holds the text where the stored text doesn't: in its name, front matter, comments or markup.

    Of a PDF only what was read from it is searched, since opening each would take as long as importing them.
    """
    read = card.read if card else None
    said = [stored.name, *(strings_in([plain(read), [str(author) for author in read.authors]]) if read else ())]
    said += (heading.title for heading in (card.outline if card else ()))
    if any(map(going.holds, said)):
        return True
    original = None if stored.media_type == "application/pdf" else tx.originals.of(stored.session)
    return original is not None and any(map(going.holds, texts_in(original.data)))


def _held_id(stored: StoredOriginal) -> str:
    return f"original-{stored.session}"


def _text_hash(tx: Transaction, session: str) -> str:
    return digest([turn.text for turn in tx.turns.of(session)])
