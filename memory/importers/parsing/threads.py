"""From a service's messages to the conversation that its user saw."""

from collections.abc import Mapping
from datetime import datetime

from memoranda.memory.importers.parsing.items import ImportedSession, Item, Skipped
from memoranda.memory.types import Entry


def visible_thread(parents: Mapping[str, str | None], times: Mapping[str, datetime | None], leaf: object) -> list[str]:
    """The ids from the root down to `leaf`, or down the newest branch where the export names no leaf."""
    node = leaf if isinstance(leaf, str) and leaf in parents else _newest_leaf(parents, times)
    path: dict[str, None] = {}
    while node is not None and node in parents and node not in path:
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def _newest_leaf(parents: Mapping[str, str | None], times: Mapping[str, datetime | None]) -> str | None:
    oldest_first = sorted(parents, key=lambda node: at.timestamp() if (at := times[node]) else 0)
    newest_child = {parents[node]: node for node in oldest_first}
    leaf = oldest_first[-1] if oldest_first else None
    while leaf is not None and leaf in newest_child:
        leaf = newest_child.pop(leaf)
    return leaf


def fill_dates(entries: list[Entry], started: datetime | None) -> list[Entry]:
    """A turn with no time takes that of the turn before it; the first takes the conversation's."""
    at = started or next((entry.at for entry in entries if entry.at), None)
    for entry in entries:
        entry.at = at = entry.at or at
    return entries


def unless_empty(conversation: ImportedSession, where: str) -> Item:
    return conversation if conversation.entries else Skipped(where, "a conversation with no visible messages")
