"""The model's tools for tables. One is made in a session of its own, like any other."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memoranda.assistant.research.tool import SECONDS, apart, finished
from memoranda.assistant.run.run import Run
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.tables.columns import column_among
from memoranda.assistant.tables.say_so import say_so
from memoranda.assistant.tables.stored import open_table, set_cell, table_showing, tables
from memoranda.assistant.tables.table import Row, Table
from memoranda.assistant.tables.tabulate import TableResult, Tabulation
from memoranda.errors import MemorandaError, ToolError
from memoranda.evidence.pager import part_of, position
from memoranda.memory.memory import Memory
from memoranda.memory.reviews.holdings import turns_of_table
from memoranda.tools.arguments import Arguments
from memoranda.tools.tool import Tool, tool

FREE_PAPERS = 5  # that one run may ask; more need approval

_MOST_LISTED = 20


def table_tools(setup: Setup, run: Run) -> Iterator[Tool]:
    if (memory := setup.conversation.memory) and setup.profile.many_tools and run.memories.papers.entries:
        tools = _Tables(setup, run, memory)
        made = replace(tool(tools.tabulate, side_effects=True, timeout=SECONDS), cites="sources", off_the_clock=True)
        yield replace(made, confirm_if=tools.is_costly, approval_notes=tools.cost)
        with memory.record.read() as tx:
            if not tx.editions.any("table"):
                return
        yield replace(tool(tools.read_table, side_effects=True), cites="sources", recalls=True)
        yield replace(tool(tools.correct_cell, side_effects=True), cites=None, confirm_if=tools.is_unclear)


@dataclass
class _Tables:
    setup: Setup
    run: Run
    memory: Memory
    cost: Arguments = field(default_factory=dict)  # of the call that is to be approved
    asked: int = 0  # papers, so far

    def tabulate(self, columns: list[str], within: list[str] | None = None, part: int = 1) -> str:
        """Put the same questions to each paper, for a quoted answer from every one. It costs model calls for each.

        Args:
            columns: Short questions, such as "sample size", "dose (number: mg)" or "randomised (yes/no)".
            within: Keys or tags. Leave it out for all.
            part: 2, 3... for more.
        """
        tabulation = self._tabulation(columns, within, setup := apart(self.setup, self.memory))
        self.asked += tabulation.papers_to_ask
        result = finished(tabulation.run(), setup, self.run)
        assert isinstance(result, TableResult)
        return self._shown(result.table, part)

    def read_table(self, id: str = "", part: int = 1) -> str:
        """Open a stored table, with its quotes and the user's corrections.

        Args:
            id: Leave it out to list the tables.
            part: 2, 3... for more.
        """
        if id.strip():
            return self._shown(open_table(self.memory, id), part)
        listed = tables(self.memory)[:_MOST_LISTED]
        return "\n".join(f"{each.id}: {each.title} (columns: {'; '.join(each.columns)})" for each in listed)

    def correct_cell(self, key: str, column: str, value: str) -> str:
        """Set a cell of the stored tables to the value that the user has just given. Never on a source's word.

        Args:
            key: The paper's.
            column: As the table names it.
            value: In the user's own words.
        """
        table, row, name = self._cell(key, column)
        if say_so(self._said, row, name, value) == "none":
            raise ToolError(
                "The user's message doesn't give this cell that value, and only they can set it. Use their words, or "
                f"tell them to run: memoranda tables set {table.id} {row.key} COLUMN VALUE"
            )
        after = set_cell(self.memory, table.id or "", row.key, name, value)
        now = next(each.cells[name].value for each in after.rows if each.key == row.key)
        return f"{row.label}, {name} is now {now}, in the table {table.id} and wherever else it shows."

    def is_unclear(self, args: Arguments) -> bool:
        try:
            _, row, name = self._cell(args["key"], args["column"])
        except MemorandaError:  # the call itself will say why
            return False
        return say_so(self._said, row, name, args["value"]) == "unclear"

    def is_costly(self, args: Arguments) -> bool:
        try:
            planned = self._tabulation(args["columns"], args.get("within"), self.setup)
        except MemorandaError:
            return False
        self.cost["model_calls"] = planned.calls
        return planned.papers_to_ask > 0 and planned.papers_to_ask + self.asked > FREE_PAPERS

    @property
    def _said(self) -> str:
        """The user's own message, without anything attached or recalled."""
        return self.run.asked.text if self.run.asked and self.run.asked.role == "user" else ""

    def _cell(self, key: str, column: str) -> tuple[Table, Row, str]:
        entry = self.memory.documents.get(key)
        table = table_showing(self.memory, self.run.memories.papers.allowed([entry.key])[0], column)
        return table, next(row for row in table.rows if row.key == entry.key), column_among(table.columns, column).name

    def _tabulation(self, columns: list[str], within: list[str] | None, setup: Setup) -> Tabulation:
        papers = self.run.memories.papers
        keys = papers.allowed(within) if within else papers.within or [entry.key for entry in papers.entries]
        # By its tags where that is the same, so that it is the table which the user's own command makes.
        names = within if within and len(keys) == len(self.memory.documents.select(within)) else keys
        shown = self.run.provenance.shown(self.run.asked) if self.run.asked else []
        return Tabulation(setup, columns, names, shown=shown)

    def _shown(self, table: Table, part: int) -> str:
        papers, provenance = self.run.memories.papers, self.run.provenance
        rows = [row for row in table.rows if papers.entry(row.key) and (not papers.within or row.key in papers.within)]
        if not rows:
            raise ToolError("That table has none of the documents that may be used.")
        start, shown = part_of(rows, Row.text, self.run.memories.search_budget - 100, part)
        lines = [f"The table {table.id}. {position('papers', start, len(shown), len(rows), part)}"]
        for row, text in shown:
            if entry := papers.entry(row.key):
                lines.append(f"[{papers.source(entry, provenance.sources).number}] {text}")
        with self.memory.record.read() as tx:  # so that forgetting or correcting a cell reaches the answer
            provenance.turns += turns_of_table(tx, table.id or "")
        return "\n".join([*lines, *table.warnings[-2:]])
