"""Notes in `forget`. They are turns, so export and backup need nothing more."""

from collections.abc import Collection, Iterator, Sequence

from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.library.annotations.stored import notes_on, wording
from memoranda.memory.library.annotations.taking import tombstone, without_notes
from memoranda.memory.library.card import card_of, save
from memoranda.memory.library.forgotten.keeper import bury_phrase
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import NOTES_ON, Turn


def going_with(tx: Transaction, turns: Sequence[Turn]) -> Iterator[Turn]:
    """The notes on a work that is forgotten, or on a page of it; and those that mark a forgotten section."""
    going = {turn.id for turn in turns}
    for work in dict.fromkeys(turn.session for turn in turns if turn.role == "document"):
        lost = [turn for turn in turns if turn.session == work]
        whole, pages = going.issuperset(tx.turns.keys(work)), {turn.checked.get("page") for turn in lost} - {None}
        letters = wording("".join(turn.text for turn in lost))
        for note in notes_on(tx, work):
            marks_it = note.checked.get("marked") and wording(note.text.partition("\n")[0]) in letters
            if whole or marks_it or note.checked.get("page") in pages:
                yield note


def notes_going(tx: Transaction, going: Going) -> dict[str, list[Turn]]:
    """By the session of their work."""
    found: dict[str, list[Turn]] = {}
    for turn in tx.turns.with_ids(going.turns):
        if turn.session.startswith(NOTES_ON):
            found.setdefault(turn.session.removeprefix(NOTES_ON), []).append(turn)
    return found


class AnnotationKeeper(Keeper):
    """It must come before the keeper that takes forgotten text off the cards, which takes a whole field."""

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        for work, notes in notes_going(tx, going).items():
            tx.tombstones.add(tombstone(work, note.text) for note in notes)
            if work in going.sessions or not (card := card_of(tx, work)):
                continue
            if going.phrase and work not in going.losing:
                bury_phrase(tx, card, going)
            if (listed := without_notes(card.listed, {wording(note.text) for note in notes})) != card.listed:
                card.listed = listed
                save(tx, card)
