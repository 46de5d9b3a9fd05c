"""What a run may spend, and the waiting that it can be stopped in."""

import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from dataclasses import replace
from itertools import takewhile
from queue import Empty, SimpleQueue
from typing import Any, cast

from memoranda.assistant.context.step_messages import message_tokens
from memoranda.assistant.events import Event, Notice, Usage, Waiting
from memoranda.assistant.models.protocol import (
    Caution,
    Model,
    Piece,
    Reply,
    Request,
    Restart,
    Update,
    Updates,
    Wait,
    stream_of,
)
from memoranda.errors import MemorandaError, ModelError
from memoranda.text.tokens import count_tokens
from memoranda.threads import Value, in_background

POLL_SECONDS = 0.1

_GRACE = 2  # seconds past the limit, in which a provider can give its own, more exact, error
_RESERVE = 0.15  # of time and tokens, kept for the answer
_TWO_MORE = 2.5  # what a step and then the answer cost, in last requests: each prompt is longer than the one before

Follow = Callable[[Piece | Restart], Iterable[Event]]


class StoppedError(MemorandaError):
    def __init__(self) -> None:
        super().__init__("Stopped before an answer.")


class Spending:
    """Time and tokens, and every request that draws on them. The parallel parts of a research share one."""

    def __init__(self, model: Model, seconds: float, tokens: int, stop: threading.Event | None = None) -> None:
        self._model = model
        self._seconds = seconds
        self._tokens = tokens
        self._stop = stop
        self._halted = threading.Event()
        self._started = time.monotonic()
        self._deadline = self._started + seconds
        self._paused_until = 0.0
        self._cautions: set[str] = set()
        self._usage = Usage()
        self._last_tokens = 0
        self._lock = threading.Lock()

    def generate(self, request: Request) -> Reply:
        """For a caller that can pass no events on."""
        events = self.request(request)
        while True:
            try:
                next(events)
            except StopIteration as end:
                return cast(Reply, end.value)

    def request(self, request: Request, follow: Follow | None = None) -> Generator[Event, None, Reply]:
        """Yields the provider's waits and warnings, and what `follow` makes of each piece of the reply."""
        self.check()
        seconds = max(self.seconds_left(), self._seconds * _RESERVE)
        with closing(self._updates(request, seconds, pieces=follow is not None)) as updates:
            for update in updates:
                if isinstance(update, Reply):
                    yield from (Notice(caution, warning=True) for caution in self._unsaid(update.cautions))
                    return self._counted(request, update)
                if isinstance(update, Wait):
                    text = f"Waiting {update.seconds:.0f} s for {update.reason}."
                    yield Waiting(text, seconds=update.seconds, reason=update.reason)
                elif isinstance(update, Caution):
                    yield from (Notice(caution, warning=True) for caution in self._unsaid([update.text]))
                elif follow:
                    yield from follow(update)
        raise ModelError(f"The reply of {self._model.name} broke off. Try again.")

    def nearly_spent(self) -> str | None:
        """The limit that leaves room for an answer and no more."""
        if self.working_seconds() <= 0:
            return f"the time limit of {self._seconds:g} s (max_seconds)"
        left = self._tokens - self._usage.input_tokens - self._usage.output_tokens
        if left < max(self._tokens * _RESERVE, _TWO_MORE * self._last_tokens):
            return f"the limit of {self._tokens:,} tokens (max_tokens)"
        return None

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def working_seconds(self) -> float:
        return self.seconds_left() - self._seconds * _RESERVE

    def off_the_clock(self, work: Callable[[], Value]) -> Value:
        """For the time that a person takes to decide."""
        before = time.monotonic()
        value = work()
        with self._lock:
            self._deadline += time.monotonic() - before
        return value

    def wait_for(self, pending: Future[Any], until: float) -> bool:
        """Whether `pending` finished before the monotonic time `until`."""
        while not pending.done() and (left := until - time.monotonic()) > 0:
            self.check()
            wait([pending], min(left, POLL_SECONDS))
        return pending.done()

    def check(self) -> None:
        if self._halted.is_set() or (self._stop and self._stop.is_set()):
            raise StoppedError

    def halt(self) -> None:
        """Stops whatever still draws on it."""
        self._halted.set()

    def add(self, usage: Usage) -> None:
        """What a tool has spent through a Spending of its own."""
        with self._lock:
            self._usage.requests += usage.requests
            self._usage.input_tokens += usage.input_tokens
            self._usage.output_tokens += usage.output_tokens

    def usage(self) -> Usage:
        return replace(self._usage, seconds=round(time.monotonic() - self._started, 3))

    def _updates(self, request: Request, seconds: float, pieces: bool) -> Updates:
        """The model works on another thread, so that the time limit and a stop hold whatever it does."""
        abandoned = threading.Event()
        arrived: SimpleQueue[Update | None] = SimpleQueue()

        def work() -> None:
            with closing(stream_of(self._model, replace(request, seconds=seconds, stop=abandoned), pieces)) as updates:
                for update in takewhile(lambda _: not abandoned.is_set(), updates):
                    arrived.put(update)

        until = time.monotonic() + seconds + _GRACE
        pending = in_background(work)
        pending.add_done_callback(lambda _: arrived.put(None))
        try:
            while pending.done() or time.monotonic() < until:
                self.check()
                with suppress(Empty):
                    if (update := arrived.get(timeout=POLL_SECONDS)) is None:
                        return pending.result()
                    if isinstance(update, Wait) and not update.counted:
                        until += update.seconds
                        self._pause(update.seconds)
                    yield update
            limit = f"the time limit of {self._seconds:g} s"
            raise ModelError(f"{self._model.name} gave no whole reply within {limit}. Try again, or raise max_seconds.")
        finally:
            abandoned.set()

    def _pause(self, seconds: float) -> None:
        """Parallel requests wait out one limit together, which counts once."""
        with self._lock:
            start = max(now := time.monotonic(), self._paused_until)
            self._paused_until = max(now + seconds, start)
            self._deadline += self._paused_until - start

    def _unsaid(self, cautions: Sequence[str]) -> list[str]:
        new = [caution for caution in dict.fromkeys(cautions) if caution not in self._cautions]
        self._cautions.update(new)
        return new

    def _counted(self, request: Request, reply: Reply) -> Reply:
        if not reply.input_tokens:  # some servers report no usage, and the limit must hold all the same
            sent = count_tokens(request.system) + sum(map(message_tokens, request.messages))
            reply = replace(reply, input_tokens=sent, output_tokens=count_tokens(reply.text))
        with self._lock:
            self._usage.requests += 1
            self._usage.input_tokens += reply.input_tokens
            self._usage.output_tokens += reply.output_tokens
            self._last_tokens = reply.input_tokens + reply.output_tokens
        return reply
