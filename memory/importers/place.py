"""Where a file was met."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Walk:
    """What the files of one import share."""

    is_known: Callable[[str], bool] = lambda file_hash: False
    only: set[Path] | None = None  # in a folder, the files and folders to read
    met: set[str] = field(default_factory=set)  # the URLs of the files so far


@dataclass(frozen=True)
class Whereabouts:
    name: str  # for messages
    url: str  # the resolved path, continued inside zips
    walk: Walk
    on_disk: bool = False  # at `url`, so not an upload and not in a zip
    chosen: bool = False  # named by the user, not found in a folder or a zip
    in_export: bool = False  # so it is a side file, unless it holds that service's conversations
