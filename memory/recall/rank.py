"""Scores passages for a topic: meaning and keywords, then neighbours, session, speaker and date."""

from dataclasses import dataclass

import numpy as np

from memoranda.memory.recall.keywords import Matches
from memoranda.memory.recall.meaning import Meaning
from memoranda.memory.recall.passage_table import Catalog, Mask, Places, Scores
from memoranda.memory.recall.relevance import SURE_SHARE, Likeness
from memoranda.memory.recall.topic import QueryTopic
from memoranda.memory.vectors.embedder import Vectors


@dataclass(frozen=True)
class RecallWeights:
    meaning: float = 1.0
    keywords: float = 3.5
    coverage: float = 3.0
    neighbours: float = 1.0
    session: float = 0.3
    substance: float = 0.3
    speaker: float = 4.0  # for one who is named, and for "I", "you said" or "we discussed"
    date: float = 4.0
    document: float = 8.0  # for one that is named; half of it for a passage that names it too
    likeness: float = 3.0  # to the first hits, for a question that asks for many things
    phrase: float = 4.0  # in quotation marks


WEIGHTS = RecallWeights()

_BEFORE, _AFTER = (0.3, 0.15), (0.3, 0.15)  # what a passage inherits from the two on each side, nearest first
_ENOUGH = 30  # passages, to tell what is usual
_SHORT = 150  # characters; a longer passage inherits less


@dataclass(frozen=True)
class Ranking:
    """In no order."""

    places: Places
    parts: dict[str, Scores]  # these sum to the score
    related: Mask  # whether each has anything to do with the query, however it ranks
    vectors: Vectors  # zeros where there is none

    def scores(self) -> Scores:
        return np.asarray(np.sum(list(self.parts.values()), axis=0))


def rank(
    catalog: Catalog,
    places: Places,
    topic: QueryTopic,
    matches: Matches,
    meaning: Meaning,
    dated: Scores | None,
    scope: Mask | None,
    allowed: Mask,
) -> Ranking:
    rows = catalog.rows.take(places)
    vectors, standing, close = meaning.of(places, scope)
    keywords = matches.scores[places]
    # Against the best match alone, a weak one would count as much as a full one.
    full = np.sqrt(keywords.max(initial=0) * matches.whole) or 1
    wording = 1 if scope is None else 0.5  # a reader who hasn't seen a document rarely asks in its words
    parts: dict[str, Scores] = {
        "meaning": WEIGHTS.meaning * standing,
        "keywords": WEIGHTS.keywords * wording * keywords / full,
    }
    own = np.maximum(parts["meaning"] + parts["keywords"], 0) * ~rows["lookback"]

    # A short turn leans on those around it; a long passage speaks for itself.
    before, after = catalog.neighbours
    back, forth = before[places], after[places]
    around = _among(places, np.array([back, before[back], forth, after[forth]]))
    inherited = np.dot([*_BEFORE, *_AFTER], np.append(own, 0)[around])
    parts["neighbours"] = WEIGHTS.neighbours * np.minimum(_SHORT / rows["length"], 1) * inherited
    # A question and its answer often hold the query's words only between them.
    shares = matches.shares(places)
    nearby = np.pad(shares * ~rows["lookback"], [(0, 0), (0, 1)])[:, around[:3]].max(axis=1)
    parts["coverage"] = WEIGHTS.coverage * wording * np.maximum(shares, nearby * rows["spoken"]).sum(axis=0)
    parts["substance"] = WEIGHTS.substance * _substance(vectors, rows["spoken"] & ~rows["note"])

    _, session = np.unique(rows["session"], return_inverse=True)
    session_best = np.zeros(len(places))
    np.maximum.at(session_best, session, own)
    parts["session"] = WEIGHTS.session * np.where(rows["note"], own, session_best[session])
    parts["speaker"] = WEIGHTS.speaker * _asked_about(catalog, topic, rows, meaning.tx.user)
    if dated is not None:
        parts["date"] = WEIGHTS.date * dated[places]
    # What only repeats memory must not crowd out its source.
    parts["repeat"] = -0.6 * np.maximum(sum(parts.values()), 1) * (rows["echo"] | rows["lookback"])

    related, share = np.zeros(len(places), np.bool_), shares.sum(axis=0)
    said, written = rows["spoken"] & ~rows["lookback"], ~rows["spoken"] & catalog.telling[places]
    size = int(np.count_nonzero(allowed & catalog.spoken))
    related[said] = Likeness(close[said], share[said], len(shares), size).in_conversations(
        known=topic.of_the_conversation
    )
    likeness = Likeness(close[written], share[written], len(shares), int(np.count_nonzero(allowed)) - size)
    related[written] = likeness.in_documents(rows["session"][written], wary=topic.elsewhere)
    # A byline or a reference is found only by its very words.
    related |= ~catalog.telling[places] & (share >= SURE_SHARE) & (len(shares) > 2 or topic.wanted == "credit")
    replies = np.append(related & rows["by_user"], False)[around[0]] & ~rows["by_user"]
    return Ranking(places, parts, related | replies, vectors)


def _substance(vectors: Vectors, among: Mask) -> Scores:
    """How far each lies from the middle of the others, in standard deviations. Small talk lies near it."""
    among, substance = among & vectors.any(axis=1), np.zeros(len(vectors))
    if np.count_nonzero(among) >= _ENOUGH:
        usual = (vectors @ (among.astype(np.float32) @ vectors))[among] / np.count_nonzero(among)
        substance[among] = np.clip((usual.mean() - usual) / max(usual.std(), 1e-3), -2, 2)
    return substance


def _among(places: Places, wanted: Places) -> Places:
    """Where each of `wanted` is in `places`, or `len(places)`."""
    found = np.searchsorted(places, wanted)
    return np.where(np.append(places, -1)[found] == wanted, found, len(places))


def _asked_about(catalog: Catalog, topic: QueryTopic, rows: np.ndarray, user: str | None) -> Scores:
    if topic.speakers:
        return np.isin(rows["speaker"], [catalog.speakers.get(name, -1) for name in topic.speakers]).astype(np.float32)
    in_role = {"user": rows["by_user"], "assistant": ~rows["by_user"], "either": True, None: False}[topic.role]
    return np.asarray(rows["spoken"] & in_role & (rows["said_by"] == catalog.users.get(user, -1)), dtype=np.float32)
