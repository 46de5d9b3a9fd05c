"""Which of Zotero's items are new, changed or gone. Only the new and changed are fetched."""

from dataclasses import dataclass

from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.card import Card
from memoranda.memory.zotero.client import Client
from memoranda.memory.zotero.items import Family, Item, families
from memoranda.memory.zotero.seen import Seen, SeenFile, place_of, stamp_of
from memoranda.memory.zotero.tree import Tree


@dataclass
class Changes:
    client: Client
    tree: Tree
    seen: dict[str, Seen]  # by key
    cards: dict[str, Card]  # by session
    scope: set[str] | None  # the collections from which new items are taken
    again: bool
    thorough: bool  # ask again for files that Zotero didn't have

    def wants(self, collections: list[str]) -> bool:
        return self.scope is None or not self.scope.isdisjoint(collections)

    def fetch(self) -> tuple[list[Family], dict[str, int]]:
        """The families that may differ, each whole; and the version of all that Zotero has."""
        client, versions = self.client, self.client.versions()
        there = [seen for seen in self.seen.values() if seen.key in versions]
        homes = {key: seen for seen in there for key in seen.members}
        stale = {seen.key for seen in there if self._is_stale(seen, versions)}
        lagging = client.versions_lag and bool(there)
        stale |= self._refiled(there) if lagging else set()

        def is_known(item: Item) -> bool:
            return item.key in homes and homes[item.key].members[item.key][1] == item.fingerprint

        wanted = {key for key in versions if key not in homes or homes[key].members[key][0] != versions[key]}
        items = {item.key: item for item in client.recent(is_known)} if lagging else {}
        items |= client.items(wanted - items.keys(), len(versions))
        # A member that has changed brings its whole family, and the one that it has left.
        for item in items.values():
            if item.key in wanted or not is_known(item):
                parent = items.get(str(item.parentItem), item)
                stale |= {
                    homes[key].key for key in map(str, (item.key, parent.parentItem, item.parentItem)) if key in homes
                }
        rest = {key for top in stale for key in self.seen[top].members if key in versions}
        items |= client.items(rest - items.keys(), len(versions))
        versions = {key: version for key, version in versions.items() if not (key in items and items[key].deleted)}
        found = families({key: item for key, item in items.items() if key in versions})
        return [family for family in found if family.top.key in stale or family.top.key not in self.seen], versions

    def is_outdated(self, key: str, file: SeenFile) -> bool:
        """A file can arrive, or be annotated in another program, and leave its item as it was."""
        if file.missing:
            return self.thorough and self.client.local and self.client.has_file(key)
        place = place_of(file, self.cards.get(file.session))
        return place is not None and stamp_of(place) not in (file.stamp, "")

    def _is_stale(self, seen: Seen, versions: dict[str, int]) -> bool:
        if seen.instance != digest(self.client.instance):
            return True
        if (self.again or not seen.taken) and self.wants(seen.collections):
            return True
        if not seen.taken or (seen.work and seen.work not in self.cards):
            return False
        refiled = seen.filing != digest(self.tree.tags(seen.collections))
        return refiled or any(self.is_outdated(key, file) for key, file in seen.files.items() if key in versions)

    def _refiled(self, there: list[Seen]) -> set[str]:
        """Putting an item into a collection doesn't count as editing it."""
        filed: dict[str, set[str]] = {seen.key: set() for seen in there}
        for folder in self.tree.names:
            for key in self.client.keys_in(folder) & filed.keys():
                filed[key].add(folder)
        return {seen.key for seen in there if filed[seen.key] != self.tree.names.keys() & seen.collections}
