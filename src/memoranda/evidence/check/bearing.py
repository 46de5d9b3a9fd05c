"""The sentences and rows of a document that bear on a claim, for a claim that brings no quote."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from memoranda.documents.document import Page
from memoranda.evidence.blocks import LINE
from memoranda.evidence.passage import Passage, passages_of
from memoranda.evidence.sections import UNTELLING
from memoranda.evidence.select import ranked
from memoranda.evidence.sentences import sentence_spans
from memoranda.evidence.telling import FINDS, TESTS, as_a_finding, by_match
from memoranda.evidence.wanted import wanted_by
from memoranda.text import bm25
from memoranda.text.numbers import unit_clashes, unsupported_numbers
from memoranda.text.quote_match import RULE_ROW
from memoranda.text.words import index_text

_PASSAGES = 20  # whose sentences are read
_NOT_A_RESULT = 0.3  # what is left of the weight of a finding's wording, for a claim that has none
_AGAIN = 0.7  # what is left of a word's weight once a chosen sentence has it
_ON_IT = 0.4  # of a claim's words
_FOR_NUMBERS = 3  # further sentences
_SAMPLED = 20
_SHORT, _EXCERPTED = 3_200, 2  # characters, as of a long abstract; and sentences
_SETTING, _SETTING_CHARACTERS = 2, 450  # sentences, and the longest one
_KNOWN, _ELSEWHERE = 0.3, 0.6  # for a word of the claim that isn't lacking; and outside the abstract and methods
_OUTCOME = re.compile(rf"(?:{FINDS.pattern}|\b(?:compar|found|rais|lower))\w*")
_DEFINED = re.compile(r"((?:[\w-]+ ){1,6})\(([A-Z][\w-]{0,6}[A-Z\d]s?)\)")


class Searched:
    """A document, made ready once for any number of claims."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._passages = passages_of(pages)

    def bearing_on(self, claim: str, characters: int) -> list[Passage]:
        """The best first, as many as fit, and at least one if any shares a word with the claim."""
        terms = bm25.query_terms(claim)
        weights = {
            term: weight * bm25.rarity(self._holding[term], len(self._passages))
            for term, weight in terms.items()
            if self._holding[term]
        }
        short = [name for name, words in self._abbreviations.items() if words <= terms.keys()]
        whole = sum(weights.values()) or 1
        finding = 1 if FINDS.search(claim) or wanted_by(claim) == "result" else _NOT_A_RESULT
        held, priors, ranks = dict[Passage, set[str]](), dict[Passage, float](), dict[Passage, int]()
        for rank, passage in enumerate(ranked(" ".join([claim, *short]), self._passages)[:_PASSAGES]):
            for unit in _units(passage):
                if shared := self._terms(unit.shown) & weights.keys():
                    held[unit], ranks[unit] = shared, rank
                    priors[unit] = finding * as_a_finding(claim, unit.text, unit.kind)

        def score(unit: Passage) -> float:
            share = sum(weights[term] for term in held[unit]) / whole
            return priors[unit] + by_match(claim, unit.text, share, ranks[unit])

        chosen: list[Passage] = []
        while held:
            unit = max(held, key=score)
            if (characters := characters - len(unit.shown)) < 0 and chosen:
                break
            chosen.append(unit)
            weights |= {term: weights[term] * _AGAIN for term in held[unit]}
            held = {other: shared for other, shared in held.items() if other.text != unit.text}
        return chosen

    def setting_of(self, claim: str, found: Passage) -> list[Passage]:
        """The sentences that supply what the claim names and `found` doesn't, such as what each group was given."""
        terms = bm25.query_terms(_OUTCOME.sub(" ", claim)).keys() & self._holding.keys()
        lacking, chosen = terms - set(index_text(found.shown).split()), list[Passage]()

        def worth(sentence: Passage) -> float:
            held = self._sentences[sentence]
            supplies = sum(bm25.rarity(self._holding[term], len(self._passages)) for term in held & lacking)
            tells_the_design = sentence.abstract or sentence.kind in ("title", "methods")
            worth = (supplies + _KNOWN * len(held & terms)) * (1 if tells_the_design else _ELSEWHERE)
            return worth - len(sentence.text) / _SETTING_CHARACTERS

        while len(chosen) < _SETTING and (able := [each for each, held in self._sentences.items() if held & lacking]):
            chosen.append(max(able, key=worth))
            lacking -= self._sentences[chosen[-1]]
        return sorted(chosen, key=_place)

    def excerpt(self, found: Sequence[Passage], setting: Sequence[Passage]) -> list[Passage]:
        """A short document whole. Of a longer one, the passages that the best of `found` stand in, and the setting."""
        telling = [each for each in self._passages if each.kind not in UNTELLING and each.block != "figure"]
        if sum(len(each.text) for each in telling) > _SHORT:
            telling = [each for each in telling if any(_holds(each, unit) for unit in found[:_EXCERPTED])]
        units = {*setting, *(unit for each in telling for unit in _units(each))}
        return sorted(units, key=_place)

    def with_its_numbers(self, claim: str, known: Sequence[Passage]) -> list[Passage]:
        """For each number of the claim that `known` lacks, the sentence that has it and is most like the claim."""
        found: list[Passage] = []
        terms = {term for term in bm25.query_terms(claim) if not term[0].isdigit()}

        def helps(passage: Passage) -> bool:
            return bool(lacking - _lacking(claim, [*known, *found, passage]))

        while len(found) < _FOR_NUMBERS and (lacking := _lacking(claim, [*known, *found])):
            holding = [unit for each in self._passages if helps(each) for unit in _units(each) if helps(unit)]
            best = max(holding, key=lambda unit: len(terms & self._terms(unit.shown)), default=None)
            if best is None or terms.isdisjoint(self._terms(best.shown)):
                break
            found.append(best)
        return found

    def is_on(self, claim: str) -> bool:
        """Whether one passage has enough of the claim's words to be worth a judge's time."""
        terms = {term for term in bm25.query_terms(claim) if not term[0].isdigit()}
        needed = max(min(2, len(terms)), _ON_IT * len(terms), 1)
        return any(len(terms & held) >= needed for held in self._held)

    def is_a_copy_of(self, sentences: Sequence[str]) -> bool:
        """Whether it holds nearly all of them, and they are a good part of it."""
        if sum(map(len, sentences)) < sum(len(each.text) for each in self._passages if each.kind not in UNTELLING) / 3:
            return False
        sample = [set(index_text(each).split()) for each in sentences[:: -(-len(sentences) // _SAMPLED)]]
        return sum(any(terms <= held for held in self._held) for terms in sample) >= 0.8 * len(sample)

    def _terms(self, text: str) -> set[str]:
        """With those that its abbreviations stand for."""
        terms = set(index_text(text).split())
        return terms.union(*(self._abbreviations.get(term, ()) for term in terms))

    @cached_property
    def _held(self) -> list[set[str]]:
        return [self._terms(passage.shown) for passage in self._passages if passage.kind != "references"]

    @cached_property
    def _sentences(self) -> dict[Passage, set[str]]:
        """The short ones that report no result, each with its own terms: an abbreviation explains nothing."""
        units = (unit for passage in self._passages if passage.block != "table" for unit in _units(passage))
        fitting = (unit for unit in units if len(unit.text) <= _SETTING_CHARACTERS and not TESTS.search(unit.text))
        return {unit: set(index_text(unit.text).split()) for unit in fitting}

    @cached_property
    def _holding(self) -> Counter[str]:
        return Counter(term for held in self._held for term in held)

    @cached_property
    def _abbreviations(self) -> dict[str, set[str]]:
        """As in "diabetic ketoacidosis (DKA)": the words from the last one that could begin it."""
        found: dict[str, set[str]] = {}
        for passage in self._passages:
            for before, name in _DEFINED.findall(passage.text):
                words = before.split()[-len(name) - 1 :]
                first = next((at for at, word in enumerate(words) if word[0].lower() == name[0].lower()), None)
                if first is not None and (terms := set(bm25.query_terms(" ".join(words[first:])))):
                    found.setdefault(index_text(name).strip(), terms)
        return found


def _place(passage: Passage) -> tuple[int, int]:
    return passage.part, passage.start


def _holds(passage: Passage, unit: Passage) -> bool:
    return passage.part == unit.part and passage.start <= unit.start < passage.stop


def _lacking(claim: str, passages: Sequence[Passage]) -> set[str]:
    """A number that they have only with another unit may be another number."""
    texts = [passage.shown for passage in passages]
    return {*unsupported_numbers(claim, texts), *unit_clashes(claim, texts)}


def _units(passage: Passage) -> Iterator[Passage]:
    """Its sentences, or its rows, each with the caption and header."""
    if passage.kind in UNTELLING or passage.block == "figure":
        return
    text, context = passage.text, passage.context
    if passage.block == "table":
        rule = RULE_ROW.search(text)
        context = f"{context}\n{text[: rule.start()] if rule else ''}".strip().replace("\n\n", "\n")
        spans = [line.span() for line in LINE.finditer(text, rule.end() if rule else 0)]
    else:
        body = re.match(r"(?:#+ .*\s+)*", text)
        start = body.end() if body else 0
        spans = [
            span
            for block in re.finditer(r"(?:.|\n(?![\n*-]))+", text[start:])
            for span in sentence_spans(text, start + block.start(), start + block.end())
        ]
    for start, stop in spans:
        yield replace(
            passage,
            text=text[start:stop].removeprefix("# "),
            start=passage.start + start,
            stop=passage.start + stop,
            context=context,
        )
