"""What the sandbox needs from a Python interpreter, and the limits that all of them keep."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from memoranda.errors import ToolError
from memoranda.tools.sandbox.folder import Folder

WORKSPACE = "/scratch"  # the current folder, inside a sandbox


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_bytes: int = 2 * 2**30
    scratch_bytes: int = 512 * 2**20  # well over the quota, so that a file cut short by it is too large to keep
    processes: int = 32
    shown_characters: int = 10_000
    printed_characters: int = 10_000_000  # past this the code is stopped
    plots: int = 8
    handed_back_characters: int = 100_000_000


class InterpreterLostError(ToolError):
    """The interpreter can't go on, and its variables are gone."""


class UnsupportedError(ToolError):
    """The code may be right, but needs more than a subset of Python has."""


class Printed:
    """What one call printed and drew. Of a long text it keeps both ends, since a result or an error comes last."""

    def __init__(self, limits: Limits) -> None:
        self.plots: list[str] = []
        self._limits = limits
        self._kept = ""
        self._length = 0

    @property
    def flooded(self) -> bool:
        return self._length > self._limits.printed_characters

    @property
    def text(self) -> str:
        half, left_out = len(self._kept) // 2, self._length - len(self._kept)
        gap = f"\n[{left_out:,} characters left out]\n" if left_out else ""
        return (self._kept[:half] + gap + self._kept[half:]).strip("\n")

    def write(self, text: str) -> None:
        self._length += len(text)
        self._kept += text
        if len(self._kept) > self._limits.shown_characters:
            half = self._limits.shown_characters // 2
            self._kept = self._kept[:half] + self._kept[-half:]

    def write_line(self, text: str) -> None:
        self.write(("" if self._kept[-1:] in ("", "\n") else "\n") + text + "\n")

    def draw(self, png: str) -> None:
        if len(self.plots) < self._limits.plots:
            self.plots.append(png)
            self.write_line(f"[Plot {len(self.plots)} is shown to the user.]")
        else:
            self.write_line(f"[A plot was dropped: one call may show {self._limits.plots}.]")


class Interpreter(Protocol):
    @property
    def folder(self) -> Folder:
        """Its current folder, which can still be read after it is lost, until it is closed."""

    def attach(self, name: str, path: Path) -> None:
        """Let code read the user's file by this name, or raise OSError."""

    def receive(self, variables: Mapping[str, Any], printed: Printed) -> None:
        """Take in copies, and note any that can't be made."""

    def fetch(self, name: str) -> str:
        """A variable as the JSON of encode.py, or a ToolError."""

    def run(self, code: str, printed: Printed) -> None:
        """Run the code, or raise ToolError."""

    def abort(self) -> None:
        """End the call that another thread is in."""

    def close(self) -> None: ...
