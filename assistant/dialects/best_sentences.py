"""The few sentences of the recalled passages that a slow model has time to read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from memoranda.assistant.context.fencing import as_shown
from memoranda.assistant.context.memories import ShownMemories
from memoranda.errors import ModelError
from memoranda.evidence.sections import kind_of
from memoranda.evidence.sentences import sentence_spans
from memoranda.evidence.telling import as_a_finding, by_match, outcome_in
from memoranda.evidence.wanted import Wanted, wanted_by
from memoranda.evidence.weighing import SIGNS, Scores
from memoranda.memory.types import Hit
from memoranda.text import bm25
from memoranda.text.statements import statement
from memoranda.text.tokens import count_tokens
from memoranda.text.words import index_text, words

BROAD = ("overview", "limit")  # what no one sentence answers, and no word of the question finds

_RECALLED_TOKENS = 3_600  # about fifteen passages
_TOKENS = 300  # where one sentence holds half of the question's words
_UNSURE_TOKENS = 460
_WORDING, _MEANING = 1.6, 1.6  # in log odds. Meaning counts for each standard deviation
_GAP = 2.5  # below the best sentence, past which one is ten times less likely
_ASIDE = 0.2  # what is left of the weight of a word outside the outcome
_INITIALS = re.compile(r"\b[A-Z][A-Za-z]{1,4}[A-Z]\b")
_ASKS_A_FIGURE = re.compile(r"(?i)\b(?:how (?:many|much|long|old|often)|what (?:share|proportion|percent))")
_FIGURE = re.compile(r"(?<![\w\[,–-])\d[\d.,]*(?: ?%| [^\W\d])")  # with its unit or noun, so no year or reference


@dataclass(frozen=True)
class Sentence:
    text: str
    marker: str
    hit: Hit = field(compare=False)


class _Found(NamedTuple):
    text: str
    hit: Hit
    place: int  # how many hits come before its own


def best_sentences(goal: str, memories: ShownMemories) -> list[Sentence]:
    """On a result, the best first. Otherwise in the order of their passages, which become memories of the run."""
    chosen = bool(memories.papers.within)
    hits = memories.recall(goal, _RECALLED_TOKENS, relevant_only=not chosen, about=memories.about)
    question, wanted = goal[: goal.rfind("?") + 1] or goal, wanted_by(goal)  # what follows it is about the form
    places = _places(hits, by_paper=chosen and wanted in BROAD)
    found = [_Found(text, hit, place) for place, hit in zip(places, hits, strict=True) for text in _sentences(hit)]
    if not found:
        return []
    texts, broad = [each.text for each in found], wanted in BROAD
    outcome = (wanted == "result" and outcome_in(question)) or question
    central = set(bm25.query_terms(outcome))
    shares, held = _by_words("" if broad else question, central, texts)
    sure = not broad and 2 * max(len(terms & central) for terms in held) >= len(central)
    scores = np.array(
        [
            by_match(outcome, text, share, place) + _by_wording(question, wanted, text, hit)
            for (text, hit, place), share in zip(found, shares.tolist(), strict=True)
        ]
    )
    if wanted == "result" and sure:
        kept = _fitting([found[at] for at in _on_the_outcome(scores, held, central)], _TOKENS)
    else:
        scores += 0 if broad else _MEANING * _by_meaning(question, texts, memories)
        best = [found[at] for at in np.argsort(-scores, kind="stable")]
        kept = sorted(_fitting(best, _TOKENS if sure else _UNSURE_TOKENS), key=found.index)
    return [Sentence(text, memories.marker(hit), hit) for text, hit, _ in kept]


def _on_the_outcome(scores: Scores, held: Sequence[set[str]], central: set[str]) -> list[int]:
    """The few best that name it, and any for a word of the question that they leave out.

    Shown other results beside the one that was asked for, the model takes one of those.
    """
    chosen: list[int] = []
    for at in np.argsort(-scores, kind="stable").tolist():
        gap = scores[chosen[0]] - scores[at] if chosen else 0
        adds = held[at].difference(*(held[other] for other in chosen))
        if held[at] & central and gap <= _GAP * (2 if adds else 1):
            chosen.append(at)
    return chosen


def _fitting(best: Sequence[_Found], room: int) -> list[_Found]:
    kept: list[_Found] = []
    for each in best:
        if ((cost := count_tokens(each.text)) <= room or not kept) and not any(_repeats(each, other) for other in kept):
            kept.append(each)
            room -= cost
    return kept


def _repeats(sentence: _Found, other: _Found) -> bool:
    """As an abstract does a sentence of the results."""
    new, old = statement(sentence.text), statement(other.text)
    adds_nothing = new.terms <= old.terms and new.negated == old.negated
    return sentence.text == other.text or (adds_nothing and sentence.hit.session == other.hit.session)


def _places(hits: Sequence[Hit], by_paper: bool) -> list[int]:
    """How many hits come before each: of all, or of its own paper."""
    return [sum(not by_paper or other.key == hit.key for other in hits[:at]) for at, hit in enumerate(hits)]


def _by_wording(question: str, wanted: Wanted, sentence: str, hit: Hit) -> float:
    """Whether it is put like an answer of that kind, whatever its subject."""
    signs = _FIGURE if _ASKS_A_FIGURE.search(question) else SIGNS.get(wanted)
    if wanted == "result" and signs is not _FIGURE:
        return as_a_finding(question, sentence, kind_of(hit.section))
    return _WORDING * bool(signs and signs.search(sentence))


def _by_words(question: str, central: set[str], texts: Sequence[str]) -> tuple[Scores, list[set[str]]]:
    """The share of the question that each holds, and which of its words. Those of the outcome are `central`.

    Among passages on one matter, the rarer words tell sentences apart. The names of the groups are in every result.
    """
    asked, said = bm25.query_terms(question).keys(), words(question)
    initials = "".join(word[0].upper()[0] for word in said)
    held = [asked & {*index_text(text).split(), *_spelled_out(text, said, initials)} for text in texts]
    counts = Counter(term for terms in held for term in terms)
    weights = {term: bm25.rarity(n, len(texts)) * (1 if term in central else _ASIDE) for term, n in counts.items()}
    shares = np.array([sum(map(weights.__getitem__, terms)) for terms in held]) / (sum(weights.values()) or 1)
    return shares, held


def _spelled_out(text: str, said: Sequence[str], initials: str) -> Iterator[str]:
    """The terms of the words `said` whose initials are in `text`, as QOL is for "quality of life"."""
    for short in _INITIALS.findall(text):
        if (at := initials.find(short.upper())) >= 0:
            yield from index_text(" ".join(said[at : at + len(short)])).split()


def _by_meaning(question: str, texts: Sequence[str], memories: ShownMemories) -> Scores:
    assert memories.memory
    space = memories.memory.vector_store.space
    try:
        cosines = space.embed(texts) @ space.embed([question], query=True)[0]
    except ModelError:  # recall has warned of it
        return np.zeros(len(texts))
    return np.asarray((cosines - cosines.mean()) / max(cosines.std(), 1e-6))


def _sentences(hit: Hit) -> Iterator[str]:
    """A row of a table counts as one. Headings, rules, bare addresses and questions are left out."""
    for block in re.sub(r"(?m)^#+ .*", "", as_shown(hit.text, hit.role)).split("\n\n"):
        rows = block.lstrip().startswith("|")
        parts = block.split("\n") if rows else [block[start:stop] for start, stop in sentence_spans(block)]
        telling = (part for part in parts if words(part) and not part.endswith(("?", "？")))
        yield from (part for part in telling if " " in part or not part.isascii())
