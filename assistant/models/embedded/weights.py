"""From what follows `local:` to a GGUF file on this machine: found, downloaded or converted, once."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memoranda.assistant.models.embedded.checkpoint import Checkpoint
from memoranda.assistant.models.embedded.installing import Work, described, folder_for, install
from memoranda.errors import ModelError
from memoranda.providers.hub_download import RefusedError, cached_file, hub_file, repository_files

READY_MADE = "ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf"
ORIGINAL = "HuggingFaceTB/SmolLM3-3B"

_PREFERRED = ("Q4_K_M", "Q4_0", "Q4", "Q5", "Q6", "Q8", "")  # the best for their size first
_PART = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")


class Weights:
    def __init__(self, source: str) -> None:
        """An empty `source` is the default: ready-made where the hub gives that, and else converted."""
        self._sources = [source] if source else [READY_MADE, ORIGINAL]

    def work_ahead(self) -> str | None:
        """What `file` will do, for the user. Raises what it would refuse to start."""
        return None if self._at_hand() else described(self._work)

    def file(self) -> Path:
        if not self._at_hand():
            install(self._work, self._at_hand)
        found = self._at_hand()
        assert found
        return found

    def _at_hand(self) -> Path | None:
        return next(filter(None, map(_at_hand, self._sources)), None)

    @cached_property
    def _work(self) -> Work:
        for source in self._sources[:-1]:
            with suppress(RefusedError):
                return _work_for(source)
        return _work_for(self._sources[-1])


def _at_hand(source: str) -> Path | None:
    """Without the network."""
    path = Path(source).expanduser()
    if path.is_file():
        return path.absolute()
    for folder in path, folder_for(source):
        if names := _chosen([file.name for file in folder.glob("*.gguf")]):
            return (folder / names[0]).absolute()
    if named := _named_files(source):
        found = [cached_file(*each) for each in named]
        return found[0] if all(found) else None
    return None


def _work_for(source: str) -> Work:
    named, is_folder = _named_files(source), Path(source).expanduser().is_dir()
    if not (named or is_folder):
        if source.lower().endswith(".gguf") or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", source):
            raise ModelError(f"{source} is neither a file, a folder nor a name on the hub. Check the path.")
        with suppress(ModelError):  # its safetensors may still be cached, or served
            named = [(source, name) for name in _chosen(repository_files(source))]
        if not (named or cached_file(source, "config.json")):
            hub_file(source, "config.json")  # which tells a wrong name from a lost connection
    if named:
        return Work(source, folder_for(source), [hub_file(*each) for each in named])
    checkpoint = Checkpoint(source)
    return Work(source, folder_for(source), checkpoint.downloads(), checkpoint)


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
