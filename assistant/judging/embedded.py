"""The embedded model judges one claim at a time, by the odds of its first word.

It writes nothing, and its opening is read once and kept, so a claim costs only the reading of its own evidence.
"""

from collections.abc import Sequence

from memoranda.assistant.decision import MistakeError
from memoranda.assistant.judging.case import Case, Ruling
from memoranda.assistant.models.protocol import Message, Reply, Request

EVIDENCE_CHARACTERS = 650  # that are looked up for a claim which brings no quote
SUPPORTED = 0.5  # the least odds of "True"

_CLAIMS = (
    "You check a claim against evidence from a paper. Reply with one word: True if the evidence says what the claim "
    "says, False if it says otherwise, Unknown if it doesn't say."
)
_PAIRS = "Can both statements be true at the same time? Reply Yes or No."


def claim_request(case: Case) -> Request:
    evidence = "\n".join(dict.fromkeys(part for each in case.evidence for part in (each.context, each.text) if part))
    statement = f"{case.about}: {case.statement}" if case.about else case.statement
    return _request(_CLAIMS, [], f"Evidence:\n{evidence}\n\nClaim: {statement}\nTrue, False or Unknown?")


def ruling(reply: Reply) -> Ruling:
    """Raises MistakeError."""
    true, false, unknown = _odds(reply, ("true", "false", "unknown"))
    if true >= SUPPORTED:
        return Ruling("supported")
    return Ruling("contradicted" if false > unknown else "unsupported")


def pair_request(earlier: str, later: str) -> Request:
    return _request(_PAIRS, [], f"{earlier}\n{later}")


def clash(reply: Reply) -> bool:
    """Raises MistakeError."""
    return _odds(reply, ("yes", "no"))[1] > 0.5


def _request(system: str, examples: Sequence[tuple[str, str]], question: str) -> Request:
    turns = [turn for asked, word in examples for turn in (Message("user", asked), Message("assistant", word))]
    return Request(system, [Message("user", question)], examples=turns, output_tokens=1, odds=10)


def _odds(reply: Reply, words: Sequence[str]) -> list[float]:
    """They add up to one."""
    odds = [sum(share for token, share in reply.odds.items() if token.strip().lower() == word) for word in words]
    if sum(odds) < 0.5:
        raise MistakeError("it gave no verdict")
    return [share / sum(odds) for share in odds]
