"""Which file each document was read from. The bytes are in the database's vault, once, under their hash."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from memoranda.documents.document import Original
from memoranda.memory.record.sql import Table

_LINKS = """
CREATE TABLE originals (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    project TEXT NOT NULL,
    hash TEXT NOT NULL,                     -- SHA-256
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size INTEGER NOT NULL
);
CREATE INDEX originals_by_hash ON originals (hash);
"""
_PARTS = """
CREATE TABLE original_parts (               -- in SQLite, only a backup has rows here
    hash TEXT NOT NULL,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (hash, number)
)"""
_PARTITIONS = 32  # `forget` rewrites only those that have lost a file

FORMAT_3 = f"{_LINKS}{_PARTS};"
POSTGRES_3 = f"""{_LINKS}{_PARTS.replace("BLOB", "BYTEA")} PARTITION BY HASH (hash);
ALTER TABLE original_parts ALTER data SET STORAGE EXTERNAL;  -- most files are compressed already
CREATE TABLE original_remains (removal SERIAL, name TEXT NOT NULL);  -- partitions that are still to be rewritten
""" + "".join(
    f"""CREATE TABLE original_parts_{number} PARTITION OF original_parts
        FOR VALUES WITH (MODULUS {_PARTITIONS}, REMAINDER {number});"""
    for number in range(_PARTITIONS)
)

_SESSION = "(SELECT key FROM sessions WHERE project = ? AND id = ?)"
_STORED = """SELECT sessions.id, hash, name, media_type, size FROM originals JOIN sessions ON sessions.key = session
             WHERE originals.project = ?"""


class StoredOriginal(NamedTuple):
    session: str
    hash: str
    name: str
    media_type: str
    size: int


class Originals(Table):
    """A document that loses its last turn loses its original. Whoever removes or replaces one then calls `sweep`."""

    def all(self) -> list[StoredOriginal]:
        return [StoredOriginal(*row) for row in self.sql.rows(f"{_STORED} ORDER BY session", self.project)]

    def find(self, session: str) -> StoredOriginal | None:
        row = self.sql.row(f"{_STORED} AND session = {_SESSION}", self.project, self.project, session)
        return row and StoredOriginal(*row)

    def of(self, session: str) -> Original | None:
        stored = self.find(session)
        data = self.sql.vault.get(stored.hash) if stored else None
        if stored is None or data is None or hash_of(data) != stored.hash:
            return None
        return Original(data, stored.name, stored.media_type)

    def has(self, session: str) -> bool:
        """Without reading it."""
        return (stored := self.find(session)) is not None and self.sql.vault.size(stored.hash) == stored.size

    def put(self, session: str, original: Original) -> None:
        name, size = hash_of(original.data), len(original.data)
        self.remove([session])
        if self.sql.vault.size(name) != size:
            self.sql.vault.put(name, original.data)
        query = f"INSERT INTO originals VALUES ({_SESSION}, ?, ?, ?, ?, ?)"
        self.sql.run(query, self.project, session, self.project, name, original.name, original.media_type, size)

    def remove(self, sessions: Collection[str]) -> None:
        query = "DELETE FROM originals WHERE session IN (SELECT key FROM sessions WHERE project = ? AND id IN ?)"
        self.sql.run(query, self.project, sessions)

    def sweep(self) -> None:
        """Delete the bytes that no document of any project has."""
        self.sql.vault.sweep()


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
