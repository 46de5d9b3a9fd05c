"""The `memoranda` command: in this process, in a process of its own, or on a terminal."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pexpect

COMMAND = [sys.executable, "-m", "memoranda"]


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def in_new_process(*arguments, piped=b"", python=()):
    command = [COMMAND[0], *python, *COMMAND[1:], *map(str, arguments)]
    done = subprocess.run(command, input=piped, capture_output=True, timeout=120)
    return Finished(done.returncode, done.stdout.decode(), done.stderr.decode())


def on_terminal(*arguments):
    environment = os.environ | {"TERM": "xterm-256color", "PROMPT_TOOLKIT_NO_CPR": "1"}
    return pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], env=environment, encoding="utf-8", timeout=120)
