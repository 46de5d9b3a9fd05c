"""A capable model judges many claims, or pairs of facts, in one request."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from memoranda.assistant.context.fencing import quote
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.decision import TEXT, AnyShape, MistakeError, Shape, object_of, read_reply, validate
from memoranda.assistant.judging.case import Case, Ruling
from memoranda.assistant.models.protocol import Message, Reply, Request
from memoranda.text.clean import shortened

_REQUEST_CHARACTERS, _REQUEST_CLAIMS = 80_000, 100
_REASON_CHARACTERS = 240
_NUMBER = {"type": "integer"}
_VERDICT = TEXT | {"enum": ["supported", "contradicted", "unsupported"]}


class _Listed(Shape):
    verdicts: list[Any]  # checked one by one, so that a bad one costs only itself


class _OnAClaim(Shape):
    claim: int
    reason: str = ""
    evidence: int = 1
    verdict: Literal["supported", "contradicted", "unsupported"]


class _OnAPair(Shape):
    pair: int
    both_can_be_true: bool


def batches(cases: Sequence[Case]) -> Iterator[list[Case]]:
    """Any answer, row or report is one. A long draft is several."""
    batch: list[Case] = []
    size = 0
    for case in cases:
        if batch and (size + case.characters > _REQUEST_CHARACTERS or len(batch) == _REQUEST_CLAIMS):
            yield batch
            batch, size = [], 0
        batch.append(case)
        size += case.characters
    if batch:
        yield batch


def claims_request(cases: Sequence[Case]) -> Request:
    parts = []
    for number, case in enumerate(cases, 1):
        parts += [f"# Claim {number}", quote(case.statement, claim=number, column=case.about)]
        for place, each in enumerate(case.evidence, 1):
            parts.append(quote(f"{each.context}\n{each.text}".strip(), evidence=place, source=each.source))
    item = {"claim": _NUMBER, "reason": TEXT, "evidence": _NUMBER, "verdict": _VERDICT}
    return Request(prompt("judge_claims"), [Message("user", "\n".join(parts))], _schema(item))


def rulings(reply: Reply, count: int) -> list[Ruling]:
    """Raises MistakeError."""
    found: dict[int, Ruling] = {}
    for each in _items(reply, _OnAClaim):
        reason = shortened(each.reason, _REASON_CHARACTERS).rstrip(".")
        if each.claim not in found or each.verdict != "supported":  # of two verdicts on one claim, the worse holds
            found[each.claim] = Ruling(each.verdict, reason, each.evidence - 1)
    return [found.get(number, Ruling("unchecked", "the judge passed over it")) for number in range(1, count + 1)]


def pairs_request(pairs: Sequence[tuple[str, str]]) -> Request:
    parts = (
        f"# Pair {number}\n{quote(earlier, said='earlier')}\n{quote(later, said='later')}"
        for number, (earlier, later) in enumerate(pairs, 1)
    )
    item = {"pair": _NUMBER, "both_can_be_true": {"type": "boolean"}}
    return Request(prompt("judge_facts"), [Message("user", "\n".join(parts))], _schema(item))


def clashes(reply: Reply, count: int) -> list[bool | None]:
    """Raises MistakeError."""
    found = {each.pair: not each.both_can_be_true for each in _items(reply, _OnAPair)}
    return [found.get(number) for number in range(1, count + 1)]


def _schema(item: dict[str, Any]) -> dict[str, Any]:
    return object_of({"verdicts": {"type": "array", "items": object_of(item)}})


def _items(reply: Reply, shape: type[AnyShape]) -> list[AnyShape]:
    items = []
    for item in read_reply(reply, _Listed).verdicts:
        with suppress(MistakeError):
            items.append(validate(item, shape))
    if not items:
        raise MistakeError("it has no verdict")
    return items
