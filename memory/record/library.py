"""The library's cards: one for each session that is a document. memory/library/ knows what is on them."""

import hashlib
from collections.abc import Collection, Iterable

from memoranda.memory.record.sql import Table
from memoranda.text.clean import storable

FORMAT_2 = """
CREATE TABLE documents (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    label TEXT NOT NULL,                    -- how it is cited
    data TEXT NOT NULL,                     -- the card, as JSON
    UNIQUE (project, key)
);
CREATE TABLE document_names (               -- hashes of what a document is known by: its text, paths, DOI, keys
    session INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (session, name)
);
CREATE INDEX documents_by_name ON document_names (name);
"""

FORMAT_3 = """
ALTER TABLE documents ADD COLUMN reader INTEGER NOT NULL DEFAULT 0;  -- the last version that read it, or tried to
CREATE INDEX documents_by_reader ON documents (project, reader);
CREATE TABLE absent_documents (             -- removed or pruned, and known again if they come back
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (project, session)
);
CREATE TABLE absent_marks (
    project TEXT NOT NULL,
    mark TEXT NOT NULL,                     -- a hash
    session TEXT NOT NULL,
    PRIMARY KEY (project, mark, session)
);
"""

_SESSION = "(SELECT key FROM sessions WHERE project = ? AND id = ?)"


class Cards(Table):
    def all(self) -> list[str]:
        return self.sql.column("SELECT data FROM documents WHERE project = ?", self.project)

    def of(self, session: str) -> str | None:
        data: str | None = self.sql.value(
            f"SELECT data FROM documents WHERE session = {_SESSION}", self.project, session
        )
        return data

    def named(self, names: Iterable[str], most: int) -> list[str]:
        """Those that have any of `names`, the oldest first."""
        query = """SELECT data FROM documents WHERE session IN (SELECT session FROM document_names WHERE name IN ?)
                   ORDER BY session LIMIT ?"""
        return self.sql.column(query, self._hashed(names), most)

    def sessions_named(self, name: str) -> list[str]:
        query = "SELECT id FROM sessions WHERE key IN (SELECT session FROM document_names WHERE name IN ?) ORDER BY key"
        return self.sql.column(query, self._hashed([name]))

    def keys(self, sessions: Collection[str]) -> dict[str, str]:
        """By their sessions."""
        query = """SELECT id, documents.key FROM documents JOIN sessions ON sessions.key = session
                   WHERE sessions.project = ? AND id IN ?"""
        return dict(self.sql.rows(query, self.project, sessions))

    def put(self, session: str, key: str, label: str, data: str, names: Collection[str], reader: int = 0) -> None:
        self.remove(session)
        query = f"INSERT INTO documents VALUES ({_SESSION}, ?, ?, ?, ?, ?) RETURNING session"
        row = self.sql.value(query, self.project, session, self.project, key, label, data, reader)
        self.sql.run_many("INSERT INTO document_names VALUES (?, ?)", [(row, name) for name in self._hashed(names)])

    def remove(self, session: str) -> None:
        self.sql.run(f"DELETE FROM documents WHERE session = {_SESSION}", self.project, session)

    def missing(self) -> list[str]:
        """The ids of documents that have no card."""
        query = """SELECT id FROM sessions WHERE project = ? AND kind = 'document'
                   AND NOT EXISTS (SELECT 1 FROM documents WHERE session = sessions.key) ORDER BY key"""
        return self.sql.column(query, self.project)

    def read_before(self, reader: int) -> list[str]:
        """The ids of those that this version of the reader has not met, the latest first."""
        query = """SELECT id FROM documents JOIN sessions ON sessions.key = session
                   WHERE documents.project = ? AND reader < ? ORDER BY session DESC"""
        return self.sql.column(query, self.project, reader)

    def set_reader(self, session: str, reader: int) -> None:
        self.sql.run(f"UPDATE documents SET reader = ? WHERE session = {_SESSION}", reader, self.project, session)

    def _hashed(self, names: Iterable[str]) -> set[str]:
        return {hashlib.sha256(storable(f"{self.project}\n{name}").encode()).hexdigest()[:24] for name in names}


class AbsentCards(Table):
    def all(self) -> list[str]:
        return self.sql.column("SELECT data FROM absent_documents WHERE project = ? ORDER BY session", self.project)

    def exist(self) -> bool:
        return bool(self.sql.value("SELECT 1 FROM absent_documents WHERE project = ? LIMIT 1", self.project))

    def marked(self, marks: Collection[str]) -> list[str]:
        query = """SELECT data FROM absent_documents WHERE project = ? AND session IN (
                       SELECT session FROM absent_marks WHERE project = ? AND mark IN ?
                   ) ORDER BY session"""
        return self.sql.column(query, self.project, self.project, marks)

    def put(self, session: str, data: str, marks: Collection[str]) -> None:
        self.remove(session)
        self.sql.run("INSERT INTO absent_documents VALUES (?, ?, ?)", self.project, session, data)
        rows = [(self.project, mark, session) for mark in set(marks)]
        self.sql.run_many("INSERT INTO absent_marks VALUES (?, ?, ?)", rows)

    def remove(self, session: str) -> None:
        for table in ("absent_documents", "absent_marks"):
            self.sql.run(f"DELETE FROM {table} WHERE project = ? AND session = ?", self.project, session)
