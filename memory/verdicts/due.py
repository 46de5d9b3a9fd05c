"""Which papers have yet to be weighed against the findings."""

import hashlib
import json

from memoranda.memory.library.card import all_cards
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.verdicts import StoredVerdict
from memoranda.memory.types import Fact


def verdict_id(*judged: object) -> str:
    return "j" + hashlib.sha256(json.dumps(judged).encode()).hexdigest()[:24]


def weighed(entry: LibraryEntry) -> StoredVerdict:
    """Says that it has been. A bare reference is due again once its text comes in."""
    return StoredVerdict(verdict_id(entry.session, entry.has_text), (entry.session,))


def unweighed(tx: Transaction) -> list[LibraryEntry]:
    entries = [entry for card in all_cards(tx) if (entry := card.entry()).has_text or entry.abstract]
    done = tx.verdicts.with_ids([weighed(entry).id for entry in entries])
    return [entry for entry in entries if weighed(entry).id not in done]


def findings(tx: Transaction) -> list[Fact]:
    """Not a table's cells: another paper can't contradict what one paper reports of itself."""
    return [fact for fact in tx.facts.current(cells=False) if fact.verdict in ("supported", "unchecked")]
