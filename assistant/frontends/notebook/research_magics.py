"""%library, %research, %tabulate and %recheck."""

import threading
from collections.abc import Callable, Generator
from typing import Any, cast

from IPython.core.magic import Magics, line_cell_magic, line_magic, magics_class, no_var_expand
from IPython.display import display

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.citations.recheck import recheck
from memoranda.assistant.events import Event
from memoranda.assistant.frontends.notebook import cards, listings
from memoranda.assistant.frontends.notebook.connection import MagicError, NotebookConnection, one_line, typed
from memoranda.assistant.frontends.notebook.live import LiveRun
from memoranda.assistant.frontends.notebook.syntax import read_columns, read_research
from memoranda.assistant.frontends.saving import OutputFiles
from memoranda.assistant.research.events import Plan, ResearchResult
from memoranda.assistant.research.report import Report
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
        -o FILE          Write it to this .md, .html or .docx file.
        --bibtex FILE    Write its references as BibTeX.
        """
        with one_line():
            given = read_research(line, cell)
            outputs = OutputFiles.of_report(given.output, given.bibtex).on_disk()
            options: dict[str, Any] = {
                "depth": given.depth,
                "within": given.within or None,
                "resume": not given.restart,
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

        %tabulate "COLUMN" ... --in KEY_OR_TAG [-o FILE] [--refresh]

        In the cell form, each line is a column.
        """
        with one_line():
            columns, given = read_columns(line, cell)
            outputs = OutputFiles.of_table(given.output).on_disk()
            options: dict[str, Any] = {"within": given.within, "refresh": given.refresh}
            result = self._run(lambda assistant, stop: assistant.stream_table(columns, stop=stop, **options), "table")
            table: Table | None = result and result.table
            if table:
                outputs.save(table)
        return table

    @no_var_expand
    @line_magic
    def recheck(self, line: str) -> listings.NotebookListing:
        """See whether a session's sources still say so. The default is that of this kernel's last run."""
        with one_line():
            memory = self._connection.memory()
            if not (session := line.strip() or self._connection.latest):
                raise InputError("Nothing has run in this kernel yet. Give %recheck the id of a session.")
            return listings.of_rechecks(recheck(memory, session))

    def _run(self, start: Callable[[Assistant, threading.Event], Generator[Event, None, None]], made: str) -> Any:
        """The result. If the run is cut short, what it has `made` so far is shown."""
        live = LiveRun(redraws=hasattr(self.shell, "kernel"), shows_answer=False)
        with self._connection.apart() as assistant:
            try:
                self._connection.follow(assistant, lambda stop: start(assistant, stop), live)
            except (KeyboardInterrupt, ModelError) as cause:
                if live.result:
                    display(getattr(live.result, made))  # type: ignore[no-untyped-call]
                why = cards.printable(str(cause)) if isinstance(cause, ModelError) else "Interrupted."
                raise MagicError(f"{why} Run the cell again to resume.") from None
        return live.result


def _steer(plan: Plan) -> list[str] | None:
    reply = typed("Enter accepts the plan, and `no` calls it off. Or give your own questions, with | between: ")
    if not reply or reply.lower() in ("y", "yes"):
        return None
    return [] if reply.lower() in ("n", "no") else [part.strip() for part in reply.split("|") if part.strip()]
