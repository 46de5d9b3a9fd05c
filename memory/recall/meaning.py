"""How close passages are to a query in meaning, on a scale that is the same for every embedder."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from memoranda.errors import ModelError
from memoranda.evidence.staples import STAPLES, Staple
from memoranda.memory.recall.passage_table import Catalog, Mask, Places, Scores
from memoranda.memory.record.record import Transaction
from memoranda.memory.vectors.chroma import IndexUnavailableError
from memoranda.memory.vectors.embedder import EmbedderProfile, Vectors
from memoranda.memory.vectors.scan import EVERY, Among
from memoranda.memory.vectors.vector_store import SMALL_BACKLOG, TAIL, VectorStore, delay_warning

_EMBEDDED_CHARACTERS = 2000  # of a long query: its start and its end, where the question usually is
_ALIKE = 0.14  # of the distance between unrelated texts; a log's lines lie at up to 0.13
_PULL, _OF_A_KIND = 2.0, 0.25
_SAMPLE = 200
_EXAMPLES = {example: staple for staple in STAPLES for example in staple.examples}
_SAME_QUESTION = 1.8  # times the closeness of related texts
_STEADY = 5  # passages; of fewer, the spread says little
_NARROW = 300  # passages; so few are all scored


@dataclass(frozen=True)
class Embedded:
    vector: Vectors
    profile: EmbedderProfile
    token: str


def embed_query(store: VectorStore, topic: str, in_a_run: bool, warnings: list[str]) -> Embedded | None:
    """Also does what little catching up it can without keeping the caller waiting."""
    warnings += store.move_on()
    space = store.follow()
    look = partial(store.outlook, fresh=not in_a_run)
    outlook = look()
    try:
        if not space.trusted(outlook.token) and (changed := space.check()):
            warnings += changed
            outlook = look()
        if outlook.backlog > SMALL_BACKLOG:
            waiting = f"{outlook.backlog:,} passages aren't embedded yet, so only keywords find them."
            warnings.append(f"{waiting} `memoranda index` embeds them.")
        elif outlook.backlog:
            store.embed_if_idle()
        if not outlook.has_vectors and store.is_empty():
            return None
        half = _EMBEDDED_CHARACTERS // 2
        [vector] = space.embed([topic[:half] + topic[half:][-half:]], query=True)
        if not space.trusted(outlook.token, len(vector)) and (changed := space.check(len(vector))):
            warnings += changed
            return None
        profile = space.profile(outlook.token)
    except ModelError as error:
        warnings.append(f"Recall used keywords only. {error}")
        return None
    if outlook.graph_behind:
        warnings.append("The vector index is being rebuilt, so recall is slower. `memoranda index` finishes it.")
        try:
            store.flush(most=4 * TAIL)
        except IndexUnavailableError as error:
            warnings[-1] = delay_warning(error)
    return Embedded(vector, profile, outlook.token)


def staple_like(store: VectorStore, embedded: Embedded) -> Staple | None:
    """The usual question to a paper that the query puts in other words, if any."""
    try:
        examples = store.space.remembered(tuple(_EXAMPLES), embedded.token)
    except ModelError:
        return None
    closeness = embedded.profile.closeness(examples, embedded.vector) / embedded.profile.related
    return list(_EXAMPLES.values())[closeness.argmax()] if closeness.max() >= _SAME_QUESTION else None


@dataclass(frozen=True)
class Meaning:
    tx: Transaction
    catalog: Catalog
    store: VectorStore
    query: Embedded | None
    warnings: list[str]

    @property
    def alike(self) -> float:
        """The cosine of two passages that say nearly the same."""
        return 1 - _ALIKE * (1 - self.query.profile.unrelated) if self.query else 1.0

    def nearest(self, allowed: Mask, count: int) -> Places:
        size, within = len(allowed), int(np.count_nonzero(allowed))
        if within <= _NARROW and within < size / 2:
            return np.flatnonzero(allowed)
        if self.query is None:
            return np.empty(0, np.intp)
        few = within < size / 2
        among = Among(self.catalog.keys[allowed if few else ~allowed], few) if within < size else EVERY
        near = self.catalog.places(self.store.nearest(self.tx, self.query.vector, count, self.warnings, among))
        return near[allowed[near]]

    def of(self, places: Places, scope: Mask | None) -> tuple[Vectors, Scores, Scores]:
        """Their vectors; how far each stands above a typical passage, in standard deviations; and their closeness."""
        standing, close = np.zeros(len(places)), np.full(len(places), np.nan)
        if self.query is None:
            return np.zeros((len(places), 1), np.float32), standing, close
        vector, profile = self.query.vector, self.query.profile
        vectors = np.zeros((len(places), len(vector)), np.float32)
        keys, found = self.store.vectors_of(self.tx, self.catalog.keys[places].tolist(), roughly=True)
        if len(keys):
            scored = np.searchsorted(self.catalog.keys[places], keys)
            vectors[scored], cosines = found, found @ vector
            steadying = [profile.unrelated - profile.spread, profile.unrelated + profile.spread]  # for few passages
            typical = np.append(self._typical(scope, vector), steadying)
            standing[scored] = (cosines - typical.mean()) / max(typical.std(), profile.spread / 4)
            close[scored] = profile.closeness(found, vector) / profile.related
        return vectors, standing, close

    def among(self, vectors: Vectors) -> Scores:
        """How far each stands above the others, in standard deviations. 0 where there is no vector yet."""
        standing, known = np.zeros(len(vectors)), vectors.any(axis=1)
        if self.query and known.any():
            cosines, steadying = vectors[known] @ self.query.vector, self.query.profile.spread / 2
            spread = np.sqrt((cosines.var() * len(cosines) + steadying**2 * _STEADY) / (len(cosines) + _STEADY))
            standing[known] = (cosines - cosines.mean()) / spread
        return standing

    def widened(self, examples: Vectors) -> "Meaning":
        """For a second pass: the query moved towards its first hits."""
        assert self.query
        vector = self.query.vector + _PULL * examples.mean(axis=0)
        return replace(self, query=replace(self.query, vector=vector / np.linalg.norm(vector)))

    def likeness(self, vectors: Vectors) -> tuple[Vectors, Mask]:
        """Cosines as seen from the middle of this store, and which are high enough to be of one kind with the query."""
        assert self.query
        centred = replace(self.query.profile, centre=self._centre)
        likeness = centred.closeness(vectors, self.query.vector) * vectors.any(axis=1)
        return likeness, likeness >= _OF_A_KIND

    def likest(self, allowed: Mask, count: int) -> Places:
        """Candidates for `likeness`. By plain cosine, what the store says most often would take every place."""
        assert self.query
        vector = self.query.vector - self._centre
        centred = replace(self.query, vector=vector / max(np.linalg.norm(vector), np.float32(1e-9)))
        return replace(self, query=centred).nearest(allowed, count)

    @property
    def _centre(self) -> Vectors:
        return np.asarray(self.store.held(self.tx).sample.mean(axis=0))

    def _typical(self, scope: Mask | None, vector: Vectors) -> Vectors:
        """The cosines of passages from across the scope, or the store."""
        if scope is not None:
            keys = self.catalog.keys[scope]
            found, sample = self.store.vectors_of(self.tx, keys[:: max(len(keys) // _SAMPLE, 1)].tolist(), roughly=True)
            if len(found):
                return sample @ vector
        return self.store.held(self.tx).sample @ vector
