"""Cards in an export."""

from collections.abc import Iterator
from typing import Any

from memoranda.memory.keeper import Keeper
from memoranda.memory.library.absence import is_reserved
from memoranda.memory.library.annotations.stored import join
from memoranda.memory.library.card import Card, all_cards, card_of, cards_named, save
from memoranda.memory.library.uniting import absorb
from memoranda.memory.record.record import Transaction


class CardKeeper(Keeper):
    line_type = "document"

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        return (card.model_dump(mode="json", exclude_defaults=True, exclude={"foreign"}) for card in all_cards(tx))

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        card = Card.model_validate(line | {"foreign": True})
        session = tx.sessions.find(card.session)
        if session is None or session.kind != "document":
            return
        if ours := card_of(tx, card.session):
            if not ours.adopted:  # what is here is newer, and may have had things forgotten
                return
            card.tag(ours.tags)
            card.edited = ours.edited.filled_from(card.edited)
            card.foreign = ours.foreign or ours.path != card.path
        tx.absent.remove(card.session)
        join(tx, card, card.session)
        card.former_sessions = [name for name in card.former_sessions if not is_reserved(tx, name)]
        twins = cards_named(tx, f"content:{card.content}") if not (card.adopted or ours) else []
        twin = next((other for other in twins if _is_twin(other, card)), None)
        save(tx, absorb(tx, twin, card) if twin else card)


def _is_twin(ours: Card, theirs: Card) -> bool:
    """The same file, imported here on its own. Two cards of exports were two entries where they were made."""
    if ours.adopted or ours.foreign or ours.content != theirs.content:
        return False
    return ours.file_hash == theirs.file_hash if ours.form == "pdf" else ours.name == theirs.name
