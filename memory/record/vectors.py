"""Each passage's vector, in a space: the vectors of one project by one embedder."""

import secrets
import time
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from memoranda.memory.record.cutting import Precedence, embedded_text
from memoranda.memory.record.passages import Passages
from memoranda.memory.record.sql import NO_LIMIT, Table

FORMAT_2 = "ALTER TABLE spaces ADD COLUMN profile TEXT;"  # JSON: what was measured of an unfamiliar embedder


class StoredVectors(Table):
    def embedder_in_use(self) -> str | None:
        """The one that has embedded most of the project's passages."""
        query = """SELECT embedder, key FROM spaces
                   WHERE project = ? AND EXISTS (SELECT 1 FROM vectors WHERE space = spaces.key) ORDER BY key"""
        spaces: dict[str, int] = dict(self.sql.rows(query, self.project))
        if len(spaces) > 1:
            return max(spaces, key=lambda name: self.count_after(spaces[name], 0, NO_LIMIT))
        return next(iter(spaces), None)

    def space(self, embedder: str) -> int | None:
        key = self.sql.value("SELECT key FROM spaces WHERE project = ? AND embedder = ?", self.project, embedder)
        return key and int(key)

    def open_space(self, embedder: str) -> int:
        query = """INSERT INTO spaces (project, embedder, token) VALUES (?, ?, ?)
                   ON CONFLICT (project, embedder) DO UPDATE SET token = spaces.token RETURNING key"""
        return int(self.sql.value(query, self.project, embedder, secrets.token_hex(8)))

    def token(self, space: int) -> str:
        """Names the present version of the space's index."""
        return str(self.sql.value("SELECT token FROM spaces WHERE key = ?", space))

    def tokens(self) -> tuple[list[str], list[str]]:
        """Of the whole database: the live ones, and those whose index may still be on a Chroma server."""
        return self.sql.column("SELECT token FROM spaces"), self.sql.column("SELECT token FROM retired")

    def disown_indexes(self) -> None:
        for token in self.sql.column("SELECT token FROM spaces WHERE project = ?", self.project):
            self._disown(token)

    def profile(self, space: int) -> str:
        return str(self.sql.value("SELECT profile FROM spaces WHERE key = ?", space) or "")

    def set_profile(self, space: int, profile: str) -> None:
        self.sql.run("UPDATE spaces SET profile = ? WHERE key = ?", profile, space)

    def empty(self, space: int) -> None:
        self._disown(self.token(space))
        self.sql.run("DELETE FROM vectors WHERE space = ?", space)
        self.sql.run("UPDATE spaces SET complete = 0, profile = NULL WHERE key = ?", space)

    def drop_all_but(self, space: int) -> None:
        for other in self.sql.column("SELECT key FROM spaces WHERE project = ? AND key != ?", self.project, space):
            self.empty(other)
            self.sql.run("DELETE FROM spaces WHERE key = ?", other)

    def witness(self, space: int) -> tuple[str, bytes] | None:
        """A short text that was embedded, and its vector."""
        early = """SELECT passage, stop - start FROM vectors JOIN passages ON passages.key = passage
                   WHERE space = ? AND borrowed = 0 ORDER BY vectors.key LIMIT 20"""
        lengths = dict(self.sql.rows(early, space))
        if not lengths:
            return None
        key = min(lengths, key=lambda key: abs(lengths[key] - 60))
        return self._texts([key])[key], self.of(space, [key])[key]

    def index_dropped(self, token: str) -> None:
        self.sql.run("DELETE FROM retired WHERE token = ?", token)

    def backlog(self, space: int, older_than: float) -> int:
        """How many passages have no vector, leaving out those said within so many seconds of now."""
        query = f"SELECT count(*) {self._pending(space)} AND (time IS NULL OR abs(? - time) >= ?)"
        return int(self.sql.value(query, self.project, time.time(), older_than))

    def pending(self, space: int, after: int, limit: int, *, leading: bool = False) -> dict[int, str]:
        """The text to embed, for passages that have no vector. The `leading` ones are titles and abstracts."""
        only = f"AND precedence = {Precedence.FIRST:d}" if leading else ""
        query = f"SELECT passages.key {self._pending(space, after)} {only} ORDER BY passages.key LIMIT ?"
        return self._texts(self.sql.column(query, self.project, limit))

    def set_aside(self, keys: Collection[int]) -> None:
        """Passages that the embedder fails on, so that they don't hold up the rest."""
        self.sql.run(f"UPDATE passages SET precedence = {Precedence.FAILED:d} WHERE key IN ?", keys)

    def take_up_again(self) -> None:
        query = f"""UPDATE passages SET precedence = {Precedence.USUAL:d} WHERE precedence = {Precedence.FAILED:d}
                    AND turn IN (SELECT key FROM turns WHERE project = ?)"""
        if self.sql.run(query, self.project):
            self.sql.run("UPDATE spaces SET complete = 0 WHERE project = ?", self.project)

    def save(self, space: int, vectors: Iterable[tuple[int, bytes]]) -> None:
        self.sql.run_many(  # a passage may have been forgotten, or embedded by another process, meanwhile
            "INSERT INTO vectors (space, passage, vector) SELECT ?, key, ? FROM passages WHERE key = ?"
            " ON CONFLICT DO NOTHING",
            [(space, vector, passage) for passage, vector in vectors],
        )
        first = f"SELECT passages.key - 1 {self._pending(space)} ORDER BY passages.key LIMIT 1"
        query = f"UPDATE spaces SET complete = coalesce(({first}), (SELECT max(key) FROM passages), 0) WHERE key = ?"
        self.sql.run(query, self.project, space)

    def of(self, space: int, keys: Collection[int]) -> dict[int, bytes]:
        return dict(self.sql.rows("SELECT passage, vector FROM vectors WHERE passage IN ? AND +space = ?", keys, space))

    def count_after(self, space: int, cursor: int, limit: int) -> int:
        tail = "SELECT 1 FROM vectors WHERE space = ? AND key > ? LIMIT ?"
        return int(self.sql.value(f"SELECT count(*) FROM ({tail}) AS tail", space, cursor, limit))

    def passages_after(self, space: int, cursor: int) -> NDArray[np.int64]:
        return self.sql.integers("passage", "vectors WHERE space = ? AND key > ?", space, cursor)

    def batch_after(self, space: int, cursor: int, limit: int) -> tuple[dict[int, bytes], int]:
        """The next vectors by their passages, and the cursor that follows them."""
        query = "SELECT passage, vector, key FROM vectors WHERE space = ? AND key > ? ORDER BY key LIMIT ?"
        rows = list(self.sql.rows(query, space, cursor, limit))
        return {passage: vector for passage, vector, _ in rows}, rows[-1]["key"] if rows else cursor

    def _texts(self, keys: list[int]) -> dict[int, str]:
        """As they are embedded: under their heading, or after the name of a speaker who has one."""
        texts = {}
        for key, (passage, turn) in Passages(self.sql, self.project).texts(keys).items():
            speaker = "" if turn["heading"] or turn["speaker"] == turn["role"] else f"{turn['speaker']}: "
            texts[key] = speaker + embedded_text(turn["heading"], passage)
        return texts

    def _disown(self, token: str) -> None:
        self.sql.run("INSERT INTO retired VALUES (?) ON CONFLICT DO NOTHING", token)
        self.sql.run("UPDATE spaces SET token = ? WHERE token = ?", secrets.token_hex(8), token)

    def _pending(self, space: int, after: int = 0) -> str:
        start = f"CASE WHEN complete > {after:d} THEN complete ELSE {after:d} END"
        return f"""FROM passages CROSS JOIN turns ON turns.key = passages.turn
                   WHERE passages.key > (SELECT {start} FROM spaces WHERE key = {space:d}) AND turns.project = ?
                   AND precedence < {Precedence.NEVER:d}
                   AND NOT EXISTS (SELECT 1 FROM vectors WHERE passage = passages.key AND space = {space:d})"""
