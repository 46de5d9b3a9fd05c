"""Turns as they are handed out: with a caveat where they give a fact that is superseded or removed."""

from dataclasses import replace

from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Turn


def with_caveats(tx: Transaction, turns: list[Turn]) -> list[Turn]:
    keys = tx.turns.keys_of([turn.id for turn in turns])
    lines = tx.facts.corrections(list(keys.values()))
    caveats = (" ".join(filter(None, [lines.get(keys[turn.id]), turn.caveat])) or None for turn in turns)
    return [replace(turn, caveat=caveat) for turn, caveat in zip(turns, caveats, strict=True)]
