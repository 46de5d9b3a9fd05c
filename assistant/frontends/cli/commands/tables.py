"""`tabulate`, `tables` and `tables set`."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.commands.reports import Version
from memoranda.assistant.frontends.cli.console.terminal import note, one_line, out
from memoranda.assistant.frontends.cli.console.views import count, when
from memoranda.assistant.frontends.cli.groups import ListsByDefault

if TYPE_CHECKING:
    from memoranda.assistant.events import Result
    from memoranda.assistant.frontends.saving import OutputFiles
    from memoranda.assistant.tables.table import Table
    from memoranda.assistant.tables.tabulate import TableResult

Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the table to this .csv, .md or .xlsx file.")
]

app = typer.Typer(
    cls=ListsByDefault, help="List, show and correct stored tables.\n\n`tables [ID]` is short for `tables list`."
)


def tabulate(
    context: typer.Context,
    columns: Annotated[list[str], typer.Argument(metavar="COLUMN...", help="What to find in each paper, in quotes.")],
    within: Annotated[list[str], typer.Option("--in", metavar="KEY_OR_TAG", help="The papers; repeatable.")],
    output: Output = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="What to call the table.")] = None,
    tag: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give this tag to the papers that pass each yes-or-no column.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask again for all but your own cells.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,  # it never asks, but scripts pass it to all
    trace: options.Trace = None,
    model: options.ModelName = None,
    context_tokens: options.ContextTokens = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Make a table of papers, with a checked quote for each cell.

    A column may end with its kind: "dose (number: mg)", "randomised (yes/no)" or "design (choice: trial | cohort)".
    Cells are remembered, so the same command resumes it, and a new paper or column costs only its own calls.
    """
    from memoranda.assistant.frontends.cli.console.run_view import watching
    from memoranda.assistant.frontends.cli.console.stopping import ended_by_signals
    from memoranda.assistant.frontends.saving import OutputFiles

    outputs = OutputFiles.of_table(output).on_disk()
    tables: list[Table] = []

    def deliver(result: "Result") -> None:
        tables.append(table := cast("TableResult", result).table)
        _give(table, outputs, as_json)
        note(f"It is version {table.version} of the table {table.id}.")

    with watching(context) as watcher:
        stop = threading.Event()
        events = watcher.assistant.stream_table(columns, within, refresh=refresh, title=title, tag=tag, stop=stop)
        with ended_by_signals(events, stop):
            watcher.follow(events, stop, deliver)
    if not (tables and tables[0].complete):
        raise KeyboardInterrupt if stop.is_set() else typer.Exit(1)


@app.command("list")
def list_(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="The table to show.")] = None,
    output: Output = None,
    version: Version = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """List the tables, or show one. No model is called."""
    from memoranda.assistant.frontends.saving import OutputFiles
    from memoranda.assistant.tables.stored import open_table, tables

    if id is None and (output or version):
        context.fail("Name a table by its ID, which `memoranda tables` lists.")
    outputs = OutputFiles.of_table(output).on_disk()
    with options.open_memory(project) as memory:
        if id is not None:
            _give(open_table(memory, id, version), outputs, as_json)
            return
        listed = tables(memory)
    if as_json:
        out.json(listed)
        return
    if not listed:
        note("There is no table yet. `memoranda tabulate` makes one.")
    for each in listed:
        about = f"  {when(each.at)}  version {each.version}, {count(each.papers, 'paper')}  "
        out.row((each.id, "cyan"), (about, "dim"), one_line(each.title))


@app.command("set", context_settings={"ignore_unknown_options": True})  # a value may be negative
def set_(
    id: Annotated[str, typer.Argument(metavar="ID", help="The table.")],
    key: Annotated[str, typer.Argument(metavar="KEY", help="The paper's key, or its label.")],
    column: Annotated[str, typer.Argument(metavar="COLUMN")],
    value: Annotated[str, typer.Argument(metavar="VALUE")],
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Correct a cell. Your value holds in every table, export, recall and later report."""
    from memoranda.assistant.research.stored import reports
    from memoranda.assistant.tables.columns import column_among
    from memoranda.assistant.tables.stored import set_cell

    with options.open_memory(project) as memory:
        table, key = set_cell(memory, id, key, column, value), memory.documents.get(key).key
        outdated = [each for each in reports(memory) if each.out_of_date]
    row, name = next(row for row in table.rows if row.key == key), column_among(table.columns, column).name
    out.result(as_json, row, f"{row.label}, {name}: {row.cells[name].value}")
    for each in outdated:
        note(f'The report {each.id} is out of date. To mend it: memoranda revise {each.id} "apply my corrections"')


def _give(table: "Table", outputs: "OutputFiles", as_json: bool) -> None:
    if as_json:
        out.json(table.records())
    elif not outputs.formats:
        out.markdown(table.markdown())
    for line in outputs.save(table):
        note(line)
