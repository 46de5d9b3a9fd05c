"""A query to hits: reads the documents and the time that it names, then looks back or searches by topic."""

from dataclasses import replace
from functools import partial

import numpy as np

from memoranda.evidence.staples import Staple, usual_words
from memoranda.evidence.wanted import has_no_subject, wanted_by
from memoranda.memory.recall import annotations, period_filter
from memoranda.memory.recall.by_topic import TopicSearch, within_budget
from memoranda.memory.recall.follow_up import points_back, without_pointer
from memoranda.memory.recall.keywords import KeywordSearch
from memoranda.memory.recall.meaning import Meaning, embed_query, staple_like
from memoranda.memory.recall.named_documents import Listing, named_documents
from memoranda.memory.recall.own_words import fitting, own_words, with_notes
from memoranda.memory.recall.passage_table import Catalog, Mask
from memoranda.memory.recall.query import Query as Query
from memoranda.memory.recall.topic import (
    QueryTopic,
    about_documents,
    asks_across_documents,
    read_topic,
    with_names_quoted,
    without_names,
)
from memoranda.memory.recall.whole_period import look_back
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.time_phrases import read_time
from memoranda.memory.time_phrases.reading import TimeReading
from memoranda.memory.types import Hit, Hits
from memoranda.memory.vectors.vector_store import VectorStore
from memoranda.text.tokens import count_tokens

_SEVERAL = 3
_SHORT = 120  # characters
_LEAST_LEFT = 50  # tokens
_SHORTEST_NOTE = 4  # tokens


class Recaller:
    def __init__(self, record: Record, vectors: VectorStore) -> None:
        self._record, self._vectors = record, vectors
        self._catalog, self._keywords = Catalog(), KeywordSearch()

    def catalog(self, tx: Transaction) -> Catalog:
        catalog = self._catalog = self._catalog.refreshed(tx)
        return catalog

    def recall(self, query: Query) -> Hits:
        record = replace(self._record, user=query.user)
        with record.read() as tx:
            catalog, documents = self.catalog(tx), tx.passages.document_names()
            speakers, is_common = catalog.speakers, partial(self._is_common, tx, catalog)
            if query.within is not None:
                chosen = set(query.within)
                speakers, documents = {}, [document for document in documents if document[1] in chosen]
            named = named_documents(query.text, documents, is_common)
        # A speaker's surname is the speaker's.
        people = {word for speaker in speakers for word in speaker.split()}
        named = [name for name in named if query.text[name.start : name.end] not in people]
        reading = _reading(query, with_names_quoted(query.text, named))  # the year of "Soler 2014" is no time
        topic = about_documents(reading.topic, query.text, named) or read_topic(reading.topic, speakers)
        asked, all_notes = without_names(query.text, named), False
        if catalog.annotating.any() and annotations.asks_for_notes(query.text):
            all_notes = annotations.asks_for_all(asked.replace(reading.phrase, " ") if reading.phrase else asked)
            subject = about_documents(annotations.without_asking(reading.topic), query.text, named)
            text = subject.text if subject else annotations.without_asking(topic.text) or topic.text
            topic, asked = replace(topic, text=text, notes=True), annotations.without_asking(asked)
        topic = replace(topic, wanted=wanted_by(asked), elsewhere=query.about == ())
        if not named and not reading.looks_back:
            topic = _under_discussion(query, topic, documents)
        warnings = [reading.warning] if reading.warning else []
        topic = replace(topic, usual=usual_words(asked, topic.wanted))
        embedded = embed_query(self._vectors, topic.text, bool(query.current_session), warnings) if topic.text else None
        has_no_cue = topic.wanted != "overview" and not topic.usual and len(asked) <= _SHORT
        if embedded and has_no_cue and (topic.documents or query.within):
            topic = _by_example(topic, staple_like(self._vectors, embedded))

        with record.read() as tx:
            catalog = self.catalog(tx)
            allowed, notes = _allowed(tx, catalog, query, reading), []
            marked = _all_notes(tx, catalog, query, reading, topic, documents) if all_notes else []
            if marked:
                left = query.budget - sum(count_tokens(note.text) for note in marked)
                query = replace(query, budget=left, limit=query.limit and query.limit - len(marked))
                allowed &= catalog.spoken | bool(named or query.within)
            if marked or (reading.looks_back and not (topic.notes or reading.topic)):
                allowed &= ~catalog.annotating
            if query.within is not None:
                is_common = partial(self._is_common, tx, catalog)
                notes = own_words(tx, catalog, self._keywords, query.text, documents, allowed, is_common)
                notes = fitting(notes, query.budget, query.limit)
                left = query.budget - sum(count_tokens(note.text) for note in notes)
                query = replace(query, budget=left, limit=query.limit and query.limit - len(notes))
                allowed &= np.isin(catalog.works, [document[0] for document in documents])
            elif query.about == () and not named and points_back(query.text):  # to something outside the library
                allowed &= catalog.spoken
            if marked and (query.budget < _LEAST_LEFT or query.limit == 0 or not reading.topic):
                hits = Hits()
            elif not reading.topic:
                hits = look_back(tx, catalog, np.flatnonzero(allowed), query.budget)
            elif allowed.any():
                meaning = Meaning(tx, catalog, self._vectors, embedded, warnings)
                hits = TopicSearch(query, reading, topic, self._keywords, meaning).hits(allowed)
            else:
                hits = Hits()
        hits.reading = period_filter.describe(reading)
        hits.warnings = list(dict.fromkeys(warnings + hits.warnings))
        hits = with_notes(hits, notes)
        score = hits[0].score if hits else 0.0
        hits[:0] = [replace(note, score=score, why={"own": score}) for note in marked]
        return hits

    def _is_common(self, tx: Transaction, catalog: Catalog, word: str) -> bool:
        """Whether the prose of several documents holds it."""
        if not len(catalog):
            return False
        holding = self._keywords.holding_any(tx, catalog, [word]) & catalog.telling & ~catalog.spoken
        return len(np.unique(catalog.sessions[holding])) >= _SEVERAL


def _all_notes(
    tx: Transaction, catalog: Catalog, query: Query, reading: TimeReading, topic: QueryTopic, documents: list[Listing]
) -> list[Hit]:
    """As many as fit of those on the documents and from the period that the query names."""
    among = np.ones(len(catalog), np.bool_)
    if works := topic.documents or ([document[0] for document in documents] if query.within is not None else ()):
        among &= np.isin(catalog.works, works)
    for since, until in ((query.since, query.until), (reading.since, reading.until)):
        if since or until:
            among &= period_filter.between(catalog, since, until)
    most = query.limit or query.budget // _SHORTEST_NOTE + 1
    keys = catalog.keys[annotations.listed(catalog, among)[:most]].tolist()
    loaded = tx.passages.hits(keys)
    return within_budget((loaded[key] for key in keys if key in loaded), query.budget)


def _under_discussion(query: Query, topic: QueryTopic, documents: list[Listing]) -> QueryTopic:
    """For a query that names no document, but may point to some: "its limitations?", "summarise these papers"."""
    in_view = [document for document in documents if document[1] in (query.about or ())]
    if not in_view and (query.within is not None or (query.about is None and len(documents) == 1)):
        meant = documents if topic.wanted == "overview" and points_back(query.text) else []
    else:
        meant = in_view if points_back(query.text) and not asks_across_documents(query.text) else []
    if not meant or topic.role in ("assistant", "either"):
        return replace(topic, in_view=tuple(document[0] for document in in_view))
    text = without_pointer(topic.text)
    text = " ".join(document[3] for document in meant) if has_no_subject(text) else text
    return replace(topic, text=text, documents=tuple(document[0] for document in meant))


def _by_example(topic: QueryTopic, staple: Staple | None) -> QueryTopic:
    """Where its words leave open what a question to given papers wants, its meaning may tell."""
    unclear = topic.wanted in ("", "method", "reason")
    # "What might bias its findings?" asks for no result.
    if staple and (unclear or (topic.wanted, staple.wanted) == ("result", "limit")):
        return replace(topic, wanted=staple.wanted, usual=staple.words)
    return topic


def _reading(query: Query, text: str) -> TimeReading:
    # In a question put to documents, a time is a part of the subject: "what was the yield in 2019?"
    reading = read_time(text, query.now) if query.within is None else TimeReading(text)
    if (query.since or query.until) and not reading.topic:  # explicit dates outrank the phrase
        return TimeReading("", "the given range", looks_back=True, since=query.since, until=query.until)
    return reading


def _allowed(tx: Transaction, catalog: Catalog, query: Query, reading: TimeReading) -> Mask:
    session = tx.sessions.find(query.current_session) if query.current_session else None
    current = session.key if session else None
    allowed = np.ones(len(catalog), dtype=np.bool_)
    if query.since or query.until:
        allowed &= period_filter.between(catalog, query.since, query.until)
    if reading.looks_back:
        allowed &= catalog.more_than_lookback
        if reading.since or reading.until:
            allowed &= period_filter.between(catalog, reading.since, reading.until)
        if reading.sessions:
            keys = period_filter.numbered_sessions(tx, reading.sessions, query.now, current)
            allowed &= np.isin(catalog.sessions, keys, kind="sort")
        if (reading.occasion or not reading.topic) and query.within is None:
            allowed &= catalog.spoken
    if current and reading.topic:
        allowed &= catalog.sessions != current
    return allowed
