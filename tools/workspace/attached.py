"""What the user has attached in a session. A name means the latest file that had it."""

from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from memoranda.files.file import File, attachment_name
from memoranda.tools.workspace.shelf import Shelf


class Attached:
    """A file is read where it lies while this process knows that place, and otherwise from the copy on `shelf`.

    With memory off there is no shelf, and no copy is made.
    """

    def __init__(self, shelf: Shelf | None = None) -> None:
        self._shelf = shelf
        self._places: dict[str, tuple[Path, File | None]] = {}  # with what was kept of each

    @property
    def lasts(self) -> bool:
        return self._shelf is not None

    def offer(self, files: Mapping[str, Path]) -> None:
        self._places |= {name: (path, None) for name, path in files.items()}

    def keep(self, name: str, data: bytes, turn: str) -> None:
        """`turn` is the question that it came with."""
        if self._shelf:
            kept = self._shelf.save(name, data, turn, ())
            if name in self._places:
                self._places[name] = self._places[name][0], kept

    def of_question(self, turn: str) -> list[Path]:
        return [file.path for file in self._shelf.on_disk(self._shelf.of_question(turn))] if self._shelf else []

    def paths(self) -> dict[str, Path]:
        """By name. One that was forgotten is left out, and one that another process attached since is the newer."""
        kept = {file.name: file for file in self._shelf.on_disk(self._shelf.own())} if self._shelf else {}
        places = {
            name: path
            for name, (path, copy) in self._places.copy().items()
            if copy in (None, kept.get(name)) and (path.is_file() or name not in kept)
        }
        return {name: file.path for name, file in kept.items()} | places


def named(paths: Iterable[Path]) -> dict[str, Path]:
    """For files that come together. Of two with one name, neither corrects the other, so the second gets a number."""
    files: dict[str, Path] = {}
    for path in dict.fromkeys(Path(each).absolute() for each in paths):
        names = (path.name if number == 1 else f"{path.stem}-{number}{path.suffix}" for number in count(1))
        files[next(name for name in map(attachment_name, names) if name not in files)] = path
    return files
