"""`library` and its subcommands."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.commands.library_views import show_entry, show_note, show_outline, show_row
from memoranda.assistant.frontends.cli.console.stdin import insist
from memoranda.assistant.frontends.cli.console.terminal import note, one_line, out, safe
from memoranda.assistant.frontends.cli.console.views import count
from memoranda.assistant.frontends.cli.groups import ListsByDefault
from memoranda.errors import InputError
from memoranda.text.clean import shortened

if TYPE_CHECKING:
    from memoranda.memory.library.entry import LibraryEntry
    from memoranda.memory.memory import Memory

Key = Annotated[str, typer.Argument(metavar="KEY", help='A document\'s key, or its label, such as "Soler 2014".')]
Query = Annotated[
    list[str] | None, typer.Argument(metavar="[QUERY]", help="Words of a key, title, author, year, venue or tag.")
]
Within = Annotated[
    list[str] | None, typer.Option("--in", metavar="KEY_OR_TAG", help="Only these documents. Can be repeated.")
]


class Format(StrEnum):
    BIBTEX = "bibtex"
    CSL_JSON = "csl-json"
    RIS = "ris"


app = typer.Typer(
    cls=ListsByDefault,
    help="List, open, edit, annotate, remove and export documents.\n\n`library [QUERY]` is short for `library list`.",
)


@app.command("list")
def list_(
    query: Query = None, within: Within = None, as_json: options.Json = False, project: options.Project = None
) -> None:
    """List the documents, as references."""
    with options.open_memory(project) as memory:
        entries = _chosen(memory, query, within)
    if as_json:
        out.json(entries)
        return
    if not entries:
        note("No document matches." if query else "The library is empty. `memoranda import` takes in documents.")
    width = max((len(entry.key) for entry in entries), default=0)
    for entry in entries:
        show_row(entry, width)


@app.command()
def show(
    key: Key,
    pages: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Print these pages: 3, 3-4, 1,5- or, for all, 1-.")
    ] = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Show a document's reference and outline, or its pages.

    A document that has no pages is counted in sections.
    """
    with options.open_memory(project) as memory:
        reading = memory.documents.read(key, pages)
        notes = memory.annotations(reading.entry.key)
    if as_json:
        out.json(vars(reading.entry) | {"outline": reading.outline, "text": reading.pages, "annotations": notes})
    elif pages is None:
        show_entry(reading.entry)
        show_outline(reading)
        if notes:
            note(f"`library notes {reading.entry.key}` shows your {count(len(notes), 'note')}.")
    else:
        for page in reading.pages:
            where = (
                reading.entry.cite(page.number) if reading.paged else f"{reading.entry.label}, section {page.number}"
            )
            out.text((f"[{one_line(where)}]", "cyan"))
            out.text(page.text + "\n")
        if not reading.pages:
            note("Those pages hold no text. They may be blank, scanned or forgotten.")


def _field(name: str, metavar: str = "TEXT") -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=f"Set the {name.replace('-', ' ')}.")


@app.command()
def edit(
    key: Key,
    title: Annotated[str | None, _field("title")] = None,
    author: Annotated[
        list[str] | None,
        typer.Option("--author", "--authors", metavar="NAME", help='"Family, Given". Repeat it, or part names with ;'),
    ] = None,
    year: Annotated[str | None, _field("year", "YEAR")] = None,
    venue: Annotated[str | None, _field("venue")] = None,
    volume: Annotated[str | None, _field("volume")] = None,
    issue: Annotated[str | None, _field("issue")] = None,
    page_range: Annotated[str | None, _field("page-range", "RANGE")] = None,
    publisher: Annotated[str | None, _field("publisher")] = None,
    doi: Annotated[str | None, typer.Option("--doi", metavar="DOI", help="Set the DOI.")] = None,
    arxiv: Annotated[str | None, typer.Option(metavar="ID", help="Set the arXiv id.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Set the URL.")] = None,
    new_key: Annotated[str | None, _field("key", "KEY")] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Add a tag. Can be repeated.")] = None,
    untag: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Remove a tag. Can be repeated.")] = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Correct a document's reference, or tag it.

    An empty value makes a field unknown. No later import undoes a correction.
    """
    given = {"title": title, "authors": author and ";".join(author), "year": year, "venue": venue, "key": new_key}
    given |= {"volume": volume, "issue": issue, "page_range": page_range, "publisher": publisher}
    given |= {"doi": doi, "arxiv": arxiv, "url": url}
    fields = {name: value for name, value in given.items() if value is not None}
    if not (fields or tag or untag):
        raise typer.BadParameter("Name something to change, such as --year 2021")
    with options.open_memory(project) as memory:
        entry = memory.documents.edit(key, add_tags=tag or (), remove_tags=untag or (), **fields)
    (out.json if as_json else show_entry)(entry)


@app.command("note")
def note_(
    key: Key,
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="Your own words.")] = "",
    passage: Annotated[
        str, typer.Option("--passage", "--quote", metavar="TEXT", help="Words of the document to highlight.")
    ] = "",
    page: Annotated[int | None, typer.Option(metavar="N", help="Default: the passage's.")] = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Add your note to a document, a page or a passage.

    A passage alone is a highlight. `forget ID` erases one.
    """
    with options.open_memory(project) as memory:
        added = memory.annotate(key, text, passage=passage, page=page)
    (out.json if as_json else show_note)(added)


@app.command("notes")
def notes_(
    key: Annotated[str | None, typer.Argument(metavar="[KEY]", help="A document's key or label. Default: all.")] = None,
    within: Within = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """List your highlights and notes, by page."""
    with options.open_memory(project) as memory:
        keys = {entry.key for entry in memory.documents.select(within)} if within else None
        notes = [each for each in memory.annotations(key) if keys is None or each.key in keys]
    if as_json:
        out.json(notes)
        return
    if not notes:
        note("There are no highlights or notes. `library note` adds one.")
    for each in notes:
        show_note(each)


@app.command()
def file(
    key: Key,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: its own name, in this folder.")
    ] = None,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Write the file that a document was read from, byte for byte."""
    with options.open_memory(project) as memory:
        entry, original = memory.documents.get(key), memory.documents.original(key)
    if original is None:
        why = (
            "Some of it was forgotten, or an earlier release stored it" if entry.has_text else "It is only a reference"
        )
        raise InputError(f"The library has no file of {entry.key}. {why}. If you have it, import it.")
    name = Path(one_line(original.name).replace("\\", "/")).name.lstrip(".") or "document"
    target = output.expanduser() if output else Path()
    target, chosen = (target / name, False) if target.is_dir() else (target, True)
    try:
        with target.open("wb" if chosen else "xb") as written:  # only a file that the user named is overwritten
            written.write(original.data)
    except OSError as error:
        raise InputError(f"Can't write {target}: {error.strerror}. Name another file with -o.") from None
    about = {"key": entry.key, "path": target, "size": len(original.data), "media_type": original.media_type}
    out.result(as_json, about, f"Wrote {target}")


@app.command()
def remove(
    key: Key, yes: options.Confirmed = False, as_json: options.Json = False, project: options.Project = None
) -> None:
    """Take a work out of the library, and keep what was written about it.

    Its citations are marked until it is imported again. To erase what quotes it too, use `forget --session`.
    """
    with options.open_memory(project) as memory:
        entry = memory.documents.get(key)
        if not yes:
            what = f"{entry.key} ({one_line(shortened(entry.title, 80))})"
            insist(f"Remove {what}, with its corrections and its stored file?", "Nothing was removed")
        entry = memory.documents.remove(entry.key)
    out.result(as_json, entry, f"Removed {entry.key}. Your notes on it stay, as do answers, tables and reports.")


@app.command()
def export(
    query: Query = None,
    format: Annotated[Format, typer.Option(help="The kind of reference file.")] = Format.BIBTEX,
    within: Within = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format csl-json.")] = False,
    project: options.Project = None,
) -> None:
    """Print the references, one entry for each document."""
    from memoranda.documents.bibliography import write_references

    with options.open_memory(project) as memory:
        entries = _chosen(memory, query, within)
    if query and not entries:
        raise InputError("No document matches. `memoranda library` lists them.")
    text = write_references({entry.key: entry for entry in entries}, "csl-json" if as_json else format.value)
    sys.stdout.flush()
    sys.stdout.buffer.write(safe(text).encode())  # a reference file is UTF-8, whatever the terminal is
    sys.stdout.flush()


def _chosen(memory: "Memory", query: Sequence[str] | None, within: Sequence[str] | None) -> list["LibraryEntry"]:
    entries = memory.library(" ".join(query or ()))
    keys = {entry.key for entry in memory.documents.select(within)} if within else None
    return [entry for entry in entries if keys is None or entry.key in keys]
