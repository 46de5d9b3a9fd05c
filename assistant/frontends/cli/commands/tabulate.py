"""`tabulate`."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.console.terminal import note, out

if TYPE_CHECKING:
    from memoranda.assistant.events import Result
    from memoranda.assistant.tables.table import Table
    from memoranda.assistant.tables.tabulate import TableResult


def tabulate(
    context: typer.Context,
    columns: Annotated[list[str], typer.Argument(metavar="COLUMN...", help="What to find in each paper, in quotes.")],
    within: Annotated[list[str], typer.Option("--in", metavar="KEY_OR_TAG", help="The papers; repeatable.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the table to this .csv, .md or .xlsx file."),
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask again for cells that memory holds.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,  # it never asks, but scripts pass it to all
    trace: options.Trace = None,
    model: options.ModelName = None,
    context_tokens: options.ContextTokens = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Make a table of papers, with a checked quote for each cell.

    It takes one model call a paper. Cells are remembered, so the same command resumes it, and a new paper or column
    costs only its own calls.
    """
    from memoranda.assistant.frontends.cli.console.run_view import watching
    from memoranda.assistant.frontends.cli.console.stopping import ended_by_signals
    from memoranda.assistant.frontends.saving import OutputFiles

    outputs = OutputFiles.of_table(output).on_disk()
    tables: list[Table] = []

    def deliver(result: "Result") -> None:
        tables.append(table := cast("TableResult", result).table)
        if as_json:
            out.json(table.records())
        elif not output:
            out.markdown(result.answer)
        for line in outputs.save(table):
            note(line)

    with watching(context) as watcher:
        stop = threading.Event()
        events = watcher.assistant.stream_table(columns, within, refresh=refresh, stop=stop)
        with ended_by_signals(events, stop):
            watcher.follow(events, stop, deliver)
    if not (tables and tables[0].complete):
        raise KeyboardInterrupt if stop.is_set() else typer.Exit(1)
