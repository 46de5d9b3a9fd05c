"""What a kernel's magics share: the memory, the conversation, and the way that a run is followed."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

from IPython.core.error import StdinNotImplementedError

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.events import Event
from memoranda.assistant.frontends.notebook import cards
from memoranda.assistant.frontends.notebook.live import LiveRun
from memoranda.assistant.frontends.notebook.syntax import Given
from memoranda.errors import MemorandaError
from memoranda.memory.journal import Journal
from memoranda.memory.memory import Memory
from memoranda.settings import load_settings


class MagicError(Exception):
    """Stops the cell, and a "Run All", with one line in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class NotebookConnection:
    """A kernel's questions are one conversation. A research or a table has a session of its own."""

    def __init__(self) -> None:
        self.session: str | None = None  # of the conversation
        self.latest: str | None = None  # of the last run of any kind
        self._memory: Memory | None = None
        self._assistant: Assistant | None = None

    def memory(self) -> Memory:
        """The memory that the settings name now, which `%env` may have changed."""
        settings = load_settings()
        if self._memory is None or self._memory.settings != settings:
            old, self._memory = self._memory, Memory()
            self.close_assistant()
            if old:
                old.close()
                if (old.settings.home, old.project) != (settings.home, settings.project):
                    self.session = self.latest = None
        return self._memory

    def conversation(self, given: Given) -> Assistant:
        memory = self.memory()
        session = None if given.new else given.session or self.session
        if given.latest:
            session = next((latest.id for latest in memory.sessions(limit=1)), None)
        if self._assistant is None or self._assistant.session != session:
            self.close_assistant()
            self._assistant = Assistant(memory, session=session, approve=_approve, offer_full_python=True)
        self.session = self._assistant.session
        return self._assistant

    def apart(self) -> Assistant:
        return Assistant(self.memory(), approve=_approve, offer_full_python=True)

    def close_assistant(self) -> None:
        if self._assistant:
            self._assistant.close()
        self._assistant = None

    def follow(
        self, assistant: Assistant, start: Callable[[threading.Event], Generator[Event, None, None]], live: LiveRun
    ) -> None:
        # Given `stop`, the run waits for the model on another thread, so an interrupt is felt at once.
        stop = threading.Event()
        try:
            with closing(start(stop)) as events:
                for event in events:
                    live.show(event)
        finally:
            stop.set()
            live.end()
            if assistant.memory and Journal(assistant.memory).turns(assistant.session):  # a check writes none
                self.latest = assistant.session


@contextmanager
def one_line() -> Iterator[None]:
    try:
        yield
    except MemorandaError as error:
        raise MagicError(cards.printable(str(error))) from None


def typed(prompt: str) -> str | None:
    """None where nobody can answer, as in a batch run."""
    try:
        return input(prompt).strip()
    except (StdinNotImplementedError, EOFError):
        return None


def _approve(name: str, args: dict[str, Any]) -> bool:
    print(cards.printable(f"The model asks to call {name} with:\n{cards.arguments(args)}"))
    if (reply := typed("Allow it? [y/N] ")) is None:
        print("Denied: there is nobody to ask.")
    return (reply or "").lower() in ("y", "yes")
