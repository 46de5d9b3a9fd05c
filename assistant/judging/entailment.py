"""The entailment model reads a claim first. It is quick, takes no orders, and is seldom wrong where it is sure."""

from collections.abc import Sequence
from typing import NamedTuple

from memoranda.assistant.judging.case import Case, Exhibit
from memoranda.assistant.judging.prose import as_prose
from memoranda.assistant.models.protocol import Message, Reply, Request
from memoranda.evidence.claim import Verdict

_LIKELY, _SURE_OF_A_LITTLE, _SURE_OF_MUCH = 0.5, 0.75, 0.9
_RIVALS = 4  # exhibits that are read one by one, to find the one that settles a claim


class Leaning(NamedTuple):
    supported: float
    contradicted: float


def readings(case: Case) -> list[Sequence[Exhibit]]:
    """The likeliest evidence alone, since other results beside it mislead the model. Then all of it."""
    return list(dict.fromkeys([case.evidence[: case.leading], case.evidence]))


def sure_verdict(leanings: Sequence[Leaning]) -> Verdict | None:
    """Of the last reading so far. It can't overturn what the one before it favoured."""
    last, least = leanings[-1], _SURE_OF_A_LITTLE if len(leanings) == 1 else _SURE_OF_MUCH
    if len(likely(leanings)) > 1 or max(last) <= least:
        return None
    return "supported" if last.supported > least else "contradicted"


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
