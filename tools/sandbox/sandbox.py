"""Where a conversation's code runs: one interpreter, started at the first call and again after it is lost."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from memoranda.errors import ToolError
from memoranda.settings import Settings
from memoranda.tools.sandbox import bubblewrap
from memoranda.tools.sandbox.decode import from_json
from memoranda.tools.sandbox.exchange import Exchange
from memoranda.tools.sandbox.interpreter import Interpreter, InterpreterLostError, Limits, Printed, UnsupportedError
from memoranda.tools.sandbox.needs import needs_of
from memoranda.tools.tool import FailedWithImages, Output
from memoranda.tools.workspace.attached import named
from memoranda.tools.workspace.workspace import Workspace

_AFRESH = "Python starts afresh: what earlier code defined is gone, but saved files stay."


def sandbox_status(settings: Settings) -> tuple[str, str]:
    """Which is in force, "bubblewrap", "monty", "unconfined" or "unavailable", and a line on what that means."""
    if settings.sandbox == "unconfined":
        return "unconfined", "Code runs as you, with your files and network, after you approve each call."
    monty = "Code runs in Monty, a subset of Python without pandas or plots"
    if settings.sandbox == "monty":
        return "monty", f"{monty}, as the sandbox setting asks."
    if not (problem := bubblewrap.problem()):
        return "bubblewrap", "Code runs in an IPython kernel inside bubblewrap, with no network."
    if settings.sandbox == "bubblewrap":
        return "unavailable", f"No code can run, because {problem}. {bubblewrap.remedy()} Or set sandbox to auto."
    offer = "Code that needs more is shown to you, and runs as you if you approve."
    return "monty", f"{monty}, because {problem}. {offer} {bubblewrap.remedy()}"


class Sandbox:
    def __init__(self, settings: Settings, limits: Limits, workspace: Workspace | None = None) -> None:
        self.name, self._explanation = sandbox_status(settings)
        self.limits = limits
        self.workspace = workspace or Workspace()
        self.variables: dict[str, Any] = {}
        self.lend: Callable[[str], Mapping[str, bytes]] = lambda code: {}  # the library's files that the code names
        self._home = settings.home
        self._sent_files: dict[str, Path] = {}
        self._unsent_variables: set[str] = set()
        self._exchange: Exchange | None = None
        self._interpreter: Interpreter | None = None
        self._mark = 0  # of the shelf: nothing that the code holds is older
        self._was_emptied = False  # by a `forget`, and the model has yet to be told
        self._running = threading.RLock()  # garbage collection may call `close` in the running thread
        # Where the subset only stands in for a sandbox that this machine lacks, approved code gets an interpreter too.
        self.has_full_python = settings.sandbox == "auto" and self.name == "monty"
        unconfined = replace(settings, sandbox="unconfined")
        self._full = Sandbox(unconfined, limits, self.workspace) if self.has_full_python else None
        self._full_names: set[str] = set()  # that were last defined there
        self._unsupported: set[str] = set()  # code that the subset gave up on halfway

    @property
    def files(self) -> dict[str, Path]:
        """The attachments, by their names inside."""
        return self.workspace.attached.paths()

    def add(self, files: Sequence[Path] = (), variables: Mapping[str, Any] | None = None) -> None:
        """Offer more files and variables. They go in at the next call, and the code's own state stays."""
        self._heed_forgetting()
        self.workspace.attached.offer(offered := named(files))
        for name in offered:  # even from the same place, it may be another file by now
            self._sent_files.pop(name, None)
        self.variables.update(variables or {})
        self._unsent_variables.update(variables or {})
        if self._full:
            self._full.add(files, variables)
            self._full_names -= set(variables or {})

    def needs_full_python(self, code: str) -> bool:
        """Whether the subset can't run it, and full Python may."""
        from memoranda.tools.sandbox.monty import lacks

        needs = needs_of(code)
        beyond = code in self._unsupported or needs.reads & self._full_names or lacks(needs.probe)
        return bool(self._full and beyond and not needs.missing)

    def run_in_full_python(self, code: str) -> Output:
        """For code that the owner has approved. It gets a copy of the subset's data that it reads."""
        assert self._full
        needs, copies = needs_of(code), {}
        self._heed_forgetting()
        for name in needs.reads - self._full_names - self.variables.keys():
            with suppress(ToolError):  # a built-in name, or not data
                copies[name] = self.fetch(name)
        self._full.add(variables=copies)
        self._full.lend = self.lend
        self._full_names |= needs.defines
        return self._full.run(code)

    def run(self, code: str) -> Output:
        """What the code printed and drew, and its last expression's value. A failure is a ToolError."""
        printed = Printed(self.limits)
        if self._full_names:
            self._full_names -= needs_of(code).defines
        with self._running:
            try:
                ok = self._call(code, printed)
            except ToolError as error:  # before the code could run
                self._stop()
                printed.write_line(str(error))
                ok = False
            except BaseException:  # such as Ctrl-C: the code may still be running, with nobody to keep its limits
                self._stop()
                raise
        if not ok:
            raise FailedWithImages(printed.text, printed.plots)
        return Output(printed.text or "The code ran and printed nothing.", printed.plots)

    def fetch(self, name: str) -> Any:
        """A copy of one of the code's variables. Only data comes out, as JSON: unpickling would run the code's code."""
        if self._full and name in self._full_names:
            return self._full.fetch(name)
        with self._running:
            try:
                if not name.isidentifier() or not self._interpreter:
                    raise ToolError("no code has defined it")
                return from_json(self._interpreter.fetch(name))
            except BaseException as error:
                if isinstance(error, InterpreterLostError) or not isinstance(error, ToolError):
                    self._stop()
                if isinstance(error, ToolError):
                    raise ToolError(f"Can't hand back {name}: {str(error).rstrip('.')}.") from None
                raise

    def close(self) -> None:
        """Ends a running call too."""
        if self._full:
            self._full.close()
        while not self._running.acquire(timeout=0.05):
            if interpreter := self._interpreter:
                interpreter.abort()
        try:
            self._stop()
        finally:
            self._running.release()

    def _heed_forgetting(self) -> None:
        """A variable may hold forgotten text in any form, so all of them go."""
        shelf = self.workspace.shelf
        with self._running:
            mark = shelf.mark()
            if (self._interpreter or self.variables) and shelf.forgot_since(self._mark):
                self._stop()
                self.variables, self._was_emptied = {}, True
            self._mark = mark

    def _call(self, code: str, printed: Printed) -> bool:
        """Whether all went well. The files that it wrote are kept even if not."""
        interpreter, exchange = self._ready(printed)
        failure = None
        try:
            interpreter.run(exchange.send(code, self._sent_files, printed, self.lend(code)), printed)
        except ToolError as error:
            failure = error
        if lost := isinstance(failure, InterpreterLostError):
            interpreter.abort()
        kept = exchange.collect(printed)
        if lost:
            self._stop()
        if failure:
            printed.write_line(f"{failure} {_AFRESH}" if lost else str(failure))
        if isinstance(failure, UnsupportedError):
            printed.write_line(self._beyond_the_subset(code))
        return kept and not failure

    def _beyond_the_subset(self, code: str) -> str:
        if not self._full:
            return "[This is a subset of Python. Do without that.]"
        if missing := needs_of(code).missing:
            return (
                f"[Not installed: {', '.join(missing)}. For pandas and plots, the user must install memoranda[data].]"
            )
        self._unsupported.add(code)
        return "[This is a subset of Python. Do without that or, if the user can approve full Python, send it again.]"

    def _ready(self, printed: Printed) -> tuple[Interpreter, Exchange]:
        self._heed_forgetting()
        if self._was_emptied:
            self._was_emptied = False
            printed.write_line(f"[The user has had something forgotten. {_AFRESH}]")
        attached = self.files
        if not (self._interpreter and self._exchange):
            self._interpreter = self._start(attached)
            self._exchange = Exchange(self._interpreter.folder, self.workspace)
            self._sent_files, self._unsent_variables = {}, set(self.variables)
        files = {name: path for name, path in attached.items() if self._sent_files.get(name) != path}
        variables = {name: self.variables[name] for name in self._unsent_variables}
        self._sent_files, self._unsent_variables = attached, set()
        for name, path in files.items():
            try:
                self._interpreter.attach(name, path)
            except OSError as error:
                printed.write_line(f"[{name} could not be copied in: {error}]")
        self._interpreter.receive(variables, printed)
        return self._interpreter, self._exchange

    def _start(self, attached: Mapping[str, Path]) -> Interpreter:
        if self.name == "unavailable":
            raise ToolError(self._explanation)
        if self.name == "monty":
            from memoranda.tools.sandbox.monty import MontyInterpreter

            return MontyInterpreter(self.limits)
        from memoranda.tools.sandbox.kernel import Kernel

        return Kernel(attached, self.limits, confined=self.name == "bubblewrap", home=self._home)

    def _stop(self) -> None:
        if interpreter := self._interpreter:
            self._interpreter = self._exchange = None
            interpreter.close()


def open_sandbox(
    settings: Settings,
    files: Sequence[Path] = (),
    variables: Mapping[str, Any] | None = None,
    workspace: Workspace | None = None,
) -> Sandbox:
    sandbox = Sandbox(settings, Limits(), workspace)
    sandbox.add(files, variables)
    return sandbox
