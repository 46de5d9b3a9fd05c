"""The model's `tabulate` tool. The table is made in a session of its own, like any other."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace

from memoranda.assistant.events import Answered
from memoranda.assistant.run.conversation import Conversation, StoredConversation
from memoranda.assistant.run.run import Run
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.tables.table import Row
from memoranda.assistant.tables.tabulate import TableResult, Tabulation
from memoranda.errors import MemorandaError, ToolError
from memoranda.evidence.pager import part_of, position
from memoranda.memory.journal import new_session_id
from memoranda.memory.memory import Memory
from memoranda.tools.arguments import Arguments
from memoranda.tools.tool import Tool, tool

FREE_CALLS = 5  # of one run; more need approval

_SECONDS = 3_600  # each call has a limit of its own


def table_tools(setup: Setup, run: Run) -> Iterator[Tool]:
    if (memory := setup.conversation.memory) and setup.profile.many_tools and run.memories.papers.entries:
        tables = _Tables(setup, run, memory)
        made = tool(tables.tabulate, side_effects=True, timeout=_SECONDS)
        yield replace(
            made, cites="sources", confirm_if=tables.is_costly, approval_notes=tables.cost, off_the_clock=True
        )


@dataclass
class _Tables:
    setup: Setup
    run: Run
    memory: Memory
    cost: Arguments = field(default_factory=dict)  # of the call that is to be approved

    def tabulate(self, columns: list[str], within: list[str] | None = None, part: int = 1) -> str:
        """Put the same questions to each paper, for a quoted answer from every one. It costs a model call a paper.

        Args:
            columns: Short questions, such as "sample size".
            within: Keys or tags. Leave it out for all.
            part: 2, 3... for more.
        """
        conversation = StoredConversation(new_session_id(), self.memory)
        conversation.begin()
        table = self._filled(self._tabulation(columns, within, conversation)).table
        conversation.journal.index()
        start, shown = part_of(table.rows, Row.text, self.run.memories.search_budget - 100, part)
        papers, lines = self.run.memories.papers, [position("papers", start, len(shown), len(table.rows), part)]
        for row, text in shown:
            if entry := papers.entry(row.key):
                lines.append(f"[{papers.source(entry, self.run.provenance.sources).number}] {text}")
        return "\n".join([*lines, *table.warnings[-2:]])

    def is_costly(self, args: Arguments) -> bool:
        try:
            calls = self._tabulation(args["columns"], args.get("within"), self.setup.conversation).calls
        except MemorandaError:  # the call itself will say why
            return False
        self.cost["model_calls"] = calls
        return calls > 0 and calls + sum(usage.requests for usage in self.run.spent_by_tools) > FREE_CALLS

    def _tabulation(self, columns: list[str], within: list[str] | None, conversation: Conversation) -> Tabulation:
        papers = self.run.memories.papers
        keys = papers.allowed(within) if within else papers.within or [entry.key for entry in papers.entries]
        asked_for = self.run.provenance.shown(self.run.asked) if self.run.asked else []
        return Tabulation(replace(self.setup, conversation=conversation), columns, keys, False, asked_for)

    def _filled(self, tabulation: Tabulation) -> TableResult:
        with closing(tabulation.run()) as events:
            for event in events:
                if isinstance(event, Answered) and isinstance(event.result, TableResult):
                    self.run.spent_by_tools.append(event.result.usage)
                    return event.result
                if self.run.is_over:
                    break
        raise ToolError("The table was stopped.")
