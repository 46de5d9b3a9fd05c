"""Files that a client sent to go with a message. They are held outside the home until its run has ended."""

import secrets
import threading
import time
from collections.abc import Hashable, Sequence
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from memoranda.assistant.frontends.hosting.jobs import BusyError
from memoranda.errors import InputError
from memoranda.files.file import UPLOAD_FOLDER
from memoranda.tools.workspace.attached import named

UNCLAIMED_SECONDS = 3600
MOST_UNCLAIMED = 50  # for each sender

_STEM_CHARACTERS = 50  # at four bytes each, within what a file system allows


class Upload:
    def __init__(self, name: str) -> None:
        self.id = secrets.token_hex(8)
        self._folder = TemporaryDirectory(prefix=UPLOAD_FOLDER, ignore_cleanup_errors=True)
        self.path = Path(self._folder.name, _file_name(name))

    def close(self) -> None:
        self._folder.cleanup()


class Uploads:
    """Those that no message has claimed yet. Only its sender can claim one."""

    def __init__(self) -> None:
        self._held: dict[tuple[Hashable, str], tuple[Upload, float]] = {}
        self._lock = threading.Lock()

    def hold(self, sender: Hashable, upload: Upload) -> None:
        self.close(older_than=UNCLAIMED_SECONDS)
        with self._lock:
            if sum(other == sender for other, _ in self._held) >= MOST_UNCLAIMED:
                raise BusyError(f"{MOST_UNCLAIMED} attachments are already waiting for their message. Send it first.")
            self._held[sender, upload.id] = upload, time.monotonic()

    def claim(self, sender: Hashable, ids: Sequence[str]) -> list[Upload]:
        with self._lock:
            if missing := [each for each in ids if (sender, each) not in self._held]:
                raise InputError(f"No attachment {missing[0]!r} is waiting in this project. Send the file again.")
            claimed = [self._held.pop((sender, each))[0] for each in dict.fromkeys(ids)]
        for upload, name in zip(claimed, named(upload.path for upload in claimed), strict=True):
            upload.path = upload.path.rename(upload.path.with_name(name))  # its name alone must tell it from the others
        return claimed

    def close(self, older_than: float = 0) -> None:
        with self._lock:
            for key, (upload, since) in list(self._held.items()):
                if time.monotonic() - since >= older_than:
                    upload.close()
                    del self._held[key]


def was_uploaded(address: str) -> bool:
    """Whether a stored citation names the folder that held an upload, which is gone."""
    return Path(address).parent.name.startswith(UPLOAD_FOLDER)


def _file_name(given: str) -> str:
    """The model is shown the name, and a reader is chosen by its ending. It may come from any system, or be a path."""
    last = PureWindowsPath(given).name
    name = Path("".join(each if each.isprintable() and each not in '<>:"|?*' else "_" for each in last).strip(". "))
    return (name.stem[:_STEM_CHARACTERS] + name.suffix[:12]) or "attachment"
