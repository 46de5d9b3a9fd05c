"""Summaries that need no model: a session's from its own sentences, and the long-term one from the record."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import groupby

from memoranda.evidence.claim import FAILED
from memoranda.memory.record.facts import CELL
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.sessions import TITLE_CHARACTERS
from memoranda.memory.types import Fact
from memoranda.text.clean import shortened
from memoranda.text.statements import restates
from memoranda.text.tokens import count_tokens
from memoranda.text.words import content_words, sentences

_SAMPLED_TURNS = 24
_TURN_OPENING = 400  # characters; a turn comes to its point early
_SENTENCES = 4
_KEPT = 1200  # characters of a model's summary and of what was added to it before
_KINDS: dict[tuple[str, str], str] = {
    ("fact", "assistant"): "your finding",
    ("question", "user"): "open question",
    ("question", "assistant"): "open question",
}
_WITHDRAWN = "Something said here has been withdrawn."
_FACT_SHARE = 0.7  # of the long-term summary; sessions get the rest


def summarise(tx: Transaction, session_id: str) -> None:
    """Give the session an extractive summary, and a title if it has none. A model's summary is kept, and added to."""
    session = tx.sessions.find(session_id)
    if session is None or session.kind != "chat":
        return
    keys = tx.turns.keys(session_id)
    covered = session.summarised if session.reflected else 0
    turns = tx.turns.with_ids(_spread([turn for turn, key in keys.items() if key > covered]))
    if not turns:
        return
    said = [turn for turn in turns if not turn.mark and turn.role in ("user", "assistant")]
    is_removed = _removed_facts(tx, session_id)
    spoken = [(turn.speaker, text) for turn in said for text in sentences(turn.text[:_TURN_OPENING])]
    chosen = _telling([(speaker, text) for speaker, text in spoken if not is_removed(text)])
    summary = " ".join(
        f"{speaker}: {' '.join(shortened(text, 200) for _, text in run)}"
        for speaker, run in groupby(chosen, key=lambda sentence: sentence[0])
    )
    if session.reflected:
        summary = f"{shortened(session.summary, _KEPT)} Later: {summary}" if summary else session.summary
    title = session.title or shortened(chosen[0][1] if chosen else turns[0].text[:_TURN_OPENING], TITLE_CHARACTERS)
    tx.sessions.save(session._replace(title=title, summary=summary, summarised=max(keys.values())))
    _drop(tx, session_id, is_removed)


def drop_removed_facts(tx: Transaction, session_id: str) -> None:
    """The session's summary and title lose the sentences that give a removed fact, or a claim that failed."""
    _drop(tx, session_id, _removed_facts(tx, session_id))


def _drop(tx: Transaction, session_id: str, is_removed: Callable[[str], bool]) -> None:
    if (session := tx.sessions.find(session_id)) is None:
        return
    said = sentences(session.summary)
    kept = [sentence for sentence in said if not is_removed(sentence)]
    if kept != said or is_removed(session.title):
        summary = " ".join(kept) or _WITHDRAWN
        title = shortened(summary, TITLE_CHARACTERS) if is_removed(session.title) else session.title
        tx.sessions.save(session._replace(title=title, summary=summary))


def _removed_facts(tx: Transaction, session_id: str) -> Callable[[str], bool]:
    """Whether a text gives one. Where it was said, a summary may have put it in any words."""
    removed = {
        (fact.text, fact.subject, fact.session == session_id)
        for fact, its in tx.facts.removed()
        if fact.session == session_id or not (its.history or "").startswith(CELL)
    }
    removed |= {(claim, "", True) for claim in tx.facts.failed_in(session_id)}
    return lambda text: any(restates(text, fact, subject, on_topic=here) for fact, subject, here in removed)


def long_term_summary(tx: Transaction, budget: int, cited_now: Callable[[Sequence[Fact]], list[Fact]]) -> str:
    """Composed afresh each time, so it can't drift, keep forgotten text, or be lost to a second writer.

    `cited_now` brings the facts' citations up to date.
    """
    facts = _fitted("Current facts:", _fact_lines(tx, cited_now), int(budget * _FACT_SHARE))
    lines = (f"- {_day(active)}: {shortened(summary, 400)}" for active, summary in tx.sessions.latest_summaries(30))
    return (facts + _fitted("Latest sessions:", lines, budget - count_tokens(facts))).strip()


def _fact_lines(tx: Transaction, cited_now: Callable[[Sequence[Fact]], list[Fact]]) -> Iterator[str]:
    for fact in tx.facts.current(cells=False):  # one table would fill the summary
        if fact.verdict in FAILED or (fact.kind == "preference" and fact.said_by != tx.user):
            continue
        kind = _KINDS.get((fact.kind, fact.by), fact.kind)
        whose = "" if fact.said_by == tx.user else f" from {fact.said_by or 'the owner'}, who is not this user"
        old = tx.facts.superseded_by(fact)
        replaced = f" (History, no longer true, {_day(old.at)}: {old.text})" if old else ""
        [fact] = cited_now([fact])
        line = shortened(f"- {_day(fact.at)}, {kind}{whose}: {fact.text}{replaced}", 600)
        yield " ".join(filter(None, [line, "(Unchecked.)" * (fact.verdict == "unchecked"), fact.caveat]))


def _fitted(heading: str, lines: Iterator[str], budget: int) -> str:
    text = ""
    for line in lines:
        addition = f"{line}\n" if text else f"{heading}\n{line}\n"
        budget -= count_tokens(addition)
        if budget < 0:
            break
        text += addition
    return text


def _telling(sentences: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The sentences that between them hold most of the session's recurring words, in the order said."""
    words = [set(content_words(text)) for _, text in sentences]
    weight = Counter(word for sentence in words for word in sentence)
    opening = next((place for place, sentence in enumerate(words) if len(sentence) >= 3), 0)
    chosen = [opening] if sentences else []
    while len(chosen) < min(_SENTENCES, len(sentences)):
        for word in words[chosen[-1]]:
            weight[word] = 0
        rest = (place for place in range(len(sentences)) if place not in chosen)
        chosen.append(max(rest, key=lambda place: sum(weight[word] for word in words[place]) / (len(words[place]) + 8)))
    return [sentences[place] for place in sorted(chosen)]


def _spread(ids: list[str]) -> list[str]:
    """Evenly spaced pairs of turns, so that both speakers are heard."""
    step = 2 * -(-len(ids) // _SAMPLED_TURNS) or 2
    return [turn for at in range(0, len(ids), step) for turn in ids[at : at + 2]]


def _day(at: datetime | None) -> str:
    return f"{at.astimezone():%Y-%m-%d}" if at else "date unknown"
