"""Which version of a fact is current.

A fact's history is the statements that contradict each other. Each is a version, which may have been said several
times. Only a new statement or the user moves "current" among them, so removing one never revives another.
"""

import hashlib
from dataclasses import replace

from memoranda.errors import InputError
from memoranda.memory.facts import removal
from memoranda.memory.facts.relation import relation
from memoranda.memory.record.facts import CELL, ProposedFact, Standing
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Fact, Turn, unknown

_UNDATED = float("-inf")


def get_fact(tx: Transaction, fact_id: str) -> Fact:
    return tx.facts.find(fact_id) or unknown("fact", fact_id, tx.project)


def place(tx: Transaction, turn: Turn, claim: ProposedFact, *, by_subject: bool = False) -> Fact | None:
    """Store the claim beside the current fact that it repeats or contradicts. Returns it unless it is a repeat.

    `by_subject` is for facts of store format 1, where a shared subject was how a correction was recorded.
    """
    removal.revive(tx, turn, claim, turn.said_by)
    rivals = tx.facts.current(claim.subject if by_subject else None, cells=False)
    rivals = [rival for rival in rivals if rival.said_by == turn.said_by]  # one person's word retires no other's
    rivals.sort(key=lambda it: (not claim.clashes.get(it.text), it.id != claim.replaces, it.subject != claim.subject))
    for rival in rivals:
        together, before = rival.turn == turn.id, bool(turn.at and rival.at and turn.at < rival.at)
        named = replace(claim, replaces=rival.id) if by_subject and not together else claim
        match relation(named, rival, said_together=together, said_before=before):
            case "repeats":
                tx.facts.add(turn.id, claim, tx.facts.standing(rival.id)._replace(whose=None))
                return None
            case "contradicts":
                return _add_version(tx, turn, claim, rival)
    return _add_version(tx, turn, claim, None)


def place_cell(tx: Transaction, turn: Turn, claim: ProposedFact, cell: str) -> None:
    """`cell` names a paper and a column. Its only rivals are the other values that this very cell has had."""
    history, version = (hashlib.sha256(name.encode()).hexdigest()[:12] for name in (cell, cell + claim.text))
    if added := tx.facts.add(turn.id, claim, Standing(CELL + history, version, current=False)):
        sayings = (saying for each in tx.facts.history(added) for saying in tx.facts.sayings(each.id))
        best = max(sayings, key=_precedence)
        tx.facts.make_current(best.id, pinned=best.pinned)


def correct(tx: Transaction, old: Fact, note: Turn) -> Fact:
    """Make the text of a note the current version of `old`. It stays the fact of whoever said it."""
    check_own(tx, old)
    claim = ProposedFact("fact" if old.kind == "question" else old.kind, old.subject, note.text, note.text)
    current = next((fact for fact in tx.facts.history(old.id) if fact.current), old)
    whose = None if note.said_by == old.said_by else old.said_by or ""
    if whose is not None:
        tx.turns.set_caveat([note.id], f"This corrects a fact of {whose or 'the owner'}, and is not about its writer.")
    removal.revive(tx, note, claim, old.said_by)
    new = _add_version(tx, note, claim, current, whose) or old
    if not new.current:  # an earlier version is pinned, or dated in the future
        pin(tx, new, True)
    return get_fact(tx, new.id)


def pin(tx: Transaction, fact: Fact, pinned: bool) -> None:
    """Without its pin, a version gives way to the one that would have replaced it."""
    check_own(tx, fact)
    if pinned or fact.pinned:
        versions = (replace(version, pinned=False) for version in tx.facts.history(fact.id))
        tx.facts.make_current(fact.id if pinned else max(versions, key=_precedence).id, pinned=pinned)


def remove(tx: Transaction, fact: Fact) -> None:
    check_own(tx, fact)
    removal.remove(tx, fact)


def check_own(tx: Transaction, fact: Fact) -> None:
    if tx.user and fact.kind == "preference" and fact.said_by != tx.user:
        raise InputError("That preference is someone else's. Only they, or the owner of this memory, can change it.")


def _add_version(
    tx: Transaction, turn: Turn, claim: ProposedFact, rival: Fact | None, whose: str | None = None
) -> Fact | None:
    if rival is None:
        return tx.facts.find(tx.facts.add(turn.id, claim) or "")
    standing = Standing(tx.facts.standing(rival.id).history, None, current=False, whose=whose)
    new = tx.facts.find(tx.facts.add(turn.id, claim, standing) or "")
    if new and (not rival.current or _precedence(new) >= max(map(_precedence, tx.facts.sayings(rival.id)))):
        tx.facts.make_current(new.id)
        return replace(new, current=True)
    return new


def _precedence(fact: Fact) -> tuple[bool, bool, bool, float]:
    """A pin first. Then an answer before its question, the user's word before the model's, and the later statement."""
    return fact.pinned, fact.kind != "question", fact.by == "user", fact.at.timestamp() if fact.at else _UNDATED
