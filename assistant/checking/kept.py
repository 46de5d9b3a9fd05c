"""Verdicts that are stored as they are made, so that long work resumes."""

from collections.abc import Generator, Sequence
from dataclasses import astuple, replace

from memoranda.assistant.events import Event
from memoranda.assistant.judging.case import Case
from memoranda.assistant.judging.judge import Judge
from memoranda.evidence.claim import Claim
from memoranda.memory.journal import Journal, StoredVerdict
from memoranda.memory.verdicts.due import verdict_id


class KeptVerdicts:
    """One holds while the claim, its evidence and the judge are the same. `facts` has each claim's finding, if any."""

    def __init__(self, judge: Judge, journal: Journal, keep: bool = True) -> None:
        self._judge, self._journal, self._keep = judge, journal, keep

    def recalled(self, claims: Sequence[Claim], facts: Sequence[str] = ()) -> list[Claim]:
        """Each with the verdict that is stored for it, if there is one."""
        ids = self._ids(claims, facts)
        stored = self._journal.verdicts(ids)
        return [_with(claim, stored[id]) if id in stored else claim for id, claim in zip(ids, claims, strict=True)]

    def judged(self, claims: Sequence[Claim], facts: Sequence[str] = ()) -> Generator[Event, None, list[Claim]]:
        judged, rows = (yield from self._judge.judged(claims)), []
        for at, (id, claim) in enumerate(zip(self._ids(claims, facts), judged, strict=True)):
            if is_due(claims[at]) and claim.verdict != "unchecked":
                works = tuple(dict.fromkeys(filter(None, (each.work or each.stored for each in claim.sources))))
                ruled = (claim.text, claim.verdict, claim.reason, claim.sources[0].page, claim.sources[0].quote)
                rows.append(StoredVerdict(id, works, *ruled, facts[at] if facts else None))
        if self._keep and rows:
            self._journal.keep_verdicts(rows)
        return judged

    def _ids(self, claims: Sequence[Claim], facts: Sequence[str]) -> list[str]:
        pairs = zip(claims, facts or [""] * len(claims), strict=True)
        return [verdict_id(self._judge.name, fact, astuple(Case.of(claim))) for claim, fact in pairs]


def is_due(claim: Claim) -> bool:
    return claim.verdict == "unchecked" and bool(claim.sources)


def _with(claim: Claim, stored: StoredVerdict) -> Claim:
    if not is_due(claim):
        return claim
    sources = sorted(claim.sources, key=lambda source: source.quote != stored.quote)
    return replace(claim, sources=sources, verdict=stored.verdict, reason=stored.reason)
