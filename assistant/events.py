"""What a run yields as it goes, and its result. Front ends render these and nothing else."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, cast

from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim
from memoranda.files.file import File
from memoranda.memory.types import Hit

StepStatus = Literal["ok", "failed", "denied", "stopped", "not_run"]


@dataclass(frozen=True)
class Step:
    """One tool call and what came of it."""

    number: int  # of the decision; the calls of one decision share it
    thought: str
    name: str
    args: dict[str, Any]
    output: str
    ok: bool
    seconds: float
    images: list[str] = field(default_factory=list)  # plots, as base64 PNG
    status: StepStatus = "ok"


@dataclass
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    requests: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Result:
    answer: str
    session: str
    recalled: list[Hit]  # "M1" is the first
    steps: list[Step]
    sources: list[Citation]
    warnings: list[str]
    usage: Usage
    files: list[File] = field(default_factory=list, kw_only=True)  # that the run wrote
    claims: list[Claim] = field(default_factory=list, kw_only=True)  # each sentence that cites something


@dataclass(frozen=True)
class Recalled:
    session: str
    hits: list[Hit]
    reading: str | None
    type: Literal["recalled"] = "recalled"
    turn: str | None = None  # the id of the stored question


@dataclass(frozen=True)
class Notice:
    """Progress or advice. A warning is also in the result."""

    text: str
    warning: bool = False
    type: Literal["notice"] = "notice"


@dataclass(frozen=True, kw_only=True)
class Waiting(Notice):
    """Sent once, before a provider's wait, for a front end to count down."""

    seconds: float
    reason: str


@dataclass(frozen=True)
class Text:
    """The next piece of the answer, as the model writes it. Its citations are not checked yet."""

    text: str
    type: Literal["text"] = "text"


@dataclass(frozen=True)
class Withdrawn:
    """All the text so far is not the answer after all."""

    reason: str
    type: Literal["withdrawn"] = "withdrawn"


@dataclass(frozen=True)
class Decided:
    number: int
    thought: str
    plan: list[str]
    type: Literal["decided"] = "decided"


@dataclass(frozen=True)
class Acting:
    number: int
    name: str
    args: dict[str, Any]
    type: Literal["acting"] = "acting"


@dataclass(frozen=True)
class Observed:
    step: Step
    type: Literal["observed"] = "observed"


@dataclass(frozen=True)
class Answered:
    """The exchange is stored. Reflection runs when the stream is read past this event."""

    result: Result
    type: Literal["answered"] = "answered"


Event = Recalled | Notice | Text | Withdrawn | Decided | Acting | Observed | Answered
Value = TypeVar("Value")


def watched(events: Generator[Event, None, Value], see: Callable[[Event], None]) -> Generator[Event, None, Value]:
    """Passes `events` on, with their return value, and shows each to `see` first."""
    with closing(events):
        while True:
            try:
                event = next(events)
            except StopIteration as end:
                return cast(Value, end.value)
            see(event)
            yield event


def drained(events: Generator[Event, None, Value]) -> Value:
    """The return value, for a caller that can pass no events on."""
    while True:
        try:
            next(events)
        except StopIteration as end:
            return cast(Value, end.value)


def noting_warnings(events: Generator[Event, None, Value], warnings: list[str]) -> Generator[Event, None, Value]:
    """Passes `events` on, and adds each new warning among them to `warnings`."""

    def note(event: Event) -> None:
        if isinstance(event, Notice) and event.warning and event.text not in warnings:
            warnings.append(event.text)

    return watched(events, note)
