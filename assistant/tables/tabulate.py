"""Fills a table: one call for each paper that lacks a cell, several at once, each stored as it arrives."""

import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from memoranda.assistant.decision import MistakeError
from memoranda.assistant.events import Answered, Event, Notice, Result, Usage, noting_warnings
from memoranda.assistant.research.events import Advanced, State
from memoranda.assistant.research.parallel import Ended, at_once
from memoranda.assistant.research.stored import sum_up
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending, StoppedError
from memoranda.assistant.tables.cells import Cells, Paper, checked_columns, remember, selected
from memoranda.assistant.tables.extraction import Extraction, room_for_paper
from memoranda.assistant.tables.table import Row, Table, doubt
from memoranda.errors import InputError, ModelError
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.types import Turn
from memoranda.text.clean import shortened

AT_ONCE = 16

_FAILURES_IN_A_ROW = 3  # then it is the model, not the paper, and no more are tried
_ADVICE = "Try again, with one column at a time or a stronger model."
_TITLE_CHARACTERS = 100
_NAMES_CHARACTERS = 600
_RUNS = 5  # a call may have to wait behind the others at the provider's pace


@dataclass(frozen=True, kw_only=True)
class Tabulated(Advanced):
    row: Row


@dataclass(frozen=True, kw_only=True)
class TableResult(Result):
    """Its answer is the table as Markdown."""

    table: Table


class Tabulation:
    def __init__(
        self, setup: Setup, columns: Sequence[str], within: Sequence[str], refresh: bool, shown: Sequence[str] = ()
    ) -> None:
        """Refuses what can't be done before anything is stored or asked.

        If a model asks for the table, `shown` has the ids of all that it had read.
        """
        if (memory := setup.conversation.memory) is None:
            raise InputError("A table is made from the library, so it needs memory.")
        self._setup, self._memory, self._refresh, self._shown = setup, memory, refresh, shown
        self._columns = checked_columns(columns)
        self._entries = selected(memory, within)
        self._named = shortened(within if isinstance(within, str) else ", ".join(within), _NAMES_CHARACTERS)
        self._room = room_for_paper(self._columns, setup.context_tokens)
        cells = Cells(memory)
        self._rows = {entry.key: cells.row(entry, self._columns) for entry in self._entries}
        self._spendings: list[Spending] = []
        self._errors: list[ModelError] = []  # since the last success
        self._warnings: list[str] = []

    @property
    def calls(self) -> int:
        return sum(bool(self._wanted(entry)) for entry in self._entries)

    def run(self) -> Generator[Event, None, None]:
        started = time.monotonic()
        try:
            yield from noting_warnings(self._fill(), self._warnings)
        except (StoppedError, KeyboardInterrupt, SystemExit) as interruption:
            yield from self._finish(started)
            if not isinstance(interruption, StoppedError):
                raise
        else:
            if self._errors and all(cell.value is None for row in self._rows.values() for cell in row.cells.values()):
                raise self._errors[0]
            yield from self._finish(started)

    def _fill(self) -> Generator[Event, None, None]:
        waiting = [entry for entry in self._entries if self._wanted(entry)]
        done, total = len(self._rows) - len(waiting), len(self._rows)
        yield Notice(f"Papers: {total}. Already in memory: {done}. Model calls to make: {len(waiting)}.")
        if not waiting:
            return
        request = f"Tabulate {'; '.join(self._columns)} in {self._named}"
        write = partial(self._setup.conversation.write, request, table="request")
        # What a model asked for must not pass for the user's words.
        asked = write("assistant", mark="echo", uses=self._shown) if self._shown else write("user")
        yield from self._setup.prepare_model(advise=True)
        jobs = {entry.key: partial(self._ask, entry, asked) for entry in waiting}
        most = AT_ONCE if self._setup.profile.parallel else 1
        try:
            for event in at_once(jobs, most, lambda: len(self._errors) < _FAILURES_IN_A_ROW):
                if not isinstance(event, Ended):
                    yield event
                    continue
                row = self._rows[event.name]
                yield from self._complaints(event.error)
                done += not event.error
                text = f"{'Failed' if event.error else f'{done} of {total}'}: {row.label}"
                state: State = "failed" if event.error else "done"
                yield Tabulated(text, part=row.key, state=state, done=done, total=total, row=row)
        finally:
            for spending in self._spendings:
                spending.halt()
        summary = f"A table of {'; '.join(self._columns)}, for {done} of {total} papers in {self._named}."
        sum_up(self._setup.conversation, asked, shortened(request, _TITLE_CHARACTERS), summary)

    def _wanted(self, entry: LibraryEntry) -> list[str]:
        return [name for name, cell in self._rows[entry.key].cells.items() if self._refresh or cell.value is None]

    def _ask(self, entry: LibraryEntry, asked: Turn) -> Iterator[Event]:
        self._spendings.append(spending := self._setup.spending(_RUNS))
        paper = Paper.read(self._memory, entry)
        extraction = Extraction(paper, self._wanted(entry), self._room)
        cells = extraction.cells((yield from spending.request(extraction.request())))
        for column, (cell, claim) in cells.items():
            remember(self._setup.conversation, asked, entry, column, cell, claim)
        new = {column: cell for column, (cell, _) in cells.items()}
        self._rows[entry.key] = replace(row := self._rows[entry.key], cells=row.cells | new)

    def _complaints(self, error: BaseException | None) -> Iterator[Notice]:
        if error is None:
            self._errors.clear()
        elif isinstance(error, MistakeError):
            yield Notice(f"A reply can't be used, since {error}. {_ADVICE}", warning=True)
        elif isinstance(error, ModelError | InputError):  # the second, if the paper was forgotten meanwhile
            self._errors += [error] if isinstance(error, ModelError) else []
            yield Notice(str(error), warning=True)
        else:
            raise error

    def _finish(self, started: float) -> Iterator[Event]:
        rows = list(self._rows.values())
        cells = [cell for row in rows for cell in row.cells.values()]
        new = []
        if doubted := sum(doubt(cell) == "unverified" for cell in cells):
            new.append(f"Cells whose quote is missing or not in the paper: {doubted}. They are marked unverified.")
        if open_keys := [row.key for row in rows if any(cell.value is None for cell in row.cells.values())]:
            named = ", ".join(open_keys[:5]) + (f" and {len(open_keys) - 5} more" if open_keys[5:] else "")
            new.append(f"The table is unfinished: cells are missing for {named}. Ask for the same table to resume.")
        yield from (Notice(warning, warning=True) for warning in new)
        table = Table(self._columns, rows, [*self._warnings, *new])
        usage = Usage(seconds=round(time.monotonic() - started, 3))
        for spent in (spending.usage() for spending in self._spendings):
            usage.requests += spent.requests
            usage.input_tokens += spent.input_tokens
            usage.output_tokens += spent.output_tokens
        session = self._setup.conversation.session
        yield Answered(TableResult(table.markdown(), session, [], [], [], table.warnings, usage, table=table))
