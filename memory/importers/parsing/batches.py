"""Turns that come one a line, gathered into conversations of bounded size."""

from collections.abc import Iterator

from memoranda.memory.importers.parsing.items import ImportedSession
from memoranda.memory.importers.parsing.session_ids import Openings
from memoranda.memory.types import Entry, SessionKind

_TURNS = 500
_CHARACTERS = 1_000_000


class Batches:
    def __init__(self, file: str, openings: Openings) -> None:
        self._file = file
        self._openings = openings
        self._batch = ImportedSession("", [])
        self._characters = 0
        self._unnamed = ""  # the session of the turns that name none

    def add(
        self, entry: Entry, session: str | None, kind: SessionKind = "chat", project: str | None = None
    ) -> Iterator[ImportedSession]:
        """Yields the batch before this turn, if the turn can't join it."""
        batch = self._batch
        full = len(batch.entries) >= _TURNS or self._characters >= _CHARACTERS
        if full or (batch.session, batch.kind, batch.project) != (session or "", kind, project):
            yield from self.flush()
        if not self._batch.entries:
            self._batch = ImportedSession(session or "", [], self._file, kind=kind, project=project)
        self._batch.entries.append(entry)
        self._characters += len(entry.text)

    def flush(self) -> Iterator[ImportedSession]:
        batch, self._batch, self._characters = self._batch, ImportedSession("", []), 0
        if batch.entries:
            if not batch.session:
                batch.session = self._unnamed = self._unnamed or self._openings.session(batch.entries)
            yield batch
