"""`import`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.commands.check import hint_at_revisiting
from memoranda.assistant.frontends.cli.commands.receipts import show_receipt, total_of
from memoranda.assistant.frontends.cli.console.progress import embedding_progress
from memoranda.assistant.frontends.cli.console.stdin import insist
from memoranda.assistant.frontends.cli.console.terminal import err, fail, note, one_line, out, reset_warnings, warn
from memoranda.assistant.frontends.cli.console.views import count
from memoranda.errors import InputError
from memoranda.memory.types import Receipt

if TYPE_CHECKING:
    from memoranda.memory.memory import Memory


def import_(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH...]", help="Files, folders and zips; or URLs, DOIs and arXiv ids."),
    ] = None,
    zotero: Annotated[bool, typer.Option("--zotero", help="Bring the library in step with Zotero.")] = False,
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --zotero, only this collection and those inside it.")
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Tag each document. Can be repeated.")] = None,
    lookup: Annotated[
        bool, typer.Option("--lookup", help="Ask Crossref and OpenAlex for the fields that papers lack.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep following these folders, or Zotero.")] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop documents whose files were deleted, after showing them.")
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="Take in documents even if they were forgotten.")] = False,
    no_embed: Annotated[
        bool, typer.Option("--no-embed", help="Stop once keywords work. `memoranda index` does the rest.")
    ] = False,
    yes: options.Confirmed = False,
    as_json: options.Json = False,
    project: options.Project = None,
) -> None:
    """Take in chat exports, history, documents and references.

    What is already there isn't added again. A path that fails doesn't stop the others, but the exit code is 1.
    """
    from memoranda.memory.library.corrections import checked_tags

    if bool(paths) == zotero:
        raise typer.BadParameter("Give paths to import, or --zotero" + ", but not both" * zotero)
    if collection is not None and not zotero:
        raise typer.BadParameter("--collection goes with --zotero")
    choices = {"tags": checked_tags(tag or []), "lookup": lookup, "again": again, "embed": not no_embed}
    with options.open_memory(project) as memory:
        if not paths:
            from memoranda.assistant.frontends.cli.commands.import_zotero import ZoteroImporter

            link = ZoteroImporter(memory, choices, collection, yes, as_json)
            if watch:
                return link.follow()
            with resumable():
                link.once()
            return hint_at_revisiting(memory)
        importer = _Importer(memory, choices, prune, yes, as_json)
        if watch:
            return importer.follow(paths)
        with resumable():
            done = importer.once(paths)
        if any(receipt.documents and receipt.turns for receipt in done.receipts):
            hint_at_revisiting(memory)
    if no_embed and any(receipt.turns for receipt in done.receipts):
        note("Keywords find the new text now. Run `memoranda index` to find it by meaning too.")
    if done.failed:
        raise typer.Exit(1)
    return None


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        err.text()
        note("Stopped. What is done is stored, and the same command goes on from there.")
        raise


@dataclass
class _Round:
    receipts: list[Receipt] = field(default_factory=list)
    failed: list[dict[str, str]] = field(default_factory=list)
    pruned: list[str] = field(default_factory=list)

    def fail(self, path: str, error: InputError) -> None:
        fail(str(error))
        self.failed.append({"path": path, "error": str(error)})


@dataclass
class _Importer:
    memory: "Memory"
    choices: dict[str, Any]
    prune: bool
    confirmed: bool
    as_json: bool

    def once(self, paths: Sequence[str]) -> _Round:
        done = _Round()
        for path in paths:
            try:
                with embedding_progress(f"Reading {path}") as progress:
                    if self.prune and Path(path).expanduser().is_dir():  # it may have been emptied
                        receipt = self._folder(path, None, progress)
                    else:
                        receipt = self.memory.import_file(path, progress=progress, **self.choices)
            except InputError as error:
                done.fail(path, error)
                continue
            done.receipts.append(receipt)
            if not self.as_json:
                show_receipt(path, receipt, self.memory)
        return self._finish(done, paths, demanding=True)

    def follow(self, folders: Sequence[str]) -> None:
        from memoranda.memory.transfer.watching import changes

        try:
            for changed in changes([Path(folder) for folder in folders]):
                done = _Round()
                reset_warnings()
                for folder in folders:
                    try:
                        with embedding_progress(f"Reading {folder}") as progress:
                            done.receipts.append(receipt := self._folder(folder, changed, progress))
                    except InputError as error:
                        done.fail(folder, error)
                        continue
                    if not self.as_json and (changed is None or receipt.found or receipt.skipped or receipt.replaced):
                        show_receipt(folder, receipt, self.memory)
                self._finish(done, folders)
                if changed is None:
                    note("Watching for changes. Ctrl-C stops.")
        except KeyboardInterrupt:
            err.text()

    def _folder(self, folder: str, changed: set[Path] | None, progress: Any) -> Receipt:
        from memoranda.memory.transfer.importing import Import

        job = Import(self.memory, progress=progress, **self.choices)
        receipt = job.from_folder(Path(folder).expanduser(), changed)
        for warning in receipt.warnings:
            warn(warning)
        return receipt

    def _finish(self, done: _Round, paths: Sequence[str], *, demanding: bool = False) -> _Round:
        # Only now, since a file may have moved from one of these folders to another.
        for path in paths if self.prune else ():
            try:
                if all(failure["path"] != path for failure in done.failed):
                    done.pruned += self._prune(Path(path))
            except InputError as error:
                done.fail(path, error)
        # `import_file` lets pass an export's side parts, and a folder to prune may rightly be empty.
        used = done.pruned or any(receipt.found or receipt.replaced for receipt in done.receipts)
        skipped = next((receipt for receipt in done.receipts if receipt.skipped), None)
        if demanding and skipped and not (used or done.failed):
            from memoranda.memory.transfer.importing import nothing_imported

            done.fail(paths[0], nothing_imported(paths[0], skipped))
        if self.as_json:
            out.json(total_of(done.receipts) | {"failed": done.failed, "pruned": done.pruned})
        return done

    def _prune(self, folder: Path) -> list[str]:
        from memoranda.memory.library.pruning import deleted_from, drop, is_listed

        screen = err if self.as_json else out
        if not (cards := deleted_from(self.memory.record, folder)):
            return []
        screen.text(f"Deleted from {folder}:")
        for card in cards:
            stays = "  its reference stays, as a file lists it" if is_listed(card) else ""
            screen.whole("  ", (one_line(card.key), "cyan"), "  ", one_line(card.path or ""), (stays, "dim"))
        if not self.confirmed:
            insist(f"Drop {count(len(cards), 'document')} from memory?", "Nothing was dropped")
        screen.text(f"Dropped {count(drop(self.memory.record, [card.session for card in cards]), 'document')}.")
        return [card.key for card in cards]
