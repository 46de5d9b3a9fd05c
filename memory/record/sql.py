"""What each database provides, and what the tables are written against.

Queries are in the SQL that SQLite and PostgreSQL share. Arguments are `?`, or `:name` for keywords, and
`column IN ?` takes a list or set of any length. Text is made storable on its way in.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Row = Any  # read by column name or position, or unpacked
NO_LIMIT = 2**62
PART_BYTES = 750_000  # of an original, so that no row, and no line of an export, is large


class Vault(Protocol):
    """The bytes of originals, by hash. They are kept apart from the tables that every `forget` rewrites."""

    def put(self, name: str, data: bytes) -> None: ...
    def get(self, name: str) -> bytes | None: ...
    def size(self, name: str) -> int | None: ...
    def sweep(self) -> None:
        """Delete those that the table `originals` doesn't name, if the transaction commits."""


class Sql(ABC):
    """One open transaction."""

    has_fts = True
    vault: Vault
    held_words: dict[int, str] | None = None  # see `Keywords.together`

    @abstractmethod
    def rows(self, query: str, /, *values: object, **named: object) -> Iterable[Row]: ...

    @abstractmethod
    def run(self, query: str, /, *values: object, **named: object) -> int:
        """How many rows were changed."""

    @abstractmethod
    def run_many(self, query: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def integers(self, column: str, source: str, *values: object) -> NDArray[np.int64]:
        """`SELECT column FROM source`, in no order, and fast for very many rows."""

    def row(self, query: str, /, *values: object, **named: object) -> Row | None:
        return next(iter(self.rows(query, *values, **named)), None)

    def value(self, query: str, /, *values: object, **named: object) -> Any:
        rows = list(self.rows(query, *values, **named))
        return rows[0][0] if rows else None

    def column(self, query: str, /, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values, **named)]


@dataclass
class Table:
    """The queries of one table, within a transaction and a project."""

    sql: Sql
    project: str
    user: str | None = None  # who is asking; None for the owner


class Database(Protocol):
    name: str  # for messages, so with no password

    def transaction(self, *, write: bool) -> AbstractContextManager[Sql]:
        """Writers take turns, across all processes."""

    def try_lock(self, name: str) -> Callable[[], None] | None:
        """What releases the lock, or None if another thread or process has it. It is freed if its holder dies."""

    def scrub(self, prepare: Callable[[], None], patience: float) -> None:
        """Call `prepare`, then rewrite the files without the deleted text. A StoreError says what is in the way."""

    def damage(self) -> str | None: ...
    def backup(self, target: Path) -> None: ...
    def close(self) -> None: ...
