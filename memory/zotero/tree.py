"""Zotero's collections, as tags."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

from memoranda.documents.bibliography.listed import one_line
from memoranda.errors import InputError
from memoranda.memory.library.corrections import TAG_CHARACTERS
from memoranda.memory.zotero.items import ZoteroCollection


class Tree:
    def __init__(self, folders: Iterable[ZoteroCollection]) -> None:
        by_key = {folder.key: folder for folder in folders}
        self.names: dict[str, list[str]] = {}  # of each and of those above it, from the top
        self._inside: dict[str, set[str]] = defaultdict(set)
        for key, folder in by_key.items():
            line = [folder]
            while (parent := by_key.get(str(line[0].parentCollection))) and parent not in line:
                line.insert(0, parent)
            if not any(each.deleted for each in line):
                self.names[key] = [one_line(each.name) for each in line]
                for each in line:
                    self._inside[each.key].add(key)

    def paths(self) -> list[str]:
        return sorted({"/".join(names) for names in self.names.values()}, key=str.casefold)

    def tags(self, keys: Iterable[str]) -> list[str]:
        """The name and path of each, and of all that they are inside."""
        lines = [self.names[key] for key in sorted(keys) if key in self.names]
        paths = [names[: depth + 1] for names in lines for depth in range(len(names))]
        return as_tags(tag for path in paths for tag in (path[-1], "/".join(path)))

    def under(self, name: str) -> set[str]:
        """The keys of the collection with this name or path, and of those inside it."""
        wanted = one_line(name).casefold()
        found = [key for key, names in self.names.items() if "/".join(names).casefold() == wanted or key == name]
        found = found or [key for key, names in self.names.items() if names[-1].casefold() == wanted]
        if len(paths := sorted({"/".join(self.names[key]) for key in found})) > 1:
            raise InputError(f"{len(paths)} collections are called {name!r}. Give its path: {' or '.join(paths[:5])}.")
        if not found:
            near = get_close_matches(name[:100], self.paths(), cutoff=0)
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise InputError(f"Zotero has no collection {name[:100]!r}.{hint}")
        return set().union(*(self._inside[key] for key in found))


def as_tags(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (one_line(name)[:TAG_CHARACTERS].strip() for name in names))))
