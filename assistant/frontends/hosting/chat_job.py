"""One run for a server, with the questions that it puts to the person who is watching."""

import secrets
import time
from dataclasses import dataclass
from typing import Any, Literal

from memoranda.assistant.events import Answered, Recalled, Result
from memoranda.assistant.frontends.hosting.jobs import Job
from memoranda.assistant.run.spending import POLL_SECONDS
from memoranda.memory.memory import Memory

APPROVAL_SECONDS = 600


@dataclass(frozen=True)
class Started:
    run: str
    session: str
    type: Literal["started"] = "started"


@dataclass(frozen=True)
class Queued:
    """The run waits for an earlier message of its session."""

    type: Literal["queued"] = "queued"


@dataclass(frozen=True)
class Approval:
    """The run waits for a verdict on this call."""

    id: str
    name: str
    args: dict[str, Any]
    type: Literal["approval"] = "approval"


@dataclass(frozen=True)
class Consent:
    """The reply to an Approval. A client that allows every call must not let code out of the sandbox unawares."""

    allow: bool
    full_python: bool = False


@dataclass(frozen=True)
class Steering:
    """A research waits to be told which questions to pursue."""

    id: str
    plan: object
    type: Literal["steering"] = "steering"


@dataclass(frozen=True)
class ApprovalSettled:
    """That wait is over."""

    id: str
    type: Literal["verdict"] = "verdict"


class ChatJob(Job):
    """Its last event is Answered; reflection follows after that, out of sight."""

    def __init__(self, memory: Memory, session: str, attended: bool, message: str | None = None) -> None:
        super().__init__()
        self.memory, self.session = memory, session
        self.unstored = message  # until the session holds it
        self._attended = attended
        self._replies: dict[tuple[type[Approval | Steering], str], Any] = {}  # None while it is awaited
        self.publish(Started(self.id, session))

    @property
    def user(self) -> str | None:
        """None is the owner."""
        return self.memory.record.user

    @property
    def asks(self) -> str | None:
        """The type of an event that still waits for its reply."""
        waiting = (kind for (kind, _), reply in self._replies.copy().items() if reply is None)
        return next((kind.type for kind in waiting), None)

    def publish(self, event: object) -> None:
        if isinstance(event, Recalled):
            self.unstored = None
        super().publish(event)

    async def result(self) -> Result:
        answered = await self.last()
        assert isinstance(answered, Answered)
        return answered.result

    def approve(self, name: str, args: dict[str, Any]) -> bool:
        consent: Consent | None = self._ask(Approval(secrets.token_hex(8), name, args)) if self._attended else None
        return bool(consent and consent.allow and (consent.full_python or "runs_in" not in args))

    def steer(self, plan: object) -> list[str]:
        return list(self._ask(Steering(secrets.token_hex(8), plan)) or ())

    def reply(self, kind: type[Approval | Steering], question: str, reply: object) -> bool:
        """Whether that question was still waiting."""
        waiting = self._replies.get((kind, question), False) is None
        if waiting:
            self._replies[kind, question] = reply
        return waiting

    def _ask(self, question: Approval | Steering) -> Any:
        """None if nobody replies in time."""
        key = (type(question), question.id)
        self._replies[key] = None
        self.publish(question)
        deadline = time.monotonic() + APPROVAL_SECONDS
        while self._replies[key] is None and time.monotonic() < deadline:
            if self.stop.wait(POLL_SECONDS):
                break
        self.publish(ApprovalSettled(question.id))
        return self._replies.pop(key)
