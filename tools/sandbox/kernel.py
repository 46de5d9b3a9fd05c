"""An IPython kernel, inside bubblewrap or unconfined. Only JSON comes back from it, and nothing is unpickled."""

import base64
import inspect
import os
import pickle
import queue
import re
import sys
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

from memoranda.errors import ToolError
from memoranda.tools.sandbox import encode, processes
from memoranda.tools.sandbox.exchange import some
from memoranda.tools.sandbox.interpreter import InterpreterLostError, Limits, Printed
from memoranda.tools.sandbox.places import START_SECONDS, Confined, Place, Unconfined

_INTERRUPT_SECONDS = 2
_WATCH_SECONDS = 0.05
_PLOT_CHARACTERS = 8_000_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")

_WINDOWS = sys.platform == "win32"

# It ends with us. The kernel's own option for that wants a handle on Windows, not a process's id.
_FOLLOW = """\
import os, threading, time, psutil
def follow(parent):
    while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.5)
    os._exit(1)
threading.Thread(target=follow, args=[psutil.Process({parent})], daemon=True).start()
"""
_LAUNCH = """\
from ipykernel.kernelapp import launch_new_instance
launch_new_instance([
    "-f", {connection!r}, "--IPKernelApp.parent_handle=0",
    "--HistoryManager.enabled=False", "--InteractiveShell.xmode=Plain",
])
"""
_VALUE = "application/x-memoranda-value"
_SEND_VALUE = f"""
import sys
from IPython import get_ipython
from IPython.display import display
if name not in (variables := get_ipython().user_ns):
    raise NameError("the code did not define it")
if len(text := as_json(variables[name])) > most:
    raise ValueError("it is too large, so have it saved as a file")
display({{{_VALUE!r}: text}}, raw=True)
"""
_DRAWS = re.compile(r"savefig|plot|plt\.")
# Code written as for a script picks a backend without a screen, or only saves a file.
_SHOW_UNSEEN_PLOTS = """\
import io, pathlib, sys
from IPython.display import Image, display
pngs = []
if pyplot := sys.modules.get("matplotlib.pyplot"):
    for number in pyplot.get_fignums():
        pyplot.figure(number).savefig(drawn := io.BytesIO(), format="png")
        pngs.append(drawn.getvalue())
    pyplot.close("all")
saved = (file for folder in folders for file in sorted(pathlib.Path(folder).glob("*.png")) if not file.is_symlink())
for png in pngs or (file.read_bytes() for file in saved if file.stat().st_mtime >= since):
    display(Image(png))
"""


class Kernel:
    def __init__(self, files: Mapping[str, Path], limits: Limits, *, confined: bool, home: Path) -> None:
        self._limits = limits
        self._confined = confined
        self._value = ""
        # The sockets' folder is all that the kernel can write on the host, so it goes before any code runs.
        with TemporaryDirectory(prefix="memoranda-") as sockets:
            ip, transport = ("127.0.0.1", "tcp") if _WINDOWS else (f"{sockets}/k", "ipc")  # the key signs each message
            key = token_hex().encode()
            connection, _ = write_connection_file(f"{sockets}/kernel.json", ip=ip, transport=transport, key=key)
            launch = ("" if confined else _FOLLOW.format(parent=os.getpid())) + _LAUNCH.format(connection=connection)
            self._place: Place = Confined(launch, sockets, files, limits, home) if confined else Unconfined(launch)
            self._process, self.folder = self._place.process, self._place.folder
            self._kill = weakref.finalize(self, processes.kill, self._process)  # at exit too
            self._client = BlockingKernelClient(connection_file=connection)
            self._client.load_connection_file()
            self._client.start_channels(stdin=False, hb=False)
            self._connect()

    def attach(self, name: str, path: Path) -> None:
        self._place.attach(name, path)

    def receive(self, variables: Mapping[str, Any], printed: Printed) -> None:
        for name, value in variables.items():
            try:
                pickled = pickle.dumps(value)
            except Exception as error:  # pickling runs the object's own code
                printed.write_line(f"[{name} could not be copied in: {error}]")
                continue
            decoded = f"__import__('base64').b64decode({base64.b64encode(pickled)!r})"
            if failure := self._execute(f"globals()[{name!r}] = __import__('pickle').loads({decoded})", printed):
                printed.write_line(f"[{name} could not be copied in: {failure.splitlines()[-1]}]")

    def fetch(self, name: str) -> str:
        names = {"name": name, "most": self._limits.handed_back_characters}
        failure = self._execute(f"exec({inspect.getsource(encode) + _SEND_VALUE!r}, {names!r})", Printed(self._limits))
        value, self._value = self._value, ""
        if failure:
            raise ToolError(failure.splitlines()[-1])
        return value

    def run(self, code: str, printed: Printed) -> None:
        started = time.time()
        failure = self._execute(code, printed)
        if _DRAWS.search(code) and not printed.plots:
            names = {"since": started, "folders": [".", "/tmp"] if self._confined else ["."]}
            self._execute(f"exec({_SHOW_UNSEEN_PLOTS!r}, {names!r})", printed)
        if strays := self._place.strays():
            printed.write_line(f"[Outside the current folder, so the user won't get it: {some(strays, ', ')}.]")
        if failure:
            raise ToolError(failure)

    def abort(self) -> None:
        self._kill()

    def close(self) -> None:
        self._kill()
        self._client.stop_channels()
        self._place.close()

    def _connect(self) -> None:
        """Wait for an answer on each channel. One that is published before we have subscribed is lost, so ask again."""
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and self._process.poll() is None:
            self._client.kernel_info()
            self._client.control_channel.send(self._client.session.msg("kernel_info_request"))
            with suppress(queue.Empty):
                self._client.get_shell_msg(timeout=0.5)
                self._client.get_control_msg(timeout=0.5)
                self._client.get_iopub_msg(timeout=0.5)
                return
        self.close()
        raise ToolError("The Python kernel didn't start. Setting sandbox to monty avoids it.")

    def _execute(self, code: str, printed: Printed) -> str | None:
        """Run the code, and say how it failed if it did."""
        self._pause(False)
        request = self._client.execute(code, store_history=False, allow_stdin=False, stop_on_error=False)
        failure = stopped = None
        deadline = time.monotonic() + self._limits.seconds
        next_watch = 0.0
        while True:
            kind, content = self._next_message(request)
            if kind == "status" and content["execution_state"] == "idle":
                self._pause(True)
                self._watch()
                return f"{stopped} Variables are kept." if stopped else failure
            if kind == "error":
                failure = _COLOUR.sub("", "\n".join(content["traceback"])).strip() or content["ename"]
            elif kind == "display_data" and _VALUE in content["data"]:
                self._value = str(content["data"][_VALUE])
            else:
                _transcribe(kind, content, printed)
            now = time.monotonic()
            if now > next_watch:
                self._watch()
                next_watch = now + _WATCH_SECONDS
            if stopped and now > deadline:
                raise InterpreterLostError(stopped)
            if not stopped and (now > deadline or printed.flooded):
                timed_out = f"The code timed out after {self._limits.seconds:g} s."
                stopped = "The code was stopped for printing too much." if printed.flooded else timed_out
                self._client.control_channel.send(self._client.session.msg("interrupt_request"))
                deadline = now + _INTERRUPT_SECONDS

    def _next_message(self, request: str) -> tuple[str, dict[str, Any]]:
        with suppress(queue.Empty):
            message = self._client.get_iopub_msg(timeout=_WATCH_SECONDS)
            if message["parent_header"].get("msg_id") == request:
                return message["msg_type"], message["content"]
        return "", {}

    def _watch(self) -> None:
        """The system's limits count memory by process, and don't count root's processes at all."""
        if self._process.poll() is not None:
            raise InterpreterLostError(f"Python ended with exit status {self._process.returncode}.")
        family = processes.family(self._process)
        if len(family) > self._limits.processes:
            raise InterpreterLostError(f"The code was stopped for running over {self._limits.processes} processes.")
        if processes.memory_used(family) + self._place.memory_used() > self._limits.memory_bytes:
            raise InterpreterLostError("The code ran out of memory.")

    def _pause(self, paused: bool) -> None:
        """Between calls nothing runs, so a thread or process left behind can't outlast the limits."""
        for member in processes.family(self._process)[1:] if self._confined else ():
            with suppress(psutil.Error):
                member.suspend() if paused else member.resume()


def _transcribe(kind: str, content: dict[str, Any], printed: Printed) -> None:
    if kind == "stream":
        printed.write(_COLOUR.sub("", content["text"]))
    elif kind in ("execute_result", "display_data"):
        if "image/png" not in content["data"]:
            printed.write_line(str(content["data"].get("text/plain", "")))
        elif png := _checked_png(content["data"]["image/png"]):
            printed.draw(png)
        else:
            printed.write_line("[A plot was dropped: it is too large, or not a PNG.]")


def _checked_png(encoded: Any) -> str | None:
    """Front ends put this into pages and files, so it must be what it claims."""
    with suppress(ValueError, TypeError):
        if len(encoded) <= _PLOT_CHARACTERS and (data := base64.b64decode(encoded)).startswith(b"\x89PNG\r\n\x1a\n"):
            return base64.b64encode(data).decode()
    return None
