"""`forget`."""

from functools import partial
from typing import Annotated

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.console.progress import Spinner
from memoranda.assistant.frontends.cli.console.stdin import can_ask, confirm, insist
from memoranda.assistant.frontends.cli.console.terminal import Screen, err, note, one_line, out, warn
from memoranda.assistant.frontends.cli.console.views import brief
from memoranda.errors import InputError
from memoranda.memory.types import Erasure, Held


def forget(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(metavar="ID", help="The id of a turn or a fact.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Erase this session.")] = None,
    matching: Annotated[str | None, typer.Option(metavar="TEXT", help="Erase whatever holds this text.")] = None,
    whole_words: Annotated[
        bool, typer.Option("--whole-words", help="Leave out matches that are inside longer words.")
    ] = False,
    keep: Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave out this match; repeatable.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be erased.")] = False,
    yes: options.Confirmed = False,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Erase a turn, a fact, a session or some text.

    It shows what will go, and asks. It can't reach your backups and exports, or what a provider was sent.
    """
    if [id, session, matching].count(None) != 2:
        context.fail("Give exactly one of ID, --session and --matching.")
    with options.open_memory(project) as memory:
        forget = partial(memory.forget, id, session=session, matching=matching, whole_words=whole_words)
        erasure = found = forget(dry_run=True)
        if unknown := set(keep or ()) - set(found.ids):
            raise InputError(f"{min(unknown)!r} is not among what would be erased. --dry-run shows the ids.")
        if keep:
            erasure = forget(dry_run=True, only=set(found.ids) - set(keep))
        asking = bool(erasure) and not (yes or dry_run)
        if not as_json or (asking and can_ask()):
            _preview(err if as_json else out, erasure)
        agreed = set(erasure.ids)
        if asking:
            if erasure.inside_words and can_ask() and not confirm("Erase the matches inside longer words too?"):
                agreed -= set(erasure.inside_words)
                forget = partial(forget, whole_words=True)
            if agreed:
                insist("Erase this for good?", "Nothing was erased")
        if not dry_run:
            with Spinner("Erasing"):
                erasure = forget(only=agreed)  # even nothing: the files may hold what the record no longer does
                if asking and matching and set(forget(dry_run=True).ids) - set(found.ids):
                    warn("More that holds the text was stored after the preview, and stays. Run the command again.")
    if as_json:
        out.json(erasure)
    elif not erasure:
        note("Nothing was erased." if found else "Nothing in this project holds that text.")
    elif not dry_run:
        out.text("Erased.")


def _preview(screen: Screen, erasure: Erasure) -> None:
    if not erasure:
        return
    screen.text((one_line(erasure.headline), "bold"))
    inside = set(erasure.inside_words)
    _show(screen, [item for item in erasure.items if item.id not in inside])
    if inside:
        screen.text(("Only inside longer words (--whole-words leaves these out):", "bold yellow"))
        _show(screen, [item for item in erasure.items if item.id in inside])


def _show(screen: Screen, items: list[Held]) -> None:
    for item in items:
        if item.kind == "summary" and item.follows:  # the first line counts them
            continue
        label = item.label if item.kind in ("turn", "fact", "page", "passage") else f"{item.kind}: {item.label}"
        lead = (f"  {one_line(item.id)}  {brief(label)}  ", "dim")
        if item.kind == "passage":  # in full, since the rest of its page stays
            screen.text(lead)
            screen.text(one_line(item.text), lead="    ")
        else:
            screen.row(lead, brief(item.text))
