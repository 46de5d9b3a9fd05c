"""Many conversations at once, for the servers. The messages of one session are answered in order."""

import threading
from collections.abc import Callable, Generator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.events import Answered, Event
from memoranda.assistant.frontends.hosting.chat_job import ChatJob, Queued
from memoranda.assistant.frontends.hosting.jobs import Jobs
from memoranda.assistant.frontends.hosting.reflection_queue import Reflections
from memoranda.assistant.frontends.hosting.uploads import Upload
from memoranda.assistant.run.spending import POLL_SECONDS, StoppedError
from memoranda.errors import InputError
from memoranda.memory.journal import new_session_id
from memoranda.memory.memory import Memory
from memoranda.text.clean import storable

RUNS_AT_ONCE = 100
STARTS_AT_ONCE = 2  # more would only take turns with the interpreter, and all finish late
IDLE_CHATS = 16  # each may hold a sandbox with its variables; all else is in the store
SESSION_ID_CHARACTERS = 200

Task = Callable[[Assistant, ChatJob], Generator[Event, None, None]]
_Key = tuple[str, str]  # a project and a session


class _Chat:
    def __init__(self) -> None:
        self.runs: list[ChatJob] = []  # the first is being answered
        self._assistants: dict[str | None, Assistant] = {}  # by user, who must not get another's tools or variables

    def assistant(self, run: ChatJob) -> Assistant:
        """Called on the run's thread, since the first one imports the model's library."""
        known = self._assistants.get(run.user)
        if known and known.session == run.session:
            return known
        if known:  # it went to another session, to resume a research there
            known.close()
        guest = run.user is not None
        made = self._assistants[run.user] = Assistant(
            run.memory, session=run.session, approve=self._approve, offer_full_python=True, guest=guest
        )
        return made

    def close(self) -> None:
        for assistant in self._assistants.values():
            assistant.close()

    def _approve(self, name: str, args: dict[str, Any]) -> bool:
        return self.runs[0].approve(name, args)


class Chats:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._chats: dict[_Key, _Chat] = {}  # the latest last
        self._changed = threading.Condition()
        self._slots = threading.Semaphore(RUNS_AT_ONCE)
        self._starting = threading.Semaphore(STARTS_AT_ONCE)
        self._reflections = Reflections()

    def send(
        self,
        memory: Memory,
        session: str | None,
        message: str,
        *,
        attended: bool = False,
        uploads: Sequence[Upload] = (),
        **options: Any,
    ) -> ChatJob:
        """`options` are those of `Assistant.stream`. The uploads go when the run ends, since its session keeps them."""

        def ask(assistant: Assistant, run: ChatJob) -> Generator[Event, None, None]:
            attach = [upload.path for upload in uploads]
            return assistant.stream(message, attach=attach, stop=run.stop, streaming=attended, **options)

        return self.start(memory, session, ask, attended=attended, uploads=uploads, message=message)

    def start(
        self,
        memory: Memory,
        session: str | None,
        task: Task,
        *,
        attended: bool,
        uploads: Sequence[Upload] = (),
        message: str | None = None,
    ) -> ChatJob:
        """Returns at once. Calls that need approval are denied unless the run is `attended`."""
        if session and len(session) > SESSION_ID_CHARACTERS:
            raise InputError(f"The session's id is over {SESSION_ID_CHARACTERS} characters.")
        run = ChatJob(memory, storable(session or "").strip() or new_session_id(), attended, message)
        key = (memory.project, run.session)
        with self._changed:
            chat = self._chats.get(key) or _Chat()
            self._jobs.start(run, partial(self._conduct, key, chat, run, task, uploads))
            chat.runs.append(run)
            self._chats.pop(key, None)
            self._chats[key] = chat
        return run

    def runs(self) -> list[ChatJob]:
        """Of every project and user. A session's are in order."""
        with self._changed:
            return [run for chat in self._chats.values() for run in chat.runs]

    def close(self, project: str | None = None) -> None:
        """Lets go of what idle chats hold: all of them, or one project's."""
        self._drop_idle(keep=0, project=project)

    def _conduct(self, key: _Key, chat: _Chat, run: ChatJob, task: Task, uploads: Sequence[Upload]) -> None:
        try:
            self._await_turn(chat, run)
            with self._slots:
                events = self._answer(chat, run, task)
            run.end()
        finally:
            for upload in uploads:
                upload.close()
            with self._changed:
                chat.runs.remove(run)
                self._changed.notify_all()
            self._drop_idle(keep=IDLE_CHATS)
        # The rest of the stream is reflection. It needs only the store, so the next message doesn't wait for it.
        self._reflections.add((*key, run.user), events)

    def _await_turn(self, chat: _Chat, run: ChatJob) -> None:
        with self._changed:
            if chat.runs[0] is not run:
                run.publish(Queued())
            while not self._changed.wait_for(lambda: chat.runs[0] is run, POLL_SECONDS):
                if run.stop.is_set():
                    raise StoppedError

    def _answer(self, chat: _Chat, run: ChatJob, task: Task) -> Generator[Event, None, None]:
        """Publishes the events up to Answered, and returns the rest."""
        with self._reflections.held_back(), self._starting:  # up to its first event, a run only computes
            events = task(chat.assistant(run), run)
            first = list(islice(events, 1))
        for event in chain(first, events):
            run.publish(event)
            if isinstance(event, Answered):
                return events
        raise StoppedError

    def _drop_idle(self, keep: int, project: str | None = None) -> None:
        with self._changed:
            idle = [key for key, chat in reversed(self._chats.items()) if not chat.runs and project in (None, key[0])]
            dropped = [self._chats.pop(key) for key in idle[keep:]]
        for chat in dropped:
            chat.close()
