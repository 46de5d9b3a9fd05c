"""`sessions`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memoranda.assistant.events import Step
from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.console.terminal import note, one_line, out
from memoranda.assistant.frontends.cli.console.views import (
    DATE_WIDTH,
    byline,
    count,
    show_claims,
    show_heading,
    show_sources,
    show_step,
    when,
)
from memoranda.evidence.citation import read_citations
from memoranda.evidence.claim import read_claims
from memoranda.memory.types import Session, Turn

if TYPE_CHECKING:
    from memoranda.memory.memory import Memory


def sessions(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(metavar="ID", help="The session to show in full.")] = None,
    notebook: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the session as a notebook whose code runs again.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List notes, documents and sources too.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="List only the latest.")] = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """List the sessions, latest first, or show one."""
    if notebook and id is None:
        context.fail("--notebook needs the ID of a session.")
    with options.open_memory(project) as memory:
        if id is None:
            (out.json if as_json else _show_list)(memory.sessions(None if everything else "chat", limit))
        elif notebook:
            from memoranda.assistant.frontends.notebook.export import write_notebook

            write_notebook(memory, id, notebook)
            out.result(as_json, {"path": notebook}, f"Wrote {notebook}")
        elif as_json:
            out.json(vars(memory.session(id)) | {"turns": memory.turns(id)})
        else:
            show_heading(memory.session(id))
            for turn in memory.turns(id):
                if not (turn.role == "tool" and "uses" in turn.details):  # a step, stored again to be recalled
                    _show_turn(turn, memory)


def _show_list(sessions: Sequence[Session]) -> None:
    if not sessions:
        note("There are no sessions yet. Start one with `memoranda ask`, or bring yours with `memoranda import`.")
        return
    sizes = [count(session.turns, "turn") if session.kind == "chat" else session.kind for session in sessions]
    id_width, size_width = max(len(session.id) for session in sessions), max(map(len, sizes))
    for session, size in zip(sessions, sizes, strict=True):
        about = f"  {when(session.ended):{DATE_WIDTH}}  {size:{size_width}}  "
        out.row((session.id.ljust(id_width), "cyan"), (about, "dim"), one_line(session.title))


def _show_turn(turn: Turn, memory: "Memory") -> None:
    from memoranda.assistant.research.stored import shown_text

    out.text()
    page = turn.details.get("page")
    out.text(*byline(turn, one_line(turn.id), f"page {page}" if page else ""))
    for step in _steps(turn.details.get("steps")):
        show_step(out, step)
    if turn.role == "assistant":
        out.markdown(shown_text(turn, memory))
    else:
        out.text(turn.text)
    if turn.details.get("research") != "report":  # which lists its own
        show_sources(read_citations(turn.details.get("sources")), turn.text)
        show_claims(read_claims(turn.details.get("claims")))


def _steps(stored: object) -> list[Step]:
    """An imported file can hold anything in a turn's details. What isn't ours is left to --json."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return list(map(TypeAdapter(Step).validate_python, stored)) if isinstance(stored, list) else []
    except ValidationError:
        return []
