"""The check of a run's answer: its citations by code, and then its claims by the judge."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memoranda.assistant.citations.check import RunEvidence, complaint
from memoranda.assistant.context.fencing import defuse
from memoranda.assistant.decision import Decision
from memoranda.assistant.events import Event, Step
from memoranda.assistant.judging.judge import Judge
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim, claims_in
from memoranda.memory.types import Turn

_MEND_QUOTES = (
    "Copy each quote word for word from its source, or drop the claim. "
    "That goes for words in quotation marks in the answer too."
)
_MEND_CLAIMS = "Make each such claim say what its source says, or quote the words that do support it, or drop it."


class Objections(NamedTuple):
    what: str  # for the user
    lines: list[str]  # for the model


@dataclass
class Review:
    evidence: RunEvidence
    goal: str
    earlier: Sequence[Turn]
    steps: Sequence[Step]  # so far
    judge: Judge | None  # None for a part of a research, whose report is judged
    _objected: dict[str, Claim] = field(default_factory=dict)  # by their words

    def of(self, decision: Decision) -> Generator[Event, None, tuple[list[Citation], list[Claim]]]:
        answer = decision.final_answer.strip()
        cited, claims = self.evidence.checked(answer, decision.citations, self.goal, self.earlier, self.steps)
        if self.judge:
            claims = yield from self.judge.judged(claims)
        # To drop a failed claim's marker doesn't mend it.
        for each in claims_in(answer, cited) if self._objected else ():
            if not each.sources and (failed := self._objected.get(each.bare)):
                claims.append(replace(each, verdict=failed.verdict, reason=failed.reason))
        return cited, sorted(claims, key=lambda claim: claim.start)

    def objections(self, decision: Decision) -> Generator[Event, None, Objections | None]:
        quoted = self.evidence.quoted(decision.final_answer, decision.citations)
        quotes = [f"Error: citation {defuse(complaint(source))}." for source in quoted if not source.stands]
        claims = (yield from self.of(decision))[1] if self.judge else []
        failed = [claim for claim in claims if claim.failed and all(source.stands for source in claim.sources)]
        self._objected = {claim.bare: claim for claim in failed}
        if not (quotes or failed):
            return None
        lines = [*quotes, *(defuse(f"Error: the claim “{claim.text}” is {claim.status}.") for claim in failed)]
        advice = ["Give the whole answer again.", *[_MEND_QUOTES] * bool(quotes), *[_MEND_CLAIMS] * bool(failed)]
        return Objections("A citation" if quotes else "A claim", [*lines, " ".join(advice)])
