"""The magics of a review: the library, tables, reports, and the checks."""

import threading
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, cast

from IPython.core.magic import Magics, line_cell_magic, line_magic, magics_class, no_var_expand
from IPython.display import display

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.checking.draft import read_draft
from memoranda.assistant.citations.recheck import recheck
from memoranda.assistant.events import Event
from memoranda.assistant.frontends.notebook import cards, listings
from memoranda.assistant.frontends.notebook.connection import MagicError, NotebookConnection, one_line, typed
from memoranda.assistant.frontends.notebook.live import LiveRun
from memoranda.assistant.frontends.notebook.syntax import read_text, read_words, unquoted
from memoranda.assistant.frontends.saving import OutputFiles
from memoranda.assistant.research import stored as stored_reports
from memoranda.assistant.research.events import Plan, ResearchResult
from memoranda.assistant.research.report import Report
from memoranda.assistant.tables import stored as stored_tables
from memoranda.assistant.tables.table import Table
from memoranda.errors import InputError, ModelError


@magics_class
class ResearchMagics(Magics):
    shell: Any

    def __init__(self, shell: Any, connection: NotebookConnection) -> None:
        super().__init__(shell)
        self._connection = connection

    @no_var_expand
    @line_magic
    def library(self, line: str) -> listings.NotebookListing:
        """List the library's documents, or those that match some words."""
        with one_line():
            return listings.of_library(self._connection.memory().library(line.strip()), line.strip())

    @no_var_expand
    @line_cell_magic
    def research(self, line: str, cell: str | None = None) -> Report | None:
        """Write a report with quoted, checked sources, and return it. The same line resumes an unfinished one.

        %research [OPTIONS] TOPIC

        --in KEY_OR_TAG  Draw on these documents alone; repeatable.
        --depth DEPTH    quick, standard or deep.
        --steer          Ask before following the plan.
        --restart        Don't resume.
        -o FILE          Write it to this .md, .html, .docx or .tex file.
        --style NAME     Its citation style.
        --bibtex FILE    Write its references as BibTeX.
        """
        with one_line():
            given = read_text("research", line, cell)
            outputs = OutputFiles.of_report(given.output, given.bibtex).on_disk()
            options: dict[str, Any] = {
                "depth": given.depth,
                "within": given.within or None,
                "resume": not given.restart,
                "style": given.style,
            }
            options["steer"] = _steer if given.steer else None
            found = self._run(lambda assistant, stop: assistant.research(given.text, stop=stop, **options), "report")
            if not (result := cast(ResearchResult | None, found)):
                return None
            outputs.save(report := result.report)
            if result.failure:
                display(report)  # type: ignore[no-untyped-call]
                raise ModelError(result.failure)
        return report

    @no_var_expand
    @line_cell_magic
    def tabulate(self, line: str, cell: str | None = None) -> Table | None:
        """Return a table with a row for each document and a checked quote for each cell.

        %tabulate "COLUMN" ... --in KEY_OR_TAG [-o FILE] [--refresh] [--title TEXT] [--tag NAME]

        In the cell form, each line is a column.
        """
        with one_line():
            columns, given = read_words("tabulate", line, cell)
            outputs = OutputFiles.of_table(given.output).on_disk()
            options: dict[str, Any] = {"within": given.within, "refresh": given.refresh}
            options |= {"title": given.title, "tag": given.tag}
            result = self._run(lambda assistant, stop: assistant.stream_table(columns, stop=stop, **options), "table")
            table: Table | None = result and result.table
            if table:
                outputs.save(table)
        return table

    @no_var_expand
    @line_magic
    def tables(self, line: str) -> Table | listings.NotebookListing:
        """List the stored tables, return one, or correct a cell.

        %tables [ID] [--version N] [-o FILE]
        %tables set ID KEY "COLUMN" "VALUE"
        """
        with one_line():
            words, given = read_words("tables", line)
            memory, outputs = self._connection.memory(), OutputFiles.of_table(given.output).on_disk()
            match words:
                case [] if not (given.output or given.version):
                    return listings.of_stored(stored_tables.tables(memory), "There is no table yet.")
                case ["set", id, key, column, value]:
                    table = stored_tables.set_cell(memory, id, key, column, value)
                case [id] if id != "set":
                    table = stored_tables.open_table(memory, id, given.version)
                case _:
                    raise InputError('Give %tables an id, or: set ID KEY "COLUMN" "VALUE".')
            outputs.save(table)
        return table

    @no_var_expand
    @line_magic
    def reports(self, line: str) -> Report | listings.NotebookListing:
        """List the stored reports, or return one.

        %reports [ID] [--version N] [--changes] [--style NAME] [-o FILE] [--bibtex FILE]
        """
        with one_line():
            given, memory = read_text("reports", line), self._connection.memory()
            outputs = OutputFiles.of_report(given.output, given.bibtex).on_disk()
            if not line.strip():
                return listings.of_stored(stored_reports.reports(memory), "There is no report yet.")
            outputs.save(report := stored_reports.open_report(memory, given.text, given.version, given.style))
            if given.changes:
                return listings.of_changes(stored_reports.report_changes(memory, given.text, given.version))
        return report

    @no_var_expand
    @line_cell_magic
    def revise(self, line: str, cell: str | None = None) -> Report | None:
        """Make a report's next version, show what changed, and return it.

        %revise ID INSTRUCTION [--in KEY_OR_TAG] [--style NAME] [-o FILE] [--bibtex FILE]
        """
        with one_line():
            given = read_text("revise", line, cell)
            if len(words := given.text.split(maxsplit=1)) < 2:
                raise InputError("Give %revise the id of a report, and then what to change.")
            outputs = OutputFiles.of_report(given.output, given.bibtex).on_disk()
            options: dict[str, Any] = {"within": given.within or None, "style": given.style}
            id, instruction = words[0], unquoted(words[1])
            if not (
                result := self._run(lambda assistant, stop: assistant.revise(id, instruction, stop=stop, **options))
            ):
                return None
            outputs.save(report := cast(ResearchResult, result).report)
        display(listings.of_changes(result.changes))  # type: ignore[no-untyped-call]
        return report

    @no_var_expand
    @line_cell_magic
    def check(self, line: str, cell: str | None = None) -> listings.NotebookListing:
        """Return a verdict on each claim of a draft: a file, or the cell's text.

        %check FILE [--in KEY_OR_TAG]
        """
        with one_line():
            given = read_text("check", line)
            if bool(given.text) == bool(cell):
                raise InputError("Give %check a file, or put the draft in a %%check cell.")
            try:
                text = cell or read_draft(Path(given.text).expanduser().read_bytes(), given.text)
            except OSError as error:
                raise InputError(f"Can't read {given.text}: {error.strerror}.") from None
            result = self._run(lambda assistant, stop: assistant.stream_check(text, given.within or None, stop=stop))
        return listings.of_claims(result.claims if result else [])

    @no_var_expand
    @line_magic
    def revisit(self, line: str) -> listings.NotebookListing:
        """Weigh the papers that were added since the last time against the stored findings."""
        with one_line():
            result = self._run(lambda assistant, stop: assistant.stream_revisit(stop=stop))
        return listings.of_revisited(result.revisited if result else [])

    @no_var_expand
    @line_magic
    def recheck(self, line: str) -> listings.NotebookListing:
        """See whether a session's sources still say so. The default is that of this kernel's last run."""
        with one_line():
            memory = self._connection.memory()
            if not (session := line.strip() or self._connection.latest):
                raise InputError("Nothing has run in this kernel yet. Give %recheck the id of a session.")
            return listings.of_rechecks(recheck(memory, session))

    def _run(self, start: Callable[[Assistant, threading.Event], Generator[Event, None, None]], made: str = "") -> Any:
        """The result. If the run is cut short, what it has `made` so far is shown."""
        live = LiveRun(redraws=hasattr(self.shell, "kernel"), shows_answer=False)
        with self._connection.apart() as assistant:
            try:
                self._connection.follow(assistant, lambda stop: start(assistant, stop), live)
            except (KeyboardInterrupt, ModelError) as cause:
                if live.result and made:
                    display(getattr(live.result, made))  # type: ignore[no-untyped-call]
                why = cards.printable(str(cause)) if isinstance(cause, ModelError) else "Interrupted."
                raise MagicError(f"{why} Run the cell again{' to resume' * bool(made)}.") from None
        return live.result


def _steer(plan: Plan) -> list[str] | None:
    reply = typed("Enter accepts the plan, and `no` calls it off. Or give your own questions, with | between: ")
    if not reply or reply.lower() in ("y", "yes"):
        return None
    return [] if reply.lower() in ("n", "no") else [part.strip() for part in reply.split("|") if part.strip()]
