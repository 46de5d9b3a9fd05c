"""BM25 scores of a query's terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from memoranda.memory.recall.passage_table import Catalog, Mask, Places, Scores, best
from memoranda.memory.record.record import Transaction
from memoranda.text import bm25

_COMMON = 1000  # passages; reading the postings of a term that more hold takes longer than the rest of a recall
_MOST_KEPT = 4_000_000  # postings
_STALE = 1.05  # growth of the store after which kept postings are read again


@dataclass(frozen=True)
class Holders:
    """The passages that hold a term, in order, and how strongly."""

    places: Places
    strengths: Scores

    def at(self, places: Places) -> Scores:
        if not len(self.places):
            return np.zeros(len(places), np.float32)
        found = np.minimum(np.searchsorted(self.places, places), len(self.places) - 1)
        return np.asarray(self.strengths[found] * (self.places[found] == places))


@dataclass(frozen=True)
class Matches:
    terms: list[tuple[float, Holders]]  # each with its weight and rarity
    scores: Scores  # of every passage
    weights: dict[str, float]  # the terms themselves

    def best(self, allowed: Mask, count: int) -> Places:
        """Those that score highest. Holders of the rarer terms are looked at first, and often settle it."""
        chosen: Places = np.empty(0, np.intp)
        possible = self.whole * bm25.MOST_STRENGTH
        for rarity, postings in sorted(self.terms, key=lambda pair: -pair[0]):
            if len(chosen) == count and self.scores[chosen].min() >= possible:
                break
            holders = postings.places[allowed[postings.places]]
            chosen = np.union1d(chosen, holders[best(self.scores[holders], count)])
            chosen = chosen[best(self.scores[chosen], count)]
            possible -= rarity * bm25.MOST_STRENGTH
        return chosen

    @property
    def whole(self) -> float:
        """The score of an ordinary passage that holds each term once."""
        return sum(rarity for rarity, _ in self.terms) or 1.0

    def shares(self, places: Places) -> Scores:
        """A row for each term: its part of the query's weight, where a passage holds it."""
        held = [rarity / self.whole * (postings.at(places) > 0) for rarity, postings in self.terms]
        return np.reshape(held, (len(self.terms), len(places)))

    def share(self, places: Places) -> Scores:
        """How much of the query's weight each holds."""
        return np.asarray(self.shares(places).sum(axis=0))


class KeywordSearch:
    """Keeps the postings of common terms, which are few and come up again and again."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, int], tuple[Holders, int, int, int]] = {}

    def match(self, tx: Transaction, catalog: Catalog, query: str, scope: Mask | None = None) -> Matches:
        """Rarity is judged within `scope`: a paper's subject is rare in the store, but on each of its pages."""
        size = len(catalog) if scope is None else int(np.count_nonzero(scope))
        scores, found = np.zeros(len(catalog), dtype=np.float32), []
        for each, weight in (weights := bm25.query_terms(query)).items():
            postings = self._postings(tx, catalog, each)
            holding = len(postings.places) if scope is None else int(np.count_nonzero(scope[postings.places]))
            rarity = weight * bm25.rarity(holding, size)
            np.add.at(scores, postings.places, np.float32(rarity) * postings.strengths)
            found.append((rarity, postings))
        return Matches(found, scores, weights)

    def holding_any(self, tx: Transaction, catalog: Catalog, names: Iterable[str]) -> Mask:
        """Which passages hold every word of one of these."""
        found = np.zeros(len(catalog), np.bool_)
        for name in names:
            if holders := [self._postings(tx, catalog, each).places for each in bm25.query_terms(name)]:
                found[reduce(np.intersect1d, holders)] = True
        return found

    def _postings(self, tx: Transaction, catalog: Catalog, term: str) -> Holders:
        kept, name = self._kept, (term, catalog.removals)
        postings, newest, size, size_when_read = kept.get(name, (None, 0, 0, 0))
        if postings is None or not size <= len(catalog) <= size_when_read * _STALE:
            postings, size_when_read = _counted(catalog, tx.keywords.occurrences(term)), len(catalog)
        elif size < len(catalog):  # until it is read again, a new passage counts as holding the term once
            new = _counted(catalog, tx.keywords.holding(term, newest))
            postings = Holders(np.append(postings.places, new.places), np.append(postings.strengths, new.strengths))
        if len(postings.places) >= _COMMON:
            if name not in kept and sum(len(each[0].places) for each in list(kept.values())) > _MOST_KEPT:
                kept = self._kept = {}
            kept[name] = postings, catalog.newest, len(catalog), size_when_read
        return postings


def _counted(catalog: Catalog, keys: NDArray[np.int64]) -> Holders:
    keys, counts = np.unique(keys, return_counts=True)
    places, present = catalog.find(keys)
    strengths = bm25.strength(counts[present], catalog.lengths[places] / catalog.mean_length)
    return Holders(places, strengths.astype(np.float32))
