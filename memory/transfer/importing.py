"""One import from start to end: read, store, look up what is missing, and embed."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from memoranda.documents.reference import bare_arxiv, bare_doi
from memoranda.errors import InputError, ModelError
from memoranda.memory.importers import read_path
from memoranda.memory.importers.parsing.items import Item
from memoranda.memory.importers.place import Walk
from memoranda.memory.library import rereading
from memoranda.memory.library.card import cards_named
from memoranda.memory.library.corrections import checked_tags
from memoranda.memory.library.shelving import Shelving
from memoranda.memory.record.record import Record
from memoranda.memory.transfer.ingest import Ingest
from memoranda.memory.types import Progress, Receipt
from memoranda.memory.vectors.chroma import IndexUnavailableError
from memoranda.memory.vectors.vector_store import VectorStore, delay_warning
from memoranda.settings import Settings
from memoranda.text.clean import storable

_HISTORIES = (".json", ".jsonl", ".ndjson")  # an empty one is the export of an empty memory


class Destination(Protocol):
    """The part of `Memory` that an import needs."""

    record: Record
    settings: Settings
    vector_store: VectorStore
    whole_home: bool

    def for_project(self, name: str) -> "Destination": ...


def is_address(text: str) -> bool:
    """Whether it is a URL, a DOI or an arXiv id, and no file's name: 2101.00001.pdf is a file's."""
    if text.lower().startswith(("http://", "https://")):
        return True
    return bool(bare_doi(text) or bare_arxiv(text)) and not text.endswith(".pdf") and not os.path.lexists(text)


def owners_settings(memory: Destination) -> Settings:
    if memory.record.user is not None:
        raise InputError("Only the memory's owner can reach its Zotero. Export from yours, and import that file.")
    return memory.settings


def nothing_imported(source: str, receipt: Receipt) -> InputError:
    cause = "; ".join(receipt.reasons[:3]) or "it holds no conversation or document"
    more = f"; and {receipt.skipped - 3:,} more" if receipt.skipped > 3 else ""
    where = "" if cause.startswith(source) else f"{source}: "
    return InputError(f"Nothing was imported from {where}{cause.rstrip('.')}{more}.")


@dataclass
class Import:
    memory: Destination
    embed: bool
    progress: Progress | None
    tags: Sequence[str]
    lookup: bool = False
    again: bool = False
    keep_projects: bool | None = None
    projects: Collection[str] | None = None

    def from_path(self, path: Path, name: str | None) -> Receipt:
        ingest = self._ingest(read_path(path, name, Walk(self._is_known)))
        receipt, source = ingest.receipt, storable(name or str(path))
        may_be_empty = not path.is_dir() and source.lower().endswith(_HISTORIES)
        if not (receipt.found or ingest.restored or ingest.harmless or (may_be_empty and not path.stat().st_size)):
            raise nothing_imported(source, receipt)
        return self._finish(ingest)

    def from_folder(self, folder: Path, changed: set[Path] | None) -> Receipt:
        """Only what is at or under the `changed` paths, if given. A folder that is followed may be empty."""
        return self._finish(self._ingest(read_path(folder, None, Walk(self._is_known, changed))))

    def from_address(self, address: str) -> Receipt:
        from memoranda.memory.library.online import read_address  # the HTTP clients are slow to load

        return self._finish(self._ingest(read_address(address, self.memory.settings)))

    def from_zotero(self, collection: str | None, *, thorough: bool = True) -> Receipt:
        """Unless `thorough`, it doesn't ask again for the files that Zotero lacked."""
        from memoranda.memory.zotero.client import Client  # pyzotero is slow to load
        from memoranda.memory.zotero.sync import ZoteroSync

        record, shelving = self.memory.record, Shelving(Receipt(), checked_tags(self.tags), self.again)
        with closing(Client(owners_settings(self.memory))) as client:
            ZoteroSync(record, client, shelving, self._is_known).run(collection, thorough=thorough)
        return self._complete(shelving.receipt, [record.project])

    def _ingest(self, items: Iterable[Item]) -> Ingest:
        tags = checked_tags(self.tags)
        keep_projects = self.memory.whole_home if self.keep_projects is None else self.keep_projects
        ingest = Ingest(
            self.memory.record, keep_projects=keep_projects, allowed=self.projects, tags=tags, again=self.again
        )
        ingest.run(items)
        return ingest

    def _finish(self, ingest: Ingest) -> Receipt:
        return self._complete(ingest.receipt, ingest.projects)

    def _complete(self, receipt: Receipt, projects: Collection[str]) -> Receipt:
        if self.lookup:
            from memoranda.memory.library.online import look_up

            receipt.warnings += look_up(self.memory.record, receipt.documents, self.memory.settings)
        rereading.read_a_batch(self.memory.record, self.memory.vector_store)
        try:
            for project in sorted(projects) if self.embed else ():
                self.memory.for_project(project).vector_store.catch_up(self.progress)
        except (ModelError, IndexUnavailableError) as error:
            receipt.warnings.append(delay_warning(error))
        return receipt

    def _is_known(self, file_hash: str) -> bool:
        """Whether reading this PDF would add nothing: today's reader has read all of it, and its original is kept."""
        with self.memory.record.read() as tx:
            cards = [card for card in cards_named(tx, f"content:{file_hash}") if card.file_hash == file_hash]
            whole = (
                not (card.partial or rereading.is_outdated(card)) and tx.originals.has(card.session) for card in cards
            )
            return not self.again and len(cards) == 1 and all(whole)
