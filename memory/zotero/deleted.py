"""What was deleted in Zotero. It stays here until the user agrees to drop it."""

from collections.abc import Collection, Iterator

from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.absence import set_aside
from memoranda.memory.library.annotations import stored
from memoranda.memory.library.card import Card, save, slot_named, work_of
from memoranda.memory.library.places import is_gone
from memoranda.memory.library.pruning import drop_text
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import NOTES_ON, Held
from memoranda.memory.zotero.seen import Seen, all_seen, place_of
from memoranda.text.clean import shortened

_SHOWN = 200  # characters


def still_here(tx: Transaction, every: list[Seen]) -> Iterator[Held]:
    """An item that Zotero merged into its duplicate has lost nothing."""
    living = {seen.work for seen in every if seen.key not in seen.deleted}
    for seen in every:
        if seen.key in seen.deleted and seen.work:
            if (card := work_of(tx, seen.work)) and living.isdisjoint([card.session, *card.former_sessions]):
                yield Held("work", seen.id_of(seen.key), card.key, card.entry().title)
            continue
        for key in seen.deleted:
            if file := seen.files.get(key):
                if (card := work_of(tx, file.session)) and (place := place_of(file, card)):
                    yield Held("file", seen.id_of(key), card.key, place)
            elif note := tx.turns.find(seen.id_of(key)):
                card = work_of(tx, note.session.removeprefix(NOTES_ON))
                yield Held("note", note.id, card.key if card else "", shortened(note.text, _SHOWN))


def drop(tx: Transaction, ids: Collection[str]) -> int:
    """Unlike what is forgotten, it comes back if it does in Zotero, and answers that quote it stay."""
    every, dropped = all_seen(tx), 0
    # A note or a file may have moved to another item, and a work may be in Zotero twice.
    members = {seen.id_of(key) for seen in every for key in seen.members if key not in seen.deleted}
    places = {file.place for seen in every for key, file in seen.files.items() if key not in seen.deleted}
    for seen in every:
        if not (keys := [key for key in seen.deleted if seen.id_of(key) in ids]):
            continue
        dropped += len(keys)
        keys = list(seen.deleted) if seen.key in keys else keys
        stored.remove(tx, tx.turns.keys_of({*map(seen.id_of, keys)} - members))
        if seen.key in keys:
            for twin in every:
                if twin.work == seen.work and twin.key in twin.deleted and (card := work_of(tx, seen.work)):
                    _unlist(tx, card, twin)
        for file in (seen.files.pop(key) for key in keys if key in seen.files):
            if file.place not in places and (card := work_of(tx, file.session)) and (place := place_of(file, card)):
                _take_file(tx, card, place)
        seen.members = {key: member for key, member in seen.members.items() if key not in keys}
        seen.deleted = [key for key in seen.deleted if key not in keys]
        if seen.key in keys:
            tx.zotero.remove(seen.id)
        else:
            seen.instance = ""  # a note that was passed over as the double of one of these is then taken
            seen.save(tx)
    return dropped


def _unlist(tx: Transaction, card: Card, seen: Seen) -> None:
    """A work that a reference file or another item lists too stays."""
    listings = {slot: listing for slot, listing in card.listings.items() if slot != slot_named(seen.id)}
    card.tags = [tag for tag in card.tags if not seen.tags.get(digest(tag.casefold()))]
    if card.form == "reference" and not listings:
        set_aside(tx, card, keep_corrections=True)
        return
    card.listings, card.listed_in = listings, [place for place in card.listed_in or () if place != seen.source]
    save(tx, card)


def _take_file(tx: Transaction, card: Card, place: str) -> None:
    """One that was imported from another place too keeps its text."""
    if copies := [at for at in card.places if at != place and not is_gone(at)]:
        del card.places[place]
        card.path = copies[0] if card.path == place else card.path
        save(tx, card)
    else:
        drop_text(tx, card)
