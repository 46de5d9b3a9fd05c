"""`Record`: one project's view of the database, through transactions with a part for each table."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memoranda.memory.record import (
    editions,
    facts,
    files,
    library,
    originals,
    passages,
    postings,
    projects,
    sessions,
    tombstones,
    turns,
    users,
    vectors,
    verdicts,
    zotero,
)
from memoranda.memory.record.sql import Database, Sql

_LOCK_POLL = 0.05  # seconds


class Transaction:
    def __init__(self, sql: Sql, project: str, user: str | None = None) -> None:
        self._sql, self.project, self.user = sql, project, user
        self.projects = projects.Projects(sql, project, user)
        self.sessions = sessions.Sessions(sql, project, user)
        self.turns = turns.Turns(sql, project, user)
        self.passages = passages.Passages(sql, project, user)
        self.keywords = postings.keywords_of(sql, project)
        self.vectors = vectors.StoredVectors(sql, project, user)
        self.facts = facts.Facts(sql, project, user)
        self.verdicts = verdicts.Verdicts(sql, project, user)
        self.editions = editions.Editions(sql, project, user)
        self.files = files.StoredFiles(sql, project, user)
        self.library = library.Cards(sql, project, user)
        self.absent = library.AbsentCards(sql, project, user)
        self.originals = originals.Originals(sql, project, user)
        self.zotero = zotero.ZoteroItems(sql, project, user)
        self.users = users.StoredUsers(sql, project, user)
        self.tombstones = tombstones.Tombstones(sql, project, user)

    def of(self, project: str) -> "Transaction":
        """The same transaction, in another project."""
        return self if project == self.project else Transaction(self._sql, project, self.user)


@dataclass(frozen=True)
class Record:
    """Threads and processes may share it.

    Writers take turns, and a key is drawn only during a turn. So whoever sees a key sees all the smaller ones that
    there will ever be, and the last key read is a safe cursor. No key is used twice.
    """

    database: Database
    project: str
    user: str | None = None  # None is the owner

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view, whatever others write meanwhile."""
        with self.database.transaction(write=False) as sql:
            yield Transaction(sql, self.project, self.user)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All or nothing, and on the disk when the block ends. Other writers wait, so do slow work before it."""
        with self.database.transaction(write=True) as sql:
            yield Transaction(sql, self.project, self.user)

    @contextmanager
    def session_lock(self, session: str, stop: threading.Event | None = None) -> Iterator[bool]:
        stop = stop or threading.Event()
        while not (release := self.database.try_lock(json.dumps([self.project, session]))):
            if stop.wait(_LOCK_POLL):
                yield False
                return
        try:
            yield True
        finally:
            release()
