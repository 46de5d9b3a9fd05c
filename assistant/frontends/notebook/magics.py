"""%ask, %recall, %remember and %files, and the loading of all the magics."""

import sys
import warnings
from datetime import datetime
from typing import Any

from IPython.core.interactiveshell import ExecutionResult
from IPython.core.magic import Magics, line_cell_magic, line_magic, magics_class, no_var_expand
from IPython.display import display
from markdown_it import MarkdownIt

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.events import Result
from memoranda.assistant.frontends.notebook import cards, listings
from memoranda.assistant.frontends.notebook.connection import MagicError, NotebookConnection, one_line
from memoranda.assistant.frontends.notebook.live import LiveRun
from memoranda.assistant.frontends.notebook.research_magics import ResearchMagics
from memoranda.assistant.frontends.notebook.syntax import Given, protect_questions, read_ask, read_recall, whole_text
from memoranda.assistant.frontends.notebook.variables import describe_error, describe_variables, kind_of
from memoranda.assistant.research.report import Report
from memoranda.assistant.tables.table import Table
from memoranda.errors import InputError
from memoranda.files.copy_out import check_folder, copy_out
from memoranda.memory.files.store import Files
from memoranda.memory.time_phrases import read_time
from memoranda.memory.types import Hits

_OFFERED = "# Written by a model. Read it first: here it runs unconfined, on your own variables."


def register(shell: Any) -> None:
    # The model hub's client warns when ipywidgets is missing, although its plain progress bar works.
    warnings.filterwarnings("ignore", message="IProgress not found")
    connection = NotebookConnection()
    magics = MemorandaMagics(shell, connection)
    shell.register_magics(magics, ResearchMagics(shell, connection))
    shell.events.register("post_run_cell", magics.note_error)
    protect_questions(shell.input_transformer_manager)

    html, plain = (shell.display_formatter.formatters[kind] for kind in ("text/html", "text/plain"))
    html.for_type(Result, cards.result_card)
    html.for_type(Hits, cards.hits_card)
    for kind in (Report, Table):
        html.for_type(kind, lambda made: cards.card(made._repr_html_()))
    plain.for_type(Result, lambda result, printer, _: printer.text(cards.result_text(result)))
    plain.for_type(Hits, lambda hits, printer, _: printer.text(cards.hits_text(hits)))


@magics_class
class MemorandaMagics(Magics):
    shell: Any

    def __init__(self, shell: Any, connection: NotebookConnection) -> None:
        super().__init__(shell)
        self._connection = connection
        self._error: BaseException | None = getattr(sys, "last_value", None)
        self._failed_cell: str | None = None

    @no_var_expand
    @line_cell_magic
    def ask(self, line: str, cell: str | None = None) -> None:
        """Ask the assistant. Options come first, and the rest is the question, exactly as typed.

        %ask [OPTIONS] QUESTION

        --with NAME,...  Describe these variables to the model, and give its code a copy.
        --get NAME,...   Set these variables here to what its code leaves in them.
        --in KEY_OR_TAG  Draw on these documents of the library alone; repeatable.
        --attach FILE    Let it read a file, or look at an image.
        --out DIR        Copy the session's files to this folder.
        --error          Show it the last error, and the cell that raised it.
        --code           Put its code in a new cell, unrun.
        -c, --continue   Go on with the latest session, as after a restart.
        --session ID     Go on with that session.
        --new            Start a new session.
        """
        with one_line():
            given = read_ask(line, cell)
            variables = self._variables(given.names)
            described = [describe_variables(variables)] if variables else []
            if given.error:
                described.append(self._last_error())
            if given.out:
                check_folder(given.out)
            assistant = self._connection.conversation(given)
            if not (result := self._run(assistant, given, "\n\n".join(described), variables)):
                return
            if given.code:
                self._offer_code(result)
            for copied in copy_out(assistant.files(), given.out) if given.out else ():
                taken = f", since {copied.name} is taken there" if copied.renamed else ""
                print(cards.printable(f"Copied to {copied.path}{taken}."))
            self._hand_back(assistant, given.wanted)

    @no_var_expand
    @line_cell_magic
    def recall(self, line: str, cell: str | None = None) -> None:
        """Show what memory holds on a topic or a time, or with `--in KEY_OR_TAG` what those documents do."""
        with one_line():
            given, memory = read_recall(line, cell), self._connection.memory()
            # This conversation is never "last time", but any other search should find it.
            counts_sessions = read_time(given.text, datetime.now().astimezone()).sessions
            current = self._connection.session if counts_sessions else None
            hits = memory.recall(given.text, current_session=current, within=given.within or None)
        display(hits)  # type: ignore[no-untyped-call]

    @no_var_expand
    @line_cell_magic
    def remember(self, line: str, cell: str | None = None) -> None:
        """Store a note, exactly as typed."""
        with one_line():
            note = self._connection.memory().add(whole_text(line, cell))
        print(f"Remembered as {note.id}.")

    @no_var_expand
    @line_magic
    def files(self, line: str) -> listings.NotebookListing:
        """List what runs have written, in all sessions or in one."""
        with one_line():
            memory, session = self._connection.memory(), line.strip()
            return listings.of_files(Files(memory).list(memory.session(session).id if session else None))

    def note_error(self, outcome: ExecutionResult | None) -> None:
        """A failure of our own must not replace the error that the user wants to ask about."""
        if outcome and outcome.info and not outcome.success:
            error = outcome.error_before_exec or outcome.error_in_exec
            if not isinstance(error, MagicError):
                self._error, self._failed_cell = error, outcome.info.raw_cell

    def _run(self, assistant: Assistant, given: Given, described: str, variables: dict[str, Any]) -> Result | None:
        question = given.text
        if given.wanted and question:
            question += f"\n\nRun Python code that leaves the result in: {', '.join(given.wanted)}"
        options: dict[str, Any] = {"attach": given.files, "attached_text": described, "variables": variables}
        live = LiveRun(redraws=hasattr(self.shell, "kernel"))
        try:
            self._connection.follow(
                assistant,
                lambda stop: assistant.stream(question, within=given.within or None, stop=stop, **options),
                live,
            )
        except KeyboardInterrupt:
            self._connection.close_assistant()  # ends any code that still runs
            kept = "The answer is" if live.result else "The question and the steps so far are"
            raise MagicError(f"Interrupted. {kept} kept in session {cards.printable(assistant.session)}.") from None
        return live.result

    def _hand_back(self, assistant: Assistant, names: list[str]) -> None:
        """All or none, so that later cells don't meet a mix of old and new."""
        values = {name: assistant.variable(name) for name in names}
        self.shell.push(values)
        for name, value in values.items():
            print(f"{name} is now {kind_of(value)}.")

    def _variables(self, names: list[str]) -> dict[str, Any]:
        if missing := [name for name in names if name not in self.shell.user_ns]:
            raise InputError(f"There is no variable named {missing[0]!r}. Run the cell that defines it.")
        return {name: self.shell.user_ns[name] for name in names}

    def _last_error(self) -> str:
        if self._error is None:
            raise InputError("No cell has raised an error yet, so --error has nothing to show.")
        return describe_error(self._error, self._failed_cell)

    def _offer_code(self, result: Result) -> None:
        """The code in the answer, or else the code that worked on the way to it."""
        fences = [token for token in MarkdownIt().parse(result.answer) if token.type == "fence"]
        written = [fence.content for fence in fences if fence.info.strip().lower() in ("python", "python3", "py", "")]
        ran = [step.args["code"] for step in result.steps if step.name == "execute_python_code" and step.ok]
        if code := "\n\n".join(block.strip("\n") for block in written or ran):
            self.shell.set_next_input(cards.printable(f"{_OFFERED}\n{code}"))
        else:
            print("The model wrote no code, so there is no new cell.")
