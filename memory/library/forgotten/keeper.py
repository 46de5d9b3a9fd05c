"""Burials are made by `forget`, and go along in an export."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.library.card import Card, card_of
from memoranda.memory.library.forgotten.burial import Burial, Phrase
from memoranda.memory.library.forgotten.chats import bury_turns
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Turn


class BurialKeeper(Keeper):
    line_type = "burial"

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        bury_turns(tx, (turn for turn in tx.turns.with_ids(going.turns) if turn.role not in ("document", "web")))
        for card in filter(None, (card_of(tx, session) for session in sorted(going.losing))):
            turns = tx.turns.of(card.session)
            if any(turn.id in going.cut for turn in turns):
                bury_phrase(tx, card, going)
            if gone := [turn for turn in turns if turn.id in going.turns and turn.id not in going.cut]:
                burial = _burial(card, turns, [turn.text for turn in gone])
                staying = {turn.checked.get("page") for turn in turns if turn.id not in going.turns}
                burial.pages = sorted({page for turn in gone if (page := turn.checked.get("page"))} - staying)
                burial.whole = len(gone) == len(turns)
                burial.save(tx)

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        for name in sorted(tx.tombstones.anchors()):
            yield from map(json.loads, tx.tombstones.burials([name]).values())

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        Burial.model_validate(line).save(tx)


def bury_phrase(tx: Transaction, card: Card, going: Going) -> None:
    turns = tx.turns.of(card.session)
    burial = _burial(card, turns, [unit for turn in turns if turn.id in going.cut for unit in going.cut[turn.id].gone])
    burial.phrase, burial.codes = going.phrase and Phrase.of(*going.phrase), frozenset()
    burial.save(tx)


def _burial(card: Card, turns: list[Turn], gone: list[str]) -> Burial:
    return Burial.of(gone, [turn.text for turn in turns], [card.session, card.path, *card.places], card.file_hash)
