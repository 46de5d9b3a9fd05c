"""The second stage of a search: the first finds the document, and this the evidence in it."""

from dataclasses import dataclass

import numpy as np

from memoranda.evidence.passage import Passage
from memoranda.evidence.weighing import Candidates, weighed
from memoranda.memory.recall.keywords import Matches
from memoranda.memory.recall.meaning import Meaning
from memoranda.memory.recall.passage_table import Catalog, Mask, Places, Scores
from memoranda.memory.recall.rank import Ranking
from memoranda.memory.recall.topic import QueryTopic

_MOST_READ, _MOST_ASKED_FOR = 3, 12  # documents
_WITHIN_REACH = 3.0  # points below the best document
_MOST_PASSAGES = 600  # of a longer document, only those that the indexes proposed are weighed
_BEHIND = 0.7  # what a document loses again, for each point that it lies behind the best
_KEPT: tuple[str, ...] = ("phrase", "repeat")  # parts of the first score that still count
_LIKELY = 3  # passages of a related document that count as related, in whatever words
_FURTHER = 0.7  # times the logarithm of a passage's place in its document, which leaves room for notes and chats


def leading_documents(catalog: Catalog, first: Ranking, asked_for: tuple[int, ...]) -> dict[int, float]:
    """The sessions of the documents to read, each with its best score. Those asked for count alike."""
    scores = first.scores()
    written = np.flatnonzero(~catalog.spoken[first.places] & catalog.telling[first.places])
    best: dict[int, float] = {}
    for at in written[np.argsort(-scores[written], kind="stable")].tolist():
        best.setdefault(int(catalog.sessions[first.places[at]]), float(scores[at]))
    if named := [session for session in best if session in asked_for][:_MOST_ASKED_FOR]:
        return dict.fromkeys(named, best[named[0]])
    top = max(best.values(), default=0)
    return {session: score for session, score in list(best.items())[:_MOST_READ] if score >= top - _WITHIN_REACH}


@dataclass(frozen=True)
class CloseReading:
    topic: QueryTopic
    matches: Matches
    meaning: Meaning

    def passages(self, sessions: dict[int, float], allowed: Mask) -> Places:
        catalog = self.meaning.catalog
        places = np.flatnonzero(np.isin(catalog.sessions, list(sessions)) & allowed & ~catalog.spoken)
        _, session, sizes = np.unique(catalog.sessions[places], return_inverse=True, return_counts=True)
        return np.asarray(places[sizes[session] <= _MOST_PASSAGES])

    def rescore(self, ranking: Ranking, leading: dict[int, float], *, named: bool, widely: bool) -> Mask:
        """Each document keeps its best score, for its likeliest passage. Returns which passages were read.

        Documents that were `named` take turns. Unless asked `widely`, the best takes more of the room.
        """
        catalog, parts = self.meaning.catalog, ranking.parts
        sessions, written = catalog.sessions[ranking.places], ~catalog.spoken[ranking.places]
        top, behind = max(leading.values()), 0 if widely else _BEHIND
        kept = {name: parts.pop(name) for name in _KEPT if name in parts}
        read = written & np.isin(sessions, list(leading))
        others = written & ~read
        lost = behind * np.maximum(top - ranking.scores(), 0) * others
        for name in parts:
            parts[name] = parts[name] * ~read
        parts["document"] = parts.get("document", 0) - lost
        orders = []
        for session, score in leading.items():
            own = np.flatnonzero(read & (sessions == session))
            weights = weighed(
                self.topic.text, self.topic.wanted, self._candidates(ranking.places[own], ranking.vectors[own])
            )
            for name, part in weights.items():
                parts.setdefault(name, np.zeros(len(read)))[own] = part
            evidence = np.sum(list(weights.values()), axis=0) + (kept["phrase"][own] if "phrase" in kept else 0)
            order = np.argsort(-evidence, kind="stable")
            ranking.related[own[order[:_LIKELY]]] |= ranking.related[own].any()
            orders.append((own[order], evidence[order] - evidence.max()))
            parts["document"][own] = score - behind * (top - score) - evidence.max()
        parts |= kept
        parts["crowding"] = np.zeros(len(read))
        for order, falls in orders:
            parts["crowding"][order] = -_FURTHER * np.log1p(np.arange(len(order)))
            if named:
                parts["crowding"][order] += _slowest([each for _, each in orders], len(order)) - falls
        if named and not widely:  # no other document comes before what they have to say
            scores = ranking.scores()
            last = scores[read & catalog.telling[ranking.places]].min()
            parts["document"] -= np.maximum(scores - last + 1, 0) * others
        return np.asarray(read)

    def _candidates(self, places: Places, vectors: np.ndarray) -> Candidates:
        rows = self.meaning.catalog.rows.take(places)

        def read(chosen: list[int]) -> list[Passage]:
            keys = rows["key"][chosen].tolist()
            found = self.meaning.tx.passages.texts(keys)
            return [found[key][0] if key in found else Passage("") for key in keys]

        strengths = np.reshape([holders.at(places) for _, holders in self.matches.terms], (-1, len(places)))
        about = rows["kind"], rows["block"], rows["abstract"]
        return Candidates(self.matches.weights, strengths, *about, self.meaning.among(vectors), read)


def _slowest(falls: list[Scores], count: int) -> Scores:
    """For each place in a document's order, the least that any of them has fallen by then."""
    padded = [np.pad(each[:count], (0, max(count - len(each), 0)), constant_values=-np.inf) for each in falls]
    return np.asarray(np.max(padded, axis=0))
