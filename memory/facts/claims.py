"""Which of a model's claims become facts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from memoranda.evidence.claim import FAILED, without_failed
from memoranda.memory.facts.removal import is_withdrawn
from memoranda.memory.facts.repeats import own_words
from memoranda.memory.facts.versions import place
from memoranda.memory.record.facts import ProposedFact
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Fact, FactKind, Turn
from memoranda.text.quote_match import contains_quote
from memoranda.text.statements import statement


def add_claims(tx: Transaction, turns: Sequence[Turn], claims: Sequence[ProposedFact]) -> list[Fact]:
    """Keep the claims that one of `turns` supports. Returns those that say something new."""
    added = []
    for claim in claims:
        if claim.kind not in get_args(FactKind) or not claim.text.strip():
            continue
        claim = replace(claim, subject=" ".join((claim.subject or claim.text).lower().split()), text=claim.text.strip())
        if witnesses := [turn for turn in turns if _supports(tx, turn, claim) and not is_withdrawn(tx, turn, claim)]:
            turn = max(reversed(witnesses), key=lambda turn: turn.role == "user")
            if turn.role == "user" or not _is_known(tx, claim):
                added.append(place(tx, turn, claim))
    return [fact for fact in added if fact]


def _supports(tx: Transaction, turn: Turn, claim: ProposedFact) -> bool:
    if turn.mark or not contains_quote(turn.text, claim.quote):
        return False
    if turn.role == "user":
        return True
    if turn.role != "assistant" or claim.kind in ("preference", "decision"):
        return False
    if claim.verdict in FAILED or not contains_quote(
        without_failed(turn.text, turn.details.get("claims")), claim.quote
    ):
        return False
    # An answer may be passing on what it recalled or read. That is not new evidence.
    if not statement(claim.quote).terms & statement(own_words(turn)).terms:
        return False
    shown = [used for used in tx.turns.with_ids(turn.checked.get("uses", [])) if used.session != turn.session]
    shown += (page for source in turn.checked.get("read", []) for page in tx.turns.of(source))
    return not any(contains_quote(other.text, claim.quote) for other in shown)


def _is_known(tx: Transaction, claim: ProposedFact) -> bool:
    """Whether it only gives back a fact, current, superseded or removed, under whatever subject."""
    new, subject = statement(claim.text), statement(claim.subject).terms
    for fact in tx.facts.all():
        old = statement(fact.text)
        own = new.terms - old.terms - subject - statement(fact.subject).terms
        same_values = bool(old.values) and old.values == new.values and len(own) <= 1  # one word may be a synonym
        if new.negated == old.negated and new.terms & old.terms and (not own or same_values):
            return True
    return False
