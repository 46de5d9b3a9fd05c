"""A search by topic, from candidates to hits."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from memoranda.evidence.blocks import BLOCK_KINDS
from memoranda.memory.recall import annotations, period_filter, rank
from memoranda.memory.recall.in_documents import CloseReading, leading_documents
from memoranda.memory.recall.keywords import KeywordSearch, Matches
from memoranda.memory.recall.meaning import Meaning
from memoranda.memory.recall.order import ordered
from memoranda.memory.recall.passage_table import Mask, Places, Scores, best
from memoranda.memory.recall.query import Query
from memoranda.memory.recall.topic import QueryTopic, asks_across_documents, asks_for_many
from memoranda.memory.time_phrases.reading import TimeReading
from memoranda.memory.types import Hit, Hits
from memoranda.text.tokens import clip_tokens, count_tokens
from memoranda.text.words import QUOTED, folded, word_spans, words

_LEAST_DEPTH, _MOST_DEPTH = 50, 2000  # candidates from each index
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_MOST_ROUNDS, _EXAMPLES = 3, 3
_MOST_PHRASES = 8
_ROWS = [BLOCK_KINDS.index("list"), BLOCK_KINDS.index("table")]
_MANY = 100  # hits
_WHOLE_SHARE = 0.999
_CHARACTERS_A_TOKEN = 4.6  # a little more than English has


@dataclass(frozen=True)
class TopicSearch:
    query: Query
    reading: TimeReading
    topic: QueryTopic
    keywords: KeywordSearch
    meaning: Meaning

    def hits(self, allowed: Mask) -> Hits:
        query, reading, topic, meaning = self.query, self.reading, self.topic, self.meaning
        tx, catalog = meaning.tx, meaning.catalog
        boosts = not reading.looks_back and (reading.since or reading.until)
        dated = period_filter.boost(catalog, reading) if boosts else None
        scope = None if query.within is None else allowed
        if topic.documents and (named := allowed & np.isin(catalog.works, topic.documents)).any():
            scope = named
        years = _YEAR.findall(reading.phrase) if boosts else []  # a text about 1992 needn't have been stored then
        matches = self.keywords.match(tx, catalog, " ".join([topic.text, *years]), scope)
        mentions = self.keywords.match(tx, catalog, topic.names) if topic.names else None

        places = self._with_neighbours(
            np.concatenate(list(self._seeds(matches, mentions, dated, allowed, scope))), allowed
        )
        ranked = partial(self._ranked, matches, mentions, dated, scope, allowed)
        ranking = ranked(places, None)
        if wider := self._second_pass(ranking):
            places = np.union1d(places, wider.likest(allowed, self._depth))
            ranking = ranked(places, wider)
        widely, read = asks_across_documents(query.text), np.zeros(len(places), np.bool_)
        apt = annotations.aptness(ranking)
        if leading := leading_documents(catalog, ranking, topic.documents):
            usual = self.keywords.match(tx, catalog, f"{topic.text} {topic.usual}") if topic.usual else matches
            close = CloseReading(topic, usual, meaning)
            places = np.union1d(places, close.passages(leading, allowed))
            ranking = ranked(places, wider)
            apt = annotations.aptness(ranking)
            read = close.rescore(ranking, leading, named=bool(topic.documents), widely=widely)
        annotations.lift(catalog, ranking, apt, asked=topic.notes)
        rows = catalog.rows.take(places)
        asked_for = np.isin(rows["work"], topic.documents) | (query.within is not None)

        keep = ranking.related | asked_for if query.relevant_only else np.ones(len(rows), dtype=np.bool_)
        if reading.occasion:
            keep &= _occasion(rows, ranking, reading.occasion)
        # The rows of a log or a spreadsheet are many and alike.
        listed = (rows["kind"] == 0) & np.isin(rows["block"], _ROWS) & ~asked_for
        crowding = ~rows["spoken"] & (listed | widely | ~read)
        order = ordered(rows, ranking, keep, read, crowding, meaning.alike)[: query.limit]
        return within_budget(self._loaded(ranking, order, rows), query.budget)

    def _ranked(
        self,
        matches: Matches,
        mentions: Matches | None,
        dated: Scores | None,
        scope: Mask | None,
        allowed: Mask,
        places: Places,
        wider: Meaning | None,
    ) -> rank.Ranking:
        catalog, topic = self.meaning.catalog, self.topic
        ranking = rank.rank(catalog, places, topic, matches, self.meaning, dated, scope, allowed)
        said = catalog.more_than_lookback
        if wider:
            likeness, of_a_kind = wider.likeness(ranking.vectors)
            ranking.parts["likeness"] = rank.WEIGHTS.likeness * likeness
            ranking.related[of_a_kind & said[places]] = True
        mentioning = mentions.share(places) >= _WHOLE_SHARE if mentions else np.zeros(len(places), np.bool_)
        mentioning &= catalog.telling[places]
        ranking.related[mentioning & said[places]] = True
        sessions = catalog.works[places]
        share = np.where(np.isin(sessions, topic.documents), 1, mentioning / 2 + np.isin(sessions, topic.in_view) / 4)
        ranking.parts["document"] = rank.WEIGHTS.document * share
        if phrases := list(dict.fromkeys(QUOTED.findall(topic.text)))[:_MOST_PHRASES]:
            ranking.parts["phrase"] = rank.WEIGHTS.phrase * self._holding(phrases, places)
        return ranking

    @property
    def _depth(self) -> int:
        return min(max(self.query.limit or self.query.budget // 40, _LEAST_DEPTH), _MOST_DEPTH)

    def _second_pass(self, first: rank.Ranking) -> Meaning | None:
        """Few of the passages that answer "which papers?" say "paper". They resemble those that do."""
        if self.topic.documents:
            return None
        usable = np.flatnonzero(first.related & first.vectors.any(axis=1))
        if not (len(usable) and ((self.query.limit or 0) >= _MANY or asks_for_many(self.query.text))):
            return None
        return self.meaning.widened(first.vectors[usable[best(first.scores()[usable], _EXAMPLES)]])

    def _seeds(
        self, matches: Matches, mentions: Matches | None, dated: Scores | None, allowed: Mask, scope: Mask | None
    ) -> Iterator[Places]:
        catalog, depth = self.meaning.catalog, self._depth
        if dated is not None:
            then = np.flatnonzero((dated > 0) & allowed)
            yield then[best(dated[then] * (1 + matches.scores[then]), depth)]
        if mentions:
            yield mentions.best(allowed, depth)
        if (notes := (allowed if scope is None else scope) & catalog.annotating).any():
            yield matches.best(notes, depth)
            yield from [self.meaning.nearest(notes, depth)] if self.topic.notes else []
        if self.topic.documents and scope is not None:
            yield from (matches.best(scope, depth), self.meaning.nearest(scope, depth))
            telling = np.flatnonzero(
                scope & catalog.telling & ~catalog.spoken
            )  # each is read, though nothing in it should match
            yield telling[np.unique(catalog.sessions[telling], return_index=True)[1]]
        # The rows of one table can take every place. Then the search is made again, without that document.
        for _ in range(_MOST_ROUNDS):
            found = np.concatenate([matches.best(allowed, depth), self.meaning.nearest(allowed, depth)])
            yield found
            documents, counts = np.unique(catalog.sessions[found[~catalog.spoken[found]]], return_counts=True)
            if not len(crowding := documents[counts > depth // 2]):
                return
            allowed = allowed & ~np.isin(catalog.sessions, crowding)

    def _with_neighbours(self, found: Places, allowed: Mask) -> Places:
        before, after = self.meaning.catalog.neighbours
        places = np.unique(np.concatenate([found, before[found], after[found], after[after[found]]]))
        places = places[places < len(allowed)]
        return np.compress(allowed[places], places)

    def _holding(self, phrases: list[str], places: Places) -> Scores:
        """The share of the quoted phrases that each passage holds, word for word."""
        tx, catalog = self.meaning.tx, self.meaning.catalog
        held = np.zeros(len(places))
        for phrase in filter(word_spans, phrases):
            likely = np.flatnonzero(self.keywords.match(tx, catalog, phrase).share(places) >= _WHOLE_SHARE)
            keys, wanted = catalog.keys[places[likely]].tolist(), _bare(phrase)
            texts = tx.passages.texts(keys)
            held[likely] += [key in texts and wanted in _bare(texts[key][0].text) for key in keys]
        return held / len(phrases)

    def _loaded(self, ranking: rank.Ranking, order: Places, rows: np.ndarray) -> Iterator[Hit]:
        """Hits in `order`, read about a budget's worth at a time."""
        ends = np.cumsum(rows["length"][order]) // (_CHARACTERS_A_TOKEN * self.query.budget)
        for batch in np.split(order, np.flatnonzero(np.diff(ends)) + 2):
            keys = rows["key"][batch].tolist()
            parts = np.array([part[batch] for part in ranking.parts.values()], dtype=float).T
            scores, whys = parts.sum(axis=1).round(2).tolist(), parts.round(2).tolist()
            reasons = {
                key: (score, {name: part for name, part in zip(ranking.parts, why, strict=True) if part})
                for key, score, why in zip(keys, scores, whys, strict=True)
            }
            loaded = self.meaning.tx.passages.hits(keys, reasons)
            yield from (loaded[key] for key in keys if key in loaded)


def _bare(text: str) -> str:
    return " ".join(words(folded(text)))


def _occasion(rows: np.ndarray, ranking: rank.Ranking, which: str) -> Mask:
    """The first or last session that is really on the topic. All of them, when none is."""
    strength = (ranking.parts["meaning"] + ranking.parts["keywords"]) * (ranking.related & ~rows["echo"])
    on_topic = rows[(strength > 0) & (strength >= 0.6 * strength.max(initial=0)) & ~np.isnan(rows["time"])]
    if not len(on_topic):
        return np.ones(len(rows), dtype=np.bool_)
    chosen = on_topic[on_topic["time"].argmin() if which == "first" else on_topic["time"].argmax()]
    return np.asarray(rows["session"] == chosen["session"])


def within_budget(ranked: Iterable[Hit], budget: int) -> Hits:
    hits = Hits()
    for hit in ranked:
        cost = count_tokens(hit.text)
        if cost > budget:
            if not hits and (text := clip_tokens(hit.text, budget)).strip():
                hits.append(replace(hit, text=text))
            break
        hits.append(hit)
        budget -= cost
    return hits
