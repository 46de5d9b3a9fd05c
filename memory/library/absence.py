"""Works that were removed or pruned. What was written about them stays, and points to them again if they return."""

from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel

from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.library.annotations.stored import leave
from memoranda.memory.library.card import Card, cards_named, listing_of, mark
from memoranda.memory.library.places import is_upload
from memoranda.memory.library.placing import LONG_TEXT
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Held
from memoranda.text.jsonable import strings_in

_THE_USERS = {"key", "aliases", "tags", "edited", "cleared", "found"}


class Absent(BaseModel):
    card: Card  # its sessions and, if it was only pruned, what the user gave it
    marks: list[str]

    def save(self, tx: Transaction) -> None:
        sessions = (mark("session", name) for name in (self.card.session, *self.card.former_sessions))
        key = [mark("key", self.card.key)] if self.card.key else []
        tx.absent.put(self.card.session, self.model_dump_json(exclude_defaults=True), [*self.marks, *sessions, *key])


def set_aside(tx: Transaction, card: Card, *, keep_corrections: bool) -> None:
    """Take a work out of the library. Only hashes of its text and places are kept."""
    length = sum(len(turn.text) for turn in tx.turns.of(card.session))
    kept = Card(**card.model_dump(include={"session", "former_sessions", *(_THE_USERS if keep_corrections else ())}))
    marks = [*text_marks(card, length), *place_marks(card), *listing_marks(card)]
    Absent(card=kept, marks=marks).save(tx)
    leave(tx, card)
    tx.turns.remove(tx.turns.keys(card.session))
    tx.originals.sweep()


def text_marks(card: Card, length: int) -> list[str]:
    """A short note is known by its name too."""
    name = PurePosixPath(card.name).name if card.form == "note" and length < LONG_TEXT else ""
    return [mark("text", content, name) for content in (card.content, card.file_hash) if content]


def place_marks(card: Card) -> list[str]:
    """It may have been edited meanwhile. Another paper may have been saved under its name."""
    about = (card.read.title, card.companion) if card.form == "pdf" else ()
    return [mark("place", place, *about) for place in card.places if not is_upload(place)]


def listing_marks(card: Card) -> list[str]:
    found = [listing_of(card.found)] if card.found.title else []
    return [mark("listing", listing) for listing in (*card.listings.values(), *found)]


def returning(tx: Transaction, marks: Collection[str]) -> list[Card]:
    return [Absent.model_validate_json(data).card for data in tx.absent.marked(marks)]


def is_reserved(tx: Transaction, session: str) -> bool:
    """Whether citations may point to this session, so that no other work may have it."""
    if tx.sessions.find(session) or cards_named(tx, f"session:{session}"):
        return True
    return tx.absent.exist() and bool(tx.absent.marked([mark("session", session)]))


class AbsenceKeeper(Keeper):
    line_type = "absent"

    def find(self, tx: Transaction, going: Going) -> Iterator[Held]:
        for absent in _all(tx) if going.matching else ():
            card = absent.card
            texts = [*strings_in(card.model_dump(mode="json", include=_THE_USERS)), *map(str, card.reference().authors)]
            if any(map(going.holds, texts)):
                yield Held(
                    "library entry", _held_id(absent), f"the corrections and tags of {card.key}, which was pruned"
                )

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        for absent in _all(tx) if ids else ():
            if _held_id(absent) in ids:
                absent.card = Card(session=absent.card.session, former_sessions=absent.card.former_sessions)
                absent.save(tx)

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        return (absent.model_dump(mode="json", exclude_defaults=True) for absent in _all(tx))

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        absent = Absent.model_validate(line)
        if not is_reserved(tx, absent.card.session):
            absent.card = Card(**absent.card.model_dump(include={"session", "former_sessions", *_THE_USERS}))
            absent.save(tx)


def _all(tx: Transaction) -> Iterator[Absent]:
    return map(Absent.model_validate_json, tx.absent.all())


def _held_id(absent: Absent) -> str:
    return f"pruned-{absent.card.session}"
