"""What the readers yield, into the record: once each, in short transactions, with a receipt."""

from collections import Counter
from collections.abc import Iterable, Sequence

from memoranda.errors import InputError
from memoranda.memory.importers.parsing.items import (
    Extra,
    ImportedDocument,
    ImportedReference,
    ImportedSession,
    Item,
    Notice,
    Skipped,
)
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.adoption import adopt
from memoranda.memory.library.card import Card, card_of, save
from memoranda.memory.library.contents import text_tombstone
from memoranda.memory.library.shelving import Shelving, listing_of
from memoranda.memory.record import turns
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.record.tombstones import summary_id
from memoranda.memory.summaries import summarise
from memoranda.memory.transfer.export import restore
from memoranda.memory.types import Entry, Receipt
from memoranda.text.clean import storable

_BATCH_CHARACTERS = 1_000_000  # between batches, other processes get their turn to write
_ITEM_CHARACTERS = 300  # what a row costs beyond its text
_CARD_CHARACTERS = 3000
_LISTED_REASONS = 200

_Ready = tuple[ImportedSession, list[turns.NewTurn]] | ImportedReference | Extra


class Ingest:
    """One import. With `keep_projects`, turns go to the project that the file names for them."""

    def __init__(self, record: Record, *, keep_projects: bool, tags: Sequence[str] = (), again: bool = False) -> None:
        self.receipt = Receipt()
        self.projects = {record.project}
        self.restored = 0
        self._record, self._keep_projects = record, keep_projects
        self._shelving = Shelving(self.receipt, list(tags), again)
        self._found: set[tuple[str, str]] = set()
        self._documents: dict[str, None] = {}  # sessions, in the order met
        self._skipped_harmlessly = 0
        self._file = ""
        self._repeats: Counter[str] = Counter()

    @property
    def harmless(self) -> bool:
        """Whether all that was skipped is the part of an export that never holds conversations."""
        return 0 < self._skipped_harmlessly == self.receipt.skipped

    def run(self, items: Iterable[Item]) -> None:
        batch: list[_Ready] = []
        size = 0
        try:
            for item in items:
                if isinstance(item, Skipped):
                    self._skip(item)
                elif isinstance(item, Notice):
                    self.receipt.warnings.append(storable(item.text))
                elif isinstance(item, Extra | ImportedReference):
                    batch.append(item)
                    size += _ITEM_CHARACTERS if isinstance(item, Extra) else _CARD_CHARACTERS
                elif (drafts := self._drafts(item)) or isinstance(item, ImportedDocument):
                    batch.append((item, drafts))
                    size += sum(len(draft.text) + _ITEM_CHARACTERS for draft in drafts)
                    size += _CARD_CHARACTERS * isinstance(item, ImportedDocument)
                if size >= _BATCH_CHARACTERS:
                    self._commit(batch)
                    batch, size = [], 0
        except InputError:
            self._commit(batch, last=True)  # what came before the fault is good
            raise
        self._commit(batch, last=True)

    def _drafts(self, conversation: ImportedSession) -> list[turns.NewTurn]:
        if conversation.file != self._file:
            self._file, self._repeats = conversation.file, Counter()
        return [
            turns.draft(entry, storable(entry.id) if entry.id else self._identity(conversation, entry))
            for entry in conversation.entries
            if entry.text.strip()
        ]

    def _identity(self, conversation: ImportedSession, entry: Entry) -> str:
        """The same turn gets the same id from every export of it."""
        moment = entry.at.timestamp() if entry.at and entry.ref is None else None
        page = entry.details.get("page")  # text that moved to another page makes a new version
        identity = digest(conversation.session, entry.ref, entry.role, moment, entry.text, page)
        if entry.ref is None:  # "yes" can be said twice in a session, and is then two turns
            self._repeats[identity] += 1
            identity = digest(identity, self._repeats[identity])
        return identity

    def _commit(self, batch: list[_Ready], *, last: bool = False) -> None:
        with self._record.write() as tx:
            changed = set()
            for item in batch:
                match item:
                    case ImportedReference():
                        self._count(self._shelving.add_reference(tx, item), listing_of(item.reference))
                    case (ImportedDocument() as document, drafts):
                        self._note_dates(drafts)
                        self._count(self._shelving.add_document(tx, document, drafts), document.session)
                    case (conversation, drafts):
                        project = self._destination(conversation.project)
                        if self._add(tx.of(project), conversation, drafts):
                            changed.add((project, conversation.session))
            for project, session in changed:
                summarise(tx.of(project), session)
            for item in batch:
                if isinstance(item, Extra):
                    try:
                        self.restored += restore(tx.of(self._destination(item.line.get("project"))), item.line)
                    except InputError as error:
                        self._skip(Skipped(item.where, str(error)))
            if last:
                self._close(tx)

    def _close(self, tx: Transaction) -> None:
        self._shelving.close(tx)
        for project in self.projects:
            adopt(tx.of(project), open_files=False)
        for card in filter(None, (card_of(tx, session) for session in self._documents)):
            self.receipt.documents.append(card.key)
            if not {*self._shelving.tags} <= {*card.tags}:  # it came from an export
                card.tag(self._shelving.tags)
                save(tx, card)

    def _count(self, card: Card | None, otherwise: str) -> None:
        self._found.add((self._record.project, card.session if card else otherwise))
        self.receipt.found = len(self._found)
        if card:
            self._documents[card.session] = None

    def _note_dates(self, drafts: list[turns.NewTurn]) -> None:
        receipt = self.receipt
        if times := [at for at in (receipt.first, receipt.last, *(draft.entry.at for draft in drafts)) if at]:
            receipt.first, receipt.last = min(times), max(times)

    def _add(self, tx: Transaction, conversation: ImportedSession, drafts: list[turns.NewTurn]) -> bool:
        """Whether the session gained turns."""
        receipt, project = self.receipt, tx.project
        self.projects.add(project)
        self._found.add((project, conversation.session))
        receipt.found = len(self._found)
        self._note_dates(drafts)
        if conversation.project and (named := storable(conversation.project)) not in receipt.projects:
            receipt.projects.append(named)

        erased = tx.tombstones.among([summary_id(conversation.session), *(draft.id for draft in drafts)])
        if conversation.kind == "document":
            self._documents[conversation.session] = None
            buried = tx.tombstones.among([text_tombstone(draft.text) for draft in drafts])
            erased |= {draft.id for draft in drafts if text_tombstone(draft.text) in buried}
        wanted = {draft.id: draft for draft in drafts if draft.id not in erased}
        receipt.forgotten += sum(draft.id in erased for draft in drafts)
        session = tx.sessions.find(conversation.session)
        for turn_id in tx.turns.keys_of(wanted):
            del wanted[turn_id]
            receipt.already += 1
        if not wanted:
            return False
        title = "" if erased else conversation.title
        key = tx.sessions.open(conversation.session, conversation.kind, title, conversation.url)
        tx.turns.append(key, list(wanted.values()))
        receipt.sessions += session is None
        receipt.turns += len(wanted)
        return True

    def _destination(self, named: object) -> str:
        return storable(named) if self._keep_projects and isinstance(named, str) and named else self._record.project

    def _skip(self, skipped: Skipped) -> None:
        self.receipt.skipped += 1
        self._skipped_harmlessly += skipped.harmless
        if len(self.receipt.reasons) < _LISTED_REASONS:
            self.receipt.reasons.append(storable(f"{skipped.where}: {skipped.reason}"))
