"""`check` and `revisit`."""

import sys
import threading
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.console.stdin import piped_text
from memoranda.assistant.frontends.cli.console.terminal import note, out
from memoranda.assistant.frontends.cli.console.views import count, show_claims
from memoranda.errors import InputError

if TYPE_CHECKING:
    from memoranda.assistant.assistant import Assistant
    from memoranda.assistant.checking.revisit import RevisitResult
    from memoranda.assistant.events import Event, Result
    from memoranda.memory.memory import Memory

_MOST_BYTES = 200_000_000


def check(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="Word, Markdown, LaTeX or PDF. Default: piped input.")
    ] = None,
    within: options.Within = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the draft with comments to this .docx or .html."),
    ] = None,
    trace: options.Trace = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Check each claim of a draft against the library.

    A sentence that cites a work is held to that work, and one that cites none is looked up. Verdicts are kept, so the
    same command resumes, and after an edit only what changed is judged.
    """
    from memoranda.assistant.checking.check import tally
    from memoranda.assistant.checking.commented import FORMATS, with_verdicts
    from memoranda.assistant.checking.draft import read_draft
    from memoranda.assistant.writers.files import check_writable, format_of, write_whole

    if file is None and sys.stdin.isatty():
        context.fail("Name the draft's file, or pipe its text in.")
    if output:
        if format_of(output, FORMATS) is None:
            raise InputError(f"Can't write comments to {output}. End its name with .docx or .html.")
        if file and output.exists() and file.exists() and output.samefile(file):
            raise InputError(f"{output} is the draft itself. Name another file for the copy with comments.")
        check_writable(output)
    data = _read(file) if file and file != Path("-") else None
    text = (piped_text(patient=True) or "") if data is None else read_draft(data, str(file))

    def deliver(result: "Result") -> None:
        if as_json:
            out.json(result.claims)
        else:
            show_claims([claim for claim in result.claims if not output or claim.verdict != "supported"], quotes=True)
        note(f"{tally(result.claims)}.")
        if output:
            format = format_of(output, FORMATS) or ""
            write_whole(output, with_verdicts(text, result.claims, file.name if file else "Draft", format, data or b""))
            note(f"Wrote {output}")

    _follow(context, lambda assistant, stop: assistant.stream_check(text, within, stop=stop), deliver)


def revisit(
    context: typer.Context, trace: options.Trace = None, as_json: options.Json = False, project: options.Project = None
) -> None:
    """Weigh new papers against the stored findings.

    It lists the findings that they contradict or support. A contradicted one carries that caveat from then on.
    """

    def deliver(result: "Result") -> None:
        if as_json:
            out.json(cast("RevisitResult", result).revisited)
        else:
            out.markdown(result.answer)

    _follow(context, lambda assistant, stop: assistant.stream_revisit(stop=stop), deliver)


def hint_at_revisiting(memory: "Memory") -> None:
    from memoranda.memory.journal import Journal

    findings, papers = Journal(memory).to_revisit()
    if findings and papers:
        note(f"`memoranda revisit` weighs {count(len(papers), 'paper')} against {count(len(findings), 'finding')}.")


def _follow(
    context: typer.Context,
    begin: Callable[["Assistant", threading.Event], Generator["Event", None, None]],
    deliver: Callable[["Result"], None],
) -> None:
    from memoranda.assistant.frontends.cli.console.run_view import watching

    with watching(context) as watcher:
        stop = threading.Event()
        watcher.follow(begin(watcher.assistant, stop), stop, deliver, doing="Checking")


def _read(file: Path) -> bytes:
    with file.expanduser().open("rb") as opened:
        if len(data := opened.read(_MOST_BYTES + 1)) > _MOST_BYTES:
            raise InputError(f"{file} is over {_MOST_BYTES // 10**6} MB. Check a chapter at a time.")
    return data
