"""The Chroma index: ids and vectors, no text, and nothing that the record can't give again.

Embedded Chroma loses vectors when a client writes to a folder that another has changed since it opened. So a client
opens and writes only under a file lock, and is replaced whenever the state file shows that another has written.
On a server, machines share one collection, whose metadata says how far it has got. To write a vector twice is harmless.
"""

import json
import secrets
import shutil
import threading
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from filelock import FileLock, Timeout

from memoranda.memory.vectors.chroma_client import Connector, IndexPlace
from memoranda.memory.vectors.chroma_client import IndexUnavailableError as IndexUnavailableError
from memoranda.memory.vectors.embedder import Vectors
from memoranda.memory.vectors.narrowing import Narrowing
from memoranda.settings import Settings

_READER_PATIENCE = 1.0  # seconds; past that, scoring every vector is the quicker way
_HNSW = {"ef_construction": 100, "ef_search": 200, "max_neighbors": 24, "sync_threshold": 100}


@dataclass(frozen=True)
class IndexState:
    build: str  # the subfolder or collection; a rebuild never reuses one, as an old client may still be open on it
    url: str | None
    through: int = 0  # the last row of `vectors` that Chroma holds
    count: int = 0
    dimensions: int = 0
    checksum: int = 0  # of the graph's files: Chroma crashes the process on damaged ones
    narrow: bool = False


@dataclass(frozen=True)
class Batch:
    passages: list[int]
    vectors: Vectors
    through: int


class Index:
    """The index of one space. `token` names its present version."""

    def __init__(self, home: Path, place: IndexPlace) -> None:
        self._home, self._url, connector = home, place.address, Connector(place)
        self._connect, self._in_time, self._explained = connector.connect, connector.in_time, connector.explained
        self._narrowing: Narrowing | None = None
        self._threads = threading.RLock()
        self._client: Any = None
        self._collection: Any = None
        self._seen: IndexState | None = None

    def __del__(self) -> None:
        self.close()  # or Chroma would hand its stale engine to the next client of this folder

    def state(self, token: str) -> IndexState | None:
        try:
            state = IndexState(**json.loads(self._state_file(token).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return state if state.url == self._url else None

    def search(self, token: str, vector: Vectors, count: int) -> list[int]:
        """The nearest passages that the graph reaches."""
        with self._threads, self._failures():
            if self._seen is None or self._seen != self.state(token):
                try:
                    with _lock(self._home).acquire(_READER_PATIENCE):
                        self._open(token)
                except Timeout:
                    return []
            if self._seen is None:
                return []
            return self._query(vector, count)

    def verify(self, token: str) -> None:
        """Open it, which discards a damaged one and says so."""
        with _lock(self._home), self._threads, self._failures():
            self._open(token)

    def extend(
        self, token: str, next_batch: Callable[[int], Batch | None], *, wait: bool, narrowing: Narrowing | None = None
    ) -> bool:
        """Add the batch that follows what Chroma holds. False when there is none, or another process is at it.

        With `narrowing`, a graph of whole vectors is begun again with short ones.
        """
        try:
            with _lock(self._home).acquire(blocking=wait), self._threads, self._failures():
                if self._seen is None or self._seen != self.state(token):
                    self._open(token)
                if narrowing and self._seen and not self._seen.narrow:
                    self.close()
                batch = next_batch(self._seen.through if self._seen else 0)
                if batch is None:
                    return False
                state = self._seen or self._create(token, narrowing)
                if self._url and (shared := self._shared(token, state)).through > state.through:
                    self._save(token, shared)
                    return True
                ids, vectors = list(map(str, batch.passages)), self._as_indexed(batch.vectors)
                self._in_time(partial(self._collection.upsert, ids=ids, embeddings=vectors), large=len(ids) > 100)
                count, dimensions = state.count + len(batch.passages), batch.vectors.shape[1]
                progress = {"through": batch.through, "count": count, "dimensions": dimensions}
                if self._url:
                    self._in_time(partial(self._collection.modify, metadata=progress))
                self._save(token, replace(state, **progress))
                return True
        except Timeout:
            return False

    def sweep(self, live: Collection[str]) -> None:
        """Delete the folders of all other tokens. Chroma's own delete would leave the vectors in its files."""
        with _lock(self._home), self._threads:
            self.close()
            for folder in (self._home / "index").glob("*/"):
                if folder.name not in live:
                    shutil.rmtree(folder)

    def drop_collections(self, token: str) -> None:
        """Delete what the Chroma server holds for `token`."""
        with self._threads, self._failures(), self._connect(None) as client:
            for collection in self._in_time(client.list_collections):
                if collection.name.startswith(f"memoranda-{token}"):
                    self._in_time(partial(client.delete_collection, collection.name))

    def close(self) -> None:
        with self._threads:
            client, self._client, self._collection, self._seen = self._client, None, None, None
            if client is not None:
                client.close()

    def _open(self, token: str) -> None:
        """Open what is there, or discard it if it is damaged."""
        self.close()
        state = self.state(token)
        if state is None:
            return
        complete = False
        try:
            with self._failures():
                if self._checksum(token, state) != state.checksum:
                    raise ValueError("its files are damaged")
                self._narrowing = Narrowing.load(self._folder(token) / state.build) if state.narrow else None
                self._client = self._connect(self._folder(token) / state.build)
                self._collection = self._in_time(
                    partial(self._client.get_collection, _name(token, state), embedding_function=None)
                )
                if self._in_time(self._collection.count) < state.count:
                    raise ValueError("it has lost vectors")
                complete = True
                # The first query loads the graph, and may write it. That has to happen under the lock.
                self._query(np.ones(state.dimensions, np.float32), 1)
        except IndexUnavailableError:
            if self._url:
                self._connect(None).close()  # a server that is only down keeps its index: this raises
                if complete:  # so it is damaged, and not one that another machine is filling again
                    self.drop_collections(token)
            self._state_file(token).unlink()
            raise
        self._save(token, state)

    def _create(self, token: str, narrowing: Narrowing | None) -> IndexState:
        shutil.rmtree(self._folder(token), ignore_errors=True)
        self._folder(token).mkdir(parents=True, exist_ok=True)
        state = IndexState("shared" if self._url else secrets.token_hex(4), self._url, narrow=narrowing is not None)
        self._client, self._narrowing = self._connect(self._folder(token) / state.build), narrowing
        if narrowing:
            narrowing.save(self._folder(token) / state.build)
        graph = _HNSW | {"space": "l2" if narrowing else "ip"}  # short vectors differ in length
        self._collection = self._in_time(
            lambda: self._client.get_or_create_collection(
                _name(token, state), configuration={"hnsw": graph}, embedding_function=None
            )
        )
        return state

    def _shared(self, token: str, state: IndexState) -> IndexState:
        """`state`, as far as any machine has brought the server's collection."""
        found = self._in_time(partial(self._client.get_collection, _name(token, state), embedding_function=None))
        shared = replace(state, **found.metadata or {})
        ahead = shared.through > state.through and self._in_time(found.count) >= shared.count
        return shared if ahead else state

    def _query(self, vector: Vectors, count: int) -> list[int]:
        ask = partial(
            self._collection.query, query_embeddings=self._as_indexed(vector[None]), n_results=count, include=[]
        )
        return [int(key) for key in self._in_time(ask)["ids"][0]]

    def _as_indexed(self, vectors: Vectors) -> Vectors:
        return self._narrowing(vectors) if self._narrowing else vectors

    def _save(self, token: str, state: IndexState) -> None:
        self._seen = replace(state, checksum=self._checksum(token, state))
        if self._seen != self.state(token):
            draft = self._state_file(token).with_suffix(".partial")
            draft.write_text(json.dumps(asdict(self._seen)), encoding="utf-8")
            draft.replace(self._state_file(token))

    def _checksum(self, token: str, state: IndexState) -> int:
        checksum = 0
        for path in sorted((self._folder(token) / state.build).glob("*/*")):
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    checksum = zlib.crc32(block, checksum)
        return checksum

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, SystemExit, IndexUnavailableError):
            self.close()
            raise
        except BaseException as error:  # Chroma raises anything from ValueError to a Rust panic
            self.close()
            raise self._explained(error) from error

    def _folder(self, token: str) -> Path:
        return self._home / "index" / token

    def _state_file(self, token: str) -> Path:
        return self._folder(token) / "state.json"


# Chroma shares one engine among a process's clients of a folder, so only one object may decide when to reopen it.
_indexes: WeakValueDictionary[tuple[Path, IndexPlace, int], Index] = WeakValueDictionary()
_indexes_lock = threading.Lock()


def shared_index(settings: Settings, space: int) -> Index:
    home, place = settings.home.resolve(), IndexPlace.of(settings)
    with _indexes_lock:
        return _indexes.setdefault((home, place, space), Index(home, place))


def _lock(home: Path) -> FileLock:
    return FileLock(home / "index.lock")


def _name(token: str, state: IndexState) -> str:
    return f"memoranda-{token}-{state.build}"
