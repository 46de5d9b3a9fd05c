"""A question as it is stored. Until it has an answer, it keeps what its runs have done and how the last one ended."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memoranda.assistant.events import Step
from memoranda.assistant.run.conversation import Conversation
from memoranda.assistant.run.spending import StoppedError
from memoranda.errors import MemorandaError
from memoranda.memory.journal import ForgottenError
from memoranda.memory.types import Turn

_TOLD_CHARACTERS = 3_000  # of the calls of one question
_OUTCOMES = {
    "ok": "done",
    "failed": "failed",
    "denied": "denied by the user",
    "stopped": "begun, and may have finished",
}


class Question:
    def __init__(self, conversation: Conversation, text: str, stored: Turn | None, **about: Sequence[str]) -> None:
        """`stored` is its turn from an earlier try. `about` is what came with it."""
        self._conversation = conversation
        self._about = {name: value for name, value in about.items() if value}
        self._tried: dict[str, list[Any]] = {}  # the steps of earlier tries, with all that they may repeat
        self._progress: dict[str, Any] = {}
        self.turn = stored or conversation.write(text, "user", mark=None, **self._about)
        if stored and (steps := steps_of(stored)):
            shown: Mapping[str, Any] = stored.checked
            self._tried = {"steps": steps} | {name: shown[name] for name in ("uses", "read", "opened") if name in shown}
        if stored:
            self.keep()

    def with_earlier_tries(self, details: Mapping[str, Any]) -> dict[str, Any]:
        joined = {name: [*earlier, *details.get(name, [])] for name, earlier in self._tried.items()}
        return {
            **details,
            **{name: each if name == "steps" else [*dict.fromkeys(each)] for name, each in joined.items()},
        }

    def keep(self, **progress: Any) -> None:
        self._store(self.with_earlier_tries(progress))

    def answered(self) -> None:
        if self._progress:  # the steps are with the answer now
            with suppress(ForgottenError):
                self._store({})

    def ended(self, cause: BaseException, **progress: Any) -> None:
        if isinstance(cause, StoppedError | KeyboardInterrupt | GeneratorExit | SystemExit):
            ending = {"status": "stopped", "detail": str(StoppedError())}
        else:
            ending = {"status": "failed", "detail": str(cause) if isinstance(cause, MemorandaError) else "An error."}
        with suppress(MemorandaError):  # the store may be the cause, which must not be hidden
            self._store(
                ({} if isinstance(cause, ForgottenError) else self.with_earlier_tries(progress)) | {"ended": ending}
            )

    def _store(self, progress: dict[str, Any]) -> None:
        self._progress = progress
        self._conversation.amend(self.turn, **self._about, **progress)


def unanswered(turns: Sequence[Turn], text: str) -> bool:
    """Whether the last of `turns` asks `text`."""
    return bool(turns) and (turns[-1].role, turns[-1].text) == ("user", text)


def steps_of(turn: Turn) -> list[Step]:
    """An imported turn's details may hold anything."""
    try:
        return TypeAdapter(list[Step]).validate_python(steps) if (steps := turn.checked.get("steps")) else []
    except ValidationError:
        return []


def with_calls_made(turns: Sequence[Turn], again: Turn | None) -> Iterator[Turn]:
    """The conversation for the model, with what was done for each question that got no answer to tell of it."""
    for turn in [*turns, *filter(None, [again])]:
        if turn is not again:
            yield turn
        if turn.role == "user" and (steps := [step for step in steps_of(turn) if step.status in _OUTCOMES]):
            which = "the present task" if turn is again else "that message"
            lead = f"An earlier try at {which} ended without an answer. It already made these calls, which still hold:"
            share = _TOLD_CHARACTERS // (2 * len(steps))
            calls = [
                f"- {step.name}({json.dumps(step.args, ensure_ascii=False)[:share]}): {_OUTCOMES[step.status]}. "
                + step.output[:share]
                for step in steps
            ]
            text = "\n".join([lead, *calls, "A call that changed something need not be made again."])
            yield replace(turn, role="tool", speaker="tool", text=text, details={})
