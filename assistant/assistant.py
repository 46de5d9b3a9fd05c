"""The assistant: recall, loop, record, reflect."""

import threading
import weakref
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self, cast

from memoranda.assistant.checking.check import check_draft
from memoranda.assistant.checking.revisit import Revisited, RevisitResult, revisit
from memoranda.assistant.citations.recheck import Recheck, recheck
from memoranda.assistant.context.shelf import MemoryShelf
from memoranda.assistant.events import Answered, Event, Notice, Result
from memoranda.assistant.models.protocol import Model
from memoranda.assistant.reflection.reflect import after_answer, in_progress
from memoranda.assistant.research import stored as stored_reports
from memoranda.assistant.research.changes import Change
from memoranda.assistant.research.events import Steer
from memoranda.assistant.research.log import unfinished_session
from memoranda.assistant.research.report import Report
from memoranda.assistant.research.research import Research
from memoranda.assistant.research.revision import Revision
from memoranda.assistant.research.tool import report_tools
from memoranda.assistant.run.ask import ask
from memoranda.assistant.run.attachments import TEXT_VARIABLE, check_attachments
from memoranda.assistant.run.configure import for_guests, judge_for, models_for, settings_for
from memoranda.assistant.run.conversation import Conversation, StoredConversation
from memoranda.assistant.run.run import Run
from memoranda.assistant.run.setup import Setup, chosen_keys
from memoranda.assistant.run.spending import StoppedError
from memoranda.assistant.run.tool_runner import Approve
from memoranda.assistant.tables import stored as stored_tables
from memoranda.assistant.tables.table import Table
from memoranda.assistant.tables.tabulate import TableResult, Tabulation
from memoranda.assistant.tables.tool import table_tools
from memoranda.assistant.workspace import open_workspace
from memoranda.errors import InputError
from memoranda.evidence.claim import Claim
from memoranda.files.file import File
from memoranda.memory.journal import new_session_id
from memoranda.memory.memory import Memory
from memoranda.text.clean import storable
from memoranda.text.times import aware
from memoranda.tools.builtin.search_papers import PaperTools
from memoranda.tools.builtin.toolset import BuiltinTools
from memoranda.tools.mcp.toolset import McpTools
from memoranda.tools.plugins import OwnTools
from memoranda.tools.sandbox.sandbox import open_sandbox
from memoranda.tools.tool import Tool, tool

MAX_QUESTION_CHARACTERS = 50_000

_STAYING = "This session stays on the papers of its report: {}. A new session can go beyond them."


class Assistant:
    """One conversation with a model that has tools and a memory. Use it from one thread at a time.

    Args:
        memory: The memory to use, whose settings carry over. The default is the one in the home folder.
        model: A name as in MEMORANDA_MODEL.
        tools: Your own tools, beside the built-in ones and those in the home's `tools` folder.
        session: The id of a session to continue or to create. The default is a new one.
        use_memory: If false, memory is neither read nor written.
        approve: Called with a tool's name and arguments when a call needs approval. Without it, such calls are denied.
        offer_full_python: `approve` asks a person, so it may be offered code that would run outside the sandbox.
        trace: A file to which each request and reply is added, as JSON lines.
        guest: The person asking doesn't own this machine, so gets none of its files, private hosts or tools.
        **settings: Any setting, such as `max_steps=5`.
    """

    def __init__(
        self,
        memory: Memory | None = None,
        *,
        model: str | Model | None = None,
        tools: Sequence[Tool | Callable[..., Any]] = (),
        session: str | None = None,
        use_memory: bool = True,
        approve: Approve | None = None,
        offer_full_python: bool = False,
        trace: Path | None = None,
        guest: bool = False,
        **settings: Any,
    ) -> None:
        given = {name: value for name, value in settings.items() if value is not None}
        if memory and given.get("project", memory.project) != memory.project:
            raise InputError(f"This memory is of the project {memory.project!r}. Give `project` to Memory instead.")
        settings_in_force = settings_for(memory, given | {"model": model} if isinstance(model, str) else given)
        self.settings, self._guest = for_guests(settings_in_force) if guest else settings_in_force, guest
        self.model, self._summary_model = models_for(self.settings, model, "summary_model" in given, trace)
        self._judges = judge_for(self.settings, self._summary_model, trace)
        self._approve, self._offer_full_python = approve, offer_full_python and approve is not None and not guest

        self._owns_memory = use_memory and memory is None
        if self._owns_memory:
            memory = Memory(
                **{name: value for name, value in given.items() if name != "home"}, folder=self.settings.home
            )
        self.memory = memory if use_memory else None
        own = OwnTools([each if isinstance(each, Tool) else tool(each) for each in tools])
        self._toolsets = [
            BuiltinTools(),
            PaperTools(MemoryShelf(self.memory) if self.memory else None),
            McpTools(),
            own,
        ]
        self._begin(session or new_session_id())

    @property
    def session(self) -> str:
        return self._conversation.session

    def ask(self, question: str, **options: Any) -> Result:
        """The result of `stream`, once the exchange is stored and summarised."""
        options.setdefault("streaming", False)
        return _result(self.stream(question, **options))

    def stream(
        self,
        question: str,
        *,
        attach: Sequence[Path] = (),
        attached_text: str | None = None,
        variables: Mapping[str, Any] | None = None,
        stop: threading.Event | None = None,
        within: Sequence[str] | None = None,
        now: datetime | None = None,
        retry: bool = False,
        streaming: bool = True,
    ) -> Generator[Event, None, None]:
        """The events of one run. Closing it early, or setting `stop`, keeps the question and the steps so far.

        Args:
            question: The user's words.
            attach: Files to read, which stay at hand for the rest of the conversation, and images, sound or video.
            attached_text: Text to treat as a source, never as the user's words.
            variables: Values that the model's code gets a copy of.
            stop: Set it from another thread to end the run without an answer.
            within: Keys or tags of the only library documents to draw on. The web is then out of reach.
            now: The time in the asker's zone, if that isn't this machine's.
            retry: If the session ends with this very question, unanswered, don't store it again.
            streaming: Whether to yield the answer in pieces, as it is written.
        """
        question = _checked(question, "question")
        if within is None and self.memory and not (attach or attached_text):
            within = stored_reports.followed_papers(self.memory, self._conversation.turns(), question)
            yield from [Notice(_STAYING.format(len(within)))] if within else ()
        setup = replace(
            self._setup(stop, within), streaming=streaming, now=now and aware(now), model_tools=_model_tools
        )
        attachments = check_attachments(attach, attached_text, self.model)
        self._sandbox.add(attachments.files, variables)
        if attachments.text:
            self._sandbox.add(variables={TEXT_VARIABLE: attachments.text})
        yield from self._recorded(ask(setup, question, attachments, self._sandbox, retry), stop)

    def research(
        self,
        topic: str,
        *,
        resume: bool = True,
        stop: threading.Event | None = None,
        depth: str = "standard",
        within: Sequence[str] | None = None,
        plan: Sequence[str] | None = None,
        steer: Steer | None = None,
        style: str | None = None,
    ) -> Generator[Event, None, None]:
        """The events of a research. Its answer is a Markdown report, and its result's `report` has other formats.

        Args:
            resume: Go on with an unfinished research on `topic`.
            stop: Set it from another thread to end with the report so far.
            depth: "quick", which makes at most 10 model calls, "standard" or "deep".
            within: Keys or tags of the only library documents to draw on.
            plan: Sub-questions, in place of the model's.
            steer: Called with the plan. It returns the questions to pursue: None accepts, and [] calls it off.
            style: The citation style of the result's `report`, by name or file.
        """
        topic, keys = _checked(topic, "topic"), self._setup(stop, within).within
        if resume and self.memory and (unfinished := unfinished_session(self.memory, topic, keys)):
            self._continue(unfinished)
        setup, chosen = self._setup(stop, keys or None), _listed(within)
        research = Research(setup, topic, resume, depth, plan, steer, chosen=chosen, style=style)
        yield from self._recorded(research.run(), stop, lambda: research.may_reflect)

    def revise(
        self,
        id: str,
        instruction: str,
        *,
        within: Sequence[str] | None = None,
        style: str | None = None,
        stop: threading.Event | None = None,
    ) -> Generator[Event, None, None]:
        """The events of making a report's next version. Its result has the `report` and the `changes`.

        Args:
            within: Keys or tags of the documents to draw on, in place of the report's own.
        """
        setup, instruction = self._setup(stop, within), _checked(instruction, "instruction")
        revision = Revision(setup, id, instruction, chosen=_listed(within), style=style)
        yield from self._recorded(revision.run(), stop, lambda: False)

    def reports(self) -> list[stored_reports.ReportInfo]:
        """The stored reports, latest first."""
        return stored_reports.reports(self._store)

    def report(self, id: str, version: int | None = None, style: str | Path | None = None) -> Report:
        return stored_reports.open_report(self._store, id, version, style)

    def changes(self, id: str, version: int | None = None) -> list[Change]:
        """How a report differs from its version before."""
        return stored_reports.report_changes(self._store, id, version)

    def tables(self) -> list[stored_tables.TableInfo]:
        """The stored tables, latest first."""
        return stored_tables.tables(self._store)

    def table(self, id: str, version: int | None = None) -> Table:
        return stored_tables.open_table(self._store, id, version)

    def set_cell(self, id: str, key: str, column: str, value: str) -> Table:
        """Correct a cell, wherever it shows. Returns the table."""
        return stored_tables.set_cell(self._store, id, key, column, value)

    def tabulate(self, columns: Sequence[str], within: Sequence[str], **options: Any) -> Table:
        """The table of `stream_table`."""
        results = [
            event.result for event in self.stream_table(columns, within, **options) if isinstance(event, Answered)
        ]
        if not results:
            raise StoppedError
        return cast(TableResult, results[0]).table

    def stream_table(
        self,
        columns: Sequence[str],
        within: Sequence[str],
        *,
        refresh: bool = False,
        title: str | None = None,
        tag: str | None = None,
        stop: threading.Event | None = None,
    ) -> Generator[Event, None, None]:
        """The events of an evidence table of the papers with these keys or tags.

        Args:
            refresh: Ask again for the remembered cells, but for those that the user has set or removed.
            tag: For the papers that pass each yes-or-no column.
        """
        tabulation = Tabulation(self._setup(stop), columns, within, refresh, title=title, tag=tag)
        yield from self._recorded(tabulation.run(), stop, lambda: False)

    def check(self, text: str, within: Sequence[str] | None = None, **options: Any) -> list[Claim]:
        """The claims of `stream_check`."""
        return _result(self.stream_check(text, within, **options)).claims

    def stream_check(
        self, text: str, within: Sequence[str] | None = None, *, stop: threading.Event | None = None, keep: bool = True
    ) -> Generator[Event, None, None]:
        """The events of checking a draft in plain text, Markdown or LaTeX against the library.

        Args:
            within: Keys or tags of the only documents to draw on.
            keep: Store the verdicts, so that a sentence isn't judged again while it and its evidence stay the same.
        """
        yield from check_draft(self._setup(stop, within), text, keep)

    def revisit(self, **options: Any) -> list[Revisited]:
        """What `stream_revisit` finds."""
        return cast(RevisitResult, _result(self.stream_revisit(**options))).revisited

    def stream_revisit(self, *, stop: threading.Event | None = None) -> Generator[Event, None, None]:
        """The events of weighing the papers that were added since the last time against the stored findings."""
        yield from revisit(self._setup(stop))

    def recheck(self, session: str | None = None) -> list[Recheck]:
        """Whether the sources of a session, by default this one, still hold what was quoted, or are retracted."""
        if self.memory is None:
            raise InputError("There is nothing to recheck without memory.")
        return recheck(self.memory, session or self.session, local_files=not self._guest)

    def files(self) -> list[File]:
        """All that this session's runs have written."""
        return self._sandbox.workspace.files()

    def variable(self, name: str) -> Any:
        """A copy of a variable of the model's code."""
        return self._sandbox.fetch(name)

    def new_session(self) -> None:
        """Start another conversation, without the attachments and the code's variables of this one."""
        self._continue(new_session_id())

    def close(self) -> None:
        self._conversation.release()
        self._close_sandbox()
        for toolset in self._toolsets:
            toolset.close()
        if self.memory and self._owns_memory:
            self.memory.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _store(self) -> Memory:
        if self.memory is None:
            raise InputError("Tables and reports are kept in memory, which is off.")
        return self.memory

    def _continue(self, session: str) -> None:
        self._conversation.release()
        self._close_sandbox()
        self._begin(session)

    def _begin(self, session: str) -> None:
        self._conversation = StoredConversation(session, self.memory) if self.memory else Conversation(session)
        journal = self._conversation.journal if isinstance(self._conversation, StoredConversation) else None
        self._sandbox = open_sandbox(self.settings, workspace=open_workspace(self.memory, session, journal))
        self._close_sandbox = weakref.finalize(self, self._sandbox.close)

    def _setup(self, stop: threading.Event | None, within: Sequence[str] | None = None) -> Setup:
        """Begins a run."""
        self._conversation.begin()
        lent = self.settings, self.model, self._conversation, self._toolsets, self._approve
        setup = Setup(*lent, stop, self._sandbox.workspace, chosen_keys(self.memory, within), self._guest)
        return replace(setup, offer_full_python=self._offer_full_python, judges=self._judges)

    def _recorded(
        self, events: Iterator[Event], stop: threading.Event | None, reflect: Callable[[], bool] = lambda: True
    ) -> Iterator[Event]:
        """If `reflect` says no at the end, the summary is made without a model."""
        conversation = self._conversation
        with in_progress(conversation.session):
            try:
                yield from conversation.in_turn(events, stop)
            except StoppedError as stopped:
                yield Notice(str(stopped), warning=True)
                return
            if isinstance(conversation, StoredConversation) and reflect():
                yield from after_answer(conversation, self._summary_model, self._judges)
            elif isinstance(conversation, StoredConversation):
                yield from (Notice(warning, warning=True) for warning in conversation.journal.index())
                conversation.journal.summarise(conversation.session)


def _model_tools(setup: Setup, run: Run) -> list[Tool]:
    return [*table_tools(setup, run), *report_tools(setup, run)]


def _listed(within: Sequence[str] | None) -> list[str]:
    return [within] if isinstance(within, str) else list(within or ())


def _result(events: Iterator[Event]) -> Result:
    results = [event.result for event in events if isinstance(event, Answered)]
    if not results:
        raise StoppedError
    return results[0]


def _checked(text: str, what: str) -> str:
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"The {what} is over {MAX_QUESTION_CHARACTERS:,} characters. Attach long text as a file.")
    if not text.strip():
        raise InputError(f"The {what} is empty.")
    return storable(text)
