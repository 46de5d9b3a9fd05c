"""Fills a table: each paper that lacks a cell is asked and its row judged, several at once, and stored at once."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from memoranda.assistant.decision import MistakeError
from memoranda.assistant.events import Answered, Event, Notice, Result, Usage, noting_warnings
from memoranda.assistant.research.events import Advanced, State
from memoranda.assistant.research.log import sum_up
from memoranda.assistant.research.parallel import Ended, at_once
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending, StoppedError
from memoranda.assistant.tables.cells import Cells, Filling, Paper, answered, remember
from memoranda.assistant.tables.columns import Column, checked_columns
from memoranda.assistant.tables.extraction import Extraction, room_for_paper
from memoranda.assistant.tables.screening import screen
from memoranda.assistant.tables.stored import laid_out, selected
from memoranda.assistant.tables.table import NOT_STATED, Row, Table, doubt
from memoranda.errors import InputError, ModelError
from memoranda.evidence.claim import FAILED
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.reviews.versions import title_for
from memoranda.memory.types import Turn
from memoranda.text.clean import shortened

AT_ONCE = 16

_FAILURES_IN_A_ROW = 3  # then it is the model, not the paper, and no more are tried
_ADVICE = "Try again, with one column at a time or a stronger model."
_TITLE_CHARACTERS = 100
_NAMES_CHARACTERS = 600
_PASSAGES_FOUND = 3  # by recall, for each column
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
        self,
        setup: Setup,
        columns: Sequence[str],
        within: Sequence[str],
        refresh: bool = False,
        *,
        title: str | None = None,
        tag: str | None = None,
        shown: Sequence[str] = (),
    ) -> None:
        """Refuses what can't be done before anything is stored or asked.

        If a model asks for the table, `shown` has the ids of all that it had read.
        """
        if (memory := setup.conversation.memory) is None:
            raise InputError("A table is made from the library, so it needs memory.")
        self._setup, self._memory, self._refresh, self._shown = setup, memory, refresh, shown
        self._columns = checked_columns(columns)
        self._entries = selected(memory, within)
        self._layout, self._id, self._version, self._is_new = laid_out(memory, self._columns, within, title, tag)
        self._room = room_for_paper(self._columns, setup.context_tokens)
        if (most := setup.profile.paper_tokens) and not setup.settings.context_tokens:
            self._room = min(self._room, most * (len(self._columns) + 1))
        cells = Cells(memory)
        self._rows = {entry.key: cells.row(entry, self._columns) for entry in self._entries}
        self._spendings: list[Spending] = []
        self._errors: list[ModelError] = []  # since the last success
        self._unjudged = ""  # why a judge couldn't be asked
        self._warnings: list[str] = []

    @property
    def papers_to_ask(self) -> int:
        return sum(bool(self._wanted(entry)) for entry in self._entries)

    @property
    def calls(self) -> int:
        """With the judge's, and without a second try at cells that fail."""
        judge = self._setup.judge()
        return sum(1 + judge.calls_for(len(wanted)) for wanted in map(self._wanted, self._entries) if wanted)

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
        again = " That includes their checks. A row that fails its check is asked once more." * bool(waiting)
        yield Notice(f"Papers: {total}. Already in memory: {done}. Model calls to make: {self.calls}.{again}")
        if not waiting and not self._is_new:
            return
        asked = self._write_request()
        if not waiting:
            return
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
        sum_up(self._setup.conversation, asked, shortened(asked.text, _TITLE_CHARACTERS), summary)

    @property
    def _named(self) -> str:
        return shortened(", ".join(self._layout.within), _NAMES_CHARACTERS)

    def _write_request(self) -> Turn:
        """It is the table's next version, unless it only resumes the last."""
        layout, request = self._layout, f"Tabulate {'; '.join(self._columns)} in {self._named}"
        request += f", as “{layout.title}”" * (layout.title != title_for(layout.columns, layout.within))
        self._version += self._is_new or self._refresh
        edition = {"id": self._id, "version": self._version}
        write = partial(self._setup.conversation.write, request, table="request", edition=edition, layout=layout)
        # What a model asked for must not pass for the user's words.
        return write("assistant", mark="echo", uses=self._shown) if self._shown else write("user")

    def _wanted(self, entry: LibraryEntry) -> list[str]:
        cells = self._rows[entry.key].cells.items()
        return [name for name, cell in cells if cell.by != "user" and (self._refresh or cell.value is None)]

    def _ask(self, entry: LibraryEntry, asked: Turn) -> Iterator[Event]:
        self._spendings.append(spending := self._setup.spending(_RUNS))
        wanted, judge, small = self._wanted(entry), self._setup.judge(spending), not self._setup.profile.follows_rules
        paper = Paper.read(self._memory, entry)
        extraction = Extraction(paper, wanted, self._room, partial(self._found, entry), small=small)

        def filled(columns: list[str], failed: dict[str, Filling]) -> Generator[Event, None, dict[str, Filling]]:
            reply = yield from spending.request(extraction.request(columns, failed))
            found = extraction.fillings(reply, columns)
            stated = [name for name, each in found.items() if each.value != NOT_STATED]
            claims = yield from judge.judged([found[name].claim for name in stated])
            return found | {name: replace(found[name], claim=claim) for name, claim in zip(stated, claims, strict=True)}

        fillings = yield from filled(wanted, {})
        if failed := {name: each for name, each in fillings.items() if each.claim.failed}:
            with suppress(MistakeError, ModelError):  # the first values stay, with their marks
                mended = yield from filled(list(failed), failed)
                # One that the judge failed doesn't pass by the judge's falling silent.
                fillings |= {name: each for name, each in mended.items() if not each.repeats(failed[name])}
        self._unjudged = judge.failure or self._unjudged
        turns = {name: remember(self._setup.conversation, asked, entry, name, each) for name, each in fillings.items()}
        new = {name: answered(turn, Column.named(name)) for name, turn in turns.items()}
        self._rows[entry.key] = replace(row := self._rows[entry.key], cells=row.cells | new)

    def _found(self, entry: LibraryEntry, question: str) -> list[str]:
        hits = self._memory.recall(question, self._room, within=[entry.key], limit=_PASSAGES_FOUND)
        return [hit.text for hit in hits if hit.session == entry.session]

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
        held = Cells(self._memory)  # the user may have set or pinned a cell meanwhile
        rows = [held.row(entry, self._columns) for entry in self._entries]
        cells = [cell for row in rows for cell in row.cells.values()]
        new = []
        if doubted := sum(doubt(cell) == "unverified" for cell in cells):
            new.append(f"Cells whose quote is missing or not in the paper: {doubted}. They are marked unverified.")
        if failed := sum(doubt(cell) in FAILED for cell in cells):
            new.append(f"Cells that their quotes don't bear out: {failed}. They are marked, and are no findings.")
        if open_keys := [row.key for row in rows if any(cell.value is None for cell in row.cells.values())]:
            named = ", ".join(open_keys[:5]) + (f" and {len(open_keys) - 5} more" if open_keys[5:] else "")
            new.append(f"The table is unfinished: cells are missing for {named}. Ask for the same table to resume.")
        yield from (Notice(warning, warning=True) for warning in new)
        if self._unjudged:
            yield Notice(f"Some cells are unchecked, since {self._unjudged}.")
        table = Table(self._columns, rows, [*self._warnings, *new], self._id, self._layout.title, self._version)
        if self._layout.tag:
            yield Notice(screen(self._memory, table, self._layout.tag))
        usage = Usage(seconds=round(time.monotonic() - started, 3))
        for spent in (spending.usage() for spending in self._spendings):
            usage.requests += spent.requests
            usage.input_tokens += spent.input_tokens
            usage.output_tokens += spent.output_tokens
        session = self._setup.conversation.session
        yield Answered(TableResult(table.markdown(), session, [], [], [], table.warnings, usage, table=table))
