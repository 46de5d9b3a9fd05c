"""Where a kernel runs: inside bubblewrap, or unconfined. Neither leaves a copy of an attachment, however we end."""

import shutil
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Protocol

from memoranda.errors import ToolError
from memoranda.files.file import size_text
from memoranda.tools.sandbox import bubblewrap
from memoranda.tools.sandbox.folder import Folder, OpenFolder, PlainFolder, Stamp
from memoranda.tools.sandbox.interpreter import WORKSPACE, Limits
from memoranda.tools.sandbox.processes import Process, kill, spawn

START_SECONDS = 30

_ATTACHED = "/attached"
_HAND_OVER = """\
import os, socket
with socket.socket(fileno={channel}) as channel:
    socket.send_fds(channel, [b"."], folders := [os.open(path, os.O_RDONLY) for path in {paths!r}])
for folder in folders:
    os.close(folder)
"""
_SWEEP = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


class Place(Protocol):
    process: Process

    @property
    def folder(self) -> Folder:
        """The current one."""

    def attach(self, name: str, path: Path) -> None:
        """Let code open the user's file by this name, with no way to change the original. Failures are OSError."""

    def memory_used(self) -> int:
        """By files."""

    def strays(self) -> list[str]:
        """Files written outside the current folder since this was last called, which will be lost."""

    def close(self) -> None: ...


class Confined:
    """All that code can write is in memory, and goes with the sandbox."""

    def __init__(self, launch: str, sockets: str, files: Mapping[str, Path], limits: Limits, home: Path) -> None:
        self._limits = limits
        self._mounted = {name for name, path in files.items() if path.is_file()}
        self._outside: dict[str, Stamp] = {}
        options = ["--bind", sockets, sockets]
        for name in self._mounted:
            options += ["--ro-bind", str(files[name]), f"{_ATTACHED}/{name}"]
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, bubblewrap.filtered() as (filtering, descriptors):
                code = _HAND_OVER.format(channel=theirs.fileno(), paths=bubblewrap.WRITABLE) + launch
                command = bubblewrap.command(code, limits, [*options, *filtering], [home, Path(), Path.home()])
                self.process = spawn(command, env={}, pass_fds=[theirs.fileno(), *descriptors])
            ours.settimeout(START_SECONDS)
            self._writable: list[OpenFolder] = []
            with suppress(OSError):
                self._writable = list(map(OpenFolder, socket.recv_fds(ours, 1, len(bubblewrap.WRITABLE))[1]))
        if not self._writable:
            kill(self.process)
            raise ToolError("The Python kernel didn't start. Setting sandbox to monty avoids it.")
        self._root, self.folder, _ = self._writable
        with suppress(OSError):
            self._root.link("mnt/data", WORKSPACE)  # where models are used to saving

    def attach(self, name: str, path: Path) -> None:
        target = f"{_ATTACHED}/{name}"
        if name in self._mounted:
            self._mounted.remove(name)  # if it is attached again, it may be another file by then
        else:  # a running sandbox can't be given another mount
            if path.stat().st_size > (most := self._limits.scratch_bytes // 2):
                raise OSError(f"a file over {size_text(most)} must be attached before any code has run")
            target = f"{_ATTACHED}/.later/{name}"
            self._root.write(target[1:], path.read_bytes(), mode=0o444)
        self.folder.link(name, target)
        with suppress(OSError):  # code may also name the file as the user did
            self._root.link(str(path)[1:], target)

    def memory_used(self) -> int:
        return sum(folder.memory_used() for folder in self._writable)

    def strays(self) -> list[str]:
        before, self._outside = self._outside, self._root.listing().stamps
        return [f"/{name}" for name, stamp in self._outside.items() if stamp.size and before.get(name) != stamp]

    def close(self) -> None:
        while self._writable:
            self._writable.pop().close()


class Unconfined:
    """Its folder is on the disk. Another process deletes that when its input closes, even if we are killed."""

    def __init__(self, launch: str) -> None:
        self._path = Path(mkdtemp(prefix="memoranda-"))
        with ExitStack() as stack:
            sweeper = spawn([sys.executable, "-I", "-S", "-c", _SWEEP, str(self._path)], stdin=subprocess.PIPE)
            stack.callback(sweeper.communicate)
            self.folder = PlainFolder(self._path)
            self.process = spawn([sys.executable, "-c", launch], cwd=self._path)
            self._open = stack.pop_all()

    def attach(self, name: str, path: Path) -> None:
        self.folder.remove(name)
        shutil.copyfile(path, self._path / name)

    def memory_used(self) -> int:
        return 0

    def strays(self) -> list[str]:
        return []

    def close(self) -> None:
        self._open.close()
