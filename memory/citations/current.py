"""Stored citations, with today's key, label and reference of the works that they point to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from memoranda.evidence.citation import LIBRARY, Citation, caveat_of, read_citations, standing
from memoranda.evidence.claim import failure_caveat
from memoranda.memory.library.card import cards_named, work_of
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Fact, Hit, Turn
from memoranda.text.clean import shortened
from memoranda.text.jsonable import plain

_QUOTE_CHARACTERS = 300


def address_of(entry: LibraryEntry) -> str:
    """Where its text can be read again, if anywhere."""
    path = entry.path if entry.has_text and entry.path else ""
    return path if path.lower().startswith(("http://", "https://")) or Path(path).is_absolute() else LIBRARY + entry.key


def citing(entry: LibraryEntry, citation: Citation) -> Citation:
    """`citation`, pointed to this work. One with no text of its own is of the library's copy."""
    own = citation.stored in (None, citation.work, entry.session)
    return replace(
        citation,
        url=address_of(entry) if own else citation.url,
        stored=entry.session if own else citation.stored,
        work=entry.session,
        version=entry.version if own and not citation.work else citation.version,
        key=entry.key,
        title=entry.title,
        label=entry.cite(citation.page),
        reference=entry.cited(),
        removed=False,
    )


class Current:
    """The one place through which citations leave the record."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._works: dict[str, LibraryEntry | None] = {}

    def work(self, session: str) -> LibraryEntry | None:
        if session not in self._works:
            card = work_of(self._tx, session)
            self._works[session] = card.entry() if card else None
        return self._works[session]

    def citation(self, stored: Citation) -> Citation:
        if not stored.work:
            return stored
        # The key of a work that is gone may be another's by now.
        return citing(entry, stored) if (entry := self.work(stored.work)) else replace(stored, key=None, removed=True)

    def turns(self, turns: Sequence[Turn]) -> list[Turn]:
        return [self._turn(turn) for turn in turns]

    def facts(self, facts: Sequence[Fact]) -> list[Fact]:
        return [self._fact(fact) if fact.sources or fact.verdict else fact for fact in facts]

    def hits(self, hits: Sequence[Hit]) -> list[Hit]:
        """An answer is recalled without its citations, so what they say against it goes into its caveat."""
        answers = self._tx.turns.with_ids({hit.id for hit in hits if hit.role == "assistant"})
        caveats = {
            turn.id: _joined(self._doubts(turn), caveat_of(map(self.citation, standing(turn.details.get("sources")))))
            for turn in answers
        }
        return [replace(hit, caveat=_joined(hit.caveat, caveats.get(hit.id))) for hit in hits]

    def _doubts(self, answer: Turn) -> str | None:
        """What the judge has against it."""
        return _joined(failure_caveat(answer.details.get("claims")), *self._against.get(answer.id, ()))

    @cached_property
    def _against(self) -> dict[str, list[str]]:
        """What has come out against each finding since it was stored, by its id and by its turn's."""
        found: dict[str, list[str]] = {}
        for fact, turn, each in self._tx.verdicts.against_findings():
            if entry := next(filter(None, map(self.work, each.works)), None):
                said = f"{entry.cite(each.page)}: “{shortened(each.quote, _QUOTE_CHARACTERS)}”"
                found.setdefault(fact, []).append(f"Contradicted by {said}")
                found.setdefault(turn, []).append(f"Contradicted by {said}, against “{each.claim}”")
        for failed in self._tx.facts.failed():
            found.setdefault(failed.turn, []).append(f"Failed its check, so not to be believed: “{failed.text}”")
        return found

    def _turn(self, turn: Turn) -> Turn:
        now: dict[str, Any] = {}
        if sources := turn.checked.get("sources"):
            now["sources"] = self._sources(sources)
        if keys := turn.checked.get("within"):
            now["within"] = [
                next((card.key for card in cards_named(self._tx, f"key:{key.casefold()}")), key) for key in keys
            ]
        if turn.role == "assistant" and (doubts := self._doubts(turn)):
            turn = replace(turn, caveat=_joined(turn.caveat, doubts))
        return replace(turn, details=turn.details | now) if now else turn  # type: ignore[arg-type]

    def _fact(self, fact: Fact) -> Fact:
        """A table's cell begins with its paper's label."""
        text, sources = fact.text, self._sources(fact.sources)
        for old, new in zip(read_citations(fact.sources[:1]), read_citations(sources[:1]), strict=True):
            if old.reference and new.reference and text.startswith(f"{old.reference.label}, "):
                text = new.reference.label + text.removeprefix(old.reference.label)
        caveat = _joined(*self._against.get(fact.id, ()), caveat_of(standing(sources)) if sources else None)
        return replace(fact, text=text, sources=sources, caveat=caveat)

    def _sources(self, stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """What points to no work stays as it was stored, whatever its shape."""
        now = []
        for each in stored:
            read = read_citations([each]) if each.get("work") else []
            now.append(plain(self.citation(read[0])) if read else each)
        return now


def _joined(*notes: str | None) -> str | None:
    return " ".join(dict.fromkeys(filter(None, notes))) or None
