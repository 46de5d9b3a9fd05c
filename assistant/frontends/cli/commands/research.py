"""`research` and `recheck`."""

import threading
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.commands.ask import OutFolder
from memoranda.assistant.frontends.cli.commands.reports import Bibtex, Output, Style, deliver, outputs_for
from memoranda.assistant.frontends.cli.console.progress import Spinner
from memoranda.assistant.frontends.cli.console.stdin import can_ask
from memoranda.assistant.frontends.cli.console.terminal import note, one_line, out
from memoranda.errors import ModelError

if TYPE_CHECKING:
    from memoranda.assistant.events import Result
    from memoranda.assistant.research.events import ResearchResult

_STATUS_STYLES = {"present": "green", "changed": "red", "unreachable": "yellow"}


def research(
    context: typer.Context,
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="What to research, in quotes.")],
    output: Output = None,
    bibtex: Bibtex = None,
    style: Style = None,
    depth: Annotated[
        Literal["quick", "standard", "deep"], typer.Option(help="How far to go. quick makes at most 10 model calls.")
    ] = "standard",
    within: options.Within = None,
    out_folder: OutFolder = None,
    restart: Annotated[bool, typer.Option("--restart", help="Don't resume an unfinished research.")] = False,
    no_memory: options.NoMemory = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept the plan, and approve every tool call.")] = False,
    trace: options.Trace = None,
    model: options.ModelName = None,
    max_steps: options.MaxSteps = None,
    max_seconds: options.MaxSeconds = None,
    max_tokens: options.MaxTokens = None,
    context_tokens: options.ContextTokens = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Write a report with quoted, checked sources.

    In a terminal, you can amend its plan first. Whatever stops it, it writes the report so far, and the same command
    resumes it.
    """
    from memoranda.assistant.frontends.cli.console.run_view import watching
    from memoranda.assistant.frontends.cli.console.steering import steering
    from memoranda.assistant.frontends.cli.console.stopping import ended_by_signals

    outputs = outputs_for(context, output, bibtex)
    results: list[ResearchResult] = []

    def delivered(result: "Result") -> None:
        results.append(cast("ResearchResult", result))
        deliver(results[0], outputs, output, as_json)

    with watching(context) as watcher:
        stop, steer = threading.Event(), steering(watcher) if can_ask() and not yes else None
        events = watcher.assistant.research(
            topic, resume=not restart, stop=stop, depth=depth, within=within or None, steer=steer, style=style
        )
        with ended_by_signals(events, stop):
            watcher.follow(events, stop, delivered)
    if stop.is_set() and not (results and results[0].report.complete):
        raise KeyboardInterrupt
    if not results:
        raise typer.Exit(1)
    if results[0].failure:
        raise ModelError(results[0].failure)


def recheck(
    session: Annotated[str, typer.Argument(metavar="SESSION", help="The id of a session that cites sources.")],
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """See whether a session's sources still say so.

    Each verified quote is present, changed or unreachable, and its paper may be retracted. Later recall marks a
    finding whose source changed or was retracted.
    """
    from memoranda.assistant.citations.recheck import recheck

    with options.open_memory(project) as memory, Spinner("Reading the sources again"):
        results = recheck(memory, session)
    if as_json:
        out.json(results)
        return
    if not results:
        note("This session has no verified quote from a page or file.")
    width = max((len(result.status) + 2 for result in results), default=0)
    for result in results:
        out.whole(
            (result.status.ljust(width), _STATUS_STYLES[result.status]),
            one_line(f"{result.label}  {result.url}" if result.label else result.url),
        )
        out.text((f"“{one_line(result.quote)}”", "dim"), lead=" " * width)
        if result.retracted or result.removed or result.status == "unreachable":
            out.text((one_line(result.detail), "bold red" if result.retracted else ""), lead=" " * width)
