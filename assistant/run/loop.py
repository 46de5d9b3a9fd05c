"""Decide, act, observe, until there is an answer or a limit is near."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from memoranda.assistant.context.fencing import shorten
from memoranda.assistant.context.step_messages import Round, StepMessages
from memoranda.assistant.decision import Decision, MistakeError
from memoranda.assistant.dialects.json_mode import Dialect
from memoranda.assistant.events import Decided, Event, Notice, Step
from memoranda.assistant.models.protocol import Reply
from memoranda.assistant.run.draft import Draft
from memoranda.assistant.run.review import Review
from memoranda.assistant.run.spending import Spending
from memoranda.assistant.run.tool_runner import ToolRunner
from memoranda.errors import ModelError, ModelUnreachableError

MISTAKES = 3  # unusable replies in a row that go back to the model
LAST_CALL = "Call no more tools. Give your best final answer now from what you have, and say what is still missing."

_ECHOED_TOKENS = 200  # of an unusable reply


@dataclass
class Loop:
    dialect: Dialect
    runner: ToolRunner
    review: Review
    spending: Spending
    messages: StepMessages
    max_steps: int
    draft: Draft | None = None  # if the answer is shown as it is written
    _mistakes: int = 0  # in a row
    _sent_back: Decision | None = None  # an answer that went back to be mended

    def run(self) -> Generator[Event, None, Decision]:
        number = 1
        while (answer := (yield from self.step(number))) is None:  # the last step always has one
            number += 1
        return answer

    def step(self, number: int) -> Generator[Event, None, Decision | None]:
        """One request, and what follows from its reply. Returns the answer, once there is one."""
        limit = self._limit_at(number)
        try:
            reply = yield from self._ask(last=limit is not None)
            decision = self.dialect.read(reply)
        except ModelError as error:
            return self._sent_back or (yield from self._after_failure(error))
        except MistakeError as mistake:
            return self._sent_back or (yield from self._after_mistake(reply, str(mistake), limit))
        yield Decided(number, decision.thought, decision.plan)
        if limit:
            return (yield from self._at_limit(limit, decision))
        if decision.actions:
            yield from self._act(number, decision, reply)
            return None
        return (yield from self._checked(decision, reply))

    def _limit_at(self, number: int) -> str | None:
        if number == self.max_steps:
            return f"the limit of {self.max_steps} steps (max_steps)"
        return self.spending.nearly_spent()

    def _ask(self, last: bool) -> Generator[Event, None, Reply]:
        messages = self.messages.messages()
        if last:
            messages[-1] = replace(messages[-1], text=f"{messages[-1].text}\n\n{LAST_CALL}")
        tools = [] if last else list(self.runner.tools.values())
        request = self.dialect.request(messages, tools, self.runner.steps)
        try:
            return (yield from self.spending.request(request, self.draft.follow if self.draft else None))
        except ModelError as error:
            yield from self._withdraw("The reply broke off.")
            # A server doesn't say whether its model takes images, except by refusing them.
            late = isinstance(error, ModelUnreachableError) or self.spending.seconds_left() <= 0
            if late or not self.messages.drop_images():
                raise
        return (yield from self._ask(last))

    def _withdraw(self, reason: str) -> Iterator[Event]:
        if self.draft:
            yield from self.draft.withdraw(reason)

    def _act(self, number: int, decision: Decision, reply: Reply) -> Generator[Event, None, None]:
        yield from self._withdraw("That was not the answer yet.")
        runner, first, were_off = self.runner, len(self.runner.steps), len(self.runner.switched_off)
        # Calling a tool that was switched off is futile but well formed: the step limit bounds that.
        faults = [runner.fault_in(action) for action in decision.actions if action.name not in runner.switched_off]
        self._count(faults[0] if len(faults) == len(decision.actions) and all(faults) else None)
        notes = yield from runner.act(number, decision)
        outputs = [(step, runner.source_of(step)) for step in runner.steps[first:]]
        self.messages.add(Round(reply, outputs, notes, pictures=runner.pictures))
        for name in runner.switched_off[were_off:]:
            yield Notice(f"{name} kept failing, and was switched off for this run.", warning=True)

    def _checked(self, decision: Decision, reply: Reply) -> Generator[Event, None, Decision | None]:
        """An answer with a false citation or a failed claim goes back once."""
        if self._sent_back or not (notes := (yield from self.review.objections(decision))):
            return decision
        self._sent_back = decision
        yield from self._withdraw(f"{notes.what} failed its check.")
        yield Notice(f"{notes.what} failed its check. Asking the model to mend it.")
        self.messages.add(Round(reply, notes=notes.lines))
        return None

    def _after_failure(self, error: ModelError) -> Generator[Event, None, Decision]:
        if not self.runner.steps or self.spending.seconds_left() > 0:
            raise error
        return (yield from self._at_limit(self.spending.nearly_spent(), Decision()))

    def _after_mistake(self, reply: Reply, mistake: str, limit: str | None) -> Generator[Event, None, Decision | None]:
        yield from self._withdraw("The reply can't be used.")
        self._count(mistake)
        if limit:
            return (yield from self._at_limit(limit, Decision()))
        yield Notice(f"The model's reply can't be used, since {mistake}. Asking again.")
        note = f"Error: your reply can't be used, since {mistake}. Try again."
        self.messages.add(Round(Reply(shorten(reply.text, _ECHOED_TOKENS)), notes=[note]))
        return None

    def _count(self, mistake: str | None) -> None:
        self._mistakes = self._mistakes + 1 if mistake else 0
        if mistake and self._mistakes > MISTAKES:
            raise ModelError(
                f"The model gave {MISTAKES + 1} unusable replies in a row. The last: {' '.join(mistake.split())} "
                "— try again, or use a stronger model."
            )

    def _at_limit(self, limit: str | None, last: Decision) -> Generator[Event, None, Decision]:
        answered = last.final_answer.strip()
        if not (answered and self._sent_back):  # a mended answer is whole
            yield Notice(f"The run was cut short by {limit}, so the answer may be incomplete.", warning=True)
        return last if answered else self._sent_back or _without_answer(limit, self.runner.steps)


def _without_answer(limit: str | None, steps: Sequence[Step]) -> Decision:
    answer = f"I reached {limit} before I had an answer."
    if last := next((step for step in reversed(steps) if step.ok), None):
        output = "\n".join(f"    {line}" for line in last.output[:1_000].splitlines())
        answer += f" The last result of {last.name} was:\n\n{output}"
    return Decision(final_answer=answer)
