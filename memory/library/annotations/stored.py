"""How a note is stored, and how it follows its work."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from memoranda.documents.document import Note
from memoranda.memory.library.card import Card
from memoranda.memory.library.forgotten.prints import letters_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.turns import draft
from memoranda.memory.types import NOTES_ON, Entry, Turn

Origin = Literal["here", "file", "reference", "zotero"]
# The detail `origin` is one of these letters and a hash of the file, entry or item.
FILE, REFERENCE, ZOTERO = "f", "r", "z"
_ORIGINS: dict[str, Origin] = {FILE: "file", REFERENCE: "reference", ZOTERO: "zotero"}
_TITLE = "Highlights and notes"


@dataclass(frozen=True)
class Annotation:
    """A highlight, a note, or both."""

    id: str
    key: str  # of its work
    label: str
    page: int | None
    passage: str  # the work's words that are marked
    text: str  # the user's own
    at: datetime | None
    author: str  # as the file names them, else "user"
    origin: Origin


def annotation(turn: Turn, card: Card) -> Annotation:
    passage, text = parts_of(turn)
    about = (turn.id, card.key, card.entry().label, turn.checked.get("page"))
    return Annotation(*about, passage, text, turn.at, turn.speaker, _ORIGINS.get(origin_of(turn)[:1], "here"))


def notes_on(tx: Transaction, work: str) -> list[Turn]:
    return tx.turns.of(NOTES_ON + work)


def text_of(note: Note) -> str:
    """What is marked stands on the first line, in quotation marks."""
    passage = " ".join(note.passage.split())
    return "\n\n".join(filter(None, [passage and f"“{passage}”", note.text.strip()]))


def parts_of(turn: Turn) -> tuple[str, str]:
    """The marked passage, and the user's own words."""
    if not turn.checked.get("marked"):
        return "", turn.text
    passage, _, text = turn.text.partition("\n")
    return passage[1:-1], text.strip()


def origin_of(turn: Turn) -> str:
    return turn.checked.get("origin", "")


def gist(text: str, page: int | None) -> tuple[str, int | None]:
    """Two notes on a work with the same gist are one, though programs space and wrap them in their own ways."""
    return "".join(text.split()), page


def add(tx: Transaction, work: str, notes: dict[str, Note], origin: str = "") -> None:
    """`notes` go by the ids that they are to have."""
    drafts = []
    for name, note in notes.items():
        details = {"page": note.page, "marked": bool(note.passage.strip()), "origin": origin}
        known = {detail: value for detail, value in details.items() if value}
        drafts.append(draft(Entry(text_of(note), "user", note.author[:100], note.at, details=known, mark=""), name))
    if drafts:
        tx.turns.append(tx.sessions.open(NOTES_ON + work, "note", _TITLE), drafts)


def remove(tx: Transaction, ids: Collection[str]) -> None:
    if ids:
        tx.turns.remove(ids)


def join(tx: Transaction, card: Card, other: str) -> None:
    """`card` takes the notes on the work whose session was `other`: it was merged into it, or is back."""
    if not (theirs := notes_on(tx, other)):
        return
    tx.turns.set_caveat([turn.id for turn in theirs], None)
    if other != card.session:
        ours = {gist(turn.text, turn.checked.get("page")) for turn in notes_on(tx, card.session)}
        remove(tx, [turn.id for turn in theirs if gist(turn.text, turn.checked.get("page")) in ours])
    tx.turns.move(NOTES_ON + other, tx.sessions.open(NOTES_ON + card.session, "note", _TITLE))


def leave(tx: Transaction, card: Card) -> None:
    """Its notes outlast a work that is removed, and say what they were on."""
    caveat = f"Noted on {card.entry().label or card.key}, since removed from the library."
    tx.turns.set_caveat(tx.turns.keys(NOTES_ON + card.session).keys(), caveat)


def drop_from(tx: Transaction, work: str, kind: str) -> None:
    """Those that came from one kind of origin."""
    remove(tx, [turn.id for turn in notes_on(tx, work) if origin_of(turn).startswith(kind)])


def wording(text: str) -> str:
    """What a forgotten note is known again by."""
    return letters_of(text) or text.strip()
