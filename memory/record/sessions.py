"""Sessions: chats, the notes, documents and sources."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from memoranda.memory.record.sql import NO_LIMIT, Table
from memoranda.memory.types import Session, SessionKind
from memoranda.text.clean import shortened

TITLE_CHARACTERS = 70


class StoredSession(NamedTuple):
    key: int
    id: str
    kind: SessionKind
    title: str
    url: str | None
    summary: str
    summarised: int  # the key of the last turn that any summary covers
    reflected: int  # and of the last that a model has read for its summary


_STORED = f"SELECT {', '.join(StoredSession._fields)} FROM sessions WHERE project = ?"
_OWN = "EXISTS (SELECT 1 FROM turns WHERE session = sessions.key AND coalesce(said_by, '') = ?)"


class Sessions(Table):
    def find(self, session: str) -> StoredSession | None:
        row = self.sql.row(f"{_STORED} AND id = ?", self.project, session)
        return row and StoredSession(*row)

    def all(self) -> list[StoredSession]:
        return [StoredSession(*row) for row in self.sql.rows(f"{_STORED} ORDER BY key", self.project)]

    def open(self, session: str, kind: SessionKind, title: str = "", url: str | None = None) -> int:
        """The session's key. It is made if it is new."""
        query = """INSERT INTO sessions (project, id, kind, title, url) VALUES (?, ?, ?, ?, ?) ON CONFLICT (project, id)
                   DO UPDATE SET title = coalesce(nullif(excluded.title, ''), sessions.title) RETURNING key"""
        return int(self.sql.value(query, self.project, session, kind, title, url))

    def save(self, session: StoredSession) -> None:
        self.sql.run(
            """UPDATE sessions SET title = :title, url = :url, summary = :summary, summarised = :summarised,
                   reflected = :reflected WHERE key = :key""",
            **session._asdict(),
        )

    def describe(self, session: str, title: str, url: str | None) -> None:
        self.sql.run(
            "UPDATE sessions SET title = ?, url = ? WHERE project = ? AND id = ?", title, url, self.project, session
        )

    def rename(self, old: str, new: str) -> None:
        self.sql.run("UPDATE sessions SET id = ? WHERE project = ? AND id = ?", new, self.project, old)

    def described(self, session: str) -> Session | None:
        return next(iter(self._described("id = ?", session)), None)

    def latest(self, kind: SessionKind | None, limit: int | None = None, *, own: bool = False) -> list[Session]:
        """With `own`, those in which the asker took part."""
        whose, asker = (f"AND {_OWN}", [self.user or ""]) if own else ("", [])
        condition = f"kind = coalesce(?, kind) {whose} ORDER BY ended DESC NULLS LAST, key DESC LIMIT ?"
        return self._described(condition, kind, *asker, NO_LIMIT if limit is None else limit)

    def with_keys(self, keys: Collection[int]) -> list[Session]:
        return self._described("key IN ? ORDER BY started NULLS FIRST", keys)

    def by_activity(self, begun_by: datetime, but: int | None, limit: int | None) -> list[tuple[int, float]]:
        """Key and start of the asker's dated chats that did more than look back, the last active first."""
        rows = self.sql.rows(  # the + makes SQLite walk the index by activity, and stop early
            f"""SELECT key, started FROM sessions WHERE project = ? AND kind = 'chat' AND active IS NOT NULL
               AND +started <= ? AND key != ? AND {_OWN} ORDER BY active DESC, key DESC LIMIT ?""",
            *(self.project, begun_by.timestamp(), but or 0, self.user or "", limit or NO_LIMIT),
        )
        return [(key, started) for key, started in rows]

    def latest_summaries(self, limit: int) -> list[tuple[datetime | None, str]]:
        """Of the asker's chats."""
        query = f"""SELECT active, summary FROM sessions WHERE project = ? AND kind = 'chat' AND summary != ''
                   AND (active IS NOT NULL OR started IS NULL) AND {_OWN} ORDER BY active DESC NULLS LAST LIMIT ?"""
        rows = self.sql.rows(query, self.project, self.user or "", limit)
        return [(_moment(active), summary) for active, summary in rows]

    def unsummarised(self, *, by_a_model: bool) -> list[str]:
        query = f"""SELECT id FROM sessions WHERE project = ? AND kind = 'chat' AND EXISTS (
                        SELECT 1 FROM turns WHERE session = sessions.key AND mark = ''
                        AND key > {"reflected" if by_a_model else "summarised"}
                    ) ORDER BY active DESC NULLS LAST, key DESC"""
        return self.sql.column(query, self.project)

    def _described(self, condition: str, *values: object) -> list[Session]:
        query = f"""SELECT *, (SELECT count(*) FROM turns WHERE session = sessions.key) AS turns,
                        CASE WHEN title = '' AND kind = 'chat' THEN (
                            SELECT substr(text, 1, 200) FROM turns WHERE session = sessions.key ORDER BY key LIMIT 1
                        ) END AS opening
                    FROM sessions WHERE project = ? AND {condition}"""
        found = []
        for row in self.sql.rows(query, self.project, *values):
            # A chat goes by its first words until it has been summarised.
            title = row["title"] or shortened(row["opening"] or "", TITLE_CHARACTERS)
            span = _moment(row["started"]), _moment(row["ended"])
            found.append(Session(row["id"], row["kind"], title, row["summary"], *span, row["turns"], row["url"]))
        return found


def _moment(time: float | None) -> datetime | None:
    return None if time is None else datetime.fromtimestamp(time, UTC)
