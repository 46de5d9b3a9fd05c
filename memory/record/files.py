"""The files of sessions' workspaces. Each is stored in parts, so that no row, and no line of an export, is large."""

import hashlib
import json
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from memoranda.memory.record.sql import Table

PART_BYTES = 750_000

FORMAT_2 = """
CREATE TABLE files (
    project TEXT NOT NULL,
    id TEXT NOT NULL,                       -- of one version
    session TEXT NOT NULL,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    at TEXT NOT NULL,                       -- ISO 8601, in UTC
    turns TEXT NOT NULL,                    -- JSON: the questions whose runs wrote it
    whole INTEGER NOT NULL,                 -- 0 while an import has yet to bring some of its parts
    PRIMARY KEY (project, id)
);
CREATE INDEX files_by_session ON files (project, session);
CREATE TABLE file_parts (
    project TEXT NOT NULL,
    file TEXT NOT NULL,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (project, file, number)
);
"""
# A name has a version for each run that wrote it, or each message that it came with. One of them at most is current.
FORMAT_3 = """
ALTER TABLE files ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE files ADD COLUMN attached INTEGER NOT NULL DEFAULT 0;
ALTER TABLE files ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
"""


class StoredFile(NamedTuple):
    """One version."""

    session: str
    name: str
    size: int
    at: datetime
    turns: list[str]  # the questions whose runs wrote it and the versions before it, its own last
    version: int = 1
    attached: bool = False  # by the user; attachments and what runs write don't share their names
    outdated: bool = False  # replaced or deleted since, and kept for the answer that it came with
    id: str = ""


class StoredFiles(Table):
    def all(self, session: str | None = None, *, unfinished_too: bool = False) -> list[StoredFile]:
        """The latest first."""
        where, values = ("", []) if session is None else ("AND session = ?", [session])
        rows = self.sql.rows(
            f"""SELECT session, name, size, at, turns, version, attached, outdated, id FROM files
                WHERE project = ? AND whole >= ? {where} ORDER BY at DESC""",
            *(self.project, int(not unfinished_too), *values),
        )
        return [
            StoredFile(
                of, name, size, datetime.fromisoformat(at), json.loads(turns), version, bool(given), bool(old), id
            )
            for of, name, size, at, turns, version, given, old, id in rows
        ]

    def projects(self) -> list[str]:
        return self.sql.column("SELECT DISTINCT project FROM files")

    def parts(self, file: StoredFile) -> Iterator[bytes]:
        where = "FROM file_parts WHERE project = ? AND file = ?"
        for number in self.sql.column(f"SELECT number {where} ORDER BY number", self.project, file.id):
            yield bytes(self.sql.value(f"SELECT data {where} AND number = ?", self.project, file.id, number))

    def begin(self, file: StoredFile) -> StoredFile:
        """Gives it an id. Nobody sees it until it has all its parts. It may have been begun before."""
        moment = file.at.astimezone(UTC).isoformat(timespec="microseconds")
        about = [file.session, file.name, file.size, moment]
        id = hashlib.sha256(json.dumps([*about, file.version, file.attached]).encode()).hexdigest()[:24]
        self.sql.run(
            """INSERT INTO files (project, id, session, name, size, at, turns, version, attached, outdated, whole)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING""",
            *(self.project, id, *about, json.dumps(file.turns), file.version, int(file.attached), int(file.outdated)),
        )
        return file._replace(id=id)

    def add_part(self, file: StoredFile, number: int, data: bytes) -> None:
        """The part that completes it replaces another of its version, and leaves only the latest one current."""
        key = (self.project, file.id)
        self.sql.run("INSERT INTO file_parts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", *key, number, data)
        if self.sql.value("SELECT count(*) FROM file_parts WHERE project = ? AND file = ?", *key) < parts_of(file.size):
            return
        self.sql.run("UPDATE files SET whole = 1 WHERE project = ? AND id = ?", *key)
        same = "SELECT id FROM files WHERE project = ? AND id != ? AND session = ? AND name = ? AND attached = ?"
        self.remove(
            self.sql.column(f"{same} AND version = ?", *key, file.session, file.name, int(file.attached), file.version)
        )
        self.outdate([each.id for each in self.versions(file.session, file.name, file.attached)[1:]])

    def versions(self, session: str, name: str, attached: bool = False) -> list[StoredFile]:
        """The latest first."""
        return [file for file in self.all(session) if (file.name, file.attached) == (name, attached)]

    def outdate(self, ids: Collection[str]) -> None:
        self.sql.run("UPDATE files SET outdated = 1 WHERE project = ? AND id IN ?", self.project, ids)

    def remove(self, ids: Collection[str]) -> None:
        self.sql.run("DELETE FROM file_parts WHERE project = ? AND file IN ?", self.project, ids)
        self.sql.run("DELETE FROM files WHERE project = ? AND id IN ?", self.project, ids)

    def rename_session(self, old: str, new: str) -> None:
        self.sql.run("UPDATE files SET session = ? WHERE project = ? AND session = ?", new, self.project, old)


def parts_of(size: int) -> int:
    """An empty file has one."""
    return max(-(-size // PART_BYTES), 1)
