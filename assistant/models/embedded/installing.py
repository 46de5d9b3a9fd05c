"""A local model's files, downloaded and converted once, after a check that they will fit."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock
from platformdirs import user_cache_path

from memoranda.assistant.models.embedded.checkpoint import Checkpoint
from memoranda.errors import ModelError
from memoranda.providers.hub_download import HubFile

_FORMAT = 2  # raise it when convert.py changes what it writes
_WORKING_BYTES = 1.5e9  # of memory beside the weights: the context, and memoranda itself
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def models_folder() -> Path:
    return user_cache_path("memoranda", appauthor=False) / "models"


@dataclass(frozen=True)
class Work:
    """What makes `folder`."""

    source: str
    folder: Path
    downloads: Sequence[HubFile]
    checkpoint: Checkpoint | None = None  # if they must be converted

    @property
    def draft(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.partial")

    @property
    def bytes_to_fetch(self) -> int:
        return sum(each.missing(self.draft) for each in self.downloads)

    @property
    def model_bytes(self) -> int:
        return self.checkpoint.converted_bytes if self.checkpoint else sum(each.size for each in self.downloads)


def folder_for(source: str) -> Path:
    path, identity = Path(source).expanduser(), [_FORMAT, source]
    if path.is_dir():  # its files can be replaced
        changed = [file.stat().st_mtime_ns for file in sorted(path.iterdir()) if file.is_file()]
        identity = [_FORMAT, str(path.resolve()), changed]
    return models_folder() / f"{path.stem}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]}"


def described(work: Work) -> str:
    """For the user. Raises what `install` would refuse to start."""
    _check_room(work)
    steps = [f"downloading {_size(work.bytes_to_fetch)}"] if work.bytes_to_fetch else []
    steps += [f"converting it to a GGUF file of {_size(work.model_bytes)}"] if work.checkpoint else []
    line = f"Setting up {work.source}, once, in {models_folder()}: {' and '.join(steps) or 'checking it'}."
    if (needed := work.model_bytes + _WORKING_BYTES) > (free := psutil.virtual_memory().available):
        line += f" It needs {_size(needed)} of memory, and only {_size(free)} is free: close other programs."
    return line


def install(work: Work, at_hand: Callable[[], Path | None]) -> None:
    """The folder appears whole or not at all. What an interrupted download has fetched waits in the draft."""
    try:
        _check_room(work)
        work.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{work.folder}.lock"):
            if at_hand():  # another process was first
                return
            work.draft.mkdir(exist_ok=True)
            fetched = [each.fetch(work.draft) for each in work.downloads]
            if work.checkpoint:
                from memoranda.assistant.models.embedded.convert import convert

                convert(work.checkpoint, work.checkpoint.weight_files(work.draft), work.draft / "model.gguf")
                for original in fetched:
                    original.unlink()
            shutil.rmtree(work.folder, ignore_errors=True)  # someone deleted its file
            work.draft.rename(work.folder)
    except OSError as error:
        advice = "Free some space, or check access."
        raise ModelError(f"Can't write the model to {work.folder.parent}: {error.strerror}. {advice}") from None


def _check_room(work: Work) -> None:
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        memory = min(memory, int(_CONTAINER_LIMIT.read_text()))
    if (needed := work.model_bytes + _WORKING_BYTES) > memory:
        raise ModelError(
            f"{work.source} needs {_size(needed)} of memory, and this machine has {_size(memory)}. "
            "Name a smaller model in MEMORANDA_MODEL, or set GEMINI_API_KEY."
        )
    free = shutil.disk_usage(next(folder for folder in work.folder.parents if folder.exists())).free
    if (needed := work.bytes_to_fetch + (work.model_bytes if work.checkpoint else 0)) > free:
        raise ModelError(
            f"Setting up {work.source} needs {_size(needed)} of disk space in {work.folder.parent}, and "
            f"{_size(free)} is free. Free some, or name a smaller model in MEMORANDA_MODEL."
        )


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
