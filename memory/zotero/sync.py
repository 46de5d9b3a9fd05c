"""One round of bringing the library in step with Zotero."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from memoranda.memory.importers.formats import document
from memoranda.memory.importers.parsing.items import ImportedDocument, Remark, Skipped
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.card import all_cards, save, spelled_as_in_use, work_of
from memoranda.memory.library.shelving import Shelving
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.record.turns import draft
from memoranda.memory.zotero import deleted
from memoranda.memory.zotero.changes import Changes
from memoranda.memory.zotero.client import Client, ZoteroError
from memoranda.memory.zotero.items import Family, Item
from memoranda.memory.zotero.seen import Seen, SeenFile, all_seen, stamp_of
from memoranda.memory.zotero.taking import Arrival, take
from memoranda.memory.zotero.tree import Tree
from memoranda.settings import Settings
from memoranda.text.clean import storable

_BATCH = 200  # items. Between batches, other processes get their turn to write
_DOCUMENT = 20  # items that a document counts for


def collections(settings: Settings) -> list[str]:
    with closing(Client(settings)) as client:
        client.connect()
        return Tree(client.folders()).paths()


@dataclass
class ZoteroSync:
    record: Record
    client: Client
    shelving: Shelving
    is_known: Callable[[str], bool]  # whether a PDF with this hash need not be read
    _absent: list[str] = field(default_factory=list)  # files that Zotero doesn't have
    _met: dict[str, None] = field(default_factory=dict)  # sessions

    def run(self, collection: str | None, *, thorough: bool) -> None:
        self.client.connect()
        tree = Tree(self.client.folders())
        scope = None if collection is None else tree.under(collection)
        with self.record.read() as tx:
            seen = {seen.key: seen for seen in self._seen(tx)}
            cards = {name: card for card in all_cards(tx) for name in (card.session, *card.former_sessions)}
        changes = Changes(self.client, tree, seen, cards, scope, self.shelving.again, thorough)
        families, versions = changes.fetch()
        batch: list[Arrival] = []
        try:
            for family in families:
                batch.append(self._arrival(family, changes, versions))
                if sum(1 + _DOCUMENT * len(each.documents) for each in batch) >= _BATCH:
                    self._commit(batch)
        except ZoteroError:
            self._commit(batch)  # what came before the fault is good
            raise
        self._commit(batch)
        self._close(changes, versions)

    def _seen(self, tx: Transaction) -> list[Seen]:
        return [seen for seen in all_seen(tx) if seen.library == self.client.library]

    def _arrival(self, family: Family, changes: Changes, versions: dict[str, int]) -> Arrival:
        """All the slow work, so that the write lock is held only to store it."""
        top, again = family.top, self.shelving.again
        old = changes.seen.get(top.key) or Seen(library=self.client.library, key=top.key)
        seen = old.model_copy(deep=True)
        seen.members = {key: member for key, member in old.members.items() if key not in versions}
        seen.members |= {item.key: (versions[item.key], item.fingerprint) for item in family.members}
        seen.files = {key: file for key, file in seen.files.items() if key in seen.members}
        seen.instance, seen.collections = digest(self.client.instance), top.collections
        seen.taken = old.taken or changes.wants(top.collections)
        arrival = Arrival(family, seen, changes.tree.tags(top.collections))
        seen.filing = digest(arrival.folders)
        if old.work and old.work not in changes.cards:
            if not again:
                return arrival
            seen.tags = {}
        for item in family.members if seen.taken else ():
            if item.is_note:
                arrival.notes[item.key] = item.note()
            elif item.is_document:
                fingerprint = digest(*map(item.field, ("md5", "mtime", "filename", "path")))
                file = seen.files.setdefault(item.key, SeenFile())
                if again or file.fingerprint != fingerprint or changes.is_outdated(item.key, file):
                    file.fingerprint = fingerprint
                    for found in self._read(item, seen):
                        arrival.documents[item.key] = found, [draft(entry) for entry in found.entries]
        return arrival

    def _read(self, item: Item, seen: Seen) -> Iterator[ImportedDocument]:
        name, file, receipt = item.file_name, seen.files[item.key], self.shelving.receipt
        try:
            found = self.client.file(item.key)
        except ZoteroError as error:
            if error.status in (0, 429):  # no other file would fare better
                raise
            if error.status != 413:
                seen.instance = file.fingerprint = ""  # it is tried again
            receipt.skip(name, str(error) if error.status == 413 else f"Zotero didn't send it (HTTP {error.status})")
            return
        file.missing = found is None or (isinstance(found, Path) and not found.is_file())
        if found is None or file.missing:
            self._absent.append(name)
            return
        place = str(found.resolve()) if isinstance(found, Path) else f"zotero:{item.key}/{name}"
        file.place, file.stamp = digest(place), stamp_of(place)
        try:
            with found.open("rb") if isinstance(found, Path) else io.BytesIO(found) as opened:
                results = list(document.read(opened, name, place, self.is_known))
        except OSError as error:
            results, file.missing = [Skipped(name, f"can't be read: {error.strerror}")], True
        for result in results:
            if isinstance(result, ImportedDocument):
                yield result
            elif isinstance(result, Remark):
                receipt.warnings.append(storable(result.text))
            else:
                receipt.skip(name, result.reason if isinstance(result, Skipped) else "the file is empty")

    def _commit(self, batch: list[Arrival]) -> None:
        if not batch:
            return
        with self.record.write() as tx, tx.keywords.together():
            for arrival in batch:
                seen = arrival.seen
                # What was removed or forgotten here stays out.
                if seen.taken and (self.shelving.again or not seen.work or work_of(tx, seen.work)):
                    self._met |= dict.fromkeys(card.session for card in take(tx, self.shelving, arrival))
                seen.save(tx)
            tx.originals.sweep()
        batch.clear()

    def _tag(self, works: list[str]) -> None:
        """The import's own tags go on those that haven't changed too."""
        if self.shelving.tags:
            with self.record.write() as tx:
                tags = spelled_as_in_use(tx, self.shelving.tags)
                for card in filter(None, (work_of(tx, work) for work in works if work)):
                    if not {*tags} <= {*card.tags}:
                        card.tag(tags)
                        save(tx, card)

    def _close(self, changes: Changes, versions: dict[str, int]) -> None:
        receipt, changed = self.shelving.receipt, []
        with self.record.read() as tx:
            every = self._seen(tx)
        for seen in every:
            gone = [key for key in seen.members if key not in versions or seen.key not in versions]
            changed += [seen] * (gone != seen.deleted)
            seen.deleted = gone
        if changed or self._met:
            with self.record.write() as tx:
                self.shelving.close(tx, finished=True)
                for seen in changed:
                    seen.save(tx)
        with self.record.read() as tx:
            receipt.deleted += deleted.still_here(tx, every)
            receipt.documents += dict.fromkeys(card.key for name in self._met if (card := work_of(tx, name)))
        works = [seen.work for seen in every if changes.wants(seen.collections) and seen.key in versions]
        self._tag(works)
        receipt.found = len({*receipt.documents, *(changes.cards[work].key for work in works if work in changes.cards)})
        if absent := self._absent:
            named = ", ".join(absent[:3]) + (f" and {len(absent) - 3:,} more" if len(absent) > 3 else "")
            where = "on this computer" if self.client.local else "in its online storage"
            receipt.warnings.append(storable(f"Zotero lacks these files {where}, so they weren't read: {named}."))
