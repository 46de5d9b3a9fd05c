"""A project's vectors: made by its embedder, kept in the record, and indexed in Chroma."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from memoranda.errors import ModelError, StoreError
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.types import Progress
from memoranda.memory.vectors.chroma import Batch, Index, IndexUnavailableError, shared_index
from memoranda.memory.vectors.embedder import DEFAULT_EMBEDDER, FORMER_DEFAULT, Embedder, Vectors
from memoranda.memory.vectors.narrowing import Narrowing
from memoranda.memory.vectors.nearest import among_sketched, among_whole
from memoranda.memory.vectors.scan import EVERY, Among, Whole, matrix, sample_of
from memoranda.memory.vectors.sketch import Keys, Sketch
from memoranda.memory.vectors.space import Space
from memoranda.settings import Settings

# Opening and writing Chroma is slow, so vectors go there in batches. Until then the scan finds them.
TAIL = 256
SMALL_BACKLOG = 32  # what a recall or an add may embed on behalf of others
NARROW_FROM = 300_000  # vectors
_FRESH_SECONDS = 120
_RETRY_SECONDS = 3600
_EMBED_BATCH = 256
_INDEX_BATCH = 5000  # nearly the most that Chroma takes
_SERVER_BATCH = 300  # the most that Chroma Cloud takes

_log = logging.getLogger("memoranda")


class Outlook(NamedTuple):
    token: str
    backlog: int
    has_vectors: bool
    graph_behind: bool


class VectorStore:
    def __init__(self, record: Record, settings: Settings) -> None:
        self._record, self._settings = record, settings
        self._embedding = threading.Lock()  # or every thread would embed the same waiting passages
        self._opened: tuple[Space, Index] | None = None
        self._move_after = 0.0

    def follow(self) -> Space:
        """The space in use, which an upgrade by another process can end. Call it before opening a transaction."""
        with self._record.read() as tx:
            if self._opened and tx.vectors.space(self._opened[0].name) == self._opened[0].key:
                return self._opened[0]
            name = self._settings.embedder or tx.vectors.embedder_in_use() or DEFAULT_EMBEDDER
        space = Space(self._record, self._settings, name)
        self._opened = space, shared_index(self._settings, space.key)
        return space

    @property
    def space(self) -> Space:
        return self._opened[0] if self._opened else self.follow()

    @property
    def key(self) -> int:
        return self.space.key

    @property
    def embedder(self) -> Embedder:
        return self.space.embedder

    @property
    def index(self) -> Index:
        return self._opened[1] if self._opened else shared_index(self._settings, self.key)

    def advice(self) -> str | None:
        """What could be better, though nothing is wrong."""
        if not self._is_outdated():
            return None
        return (
            "Its embedder knows only English, and it is moving to a multilingual one, a batch at a time. "
            "`memoranda index` finishes that."
        )

    def move_on(self, most: int | None = SMALL_BACKLOG, progress: Progress | None = None) -> list[str]:
        """Take a project of the former default embedder a step towards the present one. Returns warnings."""
        if not self._is_outdated():
            return []
        if most is None or time.monotonic() >= self._move_after:
            try:
                self._move_to(DEFAULT_EMBEDDER, most, progress)
            except ModelError as error:  # it can't be downloaded just now, and the old one still serves
                self._move_after = time.monotonic() + _RETRY_SECONDS
                return [f"This memory's embedder knows only English, and the multilingual one isn't ready. {error}"]
        return [f"This memory may miss questions in other languages. {advice}"] if (advice := self.advice()) else []

    def _is_outdated(self) -> bool:
        return self.follow().name == FORMER_DEFAULT and not self._settings.embedder

    def _move_to(self, embedder: str, most: int | None, progress: Progress | None) -> None:
        """The old vectors serve until the new ones are all there."""
        better = VectorStore(self._record, replace(self._settings, embedder=embedder))
        try:
            if most is None:
                better.mend(progress)
            else:
                better.embed(most=most)
            if not better.backlog():
                with self._record.write() as tx:
                    tx.vectors.drop_all_but(better.key)
        finally:
            better.close()

    def backlog(self, *, fresh: bool = True) -> int:
        """How many passages have no vector yet. What was said just now is `fresh`: its run is about to embed it."""
        key = self.follow().key
        with self._record.read() as tx:
            return tx.vectors.backlog(key, 0 if fresh else _FRESH_SECONDS)

    def is_empty(self) -> bool:
        key = self.key
        with self._record.read() as tx:
            return not tx.vectors.count_after(key, 0, 1)

    def embed(self, *, after: int = 0, most: int | None = None, progress: Progress | None = None) -> None:
        """Embed the passages past the key `after` that have no vector. Each batch is saved as it is done."""
        total, done = self.backlog() if progress else 0, 0
        if progress and total:
            progress(0, total)
        for leading in (True, False):
            cursor = after
            while most is None or done < most:
                size = _EMBED_BATCH if most is None else min(most - done, _EMBED_BATCH)
                with self._embedding:
                    keys = self._embed_batch(cursor, size, leading=leading)
                if not keys:
                    break
                done, cursor = done + len(keys), keys[-1]
                if progress:
                    progress(done, max(total, done))

    def embed_if_idle(self) -> None:
        """Embed a small backlog, unless that means waiting for another thread."""
        if self._embedding.acquire(blocking=False):
            try:
                self._embed_batch(0, SMALL_BACKLOG)
            finally:
                self._embedding.release()

    def flush(self, *, everything: bool = False, most: int = _INDEX_BATCH) -> None:
        """Give Chroma one batch of the tail, if that has grown long. With `everything`, go on until it is short."""
        least = 1 if self._settings.chroma_url else TAIL
        while self.unindexed() >= least and self._extend_index(most, wait=everything) and everything:
            pass

    def catch_up(self, progress: Progress | None) -> None:
        self.move_on(None, progress)
        if self.backlog():
            self.space.check()
        self.embed(progress=progress)
        if not self.is_empty():
            self.space.measured()  # so that no recall has to wait for it
        try:
            self.flush(everything=True)
        except IndexUnavailableError:
            self.flush(everything=True)  # a damaged index was discarded by that failure, and can now be rebuilt

    def mend(self, progress: Progress | None, *, upgrade: bool = False) -> None:
        """All that `memoranda index` does."""
        with self._record.write() as tx:
            tx.vectors.take_up_again()
        if upgrade or self._is_outdated():
            self._move_to(self._settings.embedder or DEFAULT_EMBEDDER, None, progress)
        self.follow().check(renew=True)
        self.sweep()
        try:
            self.verify()
        except IndexUnavailableError:
            self.verify()  # a damaged index was discarded by that failure
        self.catch_up(progress)

    def verify(self) -> None:
        with self._record.read() as tx:
            token = tx.vectors.token(self.key)
        self.index.verify(token)

    def keep_up(self, *, after: int | None, most: int | None = None) -> list[str]:
        """After a write: embed the passages past the key `after`, and a little of any backlog. Returns warnings."""
        try:
            self.move_on()
            warnings = self.follow().check()
            if after is not None:
                self.embed(after=after, most=most)
            self.embed(most=SMALL_BACKLOG)
            if not self.is_empty():
                self.space.measured()  # or a recall would have to, and wait for other writers to save it
            self.flush(most=4 * TAIL)
        except (ModelError, StoreError, IndexUnavailableError) as error:  # the write itself has succeeded
            return [delay_warning(error)]
        return warnings

    def unindexed(self) -> int:
        """The length of the tail, counted no further than twice the usual."""
        key = self.key
        with self._record.read() as tx:
            return self._unindexed(tx, tx.vectors.token(key))

    def _unindexed(self, tx: Transaction, token: str) -> int:
        state = self.index.state(token)
        return tx.vectors.count_after(self.key, state.through if state else 0, 2 * TAIL)

    def outlook(self, *, fresh: bool) -> Outlook:
        """All that a recall asks before it starts, in one transaction."""
        key = self.key
        with self._record.read() as tx:
            token, held = tx.vectors.token(key), self.held(tx)
            behind = self._uses_graph(held) and self._unindexed(tx, token) >= 2 * TAIL
            return Outlook(token, tx.vectors.backlog(key, 0 if fresh else _FRESH_SECONDS), len(held.keys) > 0, behind)

    def _uses_graph(self, held: Whole | Sketch) -> bool:
        """Starting an embedded Chroma takes longer than scoring a small store whole."""
        return isinstance(held, Sketch) or bool(self._settings.chroma_url)

    def held(self, tx: Transaction) -> Whole | Sketch:
        return self.space.scan.held(tx)

    def nearest(self, tx: Transaction, vector: Vectors, count: int, warnings: list[str], among: Among = EVERY) -> Keys:
        """Keys of the passages nearest to `vector`. Chroma filters slowly, so among a few the scan works alone."""
        held = self.held(tx)
        seeds = []
        if not among.only and self._uses_graph(held):
            try:
                seeds = self.index.search(tx.vectors.token(self.key), vector, count)
            except IndexUnavailableError as error:
                warnings.append(delay_warning(error))
        if isinstance(held, Whole):
            return among_whole(held, vector, count, among)
        return among_sketched(held, vector, count, among, seeds, partial(self._read, tx))

    def vectors_of(self, tx: Transaction, passages: Sequence[int], *, roughly: bool = False) -> tuple[Keys, Vectors]:
        """Those of `passages` that have a vector, and the vectors. `roughly` spares a large store the reading."""
        held = self.held(tx)
        if isinstance(held, Whole) and len(held.keys):
            found = np.minimum(np.searchsorted(held.keys, passages), len(held.keys) - 1)
            found = found[held.keys[found] == passages]
            return held.keys[found], held.vectors[found]
        if isinstance(held, Sketch) and roughly:
            rows = held.rows(np.asarray(passages, np.int64))
            return held.keys[rows], held.vectors(rows)
        return self._read(tx, passages)

    def _read(self, tx: Transaction, passages: Sequence[int]) -> tuple[Keys, Vectors]:
        stored = tx.vectors.of(self.key, passages)
        keys = [key for key in passages if key in stored]
        return np.array(keys, dtype=np.int64), matrix([stored[key] for key in keys])

    def sweep(self) -> None:
        """Delete the indexes that the record has disowned."""
        index = self.index
        with self._record.read() as tx:
            live, retired = tx.vectors.tokens()
        index.sweep(live)
        for token in retired if self._settings.chroma_url else ():
            index.drop_collections(token)
            with self._record.write() as tx:
                tx.vectors.index_dropped(token)

    def close(self) -> None:
        if self._opened:
            self.index.close()

    def _extend_index(self, most: int, *, wait: bool) -> bool:
        most = min(most, _SERVER_BATCH) if self._settings.chroma_url else most
        with self._record.read() as tx:
            token = tx.vectors.token(self.key)
            narrowing = self._narrowing(tx, token)

        def next_batch(through: int) -> Batch | None:
            with self._record.read() as tx:
                if tx.vectors.token(self.key) != token:  # something was forgotten while we waited for the lock
                    return None
                vectors, through = tx.vectors.batch_after(self.key, through, most)
            return Batch(list(vectors), matrix(list(vectors.values())), through) if vectors else None

        return self.index.extend(token, next_batch, wait=wait, narrowing=narrowing)

    def _narrowing(self, tx: Transaction, token: str) -> Narrowing | None:
        """For a store that has outgrown a graph of whole vectors. A server's memory is its own concern."""
        state = self.index.state(token)
        through, count = (state.through, state.count) if state else (0, 0)
        if self._settings.chroma_url or (state and state.narrow):
            return None
        if count + tx.vectors.count_after(self.key, through, NARROW_FROM) < NARROW_FROM:
            return None
        return Narrowing.fitted(sample_of(tx, self.key, _INDEX_BATCH))

    def _embed_batch(self, after: int, size: int, *, leading: bool = False) -> list[int]:
        space = self.follow()
        with self._record.read() as tx:
            pending = tx.vectors.pending(space.key, after, size, leading=leading)
        if pending:
            vectors = space.embed_each(pending)
            if vectors:
                space.check(len(next(iter(vectors.values()))))
            with self._record.write() as tx:
                tx.vectors.set_aside(failed := pending.keys() - vectors.keys())
                tx.vectors.save(space.key, ((key, row.astype("<f4").tobytes()) for key, row in vectors.items()))
            if failed:
                _log.warning(
                    f"The embedder failed on {len(failed)} of {len(pending)} passages, so only keywords find those. "
                    "`memoranda index` tries them again."
                )
        return list(pending)


def delay_warning(error: Exception) -> str:
    if isinstance(error, IndexUnavailableError):
        return f"The vector index can't be used ({error}). Recall reads the record until the index has caught up."
    return f"The text is stored and can be found by keyword, but not yet by meaning. {error}"
