"""`reports` and `revise`."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.console.terminal import Screen, err, note, one_line, out, warn
from memoranda.assistant.frontends.cli.console.views import when
from memoranda.errors import InputError
from memoranda.text.jsonable import plain

if TYPE_CHECKING:
    from memoranda.assistant.events import Result
    from memoranda.assistant.frontends.saving import OutputFiles
    from memoranda.assistant.research.changes import Change
    from memoranda.assistant.research.events import ResearchResult
    from memoranda.assistant.research.report import Report
    from memoranda.assistant.research.stored import ReportInfo

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write the report to this .md, .html, .docx or .tex file."),
]
Bibtex = Annotated[Path | None, typer.Option(metavar="FILE", help="Write its references as BibTeX.")]
Style = Annotated[
    str | None, typer.Option(metavar="NAME", help="A citation style, such as vancouver, or a .csl file. Default: apa.")
]
Version = Annotated[int | None, typer.Option(min=1, metavar="N", help="An earlier version.")]


def reports(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="The report to give.")] = None,
    output: Output = None,
    bibtex: Bibtex = None,
    style: Style = None,
    version: Version = None,
    changes: Annotated[bool, typer.Option("--changes", help="Show what differs from the version before.")] = False,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """List the reports, or give one. No model is called."""
    from memoranda.assistant.research import stored
    from memoranda.assistant.research.report import report_of

    if id is None and (output or bibtex or style or version or changes):
        context.fail("Name a report by its ID, which `memoranda reports` lists.")
    outputs = outputs_for(context, output, bibtex)
    with options.open_memory(project) as memory:
        if id is None:
            _list(stored.reports(memory), as_json)
            return
        report, changed = stored.open_report(memory, id, version, style), stored.report_changes(memory, id, version)
    if as_json:
        answer = report_of(report).markdown() if style is None else report.markdown()
        out.json(without_blocks(report) | {"answer": answer, "changes": changed})
    elif changes:
        show_changes(out, changed) if changed else note("There is no earlier version to compare it with.")
    elif not output:
        out.markdown(report_of(report, style or "apa").markdown())
    for line in report.outdated:
        warn(f"Out of date. {line}")
    for line in outputs.save(report):
        note(line)


def revise(
    context: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID", help="The report, as `memoranda reports` lists it.")],
    instruction: Annotated[str, typer.Argument(metavar="INSTRUCTION", help='Such as "add a section on costs".')],
    output: Output = None,
    bibtex: Bibtex = None,
    style: Style = None,
    within: Annotated[
        list[str] | None,
        typer.Option("--in", metavar="KEY_OR_TAG", help="Draw on these documents in place of its own; repeatable."),
    ] = None,
    yes: options.Approved = False,
    trace: options.Trace = None,
    model: options.ModelName = None,
    max_steps: options.MaxSteps = None,
    max_seconds: options.MaxSeconds = None,
    max_tokens: options.MaxTokens = None,
    context_tokens: options.ContextTokens = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Make a report's next version, and show what changed.

    Other sections stay word for word. If it fails or is stopped, the last version stays as it is.
    """
    from memoranda.assistant.frontends.cli.console.run_view import watching
    from memoranda.assistant.frontends.cli.console.stopping import ended_by_signals

    outputs, results = outputs_for(context, output, bibtex), []

    def delivered(result: "Result") -> None:
        results.append(result)
        deliver(cast("ResearchResult", result), outputs, output, as_json)

    with watching(context) as watcher:
        stop = threading.Event()
        events = watcher.assistant.revise(id, instruction, within=within or None, style=style, stop=stop)
        with ended_by_signals(events, stop):
            watcher.follow(events, stop, delivered)
    if not results:
        raise KeyboardInterrupt if stop.is_set() else typer.Exit(1)


def outputs_for(context: typer.Context, output: Path | None, bibtex: Path | None) -> "OutputFiles":
    from memoranda.assistant.frontends.saving import OutputFiles

    try:
        outputs = OutputFiles.of_report(output, bibtex)
    except InputError as error:
        context.fail(str(error))
    if outputs.on_disk().advice:
        note(outputs.advice)
    return outputs


def deliver(result: "ResearchResult", outputs: "OutputFiles", output: Path | None, as_json: bool) -> None:
    report = result.report
    if as_json:
        out.json(plain(result) | {"report": without_blocks(report), "id": report.id, "version": report.version})
    elif not output or report.is_empty:
        out.markdown(report.markdown())
    show_changes(out if output and not as_json else err, result.changes)
    for line in outputs.save(report):
        note(line)
    if result.resumable:
        note("To resume, run the same command again.")
    elif report.id:
        note(f"It is version {report.version} of the report {report.id}.")


def without_blocks(report: "Report") -> dict[str, Any]:
    """The answer has them."""
    return {name: value for name, value in plain(report).items() if name not in ("blocks", "sentences")}


def show_changes(screen: Screen, changes: Sequence["Change"]) -> None:
    for each in changes:
        screen.text((f"{each.kind.capitalize()}: {one_line(each.heading)}", "bold"))
        for sign, colour, texts in (("-", "red", each.removed), ("+", "green", each.added)):
            for text in texts:
                screen.text((one_line(text), colour), lead=f"  {sign} ")


def _list(listed: Sequence["ReportInfo"], as_json: bool) -> None:
    if as_json:
        out.json(listed)
        return
    if not listed:
        note("There is no report yet. `memoranda research` writes one.")
    for each in listed:
        state = "unfinished  " * (not each.complete) + "out of date  " * each.out_of_date
        about = f"  {when(each.at)}  version {each.version}  "
        out.row((each.id, "cyan"), (about, "dim"), (state, "yellow"), one_line(each.title))
