"""Saving, listing and reading a project's workspace files."""

import hashlib
import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Protocol

from memoranda.errors import InputError
from memoranda.files import copies
from memoranda.files.file import (
    QUOTA_BYTES,
    File,
    attachment_name,
    check_room,
    checked_name,
    folder_name,
    version_folder,
)
from memoranda.memory.record.files import PART_BYTES, StoredFile, parts_of
from memoranda.memory.record.record import Record, Transaction
from memoranda.settings import Settings

FOLDER = "files"


class Store(Protocol):
    record: Record
    settings: Settings


class Files:
    """Those that runs wrote, or else those that the user `attached`.

    Copies are written while this process is the record's writer, so none appears after a `forget` has swept.
    """

    def __init__(self, memory: Store, *, attached: bool = False) -> None:
        self._record, self._home, self._attached = memory.record, memory.settings.home, attached

    def on_disk(self, files: Sequence[File]) -> list[File]:
        """Those that still exist, each with its copy. A new machine, or a restored home, has none at first."""
        root, gone = self._home / FOLDER, set()
        for file in files:
            if not copies.is_current(file, root):
                with self._record.write() as tx:
                    if stored := self._find(tx, file.session, file.name, file.version):
                        copies.write_copy(as_file(tx, stored, self._home), b"".join(tx.files.parts(stored)), root)
                    else:
                        gone.add(file)
        return [file for file in files if file not in gone]

    def entries(self, session: str | None = None, *, outdated_too: bool = False) -> list[File]:
        """The latest first. Their copies may not exist."""
        with self._record.read() as tx:
            wanted = (stored for stored in self._all(tx, session) if outdated_too or not stored.outdated)
            return [as_file(tx, stored, self._home) for stored in wanted]

    def by_question(self, session: str) -> dict[str, list[File]]:
        """The files of each question of a session, as its run left them. Their copies may not exist."""
        files: dict[str, list[File]] = {}
        with self._record.read() as tx:
            for stored in sorted(self._all(tx, session), key=lambda stored: stored.name):
                files.setdefault("".join(stored.turns[-1:]), []).append(as_file(tx, stored, self._home))
        return files

    def read(self, session: str, name: str, version: int | None = None) -> bytes:
        """The default is the current version."""
        with self._record.read() as tx:
            if not (stored := self._find(tx, session, name, version)):
                of = f" in version {version}" if version else ""
                raise InputError(f"The session {session!r} has no file named {name!r}{of}.")
            return b"".join(tx.files.parts(stored))

    def save(
        self, session: str, name: str, data: bytes, turn: str, guard: Callable[[Transaction], None] | None = None
    ) -> File:
        """`turn` is the question that it came with, or whose run wrote it. `guard` may refuse the write."""
        name = attachment_name(name) if self._attached else checked_name(name)
        with self._record.write() as tx:
            if guard:
                guard(tx)
            if not tx.sessions.find(session):
                raise InputError(f"{name} was not saved: its session has been forgotten.")
            new = _next_version(tx, StoredFile(session, name, len(data), datetime.now(UTC), [turn], 1, self._attached))
            check_room_beside(tx, new)
            stored = tx.files.begin(new)
            for number in range(parts_of(len(data))):
                tx.files.add_part(stored, number, data[number * PART_BYTES : (number + 1) * PART_BYTES])
            copies.write_copy(file := as_file(tx, stored, self._home), data, self._home / FOLDER)
            self._drop_oldest(tx, session)
        return file

    def remove(self, file: File, turn: str) -> None:
        """Unless it has been written since. `turn` is being answered, and an earlier answer keeps its own version."""
        with self._record.write() as tx:
            if not (stored := self._find(tx, file.session, file.name)) or stored.at != file.at:
                return
            if stored.turns[-1:] == [turn]:
                self._drop(tx, stored)
            else:
                tx.files.outdate([stored.id])
                self._drop_oldest(tx, file.session)

    def _all(self, tx: Transaction, session: str | None) -> list[StoredFile]:
        return [stored for stored in tx.files.all(session) if stored.attached == self._attached]

    def _find(self, tx: Transaction, session: str, name: str, version: int | None = None) -> StoredFile | None:
        versions = tx.files.versions(session, name, self._attached)
        return next((each for each in versions if (each.version == version if version else not each.outdated)), None)

    def _drop_oldest(self, tx: Transaction, session: str) -> None:
        room = QUOTA_BYTES
        for stored in tx.files.all(session):
            if stored.outdated and (room := room - stored.size) < 0:
                self._drop(tx, stored)

    def _drop(self, tx: Transaction, stored: StoredFile) -> None:
        tx.files.remove([stored.id])
        copies.remove_copy(as_file(tx, stored, self._home), self._home / FOLDER)

    def list(self, session: str | None = None) -> list[File]:  # last, since it hides the type's name from those below
        return self.on_disk(self.entries(session))


def as_file(tx: Transaction, stored: StoredFile, home: Path) -> File:
    folder = home / FOLDER / folder_name(tx.project) / version_folder(stored.session, stored.version, stored.attached)
    return File(stored.name, folder / stored.name, stored.size, stored.session, stored.at.astimezone(), stored.version)


def check_room_beside(tx: Transaction, new: StoredFile) -> None:
    beside = (each for each in tx.files.all(new.session) if (each.attached, each.outdated) == (new.attached, False))
    check_room(new.name, new.size, () if new.outdated else ((each.name, each.size) for each in beside))


def lasting_id(file: File | StoredFile, attached: bool) -> str:
    """Of a version, whatever it holds, so that an older export doesn't bring a forgotten one back."""
    which = [] if (file.version, attached) == (1, False) else [file.version, attached]  # format 2 had only those
    return "w" + hashlib.sha256(json.dumps([file.session, file.name, *which]).encode()).hexdigest()[:16]


def _next_version(tx: Transaction, new: StoredFile) -> StoredFile:
    """A run that writes a name twice makes one version. The number of one that was forgotten isn't used again."""
    versions = tx.files.versions(new.session, new.name, new.attached)
    if versions:
        last = versions[0]
        new = new._replace(at=max(new.at, last.at + timedelta(milliseconds=1)))  # another machine's clock may be ahead
        if last.turns[-1:] == new.turns:
            return new._replace(turns=last.turns, version=last.version)
        if not new.attached:  # it may be made from the last one
            new = new._replace(turns=[*last.turns, *new.turns])
    later = (new._replace(version=number) for number in count(max((each.version for each in versions), default=0) + 1))
    return next(each for each in later if not tx.tombstones.among([lasting_id(each, each.attached)]))
