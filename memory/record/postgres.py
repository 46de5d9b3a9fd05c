"""The record in PostgreSQL. One advisory lock makes writers take turns, as SQLite's does."""

import hashlib
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import psycopg

from memoranda.errors import StoreError
from memoranda.memory.record.migrations import Formats, changes_after, mend
from memoranda.memory.record.postgres_backup import copy_to_sqlite
from memoranda.memory.record.postgres_server import Connection, PostgresServer
from memoranda.memory.record.postgres_sql import PostgresSql, translated_schema
from memoranda.memory.record.sql import Sql

_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Read committed, so that a writer sees what the one before it wrote. One that falls asleep loses its turn.
_WRITE = """BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10min';
            SET LOCAL synchronous_commit = on; SELECT pg_advisory_xact_lock(1835363695, 1)"""
_SECONDS_IN_DOUBT = 30
_OWN_TABLES = """
    CREATE TABLE memoranda_format (version INTEGER NOT NULL);
    INSERT INTO memoranda_format VALUES (0);
    CREATE TABLE commits (id TEXT PRIMARY KEY, at TIMESTAMPTZ NOT NULL DEFAULT now());
"""
_TEXT_COLUMNS = """
    SELECT format('ALTER TABLE %I ALTER %I SET STATISTICS 0', table_name, column_name) FROM information_schema.columns
    WHERE table_schema = current_schema() AND data_type IN ('text', 'bytea')
    AND column_name NOT IN ('project', 'kind', 'mark')"""
_TABLES = """SELECT quote_ident(tablename) FROM pg_tables
             WHERE schemaname = current_schema() AND tableowner = current_user AND tablename != 'commits'
             AND tablename NOT LIKE 'original\\_parts%'"""
# The server's own workers count too. Only a plain VACUUM holds no rows back.
_OLDER_READERS = """
    SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
    AND age(backend_xmin) >= age(%s::xid8::xid) AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)"""
_LEAST_LOCK_WAIT = 2  # seconds; by default, an automatic ANALYZE gives way after one


class PostgresDatabase:
    def __init__(self, url: str, formats: Formats) -> None:
        self._server, self._formats = PostgresServer(url), formats
        self.name = self._server.name
        self._writer = threading.Lock()  # threads queue here, without a connection each
        self._locker: Connection | None = None  # holds this process's named locks
        self._locked: set[int] = set()
        self._locking = threading.Lock()
        self._migrate()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Sql]:
        if not write:
            with self._server.connection(_READ) as db:
                try:
                    yield PostgresSql(db)
                finally:
                    with suppress(psycopg.Error):
                        db.commit()
            return
        mark = secrets.token_hex(12)
        with self._writer, self._server.connection(f"{_WRITE}; INSERT INTO commits VALUES ('{mark}')") as db:
            yield PostgresSql(db)
            if mark.startswith("00"):  # now and then
                db.execute("DELETE FROM commits WHERE at < now() - interval '1 hour'")
            try:
                db.commit()
            except psycopg.OperationalError:
                if not db.closed or not self._committed(mark):
                    raise

    def try_lock(self, name: str) -> Callable[[], None] | None:
        key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        with self._locking, self._server.explained():
            if key in self._locked or not self._lock("pg_try_advisory_lock", key):
                return None
            self._locked.add(key)
        return partial(self._unlock, key)

    def scrub(self, prepare: Callable[[], None], patience: float) -> None:
        """A plain VACUUM would leave the text in the tables' files."""
        prepare()
        with self.transaction(write=True) as sql:
            sql.vault.sweep()
            remains = [tuple(row) for row in sql.rows("SELECT name, removal FROM original_remains")]
        with self._server.explained(), closing(self._server.connect()) as db:
            [(erased_by,)] = db.execute("SELECT pg_current_xact_id()::text")
            tables = [*(table for (table,) in db.execute(_TABLES)), *dict(remains)]
            db.execute(f"SET lock_timeout = {round(max(patience, _LEAST_LOCK_WAIT) * 1000)}")
            with db.transaction():  # stops an automatic ANALYZE, which can read for minutes
                db.execute(f"LOCK {', '.join(tables)} IN SHARE UPDATE EXCLUSIVE MODE")
            deadline = time.monotonic() + max(patience, 0.1)
            while db.execute(_OLDER_READERS, [erased_by]).fetchall()[0][0]:  # a rewrite keeps what they can still see
                if time.monotonic() > deadline:
                    raise StoreError(f"Another program, such as a paused `export`, is still using {self.name}")
                time.sleep(0.05)
            for table in tables:
                db.execute(f"VACUUM FULL {table}")
                db.execute(f"VACUUM ANALYZE {table}")  # or no index could answer alone
            db.execute("DELETE FROM original_remains WHERE removal = ANY(%s)", [[removal for _, removal in remains]])

    def damage(self) -> str | None:
        return None  # the server checks its own pages, and a bad one fails the query that meets it

    def backup(self, target: Path) -> None:
        with self._server.connection(_READ) as db:
            copy_to_sqlite(db, target, self._formats)

    def close(self) -> None:
        self._server.close()
        with self._locking:
            if self._locker and not self._locked:
                self._locker.close()

    def _committed(self, mark: str) -> bool:
        """The connection broke during a commit. Once the next writer has its turn, the outcome is settled."""
        deadline = time.monotonic() + _SECONDS_IN_DOUBT
        while time.monotonic() < deadline:
            with suppress(StoreError), self._server.connection(_WRITE) as db:
                return bool(db.execute("SELECT 1 FROM commits WHERE id = %s", [mark]).fetchall())
            time.sleep(0.2)
        raise StoreError(
            f"The connection to {self.name} broke during a write, which is either stored whole or not at all."
            " Look for it when the server is back."
        )

    def _lock(self, function: str, key: int) -> bool:
        query = f"SELECT {function}(%s::bigint)"
        if self._locker:
            with suppress(psycopg.OperationalError):
                return bool(self._locker.execute(query, [key]).fetchall()[0][0])
        self._locker = self._server.connect()
        for held in self._locked:  # they went with the old connection
            self._locker.execute("SELECT pg_try_advisory_lock(%s::bigint)", [held])
        return bool(self._locker.execute(query, [key]).fetchall()[0][0])

    def _unlock(self, key: int) -> None:
        with self._locking, suppress(psycopg.OperationalError):
            self._locked.remove(key)
            self._lock("pg_advisory_unlock", key)

    def _migrate(self) -> None:
        with self._server.connection(_READ) as db:
            version = _version(db)
            db.commit()
        if not changes_after(version, self._formats, self.name):
            return
        with self._server.connection(_WRITE) as db:
            if db.info.parameter_status("server_encoding") != "UTF8":
                raise StoreError(f"Can't use {self.name}: it isn't in UTF-8. Make it with `createdb -E UTF8`.")
            version = _version(db)  # another process may have done it meanwhile
            if changes := changes_after(version, self._formats, self.name):
                if not version:
                    db.execute(_OWN_TABLES)
                for change in changes:
                    db.execute(translated_schema(change.sql) if change.postgres is None else change.postgres)
                # The planner's statistics would keep samples of the text, where `forget` can't reach.
                for (statement,) in db.execute(_TEXT_COLUMNS).fetchall():
                    db.execute(statement)
                mend(PostgresSql(db), changes)
                db.execute("UPDATE memoranda_format SET version = %s", [len(self._formats)])
            db.commit()


def _version(db: Connection) -> int:
    query = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'memoranda_format'"
    return (
        int(db.execute("SELECT version FROM memoranda_format").fetchall()[0][0]) if db.execute(query).fetchall() else 0
    )
