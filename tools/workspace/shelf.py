"""Where a workspace's files are kept."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp
from threading import RLock
from typing import Protocol

from memoranda.files import copies
from memoranda.files.file import File, check_room


class Shelf(Protocol):
    """A listed file's `path` exists only once it has been through `on_disk`."""

    def own(self) -> list[File]: ...

    def of_question(self, turn: str) -> list[File]:
        """The versions that were saved for it."""

    def earlier(self) -> list[File]:
        """Of the project's other sessions, the latest first."""

    def every_version(self) -> list[File]:
        """Of every session, outdated ones too."""

    def on_disk(self, files: list[File]) -> list[File]: ...
    def read(self, file: File) -> bytes: ...

    def save(self, name: str, data: bytes, turn: str, shown: Iterable[str]) -> File:
        """`turn` is the question being answered, and `shown` has the ids of all in memory that its run has read."""

    def remove(self, file: File, turn: str) -> None:
        """A version that was saved for another question than `turn` stays that question's."""

    def mark(self) -> int:
        """The present, for `forgot_since`."""

    def forgot_since(self, mark: int) -> bool:
        """Whether anything of the project was forgotten, by any process."""


class LooseShelf:
    """With memory off: private temporary folders, one for each version, made when needed and left for the user."""

    def __init__(self, session: str = "") -> None:
        self._session = session
        self._versions: dict[tuple[str, str], File] = {}  # by name and question
        self._current: dict[str, File] = {}
        self._folders: dict[int, Path] = {}
        self._lock = RLock()

    def own(self) -> list[File]:
        return [file for _, file in sorted(self._current.copy().items()) if file.path.is_file()]

    def of_question(self, turn: str) -> list[File]:
        return [file for (_, of), file in sorted(self._versions.copy().items()) if of == turn and file.path.is_file()]

    def earlier(self) -> list[File]:
        return []

    def every_version(self) -> list[File]:
        return list(self._versions.copy().values())

    def on_disk(self, files: list[File]) -> list[File]:
        return files

    def read(self, file: File) -> bytes:
        return file.path.read_bytes()

    def save(self, name: str, data: bytes, turn: str, shown: Iterable[str]) -> File:
        with self._lock:
            check_room(name, len(data), ((file.name, file.size) for file in self.own()))
            before = [file.version for (other, of), file in self._versions.items() if other == name and of != turn]
            if (version := max(before, default=0) + 1) not in self._folders:
                self._folders[version] = Path(mkdtemp(prefix="memoranda-files-"))
            folder = self._folders[version]
            file = File(name, folder / name, len(data), self._session, datetime.now().astimezone(), version)
            copies.write_copy(file, data, folder)
            self._current[name] = self._versions[name, turn] = file
        return file

    def remove(self, file: File, turn: str) -> None:
        with self._lock:
            if self._current.pop(file.name, None) and self._versions.pop((file.name, turn), None):
                copies.remove_copy(file, self._folders[file.version])

    def mark(self) -> int:
        return 0

    def forgot_since(self, mark: int) -> bool:
        return False
