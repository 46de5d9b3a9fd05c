"""A run as it happens: what was recalled, each step, approvals, plots and the tokens used."""

import json
import sys
import threading
import time
from base64 import b64decode
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import typer

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.events import (
    Acting,
    Answered,
    Decided,
    Event,
    Notice,
    Observed,
    Recalled,
    Result,
    Text,
    Waiting,
    Withdrawn,
)
from memoranda.assistant.frontends.cli.console.live_answer import LiveAnswer
from memoranda.assistant.frontends.cli.console.progress import Spinner
from memoranda.assistant.frontends.cli.console.stdin import can_ask, confirm
from memoranda.assistant.frontends.cli.console.terminal import err, note, out, warn
from memoranda.assistant.frontends.cli.console.views import (
    brief,
    call,
    count,
    show_claims,
    show_files,
    show_previews,
    show_sources,
    show_step,
)
from memoranda.assistant.frontends.cli.options import open_memory
from memoranda.errors import ModelError
from memoranda.files.copy_out import check_folder, copy_out

_PREVIEWS = 4
_SETTINGS = ("model", "max_steps", "max_seconds", "max_tokens", "context_tokens")


class Watcher:
    """An assistant, with a person looking on."""

    def __init__(self, approve_all: bool, out_folder: Path | None = None, **options: Any) -> None:
        self._out_folder = out_folder
        approve = self._approve_most if approve_all else self._approve if can_ask() else None
        self.assistant = Assistant(approve=approve, offer_full_python=can_ask(), **options)
        self._spinner = Spinner("")
        self._answer: LiveAnswer | None = None
        self._screen = threading.Lock()  # the parts of a research ask for approval from their own threads
        self._plan: list[str] = []
        self._busy = False  # whether progress stands above the answer

    def ask(self, question: str, as_json: bool, **options: Any) -> None:
        """Only a terminal gets the answer as it is written: a pipe couldn't give it back."""
        stop, live = threading.Event(), out.console.is_terminal and not out.console.is_dumb_terminal and not as_json
        self._answer = LiveAnswer() if live else None
        events = self.assistant.stream(question, stop=stop, streaming=live, **options)
        began = datetime.now(UTC)
        try:
            self.follow(events, stop, out.json if as_json else _show_answer)
        except (KeyboardInterrupt, ModelError):
            if written := [file for file in self.assistant.files() if file.at >= began]:
                show_files(err, written)
                self._copy_out()
            raise

    def follow(
        self,
        events: Generator[Event, None, None],
        stop: threading.Event,
        deliver: Callable[[Result], None],
        doing: str = "",
    ) -> None:
        """The result is delivered before reflection runs. Ctrl-C from then on only puts reflection off."""
        spinner, delivered = Spinner(doing or "Recalling"), False
        self._plan, self._busy = [], False
        try:
            with closing(events), ExitStack() as drawn:
                drawn.callback(self._clear_answer)
                while event := self._next(events, spinner):
                    if isinstance(event, Answered):
                        self._clear_answer()
                        self._finish(event.result, deliver)
                        delivered = True
                    else:
                        with self._screen:
                            self._show(event)
                    spinner = self._spinner_after(event, "Remembering" if delivered else doing or "Thinking")
        except KeyboardInterrupt:
            stop.set()
            kept = " What was said and done so far is stored." if self.assistant.memory else ""
            err.text()
            note("The exchange is stored. A later run will summarise it." if delivered else f"Stopped.{kept}")
            if not delivered:
                raise

    @contextmanager
    def prompting(self) -> Iterator[None]:
        """Keeps the screen still, for a question to the user from any thread."""
        with self._screen:
            self._spinner.stop()
            yield

    def _next(self, events: Iterator[Event], spinner: Spinner) -> Event | None:
        with ExitStack() as waiting:
            with self._screen:
                self._spinner = spinner
                waiting.enter_context(self._spinner)
            with redirect_stdout(sys.stderr):  # what a user's tool prints is no part of the result
                return next(events, None)

    def _spinner_after(self, event: Event, doing: str) -> Spinner:
        if self._answer and self._answer.text:
            return Spinner("")
        if isinstance(event, Acting):
            return Spinner(call(event.name, event.args))
        if isinstance(event, Waiting):
            return Spinner(f"Waiting for {event.reason}", time.monotonic() + event.seconds, doing)
        model = self.assistant.model  # only the embedded one is asked: Gemini's notice is given out once
        if isinstance(event, Notice) and model.profile.in_process and event.text == model.preparation():
            return Spinner("")  # a download draws its own bar
        return Spinner(doing)

    def _clear_answer(self) -> None:
        if self._answer:
            self._answer.clear()

    def _show(self, event: Event) -> None:
        if not self._answer:
            self._show_progress(event)
        elif isinstance(event, Text):
            self._answer.add(event.text)
        elif isinstance(event, Withdrawn):
            self._answer.clear()
        else:  # progress goes above the answer
            self._answer.hide()
            self._show_progress(event)
            self._answer.show()

    def _show_progress(self, event: Event) -> None:
        match event:
            case Recalled(hits=[]) | Acting():
                return
            case Recalled(hits=hits, reading=reading):
                err.row((f"Recalled {count(len(hits), 'memory', 'memories')}{f' ({reading})' * bool(reading)}", "dim"))
                if not reading:  # the answer retells that period
                    show_previews(err, [(f"M{number}", hit) for number, hit in enumerate(hits[:_PREVIEWS], 1)])
            case Waiting() if err.console.is_terminal:  # the spinner counts down
                return
            case Notice(text=text, warning=warning):
                (warn if warning else note)(text)
            case Decided(thought=thought, plan=plan):
                if thought.strip():
                    err.row((f"· {brief(thought)}", "dim italic"))
                if plan and plan != self._plan:
                    self._plan = plan
                    for number, item in enumerate(plan, 1):
                        err.row((f"  {number}. {brief(item)}", "dim"))
            case Observed(step=step):
                show_step(err, step)
                for image in step.images:
                    self._save_plot(b64decode(image))
        self._busy = True

    def _finish(self, result: Result, deliver: Callable[[Result], None]) -> None:
        for warning in result.warnings:
            warn(warning)
        spaced = err.console.is_terminal
        if spaced and self._busy:
            err.text()
        deliver(result)
        self._copy_out()
        if spaced:
            err.text()
        usage = result.usage
        cost = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out · {usage.seconds:.1f} s"
        session = f" · session {brief(result.session)}" if self.assistant.memory and result.session else ""
        note((cost if usage.requests else "No tokens used") + session)

    def _copy_out(self) -> None:
        for copied in copy_out(self.assistant.files(), self._out_folder) if self._out_folder else ():
            taken = f", since another file is named {copied.name}" * copied.renamed
            err.whole(("Copied to ", "dim"), str(copied.path), (taken, "dim"))

    def _save_plot(self, png: bytes) -> None:
        try:
            home = self.assistant.settings.home
            folder = home / "plots" if self.assistant.memory else Path(mkdtemp(prefix="memoranda-plot-"))
            folder.mkdir(mode=0o700, exist_ok=True)
            path = folder / f"{sha256(png).hexdigest()[:12]}.png"
            path.write_bytes(png)
        except OSError as error:
            warn(f"Can't save a plot in {error.filename}: {error.strerror}.")
        else:
            err.whole(("  Plot: ", "dim"), str(path))

    def _approve_most(self, name: str, args: dict[str, Any]) -> bool:
        """--yes never lets code out of the sandbox: a page that the model has read could have written it."""
        return "runs_in" not in args or self._approve(name, args)

    def _approve(self, name: str, args: dict[str, Any]) -> bool:
        with self.prompting():
            err.text((name, "bold"), " needs your approval.", lead=("? ", "yellow"))
            for key, value in args.items():
                text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                err.text(_revealed(text), lead=(f"  {_revealed(key)}: ", "cyan"))
            return confirm("  Allow it?")


@contextmanager
def watching(context: typer.Context) -> Iterator[Watcher]:
    """The watcher that the options of `ask`, `chat` or `research` describe."""
    given = context.params
    latest, session, no_memory = given.get("latest"), given.get("session"), given.get("no_memory")
    if sum(map(bool, (latest, session, no_memory))) > 1:
        context.fail("Give only one of --continue, --session and --no-memory.")
    settings = {name: given.get(name) for name in _SETTINGS}
    out_folder = Path(given["out_folder"]) if given.get("out_folder") else None
    if out_folder:
        check_folder(out_folder)
    with ExitStack() as opened:
        if no_memory:
            watcher = Watcher(
                bool(given.get("yes")), out_folder, use_memory=False, trace=given.get("trace"), **settings
            )
        else:
            memory = opened.enter_context(open_memory(given["project"], **settings))
            if latest and (sessions := memory.sessions(limit=1, own=True)):
                session = sessions[0].id
            elif latest:
                note("There is no session to continue, so this is a new one.")
            watcher = Watcher(
                bool(given.get("yes")), out_folder, memory=memory, session=session, trace=given.get("trace")
            )
        opened.enter_context(watcher.assistant)
        yield watcher


def _show_answer(result: Result) -> None:
    out.markdown(result.answer)
    show_sources(result.sources, result.answer)
    show_claims(result.claims)
    show_files(out, result.files)


def _revealed(text: str) -> str:
    """A person must see all that they approve, so what can't be printed is spelt out, not dropped."""
    return "".join(sign if sign.isprintable() or sign == "\n" else ascii(sign)[1:-1] for sign in text)
