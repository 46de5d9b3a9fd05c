"""Every file under a path, through folders and zips. Nothing is unpacked to disk."""

import io
import logging
import os
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from memoranda.documents.formats import BINARY_SUFFIXES, is_package
from memoranda.errors import InputError, MemorandaError
from memoranda.memory.importers.detect import HEAD_BYTES, read_file
from memoranda.memory.importers.export_folders import CLAUDE_SIDE_PART, CONVERSATIONS, export_folders
from memoranda.memory.importers.formats import document, references
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.fields import as_id
from memoranda.memory.importers.parsing.items import Extra, ImportedReference, ImportedSession, Item, Skipped
from memoranda.memory.importers.place import Walk, Whereabouts

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_CLUTTER = ("__MACOSX", "__pycache__", "node_modules")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)

_log = logging.getLogger("memoranda")


@dataclass(frozen=True)
class _Member:
    path: PurePosixPath  # within its folder or zip
    url: str
    open: Callable[[], IO[Any]]
    wanted: bool = True


@dataclass
class _Unpacking:
    """What is left of the limits for one zip on disk and the zips inside it."""

    allowed: int
    size: int = 0
    depth: int = 0


def read_path(path: Path, name: str | None = None, walk: Walk | None = None) -> Iterator[Item]:
    """Whatever can't be read comes as a Skipped. Only a path that isn't there raises InputError."""
    try:
        resolved = path.resolve(strict=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Can't import {path}: no such file or folder, or no permission to reach it.") from error
    url = f"upload:{name}" if name else str(resolved)
    place = Whereabouts(name or str(path), url, walk or Walk(), on_disk=not name, chosen=True)
    if resolved.is_dir():
        yield from _read_folder(resolved, place)
    else:
        yield from _read_member(partial(path.open, "rb"), place, None)


def projects_in(path: Path, name: str | None = None) -> list[str]:
    """The projects that an export of ours names. Any other file has none."""
    items = read_path(path, name, Walk(is_known=lambda file_hash: True))  # no PDF need be read for this
    lines = (item for item in items if isinstance(item, ImportedSession | Extra))
    named = (line.project if isinstance(line, ImportedSession) else as_id(line.line.get("project")) for line in lines)
    return sorted({*filter(None, named)})


def _read_folder(root: Path, place: Whereabouts) -> Iterator[Item]:
    members: list[_Member] = []
    failures: list[OSError] = []
    for folder, subfolders, names in os.walk(root, onerror=failures.append):
        subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
        for file in sorted(Path(folder, name) for name in names if not _is_hidden(name)):
            if os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises where permission is denied)
                inner = PurePosixPath(file.relative_to(root).as_posix())
                wanted = place.walk.only is None or not place.walk.only.isdisjoint((file, *file.parents))
                members.append(_Member(inner, str(file.resolve()), partial(file.open, "rb"), wanted))
    yield from (Skipped(failure.filename, f"can't be read: {failure.strerror}") for failure in failures)
    yield from _read_members(members, place, None)


def _read_members(members: list[_Member], container: Whereabouts, unpacking: _Unpacking | None) -> Iterator[Item]:
    root = PurePosixPath(Path(container.url).name)
    exports = export_folders(root / member.path for member in members)
    side_files: list[str] = []
    unsupported: list[str] = []
    members = [member for member in members if member.wanted]
    # Reference files come last, so that the PDFs they name are there.
    for member in sorted(members, key=lambda member: member.path.suffix.lower() in references.SUFFIXES):
        in_export = container.in_export or not exports.isdisjoint((root / member.path).parents)
        # A file that should hold the conversations is never passed over in silence.
        in_export = in_export and not CONVERSATIONS.fullmatch(member.path.name)
        on_disk = container.on_disk and unpacking is None
        place = Whereabouts(f"{container.name}/{member.path}", member.url, container.walk, on_disk, in_export=in_export)
        container.walk.met.add(member.url)
        if not (yield from _read_member(member.open, place, unpacking)):
            (side_files if in_export else unsupported).append(member.path.name)
    is_part = CLAUDE_SIDE_PART.fullmatch(root.name.removeprefix("upload:")) is not None
    for names, what in (
        (side_files, "an export's account files and attachments, with no conversations"),
        (unsupported, "neither a chat export nor a known type of document"),
    ):
        if names:
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            yield Skipped(
                container.name, f"{what}: {', '.join(names[:3])}{more}", harmless=names is side_files and is_part
            )


def _read_member(
    open_file: Callable[[], Any], place: Whereabouts, unpacking: _Unpacking | None
) -> Generator[Item, None, bool]:
    try:
        # Peeking spares a seek back, which in a nested zip means unpacking it again from its start.
        with open_file() as raw, io.BufferedReader(raw, HEAD_BYTES) as file:
            head = file.peek(HEAD_BYTES)
            if head.startswith(_ZIP_STARTS) and (place.in_export or not place.name.lower().endswith(BINARY_SUFFIXES)):
                return (yield from _read_zip(file, place, unpacking))
            return (yield from _with_source(read_file(file, head, place), place.url))
    except InputError as error:
        yield Skipped(place.name, str(error))
    except _ZIP_ERRORS as error:
        yield Skipped(place.name, f"the zip is damaged or incomplete ({error}); download it again")
    except OSError as error:
        yield Skipped(place.name, f"can't be read: {error.strerror or error}")
    except MemorandaError:
        raise
    except Exception as error:  # a reader's bug costs this file, and not the rest of its folder
        _log.debug("Reading %s failed", place.name, exc_info=True)
        yield Skipped(place.name, f"can't be read, from here on ({type(error).__name__}: {str(error)[:100]})")
    return True


def _with_source(items: Generator[Item, None, bool], url: str) -> Generator[Item, None, bool]:
    while True:
        try:
            item = next(items)
        except StopIteration as end:
            return bool(end.value)
        yield replace(item, source=url) if isinstance(item, ImportedReference) else item


def _read_zip(file: IO[bytes], place: Whereabouts, unpacking: _Unpacking | None) -> Generator[Item, None, bool]:
    if unpacking is None:
        by_ratio = max(size_limits.UNPACKED_AT_ANY_RATIO, size_limits.UNPACKED_RATIO * file.seek(0, os.SEEK_END))
        unpacking = _Unpacking(min(size_limits.UNPACKED_BYTES, by_ratio))
    if unpacking.depth >= size_limits.ZIP_DEPTH:
        raise InputError(f"zips are nested deeper than the limit of {size_limits.ZIP_DEPTH}")
    with zipfile.ZipFile(file) as archive:
        if is_package(archive.namelist()):
            if place.in_export:
                return False
            file.seek(0)
            yield from document.read(file, place.name, place.url, place.walk.is_known)
            return True
        # The stated sizes can be trusted: zipfile reads no further than they say.
        unpacking.size += sum(info.file_size for info in archive.infolist())
        if unpacking.size > unpacking.allowed:
            size, allowed = unpacking.size // size_limits.MEGABYTE, unpacking.allowed // size_limits.MEGABYTE
            raise InputError(f"unpacks to {size:,} MB, over the limit of {allowed:,} MB for a zip of its size")
        members = []
        for info in sorted(archive.infolist(), key=lambda info: info.header_offset):
            path = PurePosixPath(info.filename.replace("\\", "/").lstrip("/"))
            if info.file_size and not any(map(_is_hidden, path.parts)):
                members.append(_Member(path, f"{place.url}/{path}", partial(_open_zipped, archive, info)))
        unpacking.depth += 1
        try:
            yield from _read_members(members, place, unpacking)
        finally:
            unpacking.depth -= 1
    return True


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise InputError("encrypted; unpack the zip with its password, and import the folder")
    # zipfile bounds the memory that one read takes only for these two.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("compressed by a method other than deflate; unpack the zip, and import the folder")
    return archive.open(info)


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name.startswith("~$") or name in _CLUTTER
