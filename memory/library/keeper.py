"""The library's part in `forget`."""

from collections.abc import Collection, Iterable, Iterator

from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.library.card import LAYERS, Card, all_cards, card_of, save
from memoranda.memory.library.contents import field_tombstone
from memoranda.memory.library.forgotten.cards import card_without
from memoranda.memory.library.forgotten.keeper import bury_phrase
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Held


class LibraryKeeper(Keeper):
    def find(self, tx: Transaction, going: Going) -> Iterator[Held]:
        """A card goes with its last turn. One that stays loses the fields that hold the text."""
        for card in _concerned(tx, going):
            if card.session not in going.sessions and card_without(card, going.holds) != card:
                yield Held(
                    "library entry", _held_id(card), card.entry().label or card.key, "Its details that hold the text."
                )

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        for card in _concerned(tx, going):
            if card.session in going.sessions:
                tx.tombstones.add(card.listings.values())
            elif _held_id(card) in ids:
                kept = card_without(card, going.holds)
                for layer in LAYERS:
                    lost = getattr(card, layer).known().items() - getattr(kept, layer).known().items()
                    tx.tombstones.add(field_tombstone(*field) for field in lost)
                tx.tombstones.add(field_tombstone("heading", part.title) for part in {*card.outline} - {*kept.outline})
                if going.phrase and card.session not in going.losing:
                    bury_phrase(tx, card, going)
                save(tx, kept)

    def rename_session(self, tx: Transaction, old: str, new: str) -> None:
        if card := card_of(tx, new) or card_of(tx, old):
            stored = new if tx.sessions.find(new) else old
            card.session = new
            tx.library.put(stored, card.key, card.entry().label, card.model_dump_json(), set(card.names()), card.reader)


def _concerned(tx: Transaction, going: Going) -> Iterable[Card]:
    return all_cards(tx) if going.matching else filter(None, (card_of(tx, name) for name in sorted(going.losing)))


def _held_id(card: Card) -> str:
    return f"entry-{card.session}"
