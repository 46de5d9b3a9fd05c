"""Where documents were met: a path, a path inside a zip, a URL, or upload:NAME."""

import os
from pathlib import Path

from memoranda.memory.importers.parsing import size_limits


def is_upload(place: str) -> bool:
    return place.startswith("upload:")


def is_on_disk(place: str) -> bool:
    return Path(place).is_absolute()


def is_gone(place: str) -> bool:
    """Whether its file was deleted or moved. That can't be said of an upload or a URL."""
    if not is_on_disk(place):
        return False
    try:
        Path(place).stat()
    except (FileNotFoundError, NotADirectoryError):
        return not any(map(os.path.isfile, Path(place).parents))  # it may be in a zip
    except (OSError, ValueError):
        pass
    return False


def bytes_at(place: str | None) -> bytes | None:
    """Of a plain file within the import's limit."""
    try:
        file = Path(place or "")
        if file.is_absolute() and file.is_file() and file.stat().st_size <= size_limits.RECORD_BYTES:
            return file.read_bytes()
    except (OSError, ValueError):
        pass
    return None
