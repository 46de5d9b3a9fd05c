"""`facts` and its subcommands."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.console.terminal import note, one_line, out
from memoranda.assistant.frontends.cli.console.views import VERDICT_STYLES, when
from memoranda.evidence.citation import standing
from memoranda.evidence.claim import SIGNS
from memoranda.memory.types import Fact

FactId = Annotated[str, typer.Argument(metavar="ID", help="The id of a fact.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def facts(context: typer.Context, as_json: options.Json = False, project: options.Project = None) -> None:
    """List, correct, pin and remove what is known.

    Alone, it lists the current facts, preferences, decisions and open questions.
    """
    if context.invoked_subcommand:  # options before the subcommand count too
        context.default_map = {context.invoked_subcommand: context.params}
        return
    with options.open_memory(project) as memory:
        (out.json if as_json else _show)(memory.facts())


@app.command()
def history(
    id: Annotated[str | None, typer.Argument(metavar="ID", help="Show only the versions of this fact.")] = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Show superseded facts too, and each one's quote."""
    with options.open_memory(project) as memory:
        found = memory.facts(history=True) if id is None else memory.fact_history(id)
    subjects = {subject: place for place, subject in enumerate(dict.fromkeys(fact.subject for fact in found))}
    found.sort(key=lambda fact: subjects[fact.subject])
    if as_json:
        out.json(found)
    else:
        _show(found, quotes=True)


@app.command()
def correct(
    id: FactId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What is true now, in quotes.")],
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Supersede a fact with your own words."""
    with options.open_memory(project) as memory:
        _show_one(memory.correct_fact(id, text), as_json)


@app.command()
def remove(id: FactId, as_json: options.Json = False, project: options.Project = None) -> None:
    """Stop believing a fact. Its turns stay, with a caveat.

    An earlier version stays superseded, unless you pin it. `forget` erases the turn too.
    """
    with options.open_memory(project) as memory:
        earlier = [fact for fact in memory.fact_history(id) if not fact.current]
        removed = memory.remove_fact(id)
    out.result(as_json, removed, f"Removed: {removed.text}")
    if removed.current and earlier:
        note(f"“{one_line(earlier[0].text)}” stays superseded. `memoranda facts pin {earlier[0].id}` makes it current.")


@app.command()
def pin(id: FactId, as_json: options.Json = False, project: options.Project = None) -> None:
    """Keep a fact current, whatever is said later."""
    _pin(id, True, as_json, project)


@app.command()
def unpin(id: FactId, as_json: options.Json = False, project: options.Project = None) -> None:
    """Let later words supersede a fact again."""
    _pin(id, False, as_json, project)


def _pin(id: str, pinned: bool, as_json: bool, project: str | None) -> None:
    with options.open_memory(project) as memory:
        memory.pin_fact(id, pinned)
        versions = memory.fact_history(id)
    _show_one(next((fact for fact in versions if fact.id == id), versions[0]), as_json)


def _show_one(fact: Fact, as_json: bool) -> None:
    if as_json:
        out.json(fact)
    else:
        _show([fact])


def _show(facts: Sequence[Fact], quotes: bool = False) -> None:
    if not facts:
        note("There are no facts yet. A model draws them from conversations; `memoranda digest` reads imported ones.")
        return
    kinds = ["finding" if (fact.kind, fact.by) == ("fact", "assistant") else fact.kind for fact in facts]
    margin = " " * (max(map(len, kinds)) + 2)
    for kind, fact in zip(kinds, facts, strict=True):
        state = ("pinned" if fact.pinned else "") if fact.current else "superseded"
        out.text((one_line(fact.text), "" if fact.current else "dim"), lead=(kind.ljust(len(margin)), "cyan"))
        about = one_line(" · ".join(filter(None, [fact.id, when(fact.at), fact.said_by])))
        verdict = [(f"{SIGNS[fact.verdict]} {fact.verdict}  ", VERDICT_STYLES[fact.verdict])] if fact.verdict else []
        out.text((f"{about}  ", "dim"), *verdict, (state, "yellow"), lead=margin)
        if fact.caveat:
            out.text((one_line(fact.caveat), "yellow"), lead=margin)
        if quotes:
            out.text((f"“{one_line(fact.quote)}”", "dim italic"), lead=margin)
            for cited in standing(fact.sources):
                page = f", p. {cited.page}" if cited.page and not cited.label else ""
                status = "" if cited.status == "verified" else f" ({cited.status})"
                out.text((one_line(f"Rests on {cited.name}{page}{status}: “{cited.quote}”"), "dim"), lead=margin)
