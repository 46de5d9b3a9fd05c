"""Scores passages for a topic: meaning and keywords, then neighbours, session, speaker and date."""

import re
import sqlite3
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memoranda.memory.catalog import Catalog, Mask, Places
from memoranda.memory.embed import Vectors
from memoranda.memory.keywords import UNSPACED_RUN, occurrences, query_terms
from memoranda.memory.vectors import Space

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Weights:
    meaning: float = 1.0
    keywords: float = 1.0
    neighbours: float = 1.0
    session: float = 0.2
    speaker: float = 1.5
    date: float = 3.0


WEIGHTS = Weights()
P = dict(k1=1.2, b=0.5, kw=5.0, b1=0.4, b2=0.15, a1=0.2, a2=0.1, short=150.0, near=100, keyc=100, me=1.0, kfloor=0.0)

_NARROW = 1000  # passages; a period this small is scored exactly, since Chroma filters slowly
_SAMPLE = 128
_RELATED_COSINE = 0.27
_RELATED_SHARE = 0.3
_FIRST_PERSON = re.compile(r"\b(?:i|my|mine|myself)\b|我(?![们們])", re.IGNORECASE)
_ASSISTANT = re.compile(
    r"\byour? (?:\w+ ){0,2}?(?:sa[iy]|t[eo]l[ld]|g[ai]ve|wr[io]te|(?:suggest|recommend|mention|advi[sc]|explain|propos))|你",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Ranking:
    """Best first."""

    places: Places
    parts: dict[str, Scores]  # these sum to the score
    related: Mask  # whether each has anything to do with the query, however it ranks


def rank(
    db: sqlite3.Connection,
    catalog: Catalog,
    space: Space,
    topic: str,
    vector: Vectors | None,
    *,
    allowed: Mask,
    dated: Scores | None,
    depth: int,
    warnings: list[str],
) -> Ranking:
    rows, size = catalog.rows, len(catalog)
    keywords, share = _keyword_scores(db, catalog, topic)
    within = np.flatnonzero(allowed)

    # Candidates come from both indexes. Their neighbours are then scored too.
    seeds = [_best(keywords * allowed, depth)]
    if len(within) <= _NARROW and len(within) < size / 2:
        seeds.append(within)
    elif vector is not None:
        wanted = min(depth * size // len(within), 5 * depth)
        near = catalog.places(space.nearest(db, vector, wanted, warnings))
        seeds.append(near[allowed[near]])
    if dated is not None:
        seeds.append(_best(dated * allowed * (1 + keywords), depth))
    before, after = catalog.neighbours
    found = np.concatenate(seeds)
    places = np.unique(np.concatenate([found, before[found], after[found], after[after[found]]]))
    places = places[places < size]
    places = places[allowed[places]]

    cosine, meaning = _meaning_scores(db, catalog, space, vector, places)
    if UNSPACED_RUN.search(topic):  # MiniLM finds all Chinese text alike
        cosine, meaning = cosine - 0.35, meaning / 2
    meaning, keywords = WEIGHTS.meaning * meaning, WEIGHTS.keywords * keywords
    own = np.append(np.maximum(meaning + keywords, 0) * ~rows["lookback"], 0)
    # A short turn leans on those around it; a long passage speaks for itself.
    leaning = np.minimum(P["short"] / rows["length"][places], 1)
    back, forth = before[places], after[places]
    around = P["b1"] * own[back] + P["b2"] * own[before[back]] + P["a1"] * own[forth] + P["a2"] * own[after[forth]]
    _, session = np.unique(rows["session"][places], return_inverse=True)
    session_best = np.zeros(len(places), dtype=np.float32)
    np.maximum.at(session_best, session, own[places])

    parts = {
        "meaning": meaning[places],
        "keywords": keywords[places],
        "neighbours": WEIGHTS.neighbours * leaning * around,
        "session": WEIGHTS.session * np.where(rows["note"][places], own[places], session_best[session]),
        "speaker": WEIGHTS.speaker * _asked_about(catalog, topic, places),
    }
    if dated is not None:
        parts["date"] = WEIGHTS.date * dated[places]
    # What only repeats memory must not crowd out its source.
    repeats = rows["echo"][places] | rows["lookback"][places]
    parts["repeat"] = -0.6 * np.maximum(sum(parts.values()), 1) * repeats

    related = np.append(((cosine >= _RELATED_COSINE) | (share >= _RELATED_SHARE)) & ~rows["lookback"], False)
    replies = related[back] & rows["by_user"][np.minimum(back, size - 1)] & ~rows["by_user"][places]
    order = np.lexsort((-places, -sum(parts.values())))
    return Ranking(
        places[order], {name: part[order] for name, part in parts.items()}, (related[places] | replies)[order]
    )


def _keyword_scores(db: sqlite3.Connection, catalog: Catalog, topic: str) -> tuple[Scores, Scores]:
    """BM25, on a scale like that of the meaning scores; and the share of the query's weight that each passage holds."""
    scores, held = np.zeros((2, len(catalog)), dtype=np.float32)
    whole = 0.0
    for term, weight in query_terms(topic).items():
        places, counts = np.unique(catalog.places(occurrences(db, term)), return_counts=True)
        rarity = weight * np.log(1 + (len(catalog) + 1) / (max(len(places), 1) + 0.5))
        length = 1 - P["b"] + P["b"] * catalog.rows["length"][places] / catalog.mean_length
        scores[places] += rarity * counts * (P["k1"] + 1) / (counts + P["k1"] * length)
        held[places] += rarity
        whole += rarity
    if not scores.any():
        return scores, held
    return P["kw"] * scores / max(scores.max(), P["kfloor"] * whole), held / whole


def _meaning_scores(
    db: sqlite3.Connection, catalog: Catalog, space: Space, vector: Vectors | None, places: Places
) -> tuple[Scores, Scores]:
    """The cosine of each of `places`, and how far it stands above a typical passage's, in standard deviations."""
    cosine, standard = np.zeros((2, len(catalog)), dtype=np.float32)
    if vector is None:
        return cosine, standard
    sample = catalog.keys[:: max(len(catalog) // _SAMPLE, 1)]
    keys, vectors = space.vectors_of(db, np.union1d(catalog.keys[places], sample).tolist())
    if len(keys):
        scored, cosines = catalog.places(keys), vectors @ vector
        typical = np.append(cosines[np.isin(keys, sample)], [0.0, 0.2])  # the two steady a store of few passages
        cosine[scored], standard[scored] = cosines, (cosines - typical.mean()) / typical.std()
    return cosine, standard


def _asked_about(catalog: Catalog, topic: str, places: Places) -> Scores:
    rows = catalog.rows[places]
    named = [
        number
        for name, number in catalog.speakers.items()
        if name not in ("user", "assistant", "tool", "document", "web", "python") and _mentions(topic, name)
    ]
    if named:
        return np.isin(rows["speaker"], named).astype(np.float32)
    if _ASSISTANT.search(topic):
        return (rows["spoken"] & ~rows["by_user"]).astype(np.float32)
    return (rows["by_user"] * (P["me"] if _FIRST_PERSON.search(topic) else P.get("nome", 0))).astype(np.float32)


def _mentions(topic: str, name: str) -> bool:
    first_name = name.lower().split()[0] if name.strip() else name
    return first_name in topic.lower() and bool(
        re.search(rf"(?<![a-z]){re.escape(first_name)}(?![a-z])", topic.lower())
    )


def _best(scores: Scores, count: int) -> Places:
    positive = np.flatnonzero(scores > 0)
    return positive if len(positive) <= count else positive[np.argpartition(-scores[positive], count)[:count]]
