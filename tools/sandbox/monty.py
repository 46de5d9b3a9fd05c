"""Monty: a subset of Python with no way to the network or the user's files. It needs no set-up."""

import re
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import psutil
from pydantic_monty import Monty, MontyError, MontyRuntimeError, MontySyntaxError

from memoranda.errors import ToolError
from memoranda.text.times import local_zone
from memoranda.tools.sandbox.encode import as_json
from memoranda.tools.sandbox.interpreter import WORKSPACE, InterpreterLostError, Limits, Printed, UnsupportedError
from memoranda.tools.sandbox.monty_files import MontyFiles

_FILE_OPERATIONS = 5_000_000  # in a conversation


class MontyInterpreter:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.folder = MontyFiles(limits)
        with ExitStack() as stack:
            pool = stack.enter_context(Monty(min_processes=0, max_processes=1, request_timeout=limits.seconds + 2))
            session = pool.checkout(
                limits={
                    "max_feed_duration_secs": limits.seconds,
                    "max_memory": limits.memory_bytes,
                    "max_suspensions": _FILE_OPERATIONS,
                },
                os_policy={"sleep": "zero", "timezone": _zone()},  # sleep escapes the time limit
            )
            self._session = stack.enter_context(session)
            self._worker = psutil.Process(self._session.worker_pid) if self._session.worker_pid else None
            self._open = stack.pop_all()

    def attach(self, name: str, path: Path) -> None:
        self.folder.attach(name, path)

    def receive(self, variables: Mapping[str, Any], printed: Printed) -> None:
        for name, value in variables.items():
            try:
                self._session.feed_run("pass", inputs={name: _plain_data(value)})
            except (TypeError, RecursionError, MontyError) as error:
                printed.write_line(f"[{name} could not be copied in: {error}]")

    def fetch(self, name: str) -> str:
        try:
            value, is_text = self._session.feed_run(f"{name}, isinstance({name}, str)")
            if isinstance(value, str) and not is_text:  # Monty gives the repr of a function or the like
                raise TypeError("only data can be handed back")
            return as_json(value)
        except (MontyError, TypeError, RecursionError) as error:
            raise ToolError(str(error)) from None

    def run(self, code: str, printed: Printed) -> None:
        def on_print(stream: str, text: str) -> None:
            printed.write(text)
            if printed.flooded:
                raise OSError("too much output")

        self.folder.deadline = time.monotonic() + self._limits.seconds
        try:
            try:
                value = self._session.feed_run(code, print_callback=on_print, os=self.folder, cwd=WORKSPACE)
            finally:
                self.folder.flush()
        except MontyError as error:
            raise self._failure(error, printed) from None
        except OSError as error:
            raise ToolError(f"OSError: {error}") from None
        if value is not None:
            printed.write_line(repr(value))

    def abort(self) -> None:
        if self._worker:
            with suppress(psutil.Error):
                self._worker.kill()

    def close(self) -> None:
        self._open.close()

    def _failure(self, error: MontyError, printed: Printed) -> ToolError:
        if printed.flooded:
            return InterpreterLostError("The code was stopped for printing too much.")
        # A limit stops Monty in mid-operation, after which its heap can't be trusted.
        if isinstance(error.exception(), TimeoutError) or getattr(error, "timed_out", False):
            return InterpreterLostError(f"The code timed out after {self._limits.seconds:g} s.")
        if isinstance(error.exception(), MemoryError):
            return InterpreterLostError("The code ran out of memory.")
        if isinstance(error, MontyRuntimeError | MontySyntaxError):
            return (UnsupportedError if _is_unsupported(error) else ToolError)(error.display())
        return InterpreterLostError(f"Python crashed: {error}.")


def lacks(probe: str) -> bool:
    """Whether Monty lacks any of the syntax, modules or their members in `probe`."""
    with Monty(min_processes=0, max_processes=1, request_timeout=10) as pool, pool.checkout() as session:
        try:
            session.feed_run(probe, print_callback=lambda *_: None)
        except MontyError as error:
            return _is_unsupported(error)
    return False


def _is_unsupported(error: MontyError) -> bool:
    cause = error.exception()
    named = re.match(r"module '.*' has no attribute|Monty does not", str(cause))
    return isinstance(cause, ImportError | NotImplementedError) or named is not None


def _zone() -> Any:
    """Monty knows zones by name. One that has none, such as a POSIX rule, goes in as today's offset."""
    now = datetime.now(local_zone())
    return getattr(now.tzinfo, "key", None) or {"offset_seconds": int((now.utcoffset() or timedelta()).total_seconds())}


def _plain_data(value: Any) -> Any:
    """Only data goes in: Monty would let its code call a function of ours, outside the sandbox."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a DataFrame
        return _plain_data(value.to_dict("records"))
    if hasattr(value, "tolist"):  # a Series, an array or a NumPy number
        return _plain_data(value.tolist())
    if isinstance(value, dict):
        return {_plain_data(key): _plain_data(item) for key, item in value.items()}
    for collection in (list, tuple, set):
        if isinstance(value, collection):
            return collection(map(_plain_data, value))
    if value is None or isinstance(value, str | bytes | int | float | Decimal | date | timedelta):
        return value
    raise TypeError(f"this Python takes only plain data, not a {type(value).__name__}")
