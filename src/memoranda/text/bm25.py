"""BM25, one term at a time."""

import numpy as np
from numpy.typing import NDArray

from memoranda.text.words import QUOTED, UNSPACED_UNIT, all_words, content_words, term

_MOST_TERMS = 48
_SATURATION, _LENGTH_EFFECT = 1.2, 0.5  # k1 and b
MOST_STRENGTH = _SATURATION + 1


def query_terms(query: str) -> dict[str, float]:
    """Each term of the query, with its weight. In quotation marks every word counts."""
    quoted = [word for phrase in QUOTED.findall(query) for word in all_words(phrase)]
    terms = list(dict.fromkeys(filter(None, map(term, content_words(query) + quoted or all_words(query)))))
    if len(terms) > _MOST_TERMS:  # in a pasted page, the long words are the telling ones
        terms = sorted(terms, key=len, reverse=True)[:_MOST_TERMS]
    # A lone Chinese character can be a word, but is more often half of one.
    return {each: 0.25 if UNSPACED_UNIT.fullmatch(each) else 1.0 for each in terms}


def rarity(holding: int, total: int) -> float:
    """The weight of a term that `holding` of `total` passages hold."""
    return float(np.log(1 + (total + 1) / (max(holding, 1) + 0.5)))


def strength(counts: NDArray[np.integer], lengths: NDArray[np.floating]) -> NDArray[np.floating]:
    """For each passage, from how often it holds the term and its length over the mean."""
    return counts * (_SATURATION + 1) / (counts + _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths))
