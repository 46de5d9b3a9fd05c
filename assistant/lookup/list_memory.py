"""list_memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from memoranda.assistant.context.fencing import as_shown
from memoranda.assistant.context.memories import ShownMemories
from memoranda.evidence.citation import Citation, standing
from memoranda.evidence.pager import part_of, position
from memoranda.memory.memory import Memory
from memoranda.memory.time_phrases import read_period
from memoranda.memory.types import Fact, Hit, Session
from memoranda.text.clean import shortened
from memoranda.text.markers import without_markers
from memoranda.text.times import aware
from memoranda.text.words import stems

_SUMMARY_CHARACTERS = 400
_PASSAGE_CHARACTERS = 240
_UNNAMED = "Any that touch on the topic in other words may be missing. Without a topic, all are listed."
_CITED = 5  # of one session or finding


@dataclass(frozen=True)
class _Filter:
    start: datetime | None
    end: datetime | None
    terms: set[str] | None  # of the topic, if there is one
    hits: Sequence[Hit] = ()  # on the topic
    capped: bool = False

    def covers(self, first: datetime | None, last: datetime | None) -> bool:
        if not (first and last):
            return not (self.start or self.end)
        return (not self.start or last >= self.start) and (not self.end or first < self.end)

    def names(self, *texts: str) -> bool:
        """Whether `texts` hold more than half of the topic's words. With no topic, any do."""
        return self.terms is None or 2 * len(self.terms.intersection(stems(" ".join(texts)))) > len(self.terms)


@dataclass
class MemoryLists:
    memory: Memory
    memories: ShownMemories

    def list_memory(
        self,
        kind: Literal["sessions", "facts", "findings"] = "sessions",
        topic: str = "",
        since: str = "",
        until: str = "",
        part: int = 1,
    ) -> str:
        """List every earlier conversation, fact that the user stated, or finding of yours, the latest first.

        Args:
            topic: Only those on this. Leave it out for a class of things, such as papers, that may go unnamed.
            since: The first day, as YYYY-MM-DD.
            until: The last day, as YYYY-MM-DD.
            part: 2, 3... for more.
        """
        now, topic = aware(self.memories.asker.now), topic.strip()
        start, end = read_period(since, now)[0] if since else None, read_period(until, now)[1] if until else None
        chosen = _Filter(start, end, set(stems(topic)) if topic else None)
        if topic:
            hits, capped = self.memories.recall_all(topic, since=since or None, until=until or None)
            chosen = replace(chosen, hits=hits, capped=capped)
        listing = self._sessions(chosen, part) if kind == "sessions" else self._facts(kind, chosen, part)
        return (listing or f"Memory holds no such {kind}.") + f"\n{_UNNAMED}" * bool(topic)

    def _sessions(self, chosen: _Filter, part: int) -> str:
        best = {hit.session: hit for hit in reversed(chosen.hits)}
        sessions = [
            session
            for session in self.memory.sessions()
            if session.id != self.memories.session and chosen.covers(session.started, session.ended)
            if session.id in best or chosen.names(session.title, session.summary)
        ]
        if not sessions:
            return ""
        start, shown = part_of(
            sessions, lambda each: self._session_line(each, best.get(each.id)), self.memories.search_budget, part
        )
        self.memories.sessions += (session.id for session, _ in shown)
        lines = [
            f"- {line}" + (f" [{self.memories.marker(best[each.id])}]" if each.id in best else "")
            for each, line in shown
        ]
        return "\n".join([position("sessions", start, len(shown), len(sessions), part, capped=chosen.capped), *lines])

    def _session_line(self, session: Session, hit: Hit | None) -> str:
        turns = self.memory.turns(session.id)
        title = "" if session.title.rstrip("…") in session.summary else f"{session.title}."
        said = session.summary or " ".join(turn.text[:_PASSAGE_CHARACTERS] for turn in turns[:2])
        about = shortened(without_markers(f"{title} {said}"), _SUMMARY_CHARACTERS)
        whose = "" if turns[0].said_by == self.memories.asker.name else f" (of {turns[0].said_by or 'the owner'})"
        cited = _works(source for turn in turns for source in standing(turn.details.get("sources")))
        passage = f" It has: {shortened(as_shown(hit.text, hit.role), _PASSAGE_CHARACTERS)}" if hit else ""
        return f"{self.memories.asker.day(session.started)}{whose}: {about}{cited}{passage}"

    def _facts(self, kind: str, chosen: _Filter, part: int) -> str:
        facts = [
            fact
            for fact in self.memory.facts()
            if (fact.by == "assistant") == (kind == "findings") and chosen.covers(fact.at, fact.at)
            if chosen.names(fact.subject, fact.text) or any(hit.id == fact.turn for hit in chosen.hits)
        ]
        if not facts:
            return ""
        facts.sort(key=lambda fact: fact.at.timestamp() if fact.at else 0, reverse=True)
        start, shown = part_of(facts, self._fact_line, self.memories.search_budget, part)
        lines = [f"[{self.memories.marker(self._as_hit(fact))}] {line}" for fact, line in shown]
        return "\n".join([position(kind, start, len(shown), len(facts), part), *lines])

    def _fact_line(self, fact: Fact) -> str:
        asker, turn = self.memories.asker, self.memory.turn(fact.turn)
        about = [asker.day(fact.at), fact.kind, asker.author(turn), turn.caveat and f"caveat: {turn.caveat}"]
        said = f"{without_markers(fact.text)} In these words: {as_shown(fact.quote, turn.role)}"
        return f"({', '.join(filter(None, about))}) {' '.join(said.split())}{_works(standing(fact.sources))}"

    def _as_hit(self, fact: Fact) -> Hit:
        """Its quote is what an answer can cite."""
        turn = self.memory.turn(fact.turn)
        return Hit(turn.id, fact.quote, turn.role, turn.speaker, turn.session, turn.at, turn.ref, said_by=turn.said_by)


def _works(citations: Iterable[Citation]) -> str:
    """Those that were quoted, other than conversations."""
    cited = (each for each in citations if not each.url.startswith(("memory:", "tool:")))
    titles = list(dict.fromkeys(map(_named, cited)))
    more = [f"and {len(titles) - _CITED} more"] if len(titles) > _CITED else []
    return f" Cited: {'; '.join([*titles[:_CITED], *more])}." if titles else ""


def _named(citation: Citation) -> str:
    about = [f"key {citation.key}"] * bool(citation.key) + [citation.status] * (citation.status != "verified")
    return shortened(citation.title or citation.url, 100) + (f" ({', '.join(about)})" if about else "")
