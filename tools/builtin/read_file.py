"""read_file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memoranda.documents.read import Document, read_document
from memoranda.errors import ToolError
from memoranda.files.file import ATTACHED, address_of
from memoranda.tools.sources.excerpts import EXCERPT_CHARACTERS, excerpt
from memoranda.tools.sources.registry import Sources, SourceText
from memoranda.tools.tool import Tool, tool
from memoranda.tools.workspace.workspace import Workspace

MAX_BYTES = 20_000_000

_LISTED = 100


def read_file(
    sources: Sources,
    allowed: Sequence[Path],
    goal: str,
    characters: int = EXCERPT_CHARACTERS,
    workspace: Workspace | None = None,
) -> Tool:
    """`allowed` holds files and folders. A file's source has its real, absolute path as its URL, or `attached:NAME`."""
    reader = _Reader(sources, [path.expanduser() for path in allowed], goal, characters, workspace or Workspace())
    made = tool(reader.read_file, timeout=45)
    names = ", ".join([*reader.names(), "workspace files, by name"])
    return replace(made, description=f"{made.description} Allowed: {names}.", cites="sources")


def file_source(sources: Sources, file: Path) -> SourceText:
    """Numbered, and read once in a run."""
    source = sources.meet(address_of(file))
    name = source.url.removeprefix(ATTACHED)
    with source.reading:
        if not source.pages:
            try:
                sources.add_text(source, _document(file, name))
            except OSError as error:
                raise ToolError(f"Can't read {name}: {error.strerror}.") from None
    return source


@dataclass
class _Reader:
    sources: Sources
    allowed: Sequence[Path]
    goal: str
    characters: int
    workspace: Workspace

    def read_file(self, path: str, query: str = "", part: int = 1) -> str:
        """Read one of the user's files, or list a folder.

        Args:
            query: What to look for in a long file.
            part: 2, 3... for more.
        """
        try:
            file = self._located(path)
            if file.is_dir():
                return _listing(file)
            if not file.is_file():  # opening a pipe would never return
                raise ToolError(f"Can't read {path}: it is missing, or not a regular file.")
            source = self._own(file) if self.workspace.locate(str(file)) else file_source(self.sources, file)
        except OSError as error:
            raise ToolError(f"Can't read {path}: {error.strerror}.") from None
        return excerpt(source, query or self.goal, part, self.characters)

    def names(self) -> list[str]:
        return [address_of(path).removeprefix(ATTACHED) for path in self.allowed]

    def _own(self, file: Path) -> SourceText:
        """A model wrote it, so its URLs aren't trusted and it isn't stored as a source. It may have changed since."""
        source = self.sources.meet(str(file), file.name)
        with source.reading:
            source.replace_pages(_document(file, file.name).pages)
        return source

    def _located(self, path: str) -> Path:
        """A path may be absolute, or start from the current folder or an allowed one, or be an attachment's name."""
        if attached := self.workspace.attached.paths().get(path.removeprefix("./").removeprefix(ATTACHED)):
            return _real(attached)
        given = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on a name such as ~draft.txt)
        readings = [given, *(root for root in self.allowed if root.name == path)]
        readings += [root / given for root in self.allowed if root.is_dir()]
        roots = [_real(root) for root in self.allowed]
        inside = [real for real in map(_real, readings) if any(map(real.is_relative_to, roots))]
        if not any(map(Path.exists, inside)) and (copy := self.workspace.locate(path)):
            return copy
        if not inside:  # the same words whether or not it exists
            names = ", ".join(self.names()) or "none"
            raise ToolError(f"{path} is not among the files that the user attached or allowed: {names}.")
        return next(filter(Path.exists, inside), inside[0])


def _real(path: Path) -> Path:
    """With every link followed. Where links loop, realpath gives up and may leave some in, which is refused."""
    real = os.path.realpath(path)
    if os.path.realpath(real) != real:
        raise ToolError(f"Can't read {path}: its links form a loop.")
    return Path(real)


def _document(file: Path, name: str) -> Document:
    if file.stat().st_size > MAX_BYTES:
        raise ToolError(f"Can't read {name}: it is too large, over {MAX_BYTES / 1e6:g} MB.")
    return read_document(file.read_bytes(), name)


def _listing(folder: Path) -> str:
    names = sorted(entry.name + "/" * entry.is_dir() for entry in folder.iterdir() if not entry.name.startswith("."))
    more = [f"and {len(names) - _LISTED} more"] if len(names) > _LISTED else []
    return "\n".join([f"The folder {folder} holds {len(names)} entries:", *names[:_LISTED], *more])
