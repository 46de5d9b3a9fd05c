"""A file of a workspace, and what it may be called."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath, PureWindowsPath

from memoranda.errors import InputError
from memoranda.text.clean import storable

QUOTA_BYTES = 200_000_000  # of one session: for what its runs wrote, its attachments and its outdated versions, each
QUOTA_FILES = 500
NAME_BYTES = 200
EARLIER = "earlier"  # the folder in which code finds other sessions' files
ATTACHED = "attached:"  # begins the address of an attachment whose place would mean nothing to the user
PIPED_ADDRESS, PIPED_NAME = f"{ATTACHED}text", "attached_text.txt"
UPLOAD_FOLDER = "memoranda-upload-"  # begins the name of one in which a server holds a file

_PART_BYTES = 255  # as file systems allow
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ATTACHED_FOLDER = re.compile(r"\.attached(\.\d+)?$")  # as `version_folder` names it
_PLAIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


@dataclass(frozen=True)
class File:
    name: str  # within the workspace, such as "tables/clean.csv"
    path: Path  # a read-only copy on this machine
    size: int
    session: str
    at: datetime  # when it was written
    version: int = 1  # each run that writes a name makes another, with a `path` of its own


def checked_name(given: str) -> str:
    """The one spelling of a name that stays inside any folder that it is joined to."""
    path = PurePosixPath(given)
    if _UNSAFE.search(given):
        fault = "it has a backslash or a control character"
    elif PureWindowsPath(given).anchor or ".." in path.parts or given.startswith("~"):
        fault = "it leads out of the workspace. Give a relative name, such as results.csv"
    elif not path.parts or given.endswith("/"):
        fault = "it names no file"
    elif any(map(is_hidden, path.parts)):  # copied out, a .env or a .git hook would be obeyed
        fault = "hidden files aren't kept"
    elif len(given.encode()) > NAME_BYTES:
        fault = f"it is over {NAME_BYTES} bytes long"
    elif path.parts[0] == EARLIER:
        fault = f"{EARLIER}/ is for reading other sessions' files"
    else:
        return str(path)
    raise InputError(f"{given[:NAME_BYTES]!r} can't be a file's name: {fault}.")


def attachment_name(given: str) -> str:
    """The user's own name for a file, which may be hidden or long, as one harmless part of a path."""
    name = _UNSAFE.sub("_", given).replace("/", "_")
    return name.encode()[-_PART_BYTES:].decode(errors="ignore") if name.strip(".") else "attachment"


def version_folder(session: str, version: int, attached: bool = False) -> str:
    """Holds the copies of a session's files of one version."""
    return folder_name(session) + (".attached" if attached else "") + (f".{version}" if version > 1 else "")


def address_of(path: Path) -> str:
    """What the model and citations call a file: its path, unless that is only where memoranda holds an attachment."""
    folder = path.parent.name
    return ATTACHED + path.name if folder.startswith(UPLOAD_FOLDER) or _ATTACHED_FOLDER.search(folder) else str(path)


def is_hidden(part: str) -> bool:
    return part.startswith(".") or part == "__pycache__"


def check_room(name: str, size: int, sizes: Iterable[tuple[str, int]]) -> None:
    """Refuses a file that can't join those of a workspace, whose names and `sizes` are given."""
    others = {other: length for other, length in sizes if other != name}
    ours = f"{name.casefold()}/"  # some disks ignore case
    for other in others:
        if ours.startswith(theirs := f"{other.casefold()}/") or theirs.startswith(ours):
            raise InputError(f"{name} was not saved: its name clashes with {other}.")
    if len(others) >= QUOTA_FILES:
        raise InputError(f"{name} was not saved: the workspace's quota is {QUOTA_FILES} files.")
    if size > (left := QUOTA_BYTES - sum(others.values())):
        raise InputError(
            f"{name} was not saved: it has {size_text(size)}, and {size_text(left)} is left of the workspace's "
            f"quota of {size_text(QUOTA_BYTES)}."
        )


def folder_name(text: str) -> str:
    """For a project or session, whose own name may be any text."""
    return text if _PLAIN.fullmatch(text) else "_" + hashlib.sha256(storable(text).encode()).hexdigest()[:16]


def size_text(size: int) -> str:
    for unit, scale in ("GB", 10**9), ("MB", 10**6), ("kB", 10**3):
        if size >= scale:
            return f"{round(size / scale, 1):g} {unit}"
    return f"{size} byte{'' if size == 1 else 's'}"
