"""With SQLite, originals are files beside the database, so that `forget` need not rewrite them with it.

Only the database's writer touches the folder. A file is on the disk before the row that names it is committed, and is
deleted after that row is, so a crash can leave a spare file but never a missing one.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memoranda.errors import StoreError
from memoranda.memory.record.sql import PART_BYTES


class FolderVault:
    """For one transaction, before whose commit the database calls `settle`."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "originals"
        self._unsettled: dict[str, Path] = {}
        self.written = self.sweep_asked = False

    def put(self, name: str, data: bytes) -> None:
        self._write(name, [data])

    def get(self, name: str) -> bytes | None:
        with self._explained():
            try:
                return self._unsettled.get(name, self._folder / name).read_bytes()
            except FileNotFoundError:
                return None

    def size(self, name: str) -> int | None:
        with self._explained():
            try:
                return self._unsettled.get(name, self._folder / name).stat().st_size
            except FileNotFoundError:
                return None

    def sweep(self) -> None:
        self.sweep_asked = True

    def settle(self) -> None:
        """Syncing them together is far quicker than one by one as they are written."""
        with self._explained():
            for partial in self._unsettled.values():
                with partial.open("r+b") as file:
                    os.fsync(file.fileno())
            while self._unsettled:
                name, partial = self._unsettled.popitem()
                partial.replace(self._folder / name)

    def delete_unused(self, db: sqlite3.Connection) -> None:
        if self._folder.is_dir():
            used = {name for (name,) in db.execute("SELECT hash FROM originals")}
            with self._explained():
                for name in {*os.listdir(self._folder)} - used:  # noqa: PTH208 (names are quicker than paths)
                    if (self._folder / name).is_file():
                        (self._folder / name).unlink()

    def pack(self, backup: sqlite3.Connection) -> None:
        """Put the files into a copy of the database, a transaction each, so that its log stays small."""
        query = "SELECT hash FROM originals EXCEPT SELECT hash FROM original_parts"
        for (name,) in backup.execute(query).fetchall():
            data = self.get(name) or b""  # it may have been removed since the copy was made
            starts = enumerate(range(0, len(data), PART_BYTES))
            with backup:
                rows = ((name, number, data[at : at + PART_BYTES]) for number, at in starts)
                backup.executemany("INSERT INTO original_parts VALUES (?, ?, ?)", rows)

    def unpack(self, restored: sqlite3.Connection) -> None:
        for (name,) in restored.execute("SELECT DISTINCT hash FROM original_parts").fetchall():
            if name.isalnum():
                parts = restored.execute("SELECT data FROM original_parts WHERE hash = ? ORDER BY number", [name])
                self._write(name, (data for (data,) in parts))
        self.settle()

    def _write(self, name: str, parts: Iterable[bytes]) -> None:
        self.written, partial = True, self._folder / f"{name}.partial"
        with self._explained():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                file.writelines(parts)
        self._unsettled[name] = partial

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = "Check that the disk isn't full and that the folder is yours; what was stored is safe"
            raise StoreError(f"Can't use {self._folder}: {error.strerror}. {remedy}.") from None
