"""How a small model answers from papers: it reads their few best sentences, copies one, and only then concludes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from pydantic import Field

from memoranda.assistant.context.fencing import Asker, as_shown, defuse, quote, section_of
from memoranda.assistant.decision import TEXT, Decision, OfferedQuote, Shape, object_of, read_reply
from memoranda.assistant.dialects.small_model_citations import terms_of
from memoranda.assistant.models.protocol import Reply
from memoranda.evidence.sentences import sentence_spans
from memoranda.evidence.wanted import wanted_by
from memoranda.evidence.weighing import SIGNS
from memoranda.memory.types import Hit
from memoranda.text import bm25
from memoranda.text.clean import shortened
from memoranda.text.markers import without_markers
from memoranda.text.tokens import count_tokens
from memoranda.text.words import index_text, sentences, words

_TOKENS, _BROAD_TOKENS = 300, 440  # of sentences. Two cores read about 25 a second
_LATER_HIT, _WORDING = -0.07, 0.3  # beside the share of the question's words that a sentence holds
_SUPPORT = 0.6  # the share of a claim's words that a sentence must hold, unless the model chose it
_P_VALUE = re.compile(r"\b[pP](?:[- ]value)? ?([=>≥]) ?(0?\.\d+|1\.0+)")
_SAYS_SO = re.compile(r"\b(?:no|not|non|in)[- ]?(?:\w+ ){0,2}significan", re.I)
_ALPHA = 0.05


class _Read(Shape):
    quotes: list[str] = Field(default_factory=list)
    final_answer: str = ""
    choice: str = ""


@dataclass(frozen=True)
class _Sentence:
    number: int  # of its hit, from 1
    hit: Hit = field(compare=False)
    text: str


class Reading:
    def __init__(self, question: str, hits: Sequence[Hit], asker: Asker) -> None:
        self._question, self._asker, self._wanted = question, asker, wanted_by(question)
        self._broad = self._wanted in ("overview", "limit")
        found = [_Sentence(number, hit, text) for number, hit in enumerate(hits, 1) for text in _sentences(hit)]
        self._shown = {self._as_shown(each.text): each for each in self._best(found)}

    def __bool__(self) -> bool:
        return bool(self._shown)

    def passages(self) -> str:
        lines = []
        for origin, run in groupby(self._shown.items(), lambda item: self._origin(item[1].hit)):
            lines += [origin, *(text for text, _ in run)]
        return quote("\n".join(lines))

    def schema(self) -> dict[str, Any]:
        """It can only copy what it was shown, so every quote is verbatim."""
        quotes = {"type": "array", "items": {"enum": list(self._shown)}, "maxItems": 3 if self._broad else 2}
        return object_of({"quotes": quotes, "final_answer": TEXT, "choice": TEXT})

    def decision(self, reply: Reply) -> Decision | None:
        """None if the passages don't answer the question."""
        read = read_reply(reply, _Read)
        chosen = [self._shown[text] for text in read.quotes if text in self._shown]
        answer = without_markers(read.final_answer).strip() + "…" * reply.cut
        if not chosen or not words(answer):
            return None
        parts, citations = [], []
        for claim in sentences(answer):
            if source := None if len(words(claim)) < 3 and claim != answer else self._source_of(claim, chosen):
                citations.append(OfferedQuote(source=f"M{source.number}", quote=source.text))
            parts.append(f"{claim} [M{source.number}]" if source else claim)
        return Decision(final_answer=" ".join([*self._lead(read.choice, answer), *parts]), citations=citations)

    def _lead(self, choice: str, answer: str) -> list[str]:
        """It chooses last, when it has put the finding in its own words. A reader wants that first."""
        choice = choice.strip(" .")
        offered = choice.casefold() in ("yes", "no") or choice.casefold() in self._question.casefold()
        return [f"{choice}."] if choice and offered and not answer.casefold().startswith(choice.casefold()) else []

    def _source_of(self, claim: str, chosen: Sequence[_Sentence]) -> _Sentence | None:
        terms = terms_of(claim)
        held = {each: len(terms & terms_of(each.text)) / max(len(terms), 1) for each in self._shown.values()}
        best, other = max(chosen, key=held.__getitem__), max(held, key=held.__getitem__)
        return other if held[best] < _SUPPORT / 2 and held[other] >= _SUPPORT else best

    def _best(self, found: Sequence[_Sentence]) -> list[_Sentence]:
        """In their order. Among passages on one matter, the question's rarer words tell their sentences apart."""
        question = self._question[: self._question.rfind("?") + 1] or self._question  # what follows is about the form
        asked = set() if self._broad else set(bm25.query_terms(question))
        held = [asked.intersection(index_text(each.text).split()) for each in found]
        counts = Counter(term for terms in held for term in terms)
        rarity = {term: bm25.rarity(count, len(found)) for term, count in counts.items()}
        signs = SIGNS.get(self._wanted)
        scores = [
            sum(rarity[term] for term in terms) / (sum(rarity.values()) or 1)
            + _LATER_HIT * each.number
            + _WORDING * bool(signs and signs.search(each.text))
            for each, terms in zip(found, held, strict=True)
        ]
        room, kept = _BROAD_TOKENS if self._broad else _TOKENS, set()
        for at in sorted(range(len(found)), key=lambda at: -scores[at]):
            if (cost := count_tokens(found[at].text)) <= room or not kept:
                kept.add(at)
                room -= cost
        return [found[at] for at in sorted(kept)]

    def _as_shown(self, text: str) -> str:
        """It can't be relied on to compare a p-value with 0.05, and would report any gap as an effect."""

        def explained(p: re.Match[str]) -> str:
            above = float(p[2]) > _ALPHA or (float(p[2]) == _ALPHA and p[1] != "=")
            return f"{p[0]}, not significant" if above else p[0]

        text = defuse(" ".join(text.split()))
        return _P_VALUE.sub(explained, text) if self._wanted == "result" and not _SAYS_SO.search(text) else text

    def _origin(self, hit: Hit) -> str:
        caveat = f" ({hit.caveat})" if hit.caveat else ""
        if not hit.key:
            return f"{self._asker.day(hit.at)}, {self._asker.author(hit)} said{caveat}:"
        work = shortened(hit.label or hit.title, 60)
        if hit.role == "user":
            return f"{self._asker.author(hit)} noted on {work}{caveat}:"
        if "|" in hit.heading:  # a table's rows say nothing without its caption and header
            return f"{work}{caveat}:\n{shortened(hit.heading, 400)}"
        section = shortened(section_of(hit), 60)
        return f"{work}{f', {section}' * (len(words(section)) > 2)}{caveat}:"


def _sentences(hit: Hit) -> Iterator[str]:
    """A row of a table counts as one. Headings and rules are left out."""
    for block in re.sub(r"(?m)^#+ .*", "", as_shown(hit.text, hit.role)).split("\n\n"):
        rows = block.lstrip().startswith("|")
        parts = block.split("\n") if rows else [block[start:stop] for start, stop in sentence_spans(block)]
        yield from (part for part in parts if words(part))
