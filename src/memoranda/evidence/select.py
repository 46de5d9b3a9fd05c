"""Chooses the passages of a document that bear on a question. It needs no store."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

import numpy as np

from memoranda.documents.document import Page
from memoranda.evidence.blocks import BLOCK_KINDS
from memoranda.evidence.passage import Passage, passages_of
from memoranda.evidence.sections import KINDS
from memoranda.evidence.staples import usual_words
from memoranda.evidence.wanted import wanted_by
from memoranda.evidence.weighing import Candidates, weighed
from memoranda.text import bm25
from memoranda.text.tokens import count_tokens
from memoranda.text.words import index_text

_QUESTION_CHARACTERS = 2000


def ranked(question: str, passages: Sequence[Passage]) -> list[Passage]:
    """All of them, best first. Ties keep their order."""
    if not passages:
        return []
    wanted = wanted_by(question)
    terms = bm25.query_terms(f"{question[:_QUESTION_CHARACTERS]} {usual_words(question, wanted)}")
    counts = [_counted(f"{each.section}\n{each.shown}") for each in passages]
    held = np.reshape([[count[term] for count in counts] for term in terms], (len(terms), len(passages)))
    lengths = np.array([len(each.text) + 1.0 for each in passages])
    candidates = Candidates(
        terms,
        bm25.strength(held, lengths / lengths.mean()),
        np.array([KINDS.index(each.kind) for each in passages]),
        np.array([BLOCK_KINDS.index(each.block) for each in passages]),
        np.array([each.abstract for each in passages]),
        np.zeros(len(passages)),
        lambda chosen: [passages[at] for at in chosen],
    )
    scores = np.sum(list(weighed(question, wanted, candidates).values()), axis=0)
    return [passages[at] for at in np.argsort(-scores, kind="stable")]


@lru_cache(1024)  # a table puts several questions to one paper
def _counted(text: str) -> Counter[str]:
    return Counter(index_text(text.replace("-\n", "")).split())  # plain text may break a word at a line's end


def select(questions: str | Sequence[str], pages: Sequence[Page], budget: int) -> list[Passage]:
    """What fits in `budget` tokens, as `shown`, in the document's order. The questions take turns to choose."""
    passages, chosen = passages_of(pages), set[Passage]()
    orders = [ranked(question, passages) for question in ([questions] if isinstance(questions, str) else questions)]
    for passage in dict.fromkeys(each for turn in zip_longest(*orders) for each in turn):
        if (cost := count_tokens(passage.shown)) <= budget:
            chosen.add(passage)
            budget -= cost
    return [passage for passage in passages if passage in chosen]
