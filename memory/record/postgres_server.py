"""Connections to a PostgreSQL server, and its failures in plain words that hold no password."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from memoranda.errors import InputError, StoreError

Connection = psycopg.Connection[Any]

_IDLE_CONNECTIONS = 4
_DEFAULTS = {  # the URL may set others
    "application_name": "memoranda",
    "client_encoding": "UTF8",
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
# A plan is kept, and one made while a table was small would go on scanning it whole.
_SESSION = "SET lock_timeout = '120s'; SET enable_seqscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0"
_NOT_WRITABLE = "Give its role the right to create and change tables there"
_REMEDIES: dict[Any, str] = {  # the first that fits
    errors.DiskFull: "The server's disk is full. Free some space and try again; what was stored is safe",
    errors.LockNotAvailable: "Another process is keeping it busy. Try again when that has finished",
    errors.ProgramLimitExceeded: "Use a shorter name or id",
    (errors.InsufficientPrivilege, errors.InvalidSchemaName, errors.ReadOnlySqlTransaction): _NOT_WRITABLE,
    (errors.DuplicateTable, errors.UndefinedTable): "Give memoranda a database of its own",
    (psycopg.OperationalError, psycopg.InterfaceError, psycopg.InternalError): (
        "Check the server and MEMORANDA_DATABASE_URL, and try again; what was stored is safe"
    ),
}


class PostgresServer:
    def __init__(self, url: str) -> None:
        self._options: dict[str, Any] = _DEFAULTS | _read(url)
        self._idle: list[Connection] = []
        host, port = self._options.get("host", "this machine"), self._options.get("port", 5432)
        self.name = f"the PostgreSQL database {self._options.get('dbname', '')} on {host}:{port}"

    def connect(self) -> Connection:
        db = psycopg.connect(autocommit=True, **self._options)
        db.execute(_SESSION)
        return db

    @contextmanager
    def connection(self, opening: str) -> Iterator[Connection]:
        """One on which `opening` has run. A kept one may have died since, and is then replaced."""
        with self.explained():
            db = self._opened(opening)
            try:
                yield db
            finally:
                if (
                    db.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
                    and len(self._idle) < _IDLE_CONNECTIONS
                ):
                    self._idle.append(db)
                else:
                    db.close()  # which rolls back

    def close(self) -> None:
        while db := self._kept():
            db.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            remedy = next((remedy for kind, remedy in _REMEDIES.items() if isinstance(error, kind)), None)
            if remedy is None:
                raise
            # Only the first line: the details can quote a row.
            cause = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
            raise StoreError(f"Can't use {self.name}: {cause}. {remedy}.") from None

    def _opened(self, opening: str) -> Connection:
        while True:
            db = (kept := self._kept()) or self.connect()
            try:
                db.execute(opening, prepare=False)
                return db
            except BaseException as error:
                died = db.closed and isinstance(error, psycopg.Error)
                db.close()
                if not (kept and died):
                    raise

    def _kept(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None


def _read(url: str) -> dict[str, Any]:
    """libpq's complaints quote the URL, and it takes the rest of a password with an @ or / for the host or database."""
    try:
        options = conninfo_to_dict(url.strip()) if url.strip().startswith(("postgresql://", "postgres://")) else None
    except (psycopg.Error, UnicodeError):
        options = None
    shown = {name: str((options or {}).get(name, "")) for name in ("host", "port", "dbname")}
    if options is None or "@" in "".join(shown.values()) or shown["port"].strip("0123456789,"):
        raise InputError(
            "MEMORANDA_DATABASE_URL should read postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of"
            " @ : / ? # % or a space in the password percent-encoded."
        )
    return options
