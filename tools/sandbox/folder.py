"""An interpreter's current folder, seen from outside. Code may have left anything there, so no link is followed."""

import errno
import os
import stat
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from memoranda.files.file import NAME_BYTES, is_hidden

MOST_ENTRIES = 5_000


class Stamp(NamedTuple):
    size: int | None  # None for a link, a pipe or the like
    version: Hashable  # changes with each write


@dataclass
class Listing:
    stamps: dict[str, Stamp] = field(default_factory=dict)  # of all but hidden files
    whole: bool = True  # otherwise a file that isn't listed may yet be there


class Folder(Protocol):
    """Failures are OSError."""

    def listing(self) -> Listing: ...
    def read(self, name: str, size: int) -> bytes: ...
    def write(self, name: str, data: bytes) -> None: ...
    def remove(self, name: str) -> None: ...


class OpenFolder:
    """Held by a descriptor, which reaches into a sandbox's own file system and keeps that alive after a crash."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def listing(self) -> Listing:
        listing, folders, seen = Listing(), [""], 0
        device = os.fstat(self._descriptor).st_dev
        while folders and seen <= MOST_ENTRIES:
            prefix = folders.pop()
            try:
                with self._parent(prefix) as (folder, _), os.scandir(folder) as entries:
                    for entry in entries:
                        if (seen := seen + 1) > MOST_ENTRIES:
                            break
                        name, found = prefix + entry.name, entry.stat(follow_symlinks=False)
                        if is_hidden(entry.name) or found.st_dev != device:
                            continue
                        if stat.S_ISDIR(found.st_mode) and len(name) < NAME_BYTES:
                            folders.append(f"{name}/")
                        else:
                            listing.stamps[name] = _stamp(found)
            except OSError:
                listing.whole = False
        listing.whole &= seen <= MOST_ENTRIES
        return listing

    def read(self, name: str, size: int) -> bytes:
        with self._parent(name) as (folder, leaf):
            descriptor = os.open(leaf, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        with os.fdopen(descriptor, "rb") as file:
            return file.read(size) or b""

    def write(self, name: str, data: bytes, mode: int = 0o644) -> None:
        self.remove(name)
        with self._parent(name, make=True) as (folder, leaf):
            descriptor = os.open(leaf, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.utime(descriptor, (time.time() - 2,) * 2)  # so that a write in the same tick of the clock shows

    def link(self, name: str, target: str) -> None:
        self.remove(name)
        with self._parent(name, make=True) as (folder, leaf):
            os.symlink(target, leaf, dir_fd=folder)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError), self._parent(name) as (folder, leaf):
            os.unlink(leaf, dir_fd=folder)

    def memory_used(self) -> int:
        """Of a file system in memory. Deleted files that are still open count, and so do empty ones."""
        usage = os.fstatvfs(self._descriptor)
        return (usage.f_blocks - usage.f_bfree) * usage.f_frsize + (usage.f_files - usage.f_ffree) * 1024

    def close(self) -> None:
        os.close(self._descriptor)

    @contextmanager
    def _parent(self, name: str, make: bool = False) -> Iterator[tuple[int, str]]:
        *parents, leaf = name.split("/")
        flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
        folder = os.open(".", flags, dir_fd=self._descriptor)
        try:
            for parent in parents:
                if make:
                    with suppress(FileExistsError):
                        os.mkdir(parent, dir_fd=folder)
                outer, folder = folder, os.open(parent, flags, dir_fd=folder)
                os.close(outer)
            yield folder, leaf
        finally:
            os.close(folder)


class PlainFolder:
    """Of code that has the user's rights anyway. Windows has no descriptors for folders."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def listing(self) -> Listing:
        listing, folders, seen = Listing(), [self._path], 0
        while folders and seen <= MOST_ENTRIES:
            try:
                for path in folders.pop().iterdir():
                    if (seen := seen + 1) > MOST_ENTRIES:
                        break
                    name, found = path.relative_to(self._path).as_posix(), path.lstat()
                    if is_hidden(path.name):
                        continue
                    if stat.S_ISDIR(found.st_mode) and len(name) < NAME_BYTES:
                        folders.append(path)
                    else:
                        listing.stamps[name] = _stamp(found)
            except OSError:
                listing.whole = False
        listing.whole &= seen <= MOST_ENTRIES
        return listing

    def read(self, name: str, size: int) -> bytes:
        with self._inside(name).open("rb") as file:
            return file.read(size)

    def write(self, name: str, data: bytes) -> None:
        self.remove(name)
        (path := self._inside(name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        os.utime(path, (time.time() - 2,) * 2)

    def remove(self, name: str) -> None:
        self._inside(name).unlink(missing_ok=True)

    def _inside(self, name: str) -> Path:
        if not (self._path / name).parent.resolve().is_relative_to(self._path.resolve()):
            raise NotADirectoryError(errno.ENOTDIR, "its folder is a link")
        return self._path / name


def _stamp(found: os.stat_result) -> Stamp:
    size = found.st_size if stat.S_ISREG(found.st_mode) else None
    return Stamp(size, (found.st_ino, found.st_mtime_ns, found.st_ctime_ns))
