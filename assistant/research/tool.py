"""The model's tools for stored reports. A revision is made in a session of its own, like any other."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from memoranda.assistant.events import Answered, Event, Result
from memoranda.assistant.research.changes import changes_in_words
from memoranda.assistant.research.events import ResearchResult
from memoranda.assistant.research.revision import Revision
from memoranda.assistant.research.sentences import as_source, parts_of
from memoranda.assistant.research.stored import ReportInfo, open_report, report_versions, reports
from memoranda.assistant.run.conversation import StoredConversation
from memoranda.assistant.run.run import Run
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.workspace import open_workspace
from memoranda.errors import ToolError
from memoranda.evidence.citation import Citation
from memoranda.evidence.pager import part_of, position
from memoranda.memory.journal import new_session_id
from memoranda.memory.memory import Memory
from memoranda.text.markers import renumber
from memoranda.tools.tool import Tool, tool

SECONDS = 3_600  # each call that it makes has a limit of its own

_MOST_LISTED = 20


def report_tools(setup: Setup, run: Run) -> Iterator[Tool]:
    if (memory := setup.conversation.memory) and setup.profile.many_tools:
        with memory.record.read() as tx:
            if not tx.editions.any("report"):
                return
        tools = _Reports(setup, run, memory)
        yield replace(tool(tools.read_report, side_effects=True), cites="sources", recalls=True)
        yield replace(tool(tools.revise_report, side_effects=True, timeout=SECONDS), cites=None, off_the_clock=True)


def apart(setup: Setup, memory: Memory) -> Setup:
    """For work that a tool does in a new session. No one is there to approve anything."""
    conversation = StoredConversation(new_session_id(), memory)
    conversation.begin()
    workspace = open_workspace(memory, conversation.session, conversation.journal)
    return replace(
        setup, conversation=conversation, workspace=workspace, approve=None, model_tools=None, streaming=False
    )


def finished(events: Iterator[Event], setup: Setup, run: Run) -> Result:
    """The result of work that was begun `apart`, on behalf of `run`."""
    with closing(events) as running:  # type: ignore[type-var]
        for event in running:
            if isinstance(event, Answered):
                run.spent_by_tools.append(event.result.usage)
                if isinstance(setup.conversation, StoredConversation):
                    setup.conversation.journal.index()
                return event.result
            if run.is_over:
                break
    raise ToolError("It was stopped.")


@dataclass
class _Reports:
    setup: Setup
    run: Run
    memory: Memory
    revised: bool = False

    def read_report(self, id: str = "", part: int = 1) -> str:
        """Open a stored report, with its quotes.

        Args:
            id: Leave it out to list the reports.
            part: 2, 3... for more.
        """
        if not id.strip():
            return self._listed()
        self._allow(id)
        report, papers = open_report(self.memory, id), self.run.memories.papers

        def number(source: Citation) -> str:
            entry = papers.entry(source.key)
            return str(papers.source(entry, self.run.provenance.sources).number) if entry else "?"

        numbers = {str(place): number(source) for place, source in enumerate(report.sources, 1)}
        items = [renumber(as_source([each]), numbers.get) for part in parts_of(report.blocks) for each in part.blocks]
        items += [*report.flags, *(f"Out of date. {each}" for each in report.outdated)]
        items += (f"[{numbers[str(at)]}] {each.name}. Quote: {each.quote}" for at, each in enumerate(report.sources, 1))
        start, shown = part_of(items, str, self.run.memories.search_budget - 100, part)
        where = position("paragraphs", start, len(shown), len(items), part)
        return "\n".join([f"Version {report.version} of {report.id}. {where}", *(text for _, text in shown)])

    def revise_report(self, instruction: str, id: str = "") -> str:
        """Make a stored report's next version, when the user asks for a change to it. Never retype a report yourself.

        Args:
            instruction: What the user wants changed, in their words.
            id: Leave it out for this conversation's report, or the only one.
        """
        if self.revised:
            raise ToolError("A report has been revised for this message already. Tell the user what changed.")
        if not instruction.strip():
            raise ToolError("The instruction is empty.")
        self._allow(id := id.strip() or self._meant())
        shown = self.run.provenance.shown(self.run.asked) if self.run.asked else []
        setup = replace(apart(self.setup, self.memory), within=())
        result = finished(Revision(setup, id, instruction, shown=shown).run(), setup, self.run)
        assert isinstance(result, ResearchResult)
        self.revised, report = True, result.report
        self._allow(id)
        lines = [f"It is now version {report.version}. `memoranda reports {report.id} -o FILE` writes it."]
        return "\n".join([*lines, *result.warnings, *changes_in_words(result.changes)])

    def _meant(self) -> str:
        known = self._known()
        own = [turn.checked.get("edition", {}).get("id") for turn in self.setup.conversation.turns()]
        if meant := next((id for id in reversed(own) if any(each.id == id for each in known)), None):
            return str(meant)
        if len(known) != 1:
            raise ToolError(f"Say which report, by its id.\n{self._listed()}")
        return known[0].id

    def _listed(self) -> str:
        known = self._known()[:_MOST_LISTED]
        for each in known:
            self._allow(each.id)
        lines = (f"{each.id}: {each.title} (version {each.version}, {self.setup.asker.day(each.at)})" for each in known)
        return "\n".join(lines) or "No report is stored on these papers."

    def _known(self) -> list[ReportInfo]:
        return [each for each in reports(self.memory) if self._is_allowed(each.id)]

    def _is_allowed(self, id: str) -> bool:
        kept_to = report_versions(self.memory, id)[-1].turn.checked.get("within", ())
        return not self.setup.within or (bool(kept_to) and not {*kept_to}.isdisjoint(self.setup.within))

    def _allow(self, id: str) -> None:
        """And note that the run has read it, so that forgetting the report reaches the answer."""
        if not self._is_allowed(id):
            raise ToolError("That report is not on the documents that the user chose.")
        self.run.provenance.turns.append(report_versions(self.memory, id)[-1].turn)
