"""How likely each passage of one document is to answer a question.

A title and an introduction repeat a question's words, and answer little. So a word counts by its rarity in this
document, and a section by what the question wants. Scores are roughly log odds: one point more is thrice as likely.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from memoranda.evidence.blocks import BLOCK_KINDS, BlockKind
from memoranda.evidence.passage import Passage
from memoranda.evidence.sections import KINDS, Kind
from memoranda.evidence.sentences import sentence_spans
from memoranda.evidence.wanted import Wanted
from memoranda.text import bm25
from memoranda.text.words import index_text

Scores = NDArray[np.floating]


@dataclass(frozen=True)
class Weights:
    meaning: float = 0.8  # for each standard deviation
    keywords: float = 2.0
    sentence: float = 3.0
    heading: float = 1.0
    signs: float = 1.5
    caption: float = 6.0  # for the table or figure that a question names


WEIGHTS = Weights()
_ASIDE: dict[Kind, float] = {"front": -6, "references": -7, "back": -3}
_SECTIONS: dict[Wanted, dict[Kind, float]] = {
    "": {"title": -2, "introduction": -0.5, "results": 0.5},
    "result": {"title": -2.5, "introduction": -2, "methods": -1.5, "results": 1.2, "abstract": 0.5, "discussion": -0.5},
    "method": {"title": -2.5, "introduction": -1, "methods": 1.5, "discussion": -1, "conclusion": -1},
    "limit": {"title": -2.5, "limitations": 5, "discussion": 1.5, "conclusion": 1},
    "definition": {"title": -2.5, "introduction": 0.5, "methods": 0.5},
    "reason": {"title": -2.5, "introduction": 0.3, "discussion": 0.5},
    "credit": {"front": 1, "back": 1, "references": 0},
    "overview": {"title": 2, "conclusion": 5, "methods": -1, "results": 0.5, "discussion": 0.5},
}
_ABSTRACT: dict[Wanted, float] = {"overview": 6}
_TABLE: dict[Wanted, float] = {"": -0.3, "result": -1}
_OTHER_TABLE = -1.5
# How a sentence that gives such a thing is worded, whatever its subject.
SIGNS: dict[Wanted, re.Pattern[str]] = {
    "result": re.compile(
        r"\b[pP] ?[<=>≤≥]|\d ?%|±|\d\.\d|\bCI\b|signifi|\b(?:higher|lower|greater|better|worse|similar|outperform)"
    ),
    "limit": re.compile(r"(?i)limitation|weakness|caveat|shortcoming|drawback|with caution|\blimit(?:ed|s|e)\b|局限"),
    "definition": re.compile(r"(?i)defin|\brefers? to|\bis (?:an?|the) |known as|\bcall|denote|stands for|是指"),
}
_IN_AN_OVERVIEW = 0.4  # what is left of the weight of words and meaning
_LABEL = re.compile(r"(?i)\b(tab|fig)[a-z]{0,4}\.? ?([a-z]?\d+|[ivx]+)\b")
_SHORTLIST = 24  # passages whose sentences are read


@dataclass(frozen=True)
class Candidates:
    """Passages of one document, in order, as columns."""

    terms: dict[str, float]  # of the question, each with its weight
    strengths: Scores  # by BM25: a row for each term
    kinds: NDArray[np.integer]  # places in KINDS
    blocks: NDArray[np.integer]
    abstract: NDArray[np.bool_]
    meaning: Scores  # in standard deviations above the document's mean; 0 where unknown
    read: Callable[[list[int]], Sequence[Passage]]


def weighed(question: str, wanted: Wanted, candidates: Candidates) -> dict[str, Scores]:
    """The parts of each passage's score."""
    count, held = len(candidates.kinds), np.count_nonzero(candidates.strengths, axis=1)
    rarities = np.array([bm25.rarity(holding, count) * (holding > 0) for holding in held.tolist()])
    rarities = rarities * list(candidates.terms.values())
    # One common word in common is no match, though it be all that the document has of the question.
    shares = rarities / max(rarities.sum(), bm25.rarity(1, count))
    matching = _IN_AN_OVERVIEW if wanted == "overview" else 1
    shares *= matching
    parts = {
        "meaning": WEIGHTS.meaning * matching * candidates.meaning,
        "keywords": WEIGHTS.keywords * (shares @ candidates.strengths),
        "section": _by_place(wanted, candidates),
    }
    shortlist = np.argsort(-sum(parts.values()), kind="stable")[:_SHORTLIST].tolist()
    share_of, read = dict(zip(candidates.terms, shares.tolist(), strict=True)), np.zeros((4, count))
    called = {_called(label) for label in _LABEL.finditer(question)}
    for at, passage in zip(shortlist, candidates.read(shortlist), strict=True):
        label = _LABEL.search(passage.context or passage.text) if passage.block in ("table", "caption") else None
        read[:, at] = *_read(passage, share_of, SIGNS.get(wanted)), bool(label and _called(label) in called)
    return parts | {
        "sentence": WEIGHTS.sentence * read[0],
        "heading": WEIGHTS.heading * read[1],
        "signs": WEIGHTS.signs * read[2],
        "caption": WEIGHTS.caption * read[3],
    }


def _called(label: re.Match[str]) -> tuple[str, str]:
    return label[1].lower(), label[2].lower()


def _by_place(wanted: Wanted, candidates: Candidates) -> Scores:
    by_kind = np.array([(_ASIDE | _SECTIONS[wanted]).get(kind, 0) for kind in KINDS])
    scores = by_kind[candidates.kinds] + _ABSTRACT.get(wanted, 0) * candidates.abstract
    if wanted == "overview":  # failing an abstract, a document's opening says what it is
        scores = np.minimum(scores, _ABSTRACT[wanted]) + 1 / (1 + np.arange(len(scores)) / 4)
    blocks: dict[BlockKind, float] = {"table": _TABLE.get(wanted, _OTHER_TABLE), "heading": -1.5, "figure": -1.5}
    return np.asarray(scores + np.array([blocks.get(block, 0) for block in BLOCK_KINDS])[candidates.blocks])


def _read(passage: Passage, shares: dict[str, float], signs: re.Pattern[str] | None) -> tuple[float, float, float]:
    """How much of the question its best sentence holds, and its heading; and whether it is worded like an answer."""
    best = signed = 0.0
    for sentence, terms in _sentences(passage.text, passage.block in ("table", "list")):
        share = sum(shares[term] for term in terms.intersection(shares))
        best = max(best, share)
        if signs and signs.search(sentence):
            signed = max(signed, (1 + share) / 2)
    return best, sum(shares[term] for term in _terms(passage.section).intersection(shares)), signed


@lru_cache(4096)
def _sentences(text: str, by_line: bool) -> list[tuple[str, frozenset[str]]]:
    sentences = text.split("\n") if by_line else [text[start:stop] for start, stop in sentence_spans(text)]
    return [(sentence, _terms(sentence)) for sentence in sentences]


def _terms(text: str) -> frozenset[str]:
    return frozenset(index_text(text).split())
