"""What follows an import, and the ways out: `index`, `digest`, `export` and `backup`."""

from pathlib import Path
from typing import Annotated

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.commands.import_command import resumable
from memoranda.assistant.frontends.cli.console.progress import Spinner, embedding_progress
from memoranda.assistant.frontends.cli.console.stdin import insist
from memoranda.assistant.frontends.cli.console.terminal import err, note, one_line, out, warn
from memoranda.assistant.frontends.cli.console.views import count


def index(
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Move to the default embedder, or the one that is set, for good.")
    ] = False,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Embed what is waiting, and mend the index.

    Run it after `import --no-embed`, or after changing the embedder. After an upgrade it also reads older documents
    again, from their files.
    """
    embedded = 0
    with options.open_memory(project) as memory, resumable(), embedding_progress("Checking the index") as show:

        def progress(done: int, total: int) -> None:
            nonlocal embedded
            embedded = done
            show(done, total)

        memory.catch_up(progress, upgrade=upgrade)
        embedder = memory.vector_store.space.name
    done = f"Embedded {count(embedded, 'passage')}. The index is up to date."
    out.result(as_json, {"embedded": embedded}, f"{done} It uses {embedder}." if upgrade else done)


def digest(
    model: options.ModelName = None,
    yes: options.Confirmed = False,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Have a model summarise imported sessions.

    It draws facts from them too. First it shows how many tokens that will send, and asks.
    """
    from memoranda.assistant.reflection.digest import digest, digest_cost

    skipped = 0
    with options.open_memory(project, summary_model=model) as memory, resumable():
        with Spinner("Counting tokens"):
            sessions, tokens = digest_cost(memory)
        if sessions:
            cost = f"{count(len(sessions), 'session')} will send about {tokens:,} tokens"
            (err if as_json else out).text(f"Digesting {cost} to {memory.settings.summary_model}.")
            if not yes:
                insist("Send them?", "Nothing was sent")
            with Spinner("Digesting"):
                for notice in digest(memory, sessions):
                    (warn if notice.warning else note)(one_line(notice.text))
                    skipped += notice.warning
    done = len(sessions) - skipped
    sentence = f"Digested {count(done, 'session')}." if sessions else "There is nothing to digest."
    out.result(as_json, {"digested": done, "skipped": skipped, "estimated_tokens": tokens}, sentence)
    if skipped:
        raise typer.Exit(1)


def export(
    markdown: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a readable file for each session instead.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="With --markdown, list the files as JSON. The history is always JSON Lines.")
    ] = False,
    project: options.Project = None,
) -> None:
    """Print everything in the history format.

    It covers every project unless you name one. `import` restores it.
    """
    with options.open_memory(project) as memory:
        if markdown:
            paths = memory.export_markdown(markdown)
            out.result(as_json, paths, f"Wrote {count(len(paths), 'file')} to {markdown}")
        else:
            out.json_lines(memory.export())


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that doesn't exist yet.")],
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Copy the whole store, even while it is in use.

    The copy holds every project. To restore it, put it in a home folder as memoranda.db.
    """
    with options.open_memory(project) as memory, Spinner("Copying"):
        memory.backup(file)
    out.result(as_json, {"path": file}, f"Wrote {file}")
