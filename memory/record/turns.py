"""Turns: writing, reading and removing them, with their passages and keywords."""

import json
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from memoranda.documents.document import Page
from memoranda.evidence.passage import passages_of
from memoranda.memory.record.cutting import DOCUMENT_ROLES, Cut, Cutting, plain_passages
from memoranda.memory.record.editions import Editions
from memoranda.memory.record.projects import Projects
from memoranda.memory.record.sql import Row, Table
from memoranda.memory.record.tombstones import nameless, summary_id
from memoranda.memory.time_phrases import is_lookback
from memoranda.memory.types import Entry, Mark, Turn
from memoranda.text.clean import storable
from memoranda.text.jsonable import plain
from memoranda.text.times import known
from memoranda.text.words import index_text

_BATCH = 500
_JOINED = "turns JOIN sessions ON sessions.key = turns.session"
_IN_SESSION = f"{_JOINED} WHERE sessions.project = ? AND sessions.id = ?"


@dataclass(frozen=True)
class NewTurn:
    """An entry with the slow work done, so that the write lock is held only to insert it."""

    id: str
    entry: Entry
    text: str
    mark: Mark | None
    words: dict[str, str]  # to index, for each text that is likely to be a passage of it


def draft(entry: Entry, turn_id: str | None = None) -> NewTurn:
    text = storable(entry.text)
    mark = entry.mark
    if mark is None and entry.role == "user":
        mark = "lookback" if is_lookback(text) else ""
    passages = passages_of([Page(text)]) if entry.role in DOCUMENT_ROLES else plain_passages(text)
    words = {passage.text: index_text(passage.text) for passage in passages}
    return NewTurn(turn_id or secrets.token_hex(8), entry, text, mark, words)


class Turns(Table):
    """Turns come in the order in which they were stored."""

    def find(self, turn_id: str) -> Turn | None:
        return next(iter(self.with_ids([turn_id])), None)

    def with_ids(self, ids: Collection[str]) -> list[Turn]:
        return list(self._where("turns.project = ? AND turns.id IN ?", ids))

    def of(self, session: str, after: int = 0) -> list[Turn]:
        return list(self._where("sessions.project = ? AND sessions.id = ? AND turns.key > ?", session, after))

    def all(self, after: int = 0) -> Iterator[Turn]:
        """A batch at a time, so that a large record is never all in memory."""
        query = "SELECT key FROM turns WHERE project = ? AND key > ?"
        keys = sorted(self.sql.column(query, self.project, after))
        for at in range(0, len(keys), _BATCH):
            yield from self._where("turns.project || '' = ? AND turns.key IN ?", keys[at : at + _BATCH])

    def naming(self, name: str) -> list[Turn]:
        """Those whose details hold `name`, anywhere."""
        return list(self._where("turns.project = ? AND instr(details, ?) > 0", name))

    def with_detail(self, name: str) -> list[Turn]:
        return [turn for turn in self.naming(f"{as_json(name)}: ") if name in turn.details]

    def keys(self, session: str) -> dict[str, int]:
        """By the turns' ids."""
        query = f"SELECT turns.id, turns.key FROM {_IN_SESSION} ORDER BY turns.key"
        return dict(self.sql.rows(query, self.project, session))

    def keys_of(self, ids: Collection[str]) -> dict[str, int]:
        return dict(self.sql.rows("SELECT id, key FROM turns WHERE project = ? AND id IN ?", self.project, ids))

    def texts(self, keys: Collection[int]) -> list[str]:
        return self.sql.column("SELECT text FROM turns WHERE key IN ?", keys)

    def set_caveat(self, ids: Collection[str], caveat: str | None) -> None:
        self.sql.run("UPDATE turns SET caveat = ? WHERE project = ? AND id IN ?", caveat, self.project, ids)

    def set_details(self, turn: str, details: object) -> None:
        self.sql.run("UPDATE turns SET details = ? WHERE project = ? AND id = ?", as_json(details), self.project, turn)

    def rewrite(self, turn: Turn) -> None:
        """Store its speaker, ref, caveat and details."""
        [(key, speaker)] = self.sql.rows(
            "SELECT key, speaker FROM turns WHERE project = ? AND id = ?", self.project, turn.id
        )
        query = "UPDATE turns SET speaker = ?, ref = ?, caveat = ?, details = ? WHERE key = ?"
        self.sql.run(query, turn.speaker, turn.ref, turn.caveat, as_json(turn.details), key)
        if speaker != turn.speaker:  # the name was embedded with the text
            self.sql.run("DELETE FROM vectors WHERE passage IN (SELECT key FROM passages WHERE turn = ?)", key)
            self.sql.run("UPDATE spaces SET complete = 0 WHERE project = ?", self.project)

    def retext(self, turns: Sequence[Turn]) -> None:
        """Store their text and heading. No passage keeps a word of the old; those that are unchanged keep vectors."""
        cutting, keys = Cutting(self.sql, self.project), self.keys_of([turn.id for turn in turns])
        sessions = self.sql.column("SELECT DISTINCT session FROM turns WHERE key IN ?", keys.values())
        old = {session: cutting.stored(cutting.turns_of(session)) for session in sessions}
        rows = [(turn.text, turn.heading, keys[turn.id]) for turn in turns]
        self.sql.run_many("UPDATE turns SET text = ?, heading = ? WHERE key = ?", rows)
        for session in sessions:
            cutting.recut(session, old[session])
        Projects(self.sql, self.project).set_remains(True)

    @contextmanager
    def keeping_vectors(self, session: str) -> Iterator[None]:
        """While a document's turns are replaced. A new passage that says what an old one did needs no embedding."""
        cutting = Cutting(self.sql, self.project)
        kept = cutting.vectors_by_text(list(self.keys(session).values()))
        yield
        if kept:
            cutting.restore_vectors(list(self.keys(session).values()), kept)

    def recut_documents(self) -> None:
        """For a store that cut them like chats. It stays searchable by meaning, without embedding anything."""
        query = "SELECT key FROM sessions WHERE project = ? AND kind IN ('document', 'source') ORDER BY key"
        for session in self.sql.column(query, self.project):
            Cutting(self.sql, self.project).recut(session, lend=True)

    def former(self, session: str) -> set[str]:
        """The ids of the turns that a document has lost."""
        query = "SELECT id FROM former_turns WHERE project = ? AND session = ?"
        return set(self.sql.column(query, self.project, summary_id(session)))

    def append(self, session_key: int, drafts: Sequence[NewTurn]) -> None:
        """In a few statements however many there are, since each may be a trip to a server."""
        last = self.sql.row("SELECT mark, role FROM turns WHERE session = ? ORDER BY key DESC LIMIT 1", session_key)
        answering_lookback = tuple(last or ()) == ("lookback", "user")
        rows, times, active = [], [], []
        for new in drafts:
            entry, mark, at = new.entry, new.mark, known(new.entry.at)
            if mark is None:
                mark = "lookback" if answering_lookback and entry.role == "assistant" else ""
            answering_lookback = (mark, entry.role) == ("lookback", "user")
            time = at.timestamp() if at else None
            if time is not None:
                times.append(time)
                active += [time] if mark != "lookback" else []
            who = (entry.role, entry.speaker or entry.role, self.user or entry.said_by)
            what = (mark, as_json(entry.details), entry.heading, new.text)
            rows.append((self.project, session_key, new.id, entry.ref, *who, plain(at), time, *what))
        columns = "project, session, id, ref, role, speaker, said_by, at, time, mark, details, heading, text"
        self.sql.run_many(f"INSERT INTO turns ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        for new in drafts:
            Editions(self.sql, self.project).file(new.id, new.entry.details)

        cutting = Cutting(self.sql, self.project)
        words = {text: words for new in drafts for text, words in new.words.items()}
        if any(new.entry.role in DOCUMENT_ROLES for new in drafts) and cutting.is_document(session_key):
            cutting.recut(session_key, None if last else {}, words)
        else:
            keys = self.keys_of([new.id for new in drafts])
            cuts = [
                Cut(keys[new.id], storable(new.entry.heading), passage)
                for new in drafts
                for passage in plain_passages(storable(new.text))
            ]
            cutting.add(cuts, words)
        if times:
            query = """UPDATE sessions SET started = CASE WHEN started < :first THEN started ELSE :first END,
                           ended = CASE WHEN ended > :last THEN ended ELSE :last END,
                           active = CASE WHEN active > :active THEN active ELSE coalesce(:active, active) END
                       WHERE key = :key"""
            self.sql.run(query, first=min(times), last=max(times), active=max(active, default=None), key=session_key)

    def remove(self, ids: Collection[str]) -> None:
        """Delete turns with their passages, keywords, vectors and facts, and the sessions that this leaves empty."""
        sessions, documents, cutting = set(), set(), Cutting(self.sql, self.project)
        for turn_id, key in self.keys_of(ids).items():
            query = f"SELECT session, sessions.id, kind FROM {_JOINED} WHERE turns.key = ?"
            [(session, session_id, kind)] = self.sql.rows(query, key)
            if kind == "document":
                query = "INSERT INTO former_turns VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
                self.sql.run(query, self.project, summary_id(session_id), nameless(turn_id))
            sessions.add(session)
            if kind in ("document", "source"):
                documents.add(session)
            cutting.drop(cutting.stored([key]))
            self.sql.run("DELETE FROM turns WHERE key = ?", key)
        for session in documents:  # what is left may stand under a heading or a caption that has gone
            cutting.recut(session)
        self._changed(sessions)
        Projects(self.sql, self.project).set_remains(True)

    def move(self, session: str, to: int) -> None:
        """All of a session's turns, to the session with this key."""
        old = self.sql.value("SELECT key FROM sessions WHERE project = ? AND id = ?", self.project, session)
        self.sql.run("UPDATE turns SET session = ? WHERE session = ?", to, old)
        self._changed({to, old or to})

    def _changed(self, sessions: Collection[int]) -> None:
        own = "FROM turns WHERE session = sessions.key"
        self.sql.run(f"DELETE FROM sessions WHERE key IN ? AND NOT EXISTS (SELECT 1 {own})", sessions)
        span = f"SELECT min(time), max(time), max(time) FILTER (WHERE mark != 'lookback') {own}"
        self.sql.run(f"UPDATE sessions SET (started, ended, active) = ({span}) WHERE key IN ?", sessions)
        self.sql.run("UPDATE state SET removals = removals + 1")

    def removals(self) -> int:
        """Moves whenever turns are removed, so that readers drop what they hold."""
        return int(self.sql.value("SELECT removals FROM state"))

    def _where(self, condition: str, *values: object) -> Iterator[Turn]:
        query = f"SELECT turns.*, sessions.id AS session_id FROM {_JOINED} WHERE {condition} ORDER BY turns.key"
        for row in self.sql.rows(query, self.project, *values):
            said = (row["id"], row["session_id"], row["role"], row["speaker"], row["text"])
            about = {name: row[name] for name in ("ref", "mark", "heading", "caveat", "said_by")}
            yield Turn(*said, said_at(row), details=json.loads(row["details"]), **about)


def said_at(row: Row) -> datetime | None:
    return datetime.fromisoformat(row["at"]) if row["at"] else None


def as_json(details: object) -> str:
    return json.dumps(plain(details), ensure_ascii=False)
