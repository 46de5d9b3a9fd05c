"""One session's files, and the way to those of earlier sessions."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from memoranda.files.file import EARLIER, File, checked_name, folder_name
from memoranda.tools.workspace.attached import Attached
from memoranda.tools.workspace.shelf import LooseShelf, Shelf


class Workspace:
    """Threads may share it."""

    def __init__(self, shelf: Shelf | None = None, attached: Attached | None = None) -> None:
        self.shelf: Shelf = shelf or LooseShelf()
        self.attached = attached or Attached()
        self._turn = ""
        self._shown: Callable[[], Iterable[str]] = tuple

    def begin(self, turn: str, shown: Callable[[], Iterable[str]] = tuple) -> None:
        """What is saved from now on belongs to this question, and is refused once any of `shown` is forgotten."""
        self._turn, self._shown = turn, shown

    def files(self) -> list[File]:
        return self.shelf.on_disk(self.shelf.own())

    def written(self) -> list[File]:
        """For this question, at any try."""
        return self.shelf.on_disk(self.shelf.of_question(self._turn))

    def save(self, name: str, data: bytes) -> File:
        return self.shelf.save(checked_name(name), data, self._turn, self._shown())

    def remove(self, file: File) -> None:
        self.shelf.remove(file, self._turn)

    def by_name(self) -> dict[str, File]:
        """Every file that can be opened. A bare name means this session's file, or else the latest of that name."""
        earlier = self.shelf.earlier()
        return {
            **{full_name(file): file for file in earlier},
            **{file.name: file for file in reversed(earlier)},
            **{file.name: file for file in self.shelf.own()},
        }

    def locate(self, name: str) -> Path | None:
        """The copy of a file, given its name or its path."""
        file = self.by_name().get(name.removeprefix("./"))
        if not file and (given := Path(name)).is_absolute():
            real = os.path.realpath(given.parent)  # the home may be reached through a link
            alike = (each for each in self.shelf.every_version() if each.path.name == given.name)
            file = next((each for each in alike if os.path.realpath(each.path.parent) == real), None)
        return next((each.path for each in self.shelf.on_disk([file])), None) if file else None


def full_name(file: File) -> str:
    """Tells another session's file from others of its name."""
    return f"{EARLIER}/{folder_name(file.session)}/{file.name}"


def is_quoted_in(name: str, code: str) -> bool:
    return name in code and re.search(rf"""["'](?:\./)?{re.escape(name)}["']""", code) is not None
