"""Facts in an export, and those of store format 1 brought to today's rules."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from memoranda.evidence.claim import Verdict
from memoranda.memory.facts.removal import drop_from_summaries
from memoranda.memory.facts.repeats import repeats
from memoranda.memory.facts.versions import pin, place
from memoranda.memory.keeper import Keeper
from memoranda.memory.record.facts import ProposedFact, Standing, fact_id
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import FactKind


class FactLine(BaseModel):
    turn: str
    kind: FactKind
    subject: str
    claim: str
    quote: str
    pinned: bool = False
    history: str | None = None  # format 1 has neither this nor the next two
    version: str | None = None
    current: bool = True
    removed: bool = False
    whose: str | None = None
    verdict: Verdict | None = None


class FactKeeper(Keeper):
    line_type = "fact"

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        for fact, standing in tx.facts.as_stored():
            yield FactLine(**vars(fact) | standing._asdict(), claim=fact.text).model_dump()

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        _restore(tx, FactLine(**line))


def mend(tx: Transaction) -> None:
    """Format 1 let any later fact on a subject retire the others, and called a whole answer an echo."""
    facts = [fact for fact, _ in tx.facts.as_stored()]
    tx.facts.remove([fact.id for fact in facts])
    for fact in facts:
        _restore(tx, FactLine(**vars(fact), claim=fact.text))
    for answer in tx.facts.echoes():
        shown = tx.turns.with_ids(answer.checked.get("uses", []))
        question = " ".join(turn.text for turn in shown if turn.session == answer.session and turn.role == "user")
        spans, is_echo = repeats(answer.text, question, (turn.text for turn in shown if turn.session != answer.session))
        if spans and not is_echo and "research" not in answer.details:
            tx.turns.set_details(answer.id, {**answer.details, "repeats": spans})
            tx.facts.reopen(answer.id)


def _restore(tx: Transaction, line: FactLine) -> None:
    claim = ProposedFact(line.kind, line.subject, line.claim, line.quote, verdict=line.verdict or "unchecked")
    if line.history:
        # What is current here was said since the export, or is its own current version.
        current = line.current and not line.removed and tx.facts.current_version(line.history) in (None, line.version)
        tx.facts.add(
            line.turn, claim, Standing(line.history, line.version, current, line.pinned and current, whose=line.whose)
        )
        name = fact_id(line.turn, claim)
        if line.removed and tx.facts.find(name):
            tx.facts.mark_removed([saying.id for saying in tx.facts.sayings(name)])
        # The export may have brought an older summary.
        if not tx.facts.find(name) and (turn := tx.turns.find(line.turn)):
            drop_from_summaries(tx, line.claim, line.subject, {turn.session})
    elif (turn := tx.turns.find(line.turn)) and not tx.facts.find(fact_id(turn.id, claim)):
        place(tx, turn, claim, by_subject=True)
        if line.pinned and (fact := tx.facts.find(fact_id(turn.id, claim))):
            pin(tx, fact, True)
