"""A chat's turn is known again by its id, which follows from its exact text. This knows it when that is re-wrapped."""

from collections.abc import Iterable, Sequence

from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.forgotten.prints import TILE, letters_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.turns import NewTurn
from memoranda.memory.types import Turn


def bury_turns(tx: Transaction, turns: Iterable[Turn]) -> None:
    """Not a short one, since "Yes" will be said again."""
    said = ((turn, letters_of(turn.text)) for turn in turns)
    tx.tombstones.add(_mark(turn.session, turn.role, letters) for turn, letters in said if len(letters) >= TILE)


def forgotten_turns(tx: Transaction, session: str, drafts: Sequence[NewTurn]) -> set[str]:
    """Their ids. Our own exports give a turn its true id, so there the same words were said anew."""
    marks = {new.id: _mark(session, new.entry.role, letters_of(new.text)) for new in drafts if not new.entry.id}
    buried = tx.tombstones.among(set(marks.values()))
    return {name for name, mark in marks.items() if mark in buried}


def _mark(session: str, role: str, letters: str) -> str:
    return "w" + digest(session, role, letters)
