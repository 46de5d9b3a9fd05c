"""How a small model answers from papers: it reads their few best sentences, copies one, and only then concludes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

from pydantic import Field

from memoranda.assistant.context.fencing import defuse, quote, section_of
from memoranda.assistant.context.memories import ShownMemories
from memoranda.assistant.decision import TEXT, Decision, OfferedQuote, Shape, object_of, read_reply
from memoranda.assistant.dialects.best_sentences import BROAD, Sentence, best_sentences
from memoranda.assistant.dialects.small_model_citations import terms_of
from memoranda.assistant.judging.judge import REASONS
from memoranda.assistant.judging.statistics import in_words
from memoranda.assistant.models.protocol import Message, Reply
from memoranda.evidence.check.bearing import Searched
from memoranda.evidence.claim import verdict_in_words
from memoranda.evidence.passage import Passage
from memoranda.evidence.telling import outcome_in
from memoranda.evidence.wanted import wanted_by
from memoranda.memory.types import Hit
from memoranda.text.clean import shortened
from memoranda.text.markers import without_markers
from memoranda.text.words import sentences, words

_SUPPORT = 0.6  # the share of a claim's words that a sentence must hold, unless the model chose it
_ASKS_STATISTICS = re.compile(r"(?i)\bp\b|\bCIs?\b|\bSDs?\b|interval|deviation")
_NONE_FOUND = re.compile(r"(?i)\b(?:not|non)[- ]?(?:statistically )?significant\b")
_NONE_OFFERED = re.compile(r"(?i)\b(?:no (?:\w+ )?(?:difference|change|effect)|unchanged|the same)\b")
_BESIDE_THE_POINT = verdict_in_words("unsupported", REASONS["unsupported"])
_AGAIN = "Find the sentence on just what is asked, and answer again."


class _Read(Shape):
    quotes: list[str] = Field(default_factory=list)
    final_answer: str = ""
    choice: str = ""


class Reading:
    def __init__(self, question: str, memories: ShownMemories) -> None:
        self._question, self._asker, self._wanted = question, memories.asker, wanted_by(question)
        self._shown = {self._as_shown(each.text): each for each in best_sentences(question, memories)}
        self._papers = memories.papers
        self._searched = cache(lambda key: Searched(memories.papers.text(key).pages))
        self._copied: list[str] = []  # for the last answer

    def __bool__(self) -> bool:
        return bool(self._shown)

    def passages(self) -> str:
        lines = []
        for origin, run in groupby(self._shown.items(), lambda item: self._origin(item[1].hit)):
            lines += [origin, *(text for text, _ in run)]
        return quote("\n".join(lines))

    def request(self, opening: str, later: Sequence[Message]) -> tuple[list[Message], dict[str, Any]]:
        """It is to copy what it was shown. What is cited is the source's own sentence, whatever it wrote."""
        offered = list(self._shown)
        if later and _BESIDE_THE_POINT in later[-1].text:  # or it bends its answer to the same sentence
            offered = [text for text in offered if text not in self._copied] or offered
        most = 2 if self._wanted in BROAD else 1  # a long one takes ten seconds to copy
        quotes = {"type": "array", "items": {"enum": offered}, "maxItems": most}
        schema = object_of({"quotes": quotes, "final_answer": TEXT, "choice": TEXT})
        return [Message("user", opening), *map(self._asked_again, later)], schema

    def decision(self, reply: Reply) -> Decision | None:
        """None if the passages don't answer the question."""
        read = read_reply(reply, _Read)
        self._copied = [text for text in self._shown if text in read.quotes]
        chosen = [self._shown[text] for text in self._copied]
        answer = without_markers(read.final_answer).strip() + "…" * reply.cut
        if not chosen or not words(answer):
            return None
        parts, citations = [], list[OfferedQuote]()
        for claim in sentences(answer):
            if source := None if len(words(claim)) < 3 and claim != answer else self._source_of(claim, chosen):
                quotes = [source.text, *self._setting(claim, source)]
                citations += (OfferedQuote(source=source.marker, quote=text) for text in quotes)
            parts.append(f"{claim} [{source.marker}]" if source else claim)
        return Decision(final_answer=" ".join([*self._lead(read.choice, answer), *parts]), citations=citations)

    def _asked_again(self, message: Message) -> Message:
        """Told only to mend a claim, it copies its passages and forgets the question."""
        if message.role != "user":
            return message
        errors = [without_markers(line) for line in message.text.split("\n") if line.startswith("Error:")]
        return replace(message, text="\n".join([*errors, _AGAIN, f"Question: {self._question}"]))

    def _setting(self, claim: str, source: Sentence) -> list[str]:
        """An answer names the groups as the question did. The paper's result may call them A and B."""
        key = source.hit.key
        if self._wanted != "result" or source.hit.role == "user" or not (key and self._papers.entry(key)):
            return []
        named = set(words(claim)).intersection(words(self._question)).difference(words(outcome_in(self._question)))
        return [each.text for each in self._searched(key).setting_of(" ".join(sorted(named)), Passage(source.text))]

    def _lead(self, choice: str, answer: str) -> list[str]:
        """It chooses last, when it has put the finding in its own words. A reader wants that first."""
        choice = choice.strip(" .")
        none = _NONE_OFFERED.search(self._question.rpartition("?")[2])
        if none and _NONE_FOUND.search(answer) and "significantly" not in _NONE_FOUND.sub("", answer):
            choice = none[0].capitalize()  # it picks "higher" for what it has just called not significant
        offered = choice.casefold() in ("yes", "no") or choice.casefold() in self._question.casefold()
        return [f"{choice}."] if choice and offered and not answer.casefold().startswith(choice.casefold()) else []

    def _source_of(self, claim: str, chosen: Sequence[Sentence]) -> Sentence | None:
        terms = terms_of(claim)
        held = {each: len(terms & terms_of(each.text)) / max(len(terms), 1) for each in self._shown.values()}
        best, other = max(chosen, key=held.__getitem__), max(held, key=held.__getitem__)
        return other if held[best] < _SUPPORT / 2 and held[other] >= _SUPPORT else best

    def _as_shown(self, text: str) -> str:
        """It can't be relied on to compare a p-value with 0.05, and would report any gap as an effect."""
        text = defuse(" ".join(text.split()))
        if self._wanted != "result" or _ASKS_STATISTICS.search(self._question):
            return text
        return _NONE_FOUND.sub(r"\g<0>, so there was no difference", in_words(text, self._question))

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
