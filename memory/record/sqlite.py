"""The SQLite file: connections, transactions, and its failures in plain words."""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from memoranda.errors import StoreError
from memoranda.memory.record.migrations import Formats, changes_after, mend
from memoranda.memory.record.sql import Sql
from memoranda.memory.record.sqlite_vault import FolderVault
from memoranda.text.clean import storable

_BUSY_SECONDS = 120
_IDLE_CONNECTIONS = 8
_REMEDIES = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again; what was stored is safe",
    sqlite3.SQLITE_IOERR: "Check that the disk works and isn't full; what was stored is safe",
    sqlite3.SQLITE_BUSY: "Another process is keeping it busy. Try again when that has finished",
    sqlite3.SQLITE_READONLY: "Make the folder writable, or set MEMORANDA_HOME to another",
    sqlite3.SQLITE_CANTOPEN: "Make the folder writable, or set MEMORANDA_HOME to another",
    sqlite3.SQLITE_CORRUPT: "Put a copy made by `memoranda backup` in its place",
    sqlite3.SQLITE_NOTADB: "Put a copy made by `memoranda backup` in its place",
}


class SqliteFile:
    """Safe across threads and processes: each transaction has a connection to itself."""

    def __init__(self, home: Path, formats: Formats) -> None:
        self.path = home / "memoranda.db"
        self.name = str(self.path)
        self._idle: list[sqlite3.Connection] = []
        self._writer = threading.Lock()  # threads queue here, which is fairer than SQLite's polling
        with self._explained():
            self._create()
            with closing(self._connect()) as db:
                self._migrate(db, formats)
                self._unpack_backup(db)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Sql]:
        vault = FolderVault(self.path.parent)
        with self._writer if write else nullcontext(), self._connection() as db:
            try:
                with db:
                    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield _Sqlite(db, vault)
                    vault.settle()
            except BaseException:
                if vault.written:
                    with suppress(StoreError, sqlite3.Error):
                        self._sweep(db)
                raise
            if vault.sweep_asked:
                self._sweep(db)

    def try_lock(self, name: str) -> Callable[[], None] | None:
        path = self.path.with_name("locks") / hashlib.sha256(name.encode()).hexdigest()[:24]
        lock = FileLock(path, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        except OSError as error:
            raise StoreError(f"Can't write in {path.parent}: {error.strerror}.") from None
        return lock.release

    def damage(self) -> str | None:
        try:
            with self._connection() as db:
                verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
        except StoreError as error:
            return str(error)
        return None if verdict == "ok" else self._damaged(verdict)

    def scrub(self, prepare: Callable[[], None], patience: float) -> None:
        with self.transaction(write=True) as sql:
            sql.vault.sweep()
        self._empty_log(patience)  # before the rest, a stalled reader would have each attempt add a copy to the log
        if (lacking := self.path.stat().st_size - shutil.disk_usage(self.path).free) > 0:
            raise StoreError(f"The disk is too full to rewrite {self.path}. Free {lacking // 10**6 + 1:,} MB.")
        try:
            prepare()
            with self._writer, self._connection() as db:
                db.execute("VACUUM")
        except StoreError:
            with suppress(StoreError):
                self._empty_log(0)  # gives back the room that the attempt took
            raise
        self._empty_log(max(patience, 1))

    def backup(self, target: Path) -> None:
        partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
        try:
            partial.touch(mode=0o600)
            with self._connection() as db, closing(sqlite3.connect(partial)) as copy:
                try:
                    db.backup(copy)
                    if (verdict := copy.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                        raise StoreError(f"No backup was made. {self._damaged(verdict)}")
                    if not copy.execute("SELECT scrubbed FROM state").fetchall()[0][0]:  # it has forgotten text too
                        copy.executescript("INSERT INTO keywords (keywords) VALUES ('optimize'); VACUUM")
                    with copy:  # once restored, it must not adopt an index that has moved on since
                        copy.execute("UPDATE spaces SET token = lower(hex(randomblob(8)))")
                    FolderVault(self.path.parent).pack(copy)
                except sqlite3.OperationalError as error:  # damage is a DatabaseError
                    if error.sqlite_errorcode == sqlite3.SQLITE_IOERR_READ:
                        raise
                    raise StoreError(f"Can't write {target}: {error}. Free some space, or use another disk.") from None
            partial.replace(target)
        except OSError as error:
            raise StoreError(f"Can't write {target}: {error.strerror}.") from None
        finally:
            for ending in ("", "-journal", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{partial}{ending}").unlink()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _sweep(self, db: sqlite3.Connection) -> None:
        with db:
            db.execute("BEGIN IMMEDIATE")
            FolderVault(self.path.parent).delete_unused(db)

    def _unpack_backup(self, db: sqlite3.Connection) -> None:
        """A backup is one file, with the originals inside. They move out when it is first opened."""
        if not db.execute("SELECT 1 FROM original_parts LIMIT 1").fetchall():
            return
        db.execute("PRAGMA secure_delete = OFF")  # or every page would be written to the log; VACUUM drops them
        with db:
            db.execute("BEGIN IMMEDIATE")
            FolderVault(self.path.parent).unpack(db)
            db.execute("DELETE FROM original_parts")
        self._sweep(db)
        db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def _damaged(self, verdict: str) -> str:
        return f"{self.path} is damaged ({' '.join(verdict.split())}). {_REMEDIES[sqlite3.SQLITE_CORRUPT]}."

    def _empty_log(self, patience: float) -> None:
        """Writers wait while this does, so it doesn't wait long."""
        with self._explained(), closing(sqlite3.connect(self.path, timeout=patience)) as db:
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreError(f"Another program, such as a paused `export`, is still using {self.path}")

    def _create(self) -> None:
        """The file appears with its header written, so an empty one is never a new one."""
        if not self.path.exists():
            with FileLock(self.path.with_name("migration.lock")):
                if not self.path.exists():
                    partial = self.path.with_name(self.path.name + ".new")
                    partial.touch(mode=0o600)
                    with closing(sqlite3.connect(partial)) as db:
                        db.execute("PRAGMA journal_mode = WAL")
                    for log in ("-wal", "-shm"):  # of a store that was deleted
                        self.path.with_name(self.path.name + log).unlink(missing_ok=True)
                    partial.replace(self.path)
        if not self.path.stat().st_size:
            remedy = _REMEDIES[sqlite3.SQLITE_CORRUPT]
            raise StoreError(f"{self.path} has been cut to 0 bytes. {remedy}, or delete it to start an empty memory.")

    def _migrate(self, db: sqlite3.Connection, formats: Formats) -> None:
        """A backup stands beside the store until this has succeeded."""
        sql = _Sqlite(db, FolderVault(self.path.parent))
        backup = self.path.with_name(self.path.name + ".before-migration")
        if not changes_after(sql.value("PRAGMA user_version"), formats, self.path) and not backup.exists():
            return
        with FileLock(self.path.with_name("migration.lock")):
            version = sql.value("PRAGMA user_version")  # another process may have done it meanwhile
            if changes := changes_after(version, formats, self.path):
                db.execute("PRAGMA journal_mode = WAL")
                if version:
                    backup.touch(mode=0o600)
                    with closing(sqlite3.connect(backup)) as copy:
                        db.backup(copy)
                with db:
                    db.executescript("BEGIN IMMEDIATE;" + "\n".join(change.sql for change in changes))
                    mend(sql, changes)
                    db.execute(f"PRAGMA user_version = {len(formats)}")
            backup.unlink(missing_ok=True)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._explained():
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
                db.execute("CREATE VIRTUAL TABLE temp.postings USING fts5vocab (main, keywords, instance)")
            try:
                yield db
            finally:
                if not self._idle:
                    self._idle.append(db)
                elif len(self._idle) < _IDLE_CONNECTIONS:
                    db.execute("PRAGMA shrink_memory")  # one warm cache is enough
                    self._idle.insert(0, db)
                else:
                    db.close()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        db.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        return db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if remedy is None:
                raise
            raise StoreError(f"Can't use {self.path}: {error}. {remedy}.") from None


class _Sqlite(Sql):
    def __init__(self, db: sqlite3.Connection, vault: FolderVault) -> None:
        self._db, self.vault = db, vault

    def rows(self, query: str, /, *values: object, **named: object) -> sqlite3.Cursor:
        bound = {name: _bound(value) for name, value in named.items()} if named else [*map(_bound, values)]
        return self._db.execute(_translated(query), bound)

    def run(self, query: str, /, *values: object, **named: object) -> int:
        return self.rows(query, *values, **named).rowcount

    def run_many(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.executemany(_translated(query), ([*map(_bound, row)] for row in rows))

    def integers(self, column: str, source: str, *values: object) -> NDArray[np.int64]:
        joined = self.value(f"SELECT group_concat({column}) FROM {source}", *values)  # far faster than many rows
        return np.fromstring(joined or "", dtype=np.int64, sep=",")


_as_json = json.JSONEncoder(ensure_ascii=False).encode


@lru_cache(512)
def _translated(query: str) -> str:
    return re.sub(r"\bIN (\?|:\w+)", r"IN (SELECT value FROM json_each(\1))", query)


def _bound(value: object) -> object:
    if isinstance(value, str):
        return value if value.isascii() and "\0" not in value else storable(value)
    if value is None or isinstance(value, (int, bytes)) or not isinstance(value, Iterable):
        return value
    return _as_json([storable(item) if isinstance(item, str) else item for item in value])
