"""Documents whose files were deleted or emptied."""

from collections.abc import Collection
from pathlib import Path

from memoranda.memory.library.absence import set_aside
from memoranda.memory.library.annotations.stored import FILE, drop_from
from memoranda.memory.library.card import Card, all_cards, save
from memoranda.memory.library.contents import put_reference
from memoranda.memory.library.places import is_gone
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.types import Receipt


def deleted_from(record: Record, folder: Path) -> list[Card]:
    """Those read in `folder` of which no known copy is left. Import it first, so that renamed files are found."""
    root = folder.expanduser().resolve()
    with record.read() as tx:
        cards = all_cards(tx)
    return [card for card in cards if card.path and Path(card.path).is_relative_to(root) and _is_deleted(card)]


def drop(record: Record, sessions: Collection[str]) -> int:
    """Unlike what is forgotten, they come back if their files do, and answers that quote them stay."""
    with record.write() as tx:
        going = [card for card in all_cards(tx) if card.session in sessions and _is_deleted(card)]
        for card in going:
            drop_text(tx, card)
    return len(going)


def drop_text(tx: Transaction, card: Card) -> None:
    """An entry that a reference file still lists stays, as a bare reference."""
    drop_from(tx, card.session, FILE)
    if not is_listed(card):
        set_aside(tx, card, keep_corrections=True)
        return
    card.form, card.path, card.places, card.pages, card.outline = "reference", None, {}, None, []
    tx.originals.remove([card.session])
    tx.originals.sweep()
    put_reference(tx, card, Receipt())
    save(tx, card)


def is_listed(card: Card) -> bool:
    return bool(card.listings) and (card.listed_in is None or not all(map(is_gone, card.listed_in)))


def _is_deleted(card: Card) -> bool:
    return all(map(is_gone, card.places))
