"""Runs the actions of one decision: approved, checked, timed and capped."""

import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from memoranda.assistant.decision import Action, Decision
from memoranda.assistant.events import Acting, Event, Observed, Step, StepStatus
from memoranda.assistant.run.futility import Failures, repeats
from memoranda.assistant.run.provenance import Provenance
from memoranda.assistant.run.spending import Spending, StoppedError
from memoranda.errors import ToolError
from memoranda.memory.types import Turn
from memoranda.text.clean import storable
from memoranda.threads import in_background
from memoranda.tools.tool import FailedWithImages, Output, Picture, Tool

OUTPUT_CHARACTERS = 20_000

Approve = Callable[[str, dict[str, Any]], bool]
_Result = tuple[StepStatus, Output, float]  # with the seconds that it took


@dataclass(frozen=True)
class _Started:
    action: Action
    pending: Future[_Result]
    at: float
    seconds: float  # allowed
    off_the_clock: bool = False


class ToolRunner:
    """The tools of one run, and the steps that they have taken."""

    def __init__(
        self, tools: dict[str, Tool], provenance: Provenance, asked: Turn, spending: Spending, approve: Approve | None
    ) -> None:
        self.tools = dict(tools)  # those that are still on
        self.switched_off: list[str] = []
        self.steps = provenance.steps
        self._sources, self._provenance, self._asked = provenance.sources, provenance, asked
        self._spending = spending
        self._approve = approve
        self._failures = Failures()
        self._running: list[_Started] = []
        self.pictures: list[Picture] = []  # of the last decision's calls

    def fault_in(self, action: Action) -> str | None:
        """What the model got wrong in `action`."""
        if action.name not in self.tools:
            cause = "is switched off" if action.name in self.switched_off else "is an unknown tool"
            return f"{action.name!r} {cause}. The tools are: {', '.join(self.tools)}."
        try:
            self.tools[action.name].check(action.args)
        except ToolError as error:
            return f"{error} If the user didn't give a value that you need, ask them."
        return None

    def act(self, number: int, decision: Decision) -> Generator[Event, None, list[str]]:
        """Adds a step for each action, in their order, even if the run is stopped. Returns notes for the model."""
        first, self.pictures = len(self.steps), []
        sound = [self.fault_in(action) is None for action in decision.actions]
        try:
            yield from self._run_all(number, decision)
        except (StoppedError, KeyboardInterrupt, GeneratorExit) as ending:
            left = [self._abandon(action, number, decision) for action in decision.actions[len(self.steps) - first :]]
            if isinstance(ending, StoppedError):  # after the other two, nobody reads events
                yield from map(Observed, left)
            raise
        tried = [step for step, was_sound in zip(self.steps[first:], sound, strict=True) if was_sound]
        notes = repeats(tried, self.steps[:first])
        for name in self._failures.hopeless(tried):
            del self.tools[name]
            self.switched_off.append(name)
            notes.append(f"{name} keeps failing, and is switched off for this run.")
        return notes

    def source_of(self, step: Step) -> int | None:
        """The number by which the step's output is cited, if it is a source itself."""
        return source.number if step.ok and (source := self._sources.find(f"tool:{step.name}")) else None

    def _run_all(self, number: int, decision: Decision) -> Generator[Event, None, None]:
        for action in decision.actions:
            # A call with side effects sees the effects of all before it, and none after it starts until it ends.
            alone = action.name in self.tools and self.tools[action.name].side_effects
            if alone:
                yield from self._collect(number, decision)
            refusal = self._refusal(action)
            yield Acting(number, action.name, action.args)
            self._running.append(self._start(action, refusal))
            if alone:
                yield from self._collect(number, decision)
        yield from self._collect(number, decision)

    def _refusal(self, action: Action) -> tuple[StepStatus, str] | None:
        self._spending.check()
        if fault := self.fault_in(action):
            return "failed", fault
        tool, approve = self.tools[action.name], self._approve
        if not tool.needs_approval(tool.check(action.args)):
            return None
        if approve is None:
            return "denied", "Denied, and not run: this call needs the user's approval, and there is nobody to ask."
        if not self._spending.off_the_clock(lambda: approve(action.name, action.args | tool.approval_notes)):
            return "denied", "Denied, and not run: the user did not approve this call. Don't try it again."
        return None

    def _start(self, action: Action, refusal: tuple[StepStatus, str] | None) -> _Started:
        self._spending.check()
        seconds = self._spending.working_seconds()
        if refusal or seconds <= 0:
            status, why = refusal or ("not_run", "Not run: the time limit is near.")
            refused: Future[_Result] = Future()
            refused.set_result((status, Output(why), 0))
            return _Started(action, refused, time.monotonic(), 0)
        tool = self.tools[action.name]
        pending = in_background(self._sources.in_turn(tool, partial(self._call, tool, action.args)))
        allowed = tool.timeout if tool.off_the_clock else min(tool.timeout, seconds)
        return _Started(action, pending, time.monotonic(), allowed, tool.off_the_clock)

    def _call(self, tool: Tool, args: dict[str, Any]) -> _Result:
        source = self._sources.meet(f"tool:{tool.name}", tool.name) if tool.cites == "output" else None
        started = time.monotonic()
        try:
            output = tool.run(args)
        except BaseException as error:  # on this thread, whatever ends the call is the tool's doing
            images = error.images if isinstance(error, FailedWithImages) else []
            return "failed", Output(str(error), images), time.monotonic() - started
        if source:
            source.snippets.append(_capped(output.text))
        return "ok", output, time.monotonic() - started

    def _collect(self, number: int, decision: Decision) -> Generator[Event, None, None]:
        while self._running:
            call = self._running[0]
            wait = partial(self._spending.wait_for, call.pending, call.at + call.seconds)
            if call.off_the_clock:
                self._spending.off_the_clock(wait)
            else:
                wait()
            result = self._take("failed", f"Timed out after {call.seconds:.3g} s. It may still be running.")
            yield Observed(self._add(call.action, number, decision, result))

    def _abandon(self, action: Action, number: int, decision: Decision) -> Step:
        if self._running:
            return self._add(action, number, decision, self._take("stopped", "Stopped. It may still be running."))
        return self._add(action, number, decision, ("not_run", Output("Not run: the run was stopped."), 0))

    def _take(self, status: StepStatus, unfinished: str) -> _Result:
        """The result of the oldest running call, as it stands."""
        call = self._running.pop(0)
        return (
            call.pending.result() if call.pending.done() else (status, Output(unfinished), time.monotonic() - call.at)
        )

    def _add(self, action: Action, number: int, decision: Decision, result: _Result) -> Step:
        status, output, seconds = result
        name, args, text, ok = action.name, action.args, _capped(output.text), status == "ok"
        step = Step(number, decision.thought, name, args, text, ok, round(seconds, 3), list(output.images), status)
        self.steps.append(step)
        self.pictures += output.pictures
        if ok and (as_turn := self.tools[name].remembered_as):
            self._provenance.remember(self._asked, as_turn(args, text))
        return step


def _capped(text: str) -> str:
    if (over := len(text) - OUTPUT_CHARACTERS) > 0:
        text = f"{text[:OUTPUT_CHARACTERS]}\n[Output cut: {over:,} more characters.]"
    return storable(text)
