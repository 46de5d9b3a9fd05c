"""What every request to a model's server shares: pacing, retries and a deadline."""

import random
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from memoranda.errors import ModelError
from memoranda.providers.deadline import Deadline
from memoranda.settings import Settings

T = TypeVar("T")

ATTEMPTS = 4
FIRST_BACKOFF = 0.5  # seconds; it doubles with each attempt
LIMITED_ATTEMPTS = 8  # against a rate limit that states its delay
LIMIT_BACKOFFS = (2, 4, 8, 16, 32)  # against one that states none: together they outlast a minute
FREE_SECONDS = 300  # of waiting for a rate limit that one request may keep off the clock
_PATIENCE = 120.0  # seconds, for a caller without a deadline

_next_turn: dict[str, float] = {}  # by service, for the whole process
_turns = threading.Lock()


@dataclass(frozen=True)
class Wait:
    """Nothing happens for `seconds`."""

    seconds: float
    reason: str  # what is waited for, such as "Gemini's rate limit"
    counted: bool = True  # towards the time limit


class TryAgain(Exception):
    """A failure that may pass. `error` is what the caller gets if it doesn't."""

    def __init__(
        self, error: ModelError, stated_delay: float | None = None, *, limited: bool = False, overloaded: bool = False
    ) -> None:
        super().__init__(error)
        self.error = error
        self.stated_delay = stated_delay
        self.limited = limited  # by a rate limit
        self.overloaded = overloaded


def persist(send: Callable[[float], T], service: str, settings: Settings, seconds: float | None) -> T:
    """The result of `send(seconds left)`, by `attempts`."""

    def once(left: float) -> Generator[T, None, None]:
        yield send(left)

    [result] = (each for each in attempts(once, service, settings, seconds) if not isinstance(each, Wait))
    return result


def attempts(
    send: Callable[[float], Generator[T, None, None]],
    service: str,
    settings: Settings,
    seconds: float | None,
    *,
    stop: threading.Event | None = None,
    patient: bool = False,
    outlast: bool = False,
) -> Generator[T | Wait, None, None]:
    """What `send(seconds left)` yields, at the set pace, and anew while it raises TryAgain and time remains.

    A Wait precedes each retry. An attempt that yields nothing for `request_timeout` is cut off.
    If `patient`, the time that a rate limit or the pace takes is added to `seconds`.
    With `outlast`, an overload, which can last minutes, is waited out as a rate limit is.
    """
    end = time.monotonic() + (max(_PATIENCE, settings.request_timeout) if seconds is None else seconds)
    free: float = FREE_SECONDS if patient else 0
    failed = limited = 0

    def waiting(delay: float, reason: str, excused: bool) -> Iterator[Wait]:
        nonlocal end, free
        if excused:
            end, free = end + delay, free - delay
        yield Wait(delay, reason, counted=not excused)
        sleep(delay, stop)

    while True:
        if settings.requests_per_minute:
            longest = max(free, end - time.monotonic())
            if delay := _take_turn(service, 60 / settings.requests_per_minute, longest):
                yield from waiting(delay, "the set pace of requests", delay <= free)
        if stop and stop.is_set():
            raise ModelError(f"The request to {service} was stopped.")
        if (left := end - time.monotonic()) <= 0:
            raise ModelError(f"No time was left to ask {service}. Raise MEMORANDA_MAX_SECONDS.")
        try:
            yield from _within(Deadline(left, settings.request_timeout, stop), send(left))
            return
        except TryAgain as raised:
            failure = raised
        failure.limited |= outlast and failure.overloaded
        failed, limited = failed + (not failure.limited), limited + failure.limited
        pause = _pause(failure, limited if failure.limited else failed)
        excused = pause is not None and failure.limited and pause <= free
        if pause is None or (stop and stop.is_set()) or (not excused and time.monotonic() + pause >= end):
            raise failure.error from None
        awaited = "room at" if failure.overloaded else "the rate limit of" if failure.limited else "another try at"
        yield from waiting(pause, f"{awaited} {service}", excused)


def sleep(seconds: float, stop: threading.Event | None) -> None:
    (stop or threading.Event()).wait(seconds)


def _within(deadline: Deadline, items: Generator[T, None, None]) -> Iterator[T]:
    with deadline, closing(items):
        while True:
            with deadline.applied():  # never across a yield, where it would bind the consumer's own requests
                try:
                    item = next(items)
                except StopIteration:
                    return
            deadline.progress()
            yield item


def _pause(failure: TryAgain, count: int) -> float | None:
    """The seconds to wait after the `count`th failure of this kind, or None to give up."""
    if not failure.limited:
        backoff: float = FIRST_BACKOFF * 2 ** (count - 1) * random.uniform(1, 1.5)
        return (failure.stated_delay or backoff) if count < ATTEMPTS else None
    if failure.stated_delay is None:
        return LIMIT_BACKOFFS[count - 1] if count <= len(LIMIT_BACKOFFS) else None
    # Gemini rounds its delay down, and then states 0 s.
    return (failure.stated_delay or FIRST_BACKOFF * count) if count < LIMITED_ATTEMPTS else None


def _take_turn(service: str, interval: float, longest: float) -> float:
    with _turns:
        now = time.monotonic()
        turn = max(now, _next_turn.get(service, now))
        if turn - now > max(0, longest):
            raise ModelError(
                f"At the set pace, the next request to {service} would pass the time limit. "
                "Raise MEMORANDA_REQUESTS_PER_MINUTE or MEMORANDA_MAX_SECONDS."
            )
        _next_turn[service] = turn + interval
    return turn - now
