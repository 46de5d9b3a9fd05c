"""The entailment model reads a claim first. It is quick, takes no orders, and is seldom wrong where it is sure."""

from collections.abc import Sequence
from typing import NamedTuple

from memoranda.assistant.judging.case import Case, Exhibit
from memoranda.assistant.judging.prose import as_prose
from memoranda.assistant.models.protocol import Message, Reply, Request
from memoranda.evidence.claim import Verdict

_LIKELY, _SURE = 0.5, 0.75
_FAR, _CERTAIN = 10, 0.95  # times as likely as a contradiction; and the odds of one, which it sees too readily
_RIVALS = 4  # exhibits that are read one by one, to find the one that settles a claim


class Leaning(NamedTuple):
    supported: float
    contradicted: float


def readings(case: Case) -> list[Sequence[Exhibit]]:
    """The likeliest evidence alone, since other results beside it mislead the model. Then the text around it."""
    return [evidence for evidence in (case.evidence[: case.leading], case.excerpt) if evidence]


def sure_verdict(leanings: Sequence[Leaning], count: int) -> Verdict | None:
    """After these, of `count` readings. The last can't overturn what the one before it favoured."""
    if len(likely(leanings)) > 1:
        return None
    supported, contradicted = leanings[-1]
    if supported > max(_SURE, _FAR * contradicted):
        return "supported"
    always = sum(each.contradicted > _SURE for each in leanings) == count
    return "contradicted" if always or contradicted > _CERTAIN else None


def rivals(case: Case) -> list[Sequence[Exhibit]]:
    return [(each,) for each in case.evidence[:_RIVALS]]


def request_for(case: Case, evidence: Sequence[Exhibit]) -> Request:
    return Request("", [Message("user", as_prose(evidence, case.claim)), Message("user", case.claim)])


def leaning_in(reply: Reply) -> Leaning | None:
    return Leaning(reply.odds["entailment"], reply.odds["contradiction"]) if reply.odds else None


def likely(leanings: Sequence[Leaning]) -> set[str]:
    """The verdicts that one reading or another favours. With no reading, nothing speaks against either."""
    if not leanings:
        return set(Leaning._fields)
    return {verdict for each in leanings for verdict, odds in each._asdict().items() if odds > _LIKELY}
