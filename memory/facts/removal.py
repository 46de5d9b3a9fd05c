"""A fact that the user removes is no longer believed, until they say it anew.

Its sayings stay, out of sight. They put a caveat on their turns, and keep it from being drawn from those again.
"""

from collections.abc import Collection, Iterator

from memoranda.memory.facts.relation import relation
from memoranda.memory.record.facts import CELL, ProposedFact, Standing
from memoranda.memory.record.record import Transaction
from memoranda.memory.summaries import drop_removed_facts
from memoranda.memory.types import Fact, Turn
from memoranda.text.statements import restates, statement
from memoranda.text.words import sentences


def remove(tx: Transaction, fact: Fact) -> None:
    standing, sayings = tx.facts.standing(fact.id), tx.facts.sayings(fact.id)
    if not (standing.history or "").startswith(CELL):
        twins = (other for other in tx.facts.current(cells=False) if _is_twin(other, fact))
        sayings += (saying for twin in twins for saying in tx.facts.sayings(twin.id))
        for turn, sentence in list(_unnoticed_sayings(tx, fact, sayings)):
            said = ProposedFact(fact.kind, fact.subject, fact.text, sentence)
            tx.facts.add(turn.id, said, Standing(standing.history, standing.version, current=False, removed=True))
    tx.facts.mark_removed([saying.id for saying in sayings])
    drop_from_summaries(tx, fact.text, fact.subject, {saying.session for saying, _ in tx.facts.removed()})


def drop_from_summaries(tx: Transaction, fact: str, subject: str, said_in: Collection[str]) -> None:
    for session in tx.sessions.all():
        about = f"{session.title}\n{session.summary}"
        if session.kind == "chat" and restates(about, fact, subject, on_topic=session.id in said_in):
            drop_removed_facts(tx, session.id)


def is_withdrawn(tx: Transaction, turn: Turn, proposed: ProposedFact) -> bool:
    """Whether it is a removed fact, drawn again from one of its turns or from an answer."""
    for fact, standing in tx.facts.removed():
        own = fact.turn == turn.id
        passed_on = turn.role != "user" and not (standing.history or "").startswith(CELL)
        if own and proposed.quote == fact.quote:
            return True
        if (own or passed_on) and restates(proposed.text, fact.text, fact.subject, on_topic=own):
            return True
    return False


def revive(tx: Transaction, turn: Turn, proposed: ProposedFact, said_by: str | None) -> None:
    """If the user says a removed fact anew, its old turns need no caveat."""
    removed = tx.facts.removed() if turn.role == "user" else []
    versions = {
        standing.version
        for fact, standing in removed
        if fact.said_by == said_by and fact.turn != turn.id and relation(proposed, fact) == "repeats"
    }
    ids = [fact.id for fact, standing in removed if standing.version in versions]
    tx.tombstones.add(ids)  # or an earlier export would withdraw it again
    tx.facts.remove(ids)


def _is_twin(other: Fact, fact: Fact) -> bool:
    return other.said_by == fact.said_by and other.kind == fact.kind and statement(other.text) == statement(fact.text)


def _unnoticed_sayings(tx: Transaction, fact: Fact, sayings: list[Fact]) -> Iterator[tuple[Turn, str]]:
    """Where the same person said it and no model drew it: in a note, an imported chat, or a turn not yet read."""
    known, quotes = {saying.turn for saying in sayings}, {statement(saying.quote) for saying in sayings}
    wordings = {fact.text, *(saying.quote for saying in sayings if len(statement(saying.quote).terms) > 1)}
    negated = {statement(fact.text).negated, *(quote.negated for quote in quotes)}

    def gives_it(text: str) -> bool:
        return any(restates(text, wording, fact.subject, on_topic=False) for wording in wordings)

    for turn in tx.turns.all():
        if turn.role == "user" and turn.said_by == fact.said_by and turn.id not in known and gives_it(turn.text):
            stated = (each for each in sentences(turn.text) if each[-1] not in "?？" and gives_it(each))
            if sentence := next((each for each in stated if statement(each).negated in negated), None):
                yield turn, sentence
