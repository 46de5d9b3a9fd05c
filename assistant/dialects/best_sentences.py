"""The few sentences of the recalled passages that a slow model has time to read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from memoranda.assistant.context.fencing import as_shown
from memoranda.assistant.context.memories import ShownMemories
from memoranda.errors import ModelError
from memoranda.evidence.sections import kind_of
from memoranda.evidence.sentences import sentence_spans
from memoranda.evidence.telling import as_a_finding, by_match
from memoranda.evidence.wanted import Wanted, wanted_by
from memoranda.evidence.weighing import SIGNS, Scores
from memoranda.memory.types import Hit
from memoranda.text import bm25
from memoranda.text.tokens import count_tokens
from memoranda.text.words import index_text, words

BROAD = ("overview", "limit")  # what no one sentence answers, and no word of the question finds

_RECALLED_TOKENS = 3_600  # about fifteen passages
_TOKENS = 300  # where one sentence holds half of the question's words
_UNSURE_TOKENS = 460
_WORDING, _MEANING = 1.6, 0.8  # in log odds. Meaning counts for each standard deviation
_ASKS_A_FIGURE = re.compile(r"(?i)\b(?:how (?:many|much|long|old|often)|what (?:share|proportion|percent))")
_FIGURE = re.compile(r"(?<![\w\[,–-])\d[\d.,]*(?: ?%| [^\W\d])")  # with its unit or noun, so no year or reference


@dataclass(frozen=True)
class Sentence:
    text: str
    marker: str
    hit: Hit = field(compare=False)


def best_sentences(goal: str, memories: ShownMemories) -> list[Sentence]:
    """In the order of their passages, which become memories of the run."""
    chosen = bool(memories.papers.within)
    hits = memories.recall(goal, _RECALLED_TOKENS, relevant_only=not chosen, about=memories.about)
    question, wanted = goal[: goal.rfind("?") + 1] or goal, wanted_by(goal)  # what follows it is about the form
    places = _places(hits, by_paper=chosen and wanted in BROAD)
    found = [(place, hit, text) for place, hit in zip(places, hits, strict=True) for text in _sentences(hit)]
    if not found:
        return []
    texts, broad = [text for _, _, text in found], wanted in BROAD
    shares, sure = (np.zeros(len(texts)), False) if broad else _by_words(question, texts)
    scores = np.array(
        [
            by_match(question, text, share, place) + _by_wording(question, wanted, text, hit)
            for (place, hit, text), share in zip(found, shares.tolist(), strict=True)
        ]
    )
    if not broad:
        scores += _MEANING * _by_meaning(question, texts, memories)
    room = _TOKENS if sure else _UNSURE_TOKENS
    kept: dict[str, int] = {}
    for at in np.argsort(-scores, kind="stable").tolist():
        if texts[at] not in kept and ((cost := count_tokens(texts[at])) <= room or not kept):
            kept[texts[at]] = at
            room -= cost
    return [Sentence(texts[at], memories.marker(found[at][1]), found[at][1]) for at in sorted(kept.values())]


def _places(hits: Sequence[Hit], by_paper: bool) -> list[int]:
    """How many hits come before each: of all, or of its own paper."""
    return [sum(not by_paper or other.key == hit.key for other in hits[:at]) for at, hit in enumerate(hits)]


def _by_wording(question: str, wanted: Wanted, sentence: str, hit: Hit) -> float:
    """Whether it is put like an answer of that kind, whatever its subject."""
    signs = _FIGURE if _ASKS_A_FIGURE.search(question) else SIGNS.get(wanted)
    if wanted == "result" and signs is not _FIGURE:
        return as_a_finding(question, sentence, kind_of(hit.section))
    return _WORDING * bool(signs and signs.search(sentence))


def _by_words(question: str, texts: Sequence[str]) -> tuple[Scores, bool]:
    """Among passages on one matter, the rarer words tell sentences apart. Also whether one holds half of them."""
    asked = set(bm25.query_terms(question))
    held = [asked.intersection(index_text(text).split()) for text in texts]
    counts = Counter(term for terms in held for term in terms)
    rarity = {term: bm25.rarity(count, len(texts)) for term, count in counts.items()}
    shares = np.array([sum(map(rarity.__getitem__, terms)) for terms in held]) / (sum(rarity.values()) or 1)
    return shares, 2 * max(map(len, held)) >= len(asked)


def _by_meaning(question: str, texts: Sequence[str], memories: ShownMemories) -> Scores:
    assert memories.memory
    space = memories.memory.vector_store.space
    try:
        cosines = space.embed(texts) @ space.embed([question], query=True)[0]
    except ModelError:  # recall has warned of it
        return np.zeros(len(texts))
    return np.asarray((cosines - cosines.mean()) / max(cosines.std(), 1e-6))


def _sentences(hit: Hit) -> Iterator[str]:
    """A row of a table counts as one. Headings, rules and bare addresses are left out."""
    for block in re.sub(r"(?m)^#+ .*", "", as_shown(hit.text, hit.role)).split("\n\n"):
        rows = block.lstrip().startswith("|")
        parts = block.split("\n") if rows else [block[start:stop] for start, stop in sentence_spans(block)]
        yield from (part for part in parts if words(part) and (" " in part or not part.isascii()))
