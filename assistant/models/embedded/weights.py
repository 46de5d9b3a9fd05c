"""From what follows `local:` to a GGUF file on this machine: found, downloaded or converted, once."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil
from filelock import FileLock
from platformdirs import user_cache_path

from memoranda.assistant.models.embedded.checkpoint import Checkpoint
from memoranda.errors import ModelError
from memoranda.providers.hub_download import HubFile, RefusedError, cached_file, hub_file, repository_files

READY_MADE = "ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf"
ORIGINAL = "HuggingFaceTB/SmolLM3-3B"

_FORMAT = 2  # raise it when convert.py changes what it writes
_PREFERRED = ("Q4_K_M", "Q4_0", "Q4", "Q5", "Q6", "Q8", "")  # the best for their size first
_PART = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")
_WORKING_BYTES = 1.5e9  # of memory beside the weights: the context, and memoranda itself
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def models_folder() -> Path:
    return user_cache_path("memoranda", appauthor=False) / "models"


@dataclass(frozen=True)
class _Work:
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


class Weights:
    def __init__(self, source: str) -> None:
        """An empty `source` is the default: ready-made where the hub gives that, and else converted."""
        self._sources = [source] if source else [READY_MADE, ORIGINAL]

    def work_ahead(self) -> str | None:
        """What `file` will do, for the user. Raises what it would refuse to start."""
        if self._at_hand():
            return None
        work = self._work
        _check_room(work)
        steps = [f"downloading {_size(work.bytes_to_fetch)}"] if work.bytes_to_fetch else []
        steps += [f"converting it to a GGUF file of {_size(work.model_bytes)}"] if work.checkpoint else []
        line = f"Setting up {work.source}, once, in {models_folder()}: {' and '.join(steps) or 'checking it'}."
        if (needed := work.model_bytes + _WORKING_BYTES) > (free := psutil.virtual_memory().available):
            line += f" It needs {_size(needed)} of memory, and only {_size(free)} is free: close other programs."
        return line

    def file(self) -> Path:
        if not self._at_hand():
            _make(self._work)
        found = self._at_hand()
        assert found
        return found

    def _at_hand(self) -> Path | None:
        return next(filter(None, map(_at_hand, self._sources)), None)

    @cached_property
    def _work(self) -> _Work:
        for source in self._sources[:-1]:
            with suppress(RefusedError):
                return _work_for(source)
        return _work_for(self._sources[-1])


def _at_hand(source: str) -> Path | None:
    """Without the network."""
    path = Path(source).expanduser()
    if path.is_file():
        return path.absolute()
    for folder in path, _folder_for(source):
        if names := _chosen([file.name for file in folder.glob("*.gguf")]):
            return (folder / names[0]).absolute()
    if named := _named_files(source):
        found = [cached_file(*each) for each in named]
        return found[0] if all(found) else None
    return None


def _folder_for(source: str) -> Path:
    path, identity = Path(source).expanduser(), [_FORMAT, source]
    if path.is_dir():  # its files can be replaced
        changed = [file.stat().st_mtime_ns for file in sorted(path.iterdir()) if file.is_file()]
        identity = [_FORMAT, str(path.resolve()), changed]
    return models_folder() / f"{path.stem}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]}"


def _work_for(source: str) -> _Work:
    named, is_folder = _named_files(source), Path(source).expanduser().is_dir()
    if not (named or is_folder):
        if source.lower().endswith(".gguf") or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", source):
            raise ModelError(f"{source} is neither a file, a folder nor a name on the hub. Check the path.")
        with suppress(ModelError):  # its safetensors may still be cached, or served
            named = [(source, name) for name in _chosen(repository_files(source))]
        if not (named or cached_file(source, "config.json")):
            hub_file(source, "config.json")  # which tells a wrong name from a lost connection
    if named:
        return _Work(source, _folder_for(source), [hub_file(*each) for each in named])
    checkpoint = Checkpoint(source)
    return _Work(source, _folder_for(source), checkpoint.downloads(), checkpoint)


def _named_files(source: str) -> list[tuple[str, str]]:
    """The repository and name of each part of HUB_REPO/FILE.gguf."""
    named = re.fullmatch(r"(\w[\w.-]*/[\w.-]+)/(.+\.gguf)", source, re.IGNORECASE)
    return [(named[1], part) for part in _parts(named[2])] if named else []


def _chosen(names: Sequence[str]) -> list[str]:
    """The parts of one model among these files. An "mmproj" is no model, but its eyes."""
    models = sorted(name for name in names if name.endswith(".gguf") and "mmproj" not in name.lower())
    return next((_parts(name) for kind in _PREFERRED for name in models if kind in name.upper()), [])


def _parts(name: str) -> list[str]:
    if not (split := _PART.search(name)):
        return [name]
    return [f"{name[: split.start()]}-{part:05}-of-{split[1]}.gguf" for part in range(1, int(split[1]) + 1)]


def _make(work: _Work) -> None:
    """The folder appears whole or not at all. What an interrupted download has fetched waits in the draft."""
    try:
        _check_room(work)
        work.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{work.folder}.lock"):
            if _at_hand(work.source):  # another process was first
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


def _check_room(work: _Work) -> None:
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
