"""What an assistant lends to each of its runs."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from memoranda.assistant.context.fencing import Asker
from memoranda.assistant.context.layers import CHARACTERS_A_TOKEN
from memoranda.assistant.dialects.json_mode import Dialect
from memoranda.assistant.dialects.native import NativeDialect
from memoranda.assistant.dialects.small_model import CompactDialect
from memoranda.assistant.events import Event, Notice
from memoranda.assistant.judging.judge import Judge, JudgeModels
from memoranda.assistant.models.protocol import Model, Profile, Reply, Request
from memoranda.assistant.run.conversation import Conversation
from memoranda.assistant.run.spending import Spending
from memoranda.assistant.run.tool_runner import Approve
from memoranda.errors import InputError
from memoranda.memory.memory import Memory
from memoranda.settings import Settings
from memoranda.tools.sandbox.sandbox import Sandbox
from memoranda.tools.sources.excerpts import EXCERPT_CHARACTERS
from memoranda.tools.sources.registry import Sources
from memoranda.tools.tool import Tool
from memoranda.tools.toolset import ToolContext, Toolset
from memoranda.tools.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memoranda.assistant.run.run import Run

_LEAST_JUDGE_SECONDS = 20


@dataclass(frozen=True)
class Setup:
    settings: Settings
    model: Model
    conversation: Conversation
    toolsets: Sequence[Toolset]  # a tool replaces an earlier one of its name
    approve: Approve | None
    stop: threading.Event | None
    workspace: Workspace
    within: Sequence[str] = ()  # keys of the only library documents to draw on
    guest: bool = False
    offer_full_python: bool = False
    streaming: bool = False  # the answer is yielded as it is written
    now: datetime | None = None  # in the asker's zone, if that isn't this machine's
    model_tools: Callable[["Setup", "Run"], Iterable[Tool]] | None = None  # those that call the model themselves
    judges: JudgeModels | None = None  # the model itself, unless others are given

    @property
    def profile(self) -> Profile:
        return self.model.profile

    @property
    def dialect(self) -> type[Dialect]:
        if not self.profile.follows_rules:
            return CompactDialect
        return NativeDialect if self.settings.tool_calling == "native" and not self.profile.in_process else Dialect

    @property
    def context_tokens(self) -> int:
        total = self.dialect.budgets.total
        return self.settings.context_tokens or min(total, self.profile.context_tokens or total)

    @property
    def part_characters(self) -> int:
        """How much of a page or file one call shows."""
        output = self.dialect.budgets.within(self.context_tokens * 2 // 3).output
        return min(output * CHARACTERS_A_TOKEN, EXCERPT_CHARACTERS)

    @property
    def asker(self) -> Asker:
        memory = self.conversation.memory
        return Asker(self.now, memory.record.user if memory else None)

    def lent(self, goal: str, sources: Sources, sandbox: Sandbox) -> ToolContext:
        characters, few = self.part_characters, not self.profile.many_tools
        offer = self.offer_full_python
        return ToolContext(self.settings, goal, sources, sandbox, characters, few, self.within, self.guest, offer)

    def spending(self, runs: int = 1) -> Spending:
        """Starts the clock, with the default time of so many `runs`."""
        seconds = self.settings.max_seconds or self.profile.seconds * runs
        return Spending(self.model, seconds, self.settings.max_tokens, self.stop)

    def judge(self, spending: Spending | None = None) -> Judge:
        """For one answer, row or report. Without `spending`, each request has a run's time to itself."""

        def ask(model: Model, request: Request) -> Generator[Event, None, Reply]:
            """It is counted in `spending`. The time that a judge on this machine takes is off the clock."""
            whole, is_local = spending or self.spending(), model.profile.in_process
            whole.check()
            seconds = model.profile.seconds if is_local else max(whole.seconds_left(), _LEAST_JUDGE_SECONDS)
            own = Spending(model, seconds, self.settings.max_tokens, self.stop)
            try:
                if is_local:
                    return whole.off_the_clock(lambda: own.generate(request))
                return (yield from own.request(request))
            finally:
                whole.add(own.usage())

        return Judge(self.judges or JudgeModels(self.model), ask)

    def prepare_model(self, advise: bool) -> Iterator[Notice]:
        yield from map(Notice, filter(None, [self.profile.advice if advise else None, self.model.preparation()]))
        self.model.prepare()


def chosen_keys(memory: Memory | None, within: Sequence[str] | None) -> tuple[str, ...]:
    """The keys of the documents that have these keys or tags. An unknown name or an empty choice is refused."""
    if within is None:
        return ()
    if memory is None:
        raise InputError("The library is in memory, so its documents can't be chosen while memory is off.")
    return tuple(entry.key for entry in memory.documents.select(within))
