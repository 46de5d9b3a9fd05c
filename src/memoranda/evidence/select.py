"""Chooses the passages of a document that bear on a question. It needs no store."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from memoranda.documents.document import Page
from memoranda.evidence.passage import Passage, passages_of
from memoranda.evidence.sections import UNTELLING
from memoranda.text import bm25
from memoranda.text.tokens import count_tokens
from memoranda.text.words import stems

_QUESTION_CHARACTERS = 2000


def ranked(question: str, passages: Sequence[Passage]) -> list[Passage]:
    """All of them, best first. Ties keep their order."""
    counts = [Counter(stems(f"{each.section}\n{each.shown}")) for each in passages]
    lengths, scores = np.array([len(each.text) for each in passages], dtype=float), np.zeros(len(passages))
    for term in set(stems(question[:_QUESTION_CHARACTERS])) if passages else ():
        held = np.array([count.get(term, 0) for count in counts])
        scores += bm25.rarity(int(np.count_nonzero(held)), len(held)) * bm25.strength(held, lengths / lengths.mean())
    scores *= [0.3 if each.kind in UNTELLING else 1 for each in passages]
    return [passages[at] for at in np.argsort(-scores, kind="stable")]


def select(questions: str | Sequence[str], pages: Sequence[Page], budget: int) -> list[Passage]:
    """What fits in `budget` tokens, as `shown`, in the document's order. The questions take turns to choose."""
    passages, chosen = passages_of(pages), set[Passage]()
    orders = [ranked(question, passages) for question in ([questions] if isinstance(questions, str) else questions)]
    for passage in dict.fromkeys(each for turn in zip_longest(*orders) for each in turn):
        if (cost := count_tokens(passage.shown)) <= budget:
            chosen.add(passage)
            budget -= cost
    return [passage for passage in passages if passage in chosen]
