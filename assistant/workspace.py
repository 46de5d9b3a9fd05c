"""Joins a session's workspace, which its tools use, to the record, which keeps it."""

from collections.abc import Iterable

from memoranda.files.file import File
from memoranda.memory.files.store import Files, lasting_id
from memoranda.memory.journal import Journal
from memoranda.memory.memory import Memory
from memoranda.tools.workspace.attached import Attached
from memoranda.tools.workspace.shelf import LooseShelf
from memoranda.tools.workspace.workspace import Workspace

_GUARDED_BYTES = 1_000_000  # a model can't have typed more


def open_workspace(memory: Memory | None, session: str, journal: Journal | None = None) -> Workspace:
    """`journal` is the one that the session's runs write through."""
    if memory is None:
        return Workspace(LooseShelf(session))
    journal = journal or Journal(memory)
    attached = Attached(_StoredShelf(memory, session, journal, attached=True))
    return Workspace(_StoredShelf(memory, session, journal), attached)


class _StoredShelf:
    def __init__(self, memory: Memory, session: str, journal: Journal, attached: bool = False) -> None:
        self._files, self._attached = Files(memory, attached=attached), attached
        self._session, self._journal, self._record = session, journal, memory.record

    def own(self) -> list[File]:
        return sorted(self._files.entries(self._session), key=lambda file: file.name)

    def of_question(self, turn: str) -> list[File]:
        return self._files.by_question(self._session).get(turn, [])

    def earlier(self) -> list[File]:
        return [file for file in self._files.entries() if file.session != self._session]

    def every_version(self) -> list[File]:
        return self._files.entries(outdated_too=True)

    def on_disk(self, files: list[File]) -> list[File]:
        self._rest_on(*files)
        return self._files.on_disk(files)

    def read(self, file: File) -> bytes:
        self._rest_on(file)
        return self._files.read(file.session, file.name, file.version)

    def save(self, name: str, data: bytes, turn: str, shown: Iterable[str]) -> File:
        ids, text = [self._session, turn, *shown], f"{name} {data[:_GUARDED_BYTES].decode(errors='replace')}"
        file = self._files.save(self._session, name, data, turn, lambda tx: self._journal.guard(tx, ids, text))
        self._rest_on(file)
        return file

    def remove(self, file: File, turn: str) -> None:
        self._files.remove(file, turn)

    def mark(self) -> int:
        with self._record.read() as tx:
            return tx.turns.removals()

    def forgot_since(self, mark: int) -> bool:
        with self._record.read() as tx:
            return tx.tombstones.touched_since(mark)

    def _rest_on(self, *files: File) -> None:
        self._journal.rests_on.update(lasting_id(file, self._attached) for file in files)
