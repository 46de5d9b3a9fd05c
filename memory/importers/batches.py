"""Turns that come one a line, gathered into conversations of bounded size."""

from collections.abc import Iterator

from memoranda.memory.importers.base import Conversation, Entry
from memoranda.memory.importers.identity import Openings
from memoranda.memory.records import SessionKind

_TURNS = 500
_CHARACTERS = 1_000_000


class Batches:
    def __init__(self, file: str, openings: Openings) -> None:
        self._file = file
        self._openings = openings
        self._batch = Conversation("", [])
        self._characters = 0
        self._unnamed = ""  # the session of the turns that name none

    def add(
        self, entry: Entry, session: str | None, kind: SessionKind = "chat", project: str | None = None
    ) -> Iterator[Conversation]:
        """Yields the batch before this turn, if the turn can't join it."""
        batch = self._batch
        full = len(batch.entries) >= _TURNS or self._characters >= _CHARACTERS
        if full or (batch.session, batch.kind, batch.project) != (session or "", kind, project):
            yield from self.flush()
        if not self._batch.entries:
            self._batch = Conversation(session or "", [], self._file, kind=kind, project=project)
        self._batch.entries.append(entry)
        self._characters += len(entry.text)

    def flush(self) -> Iterator[Conversation]:
        batch, self._batch, self._characters = self._batch, Conversation("", []), 0
        if batch.entries:
            if not batch.session:
                batch.session = self._unnamed = self._unnamed or self._openings.session(batch.entries)
            yield batch
